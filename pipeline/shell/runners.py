"""The table of test runners. To teach Debrief another, add one entry; the tests run its samples.

Commands are matched once launchers are peeled. The output patterns match from a line's start.
"""

from typing import NamedTuple


class Failures(NamedTuple):
    """How a runner names and counts the tests that failed."""

    # The groups of a match make up a name. They hold only what every reporter prints, so seldom a file or a suite.
    names: str
    samples: tuple[str, ...]  # A name, and then outputs that each name that test alone.
    counts: str = ""  # The groups of all matches add up to the number of failed tests.
    excused: str = ""  # Lines that end in a name which does not count: a group, or a test that passed on a retry.


class Runner(NamedTuple):
    commands: dict[str, str]  # By program, a pattern for the start of its arguments. An empty one fits any.
    passed: str  # The runner's own summary of a green run.
    failed: str  # The runner's own word that a test failed.
    samples: tuple[str, str, str]  # A command, a green output and a red output.
    failures: Failures | None = None
    broken: str = ""  # The run is red, although no test is said to have failed. Other programs print such lines too.
    unbuilt: str = ""  # In a red run, the signs that tests could not be built, collected or started.
    red_lines: str = ""  # Lines of a red run whose summary was cut off. A green run may print them as well.
    green_end: str = ""  # A green run's last lines, which only count where the command names this runner.
    foreign: str = ""  # The tests were built for another platform, so the run says nothing about them.
    doubts: str = ""  # Signs that a green summary is not the whole story.
    suites: str = ""  # The only line of its summary that counts a suite which could not load.
    empty: str = ""  # No test matched.
    idle: str = ""  # Arguments with which it runs no test.
    piecewise: bool = False  # Failures stand on other lines than its green one, as when it sums up each package.
    always_exits_0: bool = False  # Unless it is told otherwise, so a status of 0 says nothing.


_SOME = r"[1-9]\d*"
_PYTEST_COUNTS = r"(?:\d+ (?:subtests )?\w+, )*"
_PYTEST_END = r"(?:, \d+ (?:subtests )?\w+)* in \d[\d.]* ?s"
_PYTEST_ID = r"([\w:.]++(?:\[.*?\](?= - | FAILED| ERROR| _|\s*$))?)"
_PLAYWRIGHT_TEST = r"(?:\[[^\]\n]+\] › )?\S+:\d+:\d+ › "
_SCRIPT_UNBUILT = (
    r"(?:Error(?: \[\w+\])?: )?Cannot find (?:module|package) |SyntaxError: |.{0,200}error.{0,9} TS\d+:"
    r"|.{0,40}(?:Transform failed|Failed to resolve import)"
)

RUNNERS = {
    "pytest": Runner(
        {"pytest py.test": "", "hatch": "test"},
        passed=rf"(?:=+ )?{_SOME} passed{_PYTEST_END}",
        failed=rf"(?:=+ )?{_PYTEST_COUNTS}{_SOME} (?:failed|errors?){_PYTEST_END}|FAILED \S+\.py::"
        r"|\S+\.py::\S+ FAILED|=+ (?:FAILURES|ERRORS) =+$|!+ Interrupted: \d+ errors? during collection",
        broken=r"ERROR \S+\.py|ImportError while loading conftest|ERROR: (?:usage|file or directory not found)"
        r"|INTERNALERROR>",
        doubts=r"!+ KeyboardInterrupt",
        red_lines=r"E {3,}\S|(?:\S+\.py )?[.sxX]*[FE][.sxXFE]* +\[ *\d+%\]",
        empty=rf"(?:=+ )?(?:no tests ran|\d+ (?:deselected|skipped)){_PYTEST_END}|ERROR: not found: ",
        idle=r"--co|--collect-?only|--markers|--fixtures|--setup-plan|--benchmark-only|-V",
        samples=("pytest -q", "13 passed, 1 skipped in 0.04s", "== 1 failed, 13 passed in 0.04s =="),
        failures=Failures(
            rf"(?:\[gw\d+\] \[ *\d+%\] )?(?:FAILED|ERROR) \S+?\.py::{_PYTEST_ID}"
            rf"|\S+?\.py::{_PYTEST_ID} (?:FAILED|ERROR)"
            rf"|_+ (?:ERROR at \w+ of )?(?!_ ){_PYTEST_ID} _+$",
            (
                "TestTax.test_round[a - b]",
                "FAILED tests/test_tax.py::TestTax::test_round[a - b] - assert [1] == [2]",
                "test_tax.py::TestTax::test_round[a - b] FAILED   [ 21%]",
                "[gw1] [ 50%] FAILED test_tax.py::TestTax::test_round[a - b] ",
                "____ TestTax.test_round[a - b] ____\n_ _ _ _ _ _\n__ ERROR collecting test_cart.py __",
                "__ ERROR at setup of TestTax.test_round[a - b] __",
            ),
            counts=rf"(?:=+ )?(\d+) failed{_PYTEST_END}",
        ),
        unbuilt=r"_+ ERROR collecting |!+ Interrupted: \d+ errors? during collection|ERROR \S+\.py(?: |$)"
        r"|ImportError while |ERROR: (?:usage|file or directory not found)|\S+: error: unrecognized arguments"
        r"|E +(?:Syntax|Indentation|Import|ModuleNotFound)Error",
    ),
    "unittest": Runner(
        {"unittest nose2 nosetests": "", "manage.py django-admin django setup.py": "test"},
        passed=rf"Ran {_SOME} tests? in [\d.]+s\s+OK\b",
        failed=r"FAILED \((?:failures|errors|unexpected successes)=\d",
        green_end=r"(?<=\A\n)\s*OK(?: \(skipped=\d+\))?\s*\Z",
        empty=r"Ran 0 tests in|NO TESTS RAN",
        samples=("python -m unittest", "Ran 3 tests in 0.001s\n\nOK", "Ran 3 tests in 0.001s\n\nFAILED (failures=1)"),
        failures=Failures(
            r"(?:(?:FAIL|ERROR): |(?=.* \.\.\. (?:FAIL|ERROR)$))(?=\w+ \((?:\w+\.)*?([A-Z]\w*)[.)])(\w+)",
            (
                "TaxTest.test_round",
                "FAIL: test_round (shop.tests.TaxTest.test_round)",
                "ERROR: test_round (tests.TaxTest)\nERROR: test_cart (unittest.loader._FailedTest.test_cart)",
                "test_round (tests.TaxTest.test_round) ... FAIL",
            ),
            # A module that cannot be imported counts among the errors.
            counts=r"FAILED \(failures=(\d+)(?:, errors=(\d+))?",
        ),
        unbuilt=r"ImportError: (?:Failed to import test module|Start directory)|ERROR: .*\._FailedTest",
    ),
    "tox": Runner(
        {"tox nox": r"(?!.*-[es] ?(?:lint|docs?|type\w*|mypy|fmt|format|style|build|pre-commit)(?: |$)).*"},
        passed="",
        failed="",
        broken=r"evaluation failed :\(|\S+: FAIL code \d|ERROR: +\S+: commands failed"
        r"|nox > (?:Session \S+ failed|\* \S+: failed)",
        green_end=r"congratulations :\)",
        idle=r"(?<!-- )(?:-l|-a|list)|--listenvs|--notest",
        samples=("tox -e py311", "3 passed in 0.1s\n  congratulations :)", "  evaluation failed :( (1.2 seconds)"),
    ),
    "jest": Runner(
        {"jest jest.js": "", "react-scripts craco vue-cli-service ng": r"test\S*"},
        passed=rf"Tests: +(?:\d+ (?:skipped|todo), )*{_SOME} passed|Test Suites: (?:\d+ skipped, )?{_SOME} passed",
        failed=rf"(?:Tests|Test Suites): +{_SOME} failed|FAIL +(?:\S+ +)?\S+\.[cm]?[jt]sx?\b",
        broken=r"● (?:Test suite failed to run|Validation Error)",
        suites=r"Test Suites: ",
        red_lines=r"(?:Error: )?Cannot find (?:module|package) |SyntaxError: |.{0,200}error TS\d+:",
        empty=r"(?:Error: )?No tests found|Tests: +(?:\d+ skipped, \d+|0) total",
        idle=r"--listTests|--showConfig|--clearCache|--init",
        samples=(
            "npx jest",
            "Test Suites: 1 passed\nTests:   4 passed, 4 total",
            "Tests:   1 failed, 3 passed, 4 total",
        ),
        failures=Failures(
            r"[✕×] (.+)|● (?! |Console$|Test suite failed|Validation |Deprecation |Cannot log|process\.exit)(.+)",
            ("rounds up", "  ● Tax › totals › rounds up\n  ● Console", "    ✕ rounds up (41 ms)"),
            counts=r"Tests: +(\d+) failed",
        ),
        unbuilt=r"● (?:Test suite failed to run|Validation Error|Unrecognized CLI)|Tests: +0 total"
        rf"|{_SCRIPT_UNBUILT}",
    ),
    "vitest": Runner(
        {"vitest vitest.mjs": r"(?!list|bench|init).*"},
        passed=rf"(?:Tests|Test Files) +{_SOME} passed",
        failed=rf"(?:Tests|Test Files|Type Errors) +{_SOME} failed|Errors +{_SOME} errors?$"
        r"|FAIL +(?:\S+ +)?\S+\.[cm]?[jt]sx? [>\[]",
        broken=r"⎯+ Startup Error|failed to load config from",
        suites=r"Test Files +\d",
        empty=r"No test files found",
        samples=(
            "vitest run",
            " Test Files  1 passed (1)\n      Tests  4 passed (4)",
            "      Tests  1 failed | 3 passed (4)",
        ),
        failures=Failures(
            r"FAIL +(?:\S+ +)?\S+ > (.+)|× (.+)",
            ("rounds up", " FAIL  |web| src/tax.test.ts > Tax > rounds up", "   × Tax > rounds up 34ms (retry x2)"),
            counts=r"Tests +(\d+) failed",
        ),
        unbuilt=r"⎯+ Startup Error|failed to load config from|FAIL .* \[ \S+ \]$|Tests +no tests",
    ),
    "mocha": Runner(
        {"mocha _mocha mocha.js vscode-test": "", "cypress": "run", "hardhat": "test"},
        passed=rf"{_SOME} passing \(\d",
        failed=rf"{_SOME} failing$|✖ +\d+ of \d+ failed",
        piecewise=True,
        empty=r"0 passing \(\d|Error: No test files found",
        samples=("mocha", "  4 passing (9ms)", "  3 passing (9ms)\n  1 failing"),
        failures=Failures(
            r"(?:(?<=\n  )|(?<=\n ))\d+\) (?:.*\n {7,}+){0,9}?(.+):$|(?<=    )\d+\) (.+)",
            ("rounds up", "  Tax\n    1) rounds up", "  1) Tax\n       totals\n         rounds up:\n     Error: no"),
            counts=r"(\d+) failing$",
        ),
        unbuilt=rf"Exception during run: |{_SCRIPT_UNBUILT}",
    ),
    "playwright": Runner(
        {"playwright": "test", "ava": ""},
        passed=rf"{_SOME} passed \([\d.]+m?[smh]\)|{_SOME} tests? passed$",
        failed=rf"{_SOME} failed\n +(?:\[\S+\] › )?\S+:\d+:\d+ ›|{_SOME} failed(?=\n(?:.*\n){{0,99}}? *\d+ passed \()"
        rf"|{_SOME} tests? failed$|{_SOME} uncaught exceptions?$",
        red_lines=rf"{_SOME} failed$|✘ +\d+ |\d+\) (?:\[\S+\] › )?\S+:\d+:\d+ ›",
        # The names of failed tests stand right above the green line, and their heading was cut off.
        doubts=r"(?<!\S\n {4})(?<=\n {4})(?:\[\S+\] › )?\S+:\d+:\d+ › .*\n(?: {4}.*\n){0,50} {2}\d+ passed \(",
        piecewise=True,
        broken=r"Error: (?:Timed out waiting|Process from config\.webServer)",
        samples=("npx playwright test", "  20 passed (3.1s)", "  1 failed\n    a.spec.ts:3:1 › buys\n  2 passed (3s)"),
        failures=Failures(
            rf"(?:✘ +\d+ |x +\d+ |\d+\) |(?<=\n    )){_PLAYWRIGHT_TEST}(.+)|✘ \[fail\]: (.+)",
            (
                "buys",
                "  ✘  10 [chromium] › cart.spec.ts:3:1 › Cart › buys (retry #1) (2.1s)",
                "  1) [webkit] › cart.spec.ts:9:1 › Cart › buys ─────────",
                "  1 failed\n    cart.spec.ts:3:1 › buys \n  1 flaky\n    cart.spec.ts:8:1 › pays \n  2 passed (3s)",
                "  ✘ [fail]: cart › buys",
            ),
            counts=r"(\d+) failed$",
            excused=r"\d+ (?:flaky|interrupted)(?:\n {4}.*)+",
        ),
        unbuilt=rf"Error: (?:Timed out waiting .*webServer|Process from config\.webServer)|{_SCRIPT_UNBUILT}",
    ),
    "node": Runner(
        {"node tsx": r"(?:-\S+ (?:[^-\s]\S* )?)*?--test", "tap tape": ""},
        passed=rf"[#ℹ] pass +{_SOME}$",
        failed=rf"[#ℹ] (?:fail|cancelled) +{_SOME}$|✖ failing tests:$",
        red_lines=r"not ok \d+ (?!.*# TODO)",
        green_end=r"(?<=\A\n)[#ℹ] fail 0\n[#ℹ] cancelled 0$",
        piecewise=True,
        empty=r"[#ℹ] tests 0$",
        samples=("node --test", "ℹ pass 4\nℹ fail 0", "# pass 3\n# fail 1"),
        failures=Failures(
            r"(?:not ok \d+ (?:- )?|✖ (?=.*ms\)$))(?!\S+\.[cm]?[jt]s\b|.* # TODO)(.+)",
            (
                "rounds up",
                "    not ok 3 - rounds up\nnot ok 1 - Tax\n  ---\n  failureType: 'subtestsFailed'",
                "▶ Tax\n  ✖ rounds up (27.25ms)\n✖ Tax (30.1ms)\n✖ failing tests:\n✖ cart.test.js (9ms)",
            ),
            excused=r"▶ .+|not ok .+(?=(?:\n +(?:---|\w+: .*)){1,5}?\n +failureType: 'subtestsFailed')",
        ),
        unbuilt=rf"(?:# )?(?:{_SCRIPT_UNBUILT})|Could not find '",
    ),
    "bun": Runner(
        {"bun": "test"},
        passed=rf"{_SOME} pass$",
        failed=rf"{_SOME} fail$|\(fail\) |0 fail\n *{_SOME} errors?$",
        piecewise=True,
        green_end=rf"0 fail\n(?: *\d+ (?:snapshots|expect).*\n)?Ran {_SOME} tests? across",
        samples=("bun test", " 4 pass\n 0 fail", " 3 pass\n 1 fail"),
        failures=Failures(
            r"(?:\(fail\)|✗) (.+)",
            ("rounds up", "(fail) Tax > rounds up [31.29ms]", "✗ rounds up"),
            counts=r"(\d+) fail$(?!\n *\d+ errors?$)",
        ),
        unbuilt=r"# Unhandled error between tests|error: Cannot find (?:module|package)",
    ),
    "deno": Runner(
        {"deno": "test"},
        passed=rf"ok \| {_SOME} passed",
        failed=r"FAILED \| \d+ passed",
        broken=r"error: (?:Test failed|Type checking failed|Module not found)",
        samples=("deno test -A", "ok | 4 passed | 0 failed (9ms)", "FAILED | 3 passed | 1 failed (9ms)"),
        failures=Failures(
            r"(.+) \.\.\. FAILED \(\d|(?>(?:.+ \.\.\. )?)(.+) => \S+:\d+:\d+$",
            ("rounds up", "rounds up ... FAILED (2ms)", "Tax ... rounds up => ./tax_test.ts:4:11"),
            counts=r"FAILED \| \d+ passed[^|\n]*\| (\d+) failed",
        ),
        unbuilt=r"error: (?:Type checking failed|Module not found|The module's source code|TS\d+)",
    ),
    "go": Runner(
        {"go": r"(?:-C \S+ )?test", "gotestsum": "", "ginkgo": r"(?!generate|bootstrap|version).*"},
        passed=r"ok +\t\S+\t(?:\d[\d.]*s|\(cached\))(?!.*no tests to run)|--- PASS: .*\nPASS$"
        r"|DONE [1-9]\d* tests(?:, \d+ skipped)? in",
        failed=r"--- FAIL: |FAIL\t\S+|FAIL\n(?:FAIL|exit status)|DONE \d+ tests.* \d+ (?:failures?|errors?) in"
        r'|\{"Time":"[^"]+","Action":"fail"',
        red_lines=r"FAIL +\S",
        broken=r"FAIL$|# \S+ \[\S+\.test\]$|go: (?:cannot find main module|go\.mod file not found|updates to)",
        empty=r"ok +\t.*no tests to run|testing: warning: no tests to run|\? +\t\S+\t\[no test files\]",
        foreign=r"fork/exec \S+: exec format error",
        idle=r"-list|-c|-run[= ](?:\^\$|\^?(?i:none|x+)\$?)",
        piecewise=True,
        samples=("go test ./...", "ok  \tshop/cart\t0.3s", "ok  \tshop/tax\t(cached)\nFAIL\tshop/cart\t0.3s\nFAIL"),
        failures=Failures(
            r"--- FAIL: (\S+)|=== FAIL: \S+ (\S+) \(|running tests:\n\s+(\S+)|\[FAIL\] (.+)"
            r'|\{"Time":"[^"]+","Action":"fail","Package":"[^"]+","Test":"([^"\n]+)',
            (
                "TestTax/rounds_up",
                "--- FAIL: TestTax (0.01s)\n    --- FAIL: TestTax/rounds_up (0.00s)",
                "=== FAIL: shop/tax TestTax/rounds_up (re-run 1) (0.00s)",
                "panic: test timed out after 30s\n\trunning tests:\n\t\tTestTax/rounds_up (30s)",
                '{"Time":"2026-01-01T10:00:00Z","Action":"fail","Package":"shop","Test":"TestTax/rounds_up"}',
            ),
        ),
        unbuilt=r"FAIL\s.*\[(?:build|setup) failed\]|# \S+ \[\S+\.test\]$|\S+\.go:\d+:\d+: |go: (?!downloading)"
        r"|flag provided but not defined|no Go files in ",
    ),
    "cargo": Runner(
        {"cargo cross": r"(?:\+\S+ )?(?:test|t|nextest run|llvm-cov|tarpaulin|insta test)"},
        passed=rf"test result: ok\. {_SOME} passed|Summary \[.*\] +\d+ tests? run: {_SOME} passed",
        failed=r"test result: FAILED|test \S+ \.\.\. FAILED|error: (?:test|test run|doctest|\d+ targets?) failed"
        r"|Summary \[.*\] .* [1-9]\d* (?:failed|timed out)",
        broken=r"error: (?:could not (?:compile|find)|failed to |no test target|unexpected argument)|error\[E\d+\]",
        empty=r"test result: ok\. 0 passed",
        idle=r"--no-run",
        piecewise=True,
        samples=("cargo test", "test result: ok. 4 passed; 0 failed", "test result: FAILED. 3 passed; 1 failed"),
        failures=Failures(
            r"test (.+?)(?: - should panic)? \.\.\. FAILED|(\S+) --- FAILED|---- (.+) stdout ----"
            r"|(?<=\n    )(\S+)(?=\n(?: {4}\S.*\n){0,50}\n?test result: FAILED)"
            r"|(?:TRY \d+ )?(?:FAIL|TIMEOUT|SIG[A-Z]+) \[ *[\d.]+s\] .* (\S+)$",
            (
                "tax.rounds_up",
                "test tax::rounds_up ... FAILED",
                "---- tax::rounds_up stdout ----",
                "failures:\n    tax::rounds_up\n\ntest result: FAILED. 3 passed; 1 failed",
                "        FAIL [   0.004s] (2/9) shop tax::rounds_up",
            ),
            counts=r"test result: FAILED\. \d+ passed; (\d+) failed|Summary \[.*\] .* (\d+) failed",
        ),
        unbuilt=r"error: (?:could not (?:compile|find)|failed to |no test target)|error\[E\d+\]",
    ),
    "maven": Runner(
        {"mvn mvnw": r"(?:.* )?(?:test|verify|install|package|integration-test|surefire:test)"},
        passed=rf"(?:\[\w+\] )?Tests run: {_SOME}, Failures: 0, Errors: 0, Skipped: \d+$",
        failed=rf"(?:\[\w+\] )?Tests run: \d+, Failures: (?:{_SOME}|0, Errors: {_SOME})",
        broken=r"\[\w+\] (?:BUILD FAILURE|COMPILATION ERROR)|\[ERROR\] (?:Failed to execute goal|(?:-> )?\[Help 1\])",
        green_end=r"\[INFO\] BUILD SUCCESS",
        empty=r"\[\w+\] (?:No tests (?:to run|were executed)|Tests are skipped)",
        idle=r"-D(?:skipTests|maven\.test\.skip)(?!=false)",
        samples=(
            "./mvnw -q verify",
            "[INFO] Tests run: 4, Failures: 0, Errors: 0, Skipped: 0",
            "[ERROR] Tests run: 4, Failures: 0, Errors: 1, Skipped: 0",
        ),
        failures=Failures(
            r"(?:\[ERROR\] )?(?>(?:[\w$]+\.)*)(\w+)\S*(?: --)? +Time elapsed: .*<<< "
            r"|\[ERROR\]   (?:Run \d+: )?[A-Z][\w$>]*\.(\w+)(?:[:(\[]|->| »)",
            (
                "roundsUp",
                "[ERROR] shop.TaxTest.roundsUp -- Time elapsed: 0.01 s <<< FAILURE!",
                "[ERROR] roundsUp(shop.TaxTest)  Time elapsed: 0.01 s  <<< ERROR!",
                "[ERROR]   TaxTest.roundsUp:14 expected: <2> but was: <1>",
            ),
            counts=r"(?:\[\w+\] )?Tests run: \d+, Failures: (\d+), Errors: (\d+), Skipped: \d+$",
        ),
        unbuilt=r"\[ERROR\] (?:COMPILATION ERROR|.*(?:Compilation failure|Could not resolve dependencies)"
        r"|Unknown lifecycle phase|.*there is no POM)",
    ),
    "gradle": Runner(
        {
            "gradle gradlew": r"(?:.* )?(?:\S*:)?"
            r"(?:test(?!Classes|Fixtures)\w*|(?!compile|assemble)\w+Tests?|check|build)"
        },
        passed=r"> Task \S*:test(?!Classes)\w*\b(?! NO-SOURCE| SKIPPED)(?s:.{0,3000}?)\nBUILD SUCCESSFUL",
        failed=rf"\d+ tests? completed, {_SOME} failed|> Task \S*:test\w* FAILED",
        broken=r"BUILD FAILED|FAILURE: Build failed",
        green_end=r"BUILD SUCCESSFUL",
        empty=r"> No tests found for given includes"
        r"|> Task \S*:test\w* (?:NO-SOURCE|SKIPPED)",
        idle=r"(?:-x|--exclude-task) (?:\S*:)?(?:test|check)",
        samples=("./gradlew :app:test", "> Task :app:test\n\nBUILD SUCCESSFUL in 2s", "4 tests completed, 1 failed"),
        failures=Failures(
            r"[\w.$]+ > (.+) FAILED$",
            ("roundsUp()", "TaxTest > Totals > roundsUp() FAILED\n> Task :test FAILED"),
            counts=r"\d+ tests? completed, (\d+) failed",
        ),
        unbuilt=r"> Task \S*:(?:compile|kapt|ksp)\w* FAILED|> (?:Compilation (?:failed|error)|Could not resolve)"
        r"|Execution failed for task '\S*:compile|Task '\S+' not found",
    ),
    "sbt": Runner(
        {"sbt": r"(?:.* )?(?:\S+/)?test\w*"},
        passed=r"\[info\] All tests passed",
        failed=r"\[\w+\] (?:\*\*\* \d+ TESTS? FAILED|Failed tests:)",
        broken=r"\[error\] (?:.*(?:Compilation failed|TestsFailedException)|Total time: )",
        samples=("sbt test", "[info] All tests passed.", "[info] *** 1 TEST FAILED ***"),
        failures=Failures(
            r"\[info\] +- (.+) \*\*\* FAILED \*\*\*|==> X (.+?) +[\d.]+s ",
            ("rounds up", "[info] - rounds up *** FAILED *** (9 milliseconds)"),
            counts=r"\[\w+\] \*\*\* (\d+) TESTS? FAILED",
        ),
        unbuilt=r"\[error\] .*Compilation failed",
    ),
    "dotnet": Runner(
        {"dotnet": r"test|vstest"},
        passed=r"Passed! +- Failed: +0|Test Run Successful|Test summary: total: [1-9]\d*[,;] failed: 0",
        failed=rf"Failed! +- Failed:|Test Run (?:Failed|Aborted)|Test summary: total: \d+[,;] failed: {_SOME}",
        broken=r"Build FAILED|.{0,300}: error (?:CS|MSB|NU)\d+",
        empty=r"No test (?:matches|is available)",
        idle=r"-t",
        piecewise=True,
        samples=("dotnet test", "Passed!  - Failed:     0, Passed:     4", "Failed!  - Failed:     1, Passed:     3"),
        failures=Failures(
            r"Failed (.+) \[[^\]\n]+\]$|\[xUnit\.net [\d:.]+\] +(.+) \[FAIL\]",
            ("Shop.Tax.Rounds", "  Failed Shop.Tax.Rounds [< 1 ms]", "[xUnit.net 00:00:00.21]  Shop.Tax.Rounds [FAIL]"),
            counts=r"Failed! +- Failed: +(\d+)|Test summary: total: \d+[,;] failed: (\d+)",
        ),
        unbuilt=r".{0,300}: error (?:CS|FS|MSB|NU|NETSDK)\d+",
    ),
    "mix": Runner(
        {"mix": r"test|coveralls\S*"},
        passed=rf"(?:\d+ (?:doctests?|propert\w+), )*{_SOME} (?:tests?|doctests?), 0 failures(?!, \d+ invalid)",
        failed=rf"(?:\d+ (?:doctests?|propert\w+|tests?), )+(?:{_SOME} failures?|0 failures, \d+ invalid)",
        broken=r"\*\* \((?:Mix|CompileError|SyntaxError|TokenMissingError)\)|== Compilation error",
        red_lines=r"\d+\) test ",
        empty=r"0 tests, 0 failures|There are no tests to run",
        samples=("mix test", "2 doctests, 41 tests, 0 failures", "12 tests, 1 failure"),
        failures=Failures(
            r"\d+\) (?:test|doctest|property|feature) (.+ \([\w.]+\))$",
            ("rounds up (Shop.TaxTest)", " 11) test rounds up (Shop.TaxTest)\n     test/tax_test.exs:4"),
            counts=r"(?:\d+ (?:doctests?|propert\w+|tests?), )+(\d+) failures?",
        ),
        unbuilt=r"\*\* \((?:Mix|CompileError|SyntaxError|TokenMissingError)\)|== Compilation error",
    ),
    "rspec": Runner(
        {"rspec jasmine": "", "crystal": "spec"},
        passed=rf"{_SOME} (?:examples?|specs?), 0 failures(?!.*errors? occurred)",
        failed=rf"\d+ (?:examples?|specs?), (?:{_SOME} failures?|.*errors? occurred outside)",
        broken=r"Failed examples:$|rspec '?\./\S+ # ",
        empty=r"0 examples, 0 failures$",
        samples=("bundle exec rspec", "4 examples, 0 failures", "4 examples, 1 failure"),
        failures=Failures(
            r"rspec \S+ # (.+)|\d+\) (.+)\n +(?:Failure/Error|Message:|Got \d+ failure)",
            ("Tax rounds up", "rspec ./spec/tax_spec.rb:12 # Tax rounds up", "  1) Tax rounds up\n     Failure/Error:"),
            counts=r"\d+ (?:examples?|specs?), (\d+) failures?",
        ),
        unbuilt=r"An error occurred while loading |0 examples, 0 failures, \d+ errors? occurred",
    ),
    "minitest": Runner(
        {"rails": r"test\S*", "ruby": r"(?:-I ?\S+ )*\S+_test\.rb"},
        passed=rf"{_SOME} (?:runs|tests), \d+ assertions, 0 failures, 0 errors",
        failed=rf"\d+ (?:runs|tests), \d+ assertions, (?:{_SOME} failures|0 failures, {_SOME} errors)",
        empty=r"0 runs, 0 assertions",
        samples=(
            "bin/rails test",
            "4 runs, 9 assertions, 0 failures, 0 errors, 0 skips",
            "4 runs, 9 assertions, 0 failures, 1 errors, 0 skips",
        ),
        failures=Failures(
            r"(?:\d+\) )?(?:Failure|Error):\n([\w:]+#.+?)(?: \[.*\])?:$|([\w:]+#.+) = [\d.]+ s = [FE]$",
            ("TaxTest#test_up", "Failure:\nTaxTest#test_up [test/tax_test.rb:9]:", "TaxTest#test_up = 0.01 s = F"),
            counts=r"\d+ (?:runs|tests), \d+ assertions, (\d+) failures, (\d+) errors",
        ),
        unbuilt=r".{0,300}\((?:LoadError|SyntaxError)\)$|Migrations are pending",
    ),
    "phpunit": Runner(
        {"phpunit pest paratest": "", "artisan": "test"},
        passed=rf"OK \({_SOME} tests?, |OK, but ",
        failed=r"(?:FAILURES|ERRORS)!$|Tests: \d+, Assertions: \d+, (?:Errors|Failures): [1-9]",
        broken=r"PHP (?:Fatal|Parse) error",
        empty=r"No tests executed!",
        samples=(
            "vendor/bin/phpunit",
            "OK (4 tests, 9 assertions)",
            "FAILURES!\nTests: 4, Assertions: 9, Failures: 1.",
        ),
        failures=Failures(
            r"\d+\) (?>(?:\w+\\)*)(\w+::\w+(?: with data set (?:#\d+|\"[^\"\n]*\"))?)|⨯ (.+)",
            ("TaxTest.testRounds", "1) Tests\\Unit\\TaxTest::testRounds\nFailed asserting that false is true."),
            counts=r"Tests: \d+, Assertions: \d+(?:, Errors: (\d+))?(?:, Failures: (\d+))?",
        ),
        unbuilt=r"(?:PHP )?Parse error|Error in bootstrap script|Test file \".*\" not found",
    ),
    "swift": Runner(
        {"swift": r"test(?! list)", "xcodebuild": r"(?:.* )?test(?:-without-building)?"},
        passed=rf"Executed {_SOME} tests?, with (?:\d+ tests? skipped and )?0 failures|\*\* TEST SUCCEEDED"
        rf"|. +Test run with {_SOME} tests? .*passed",
        failed=rf"Executed \d+ tests?, with .*\b{_SOME} failures?|\*\* TEST FAILED|. +Test run with .*failed",
        broken=r"\S+\.swift:\d+:\d+: error:|Testing failed:$|xcodebuild: error:|error: Exited with \w+ signal",
        samples=("swift test", "\t Executed 4 tests, with 0 failures (0)", "\t Executed 4 tests, with 1 failure (0)"),
        failures=Failures(
            r"Test [Cc]ase '(?:-\[)?(?:\w+\.)?(\w+)[ .](\w+)\S* failed|. +Test (?!run with )(.+) failed after",
            (
                "TaxTests.testRounds",
                "Test Case '-[ShopTests.TaxTests testRounds]' failed (0.1 seconds).",
                "Test case 'TaxTests.testRounds()' failed on 'iPhone' (0.1 seconds)",
            ),
        ),
        unbuilt=r"\S+\.swift:\d+:\d+: error:|Testing cancelled because the build failed|xcodebuild: error:",
    ),
    "ctest": Runner(
        {"ctest": "", "meson": "test"},
        passed=rf"100% tests passed|\[  PASSED  \] {_SOME} tests?",
        failed=rf"\d+% tests passed, {_SOME} tests? failed|\[  FAILED  \] ",
        broken=rf"Errors while running CTest|The following tests FAILED:|Fail: +{_SOME} *$",
        green_end=r"Fail: +0 *\nUnexpected Pass: +0 *\nSkipped: +\d+ *\nTimeout: +0",
        empty=r"No tests were found",
        idle=r"-N|--show-only",
        samples=("ctest", "100% tests passed, 0 tests failed out of 4", "75% tests passed, 1 tests failed out of 4"),
        failures=Failures(
            r"\d+/\d+ Test +#\d+: (.+?) \.*\*\*\*(?:Failed|Exception|Timeout)|\[  FAILED  \] ([\w/]+\.[\w/]+)"
            r"|\d+ - (.+) \((?:Failed|SEGFAULT|Timeout|\w+ aborted)\)|\d+/\d+ (.+?) +(?:FAIL|TIMEOUT) +[\d.]+s",
            (
                "Tax.Rounds",
                "1/2 Test #1: Tax.Rounds ......***Failed    0.01 sec",
                "\t  7 - Tax.Rounds (SEGFAULT)",
                "[  FAILED  ] Tax.Rounds (0 ms)\n[  FAILED  ] 1 test, listed below:",
            ),
        ),
        unbuilt=r"Could not find executable |ninja: build stopped",
    ),
    "bazel": Runner(
        {"bazel bazelisk": "test"},
        passed=r"Executed \d+ out of \d+ tests?: \d+ tests? pass(?:es)?\.",
        failed=r"Executed \d+ out of \d+ tests?: .*\bfails?\b",
        samples=(
            "bazel test //...",
            "Executed 2 out of 2 tests: 2 tests pass.",
            "Executed 2 out of 2 tests: 1 test passes and 1 fails locally.",
        ),
        failures=Failures(
            r"(//\S+) +(?:FAILED|TIMEOUT) in |FAIL: (//\S+)",
            ("//shop:tax_test", "//shop:tax_test     FAILED in 0.4s", "FAIL: //shop:tax_test (see test.log)"),
        ),
        unbuilt=r"//\S+ +FAILED TO BUILD|ERROR: Build did NOT complete",
    ),
    "dart": Runner(
        {"dart flutter": "test"},
        passed=r"\d\d:\d\d \+\d+(?: ~\d+)?: All tests passed",
        failed=r"\d\d:\d\d \+\d+.*: Some tests failed",
        samples=("flutter test", "00:02 +4: All tests passed!", "00:02 +3 -1: Some tests failed."),
        failures=Failures(
            r"\d\d:\d\d \+\d+(?: ~\d+)? -\d+: (?!loading )(?:\S+\.dart: )?(.+) \[E\]",
            ("Tax rounds up", "00:02 +3 -1: test/tax_test.dart: Tax rounds up [E]", "00:00 +0 -1: Tax rounds up [E]"),
        ),
        unbuilt=r"Failed to load \"",
    ),
    # A wrapper that puts its own summary in place of the runner's.
    "rtk": Runner(
        {},
        passed=rf"(?:✓ )?(?:Pytest|Go test|cargo test): {_SOME} passed(?!.*[1-9]\d* (?:failed|error))"
        rf"|PASS \({_SOME}\) FAIL \(0\)",
        failed=rf"(?:Pytest|Go test|cargo test): \d+ passed, {_SOME} failed|PASS \(\d+\) FAIL \({_SOME}\)",
        empty=r"(?:Pytest|Go test): No tests",
        samples=("", "Pytest: 4 passed", "Go test: 3 passed, 1 failed in 2 packages"),
        failures=Failures(
            r"(?:\d+\. )?(?:\[FAIL\]|❌) (\S+)$",
            ("test_round", "1. [FAIL] test_round"),
            counts=r"(?:Pytest|Go test|cargo test): \d+ passed, (\d+) failed|PASS \(\d+\) FAIL \((\d+)\)",
        ),
    ),
    "pester": Runner(
        {"Invoke-Pester invoke-pester": ""},
        passed=rf"Tests Passed: {_SOME}, Failed: 0\b",
        failed=rf"Tests Passed: \d+, Failed: {_SOME}|(?:Container|BeforeAll \\ AfterAll) failed: {_SOME}",
        red_lines=r"\[-\] .+ \d[\d.]*m?s",
        empty=r"Tests Passed: 0, Failed: 0",
        samples=("Invoke-Pester -Path tests", "Tests Passed: 4, Failed: 0, Skipped: 0", "Tests Passed: 3, Failed: 1"),
        failures=Failures(
            r"\[-\] (?!Discovery in )(?:.*\.)?(.+) \d[\d.]*m?s(?: \(.*\))?$",
            ("rounds up", "[-] Tax.totals.rounds up 12ms (10ms|2ms)", "   [-] rounds up 1.2s"),
            counts=r"Tests Passed: \d+, Failed: (\d+)",
        ),
        unbuilt=r"\[-\] Discovery in .* failed",
        always_exits_0=True,
    ),
    "others": Runner(
        {
            "bats prove busted behave cucumber": "",
            "karma": "start",
            "zig stack cabal lein forge gleam dune": "(?:build )?test",
        },
        passed=rf"Result: PASS$|TOTAL: {_SOME} SUCCESS$",
        failed=rf"Result: FAIL$|TOTAL: {_SOME} FAILED|Suite result: FAILED|\d+ scenarios? \({_SOME} failed"
        rf"|\d+ scenarios? passed, {_SOME} failed",
        red_lines=r"not ok \d+",
        samples=("prove -l t", "All tests successful.\nResult: PASS", "Result: FAIL"),
        failures=Failures(
            r"not ok \d+ (?:- )?(?!.* # TODO)(.+)|✗ (.+)|# +Failed test '(.+)'|\[FAIL.*\] (\w+)\(",
            ("rounds up", "not ok 2 rounds up in 12ms", " ✗ rounds up", "#   Failed test 'rounds up'"),
        ),
    ),
}
