"""The table of test runners. To teach Debrief another, add one entry; the tests run its samples.

Commands are matched once launchers are peeled. The output patterns match from a line's start.
"""

from typing import NamedTuple


class Runner(NamedTuple):
    commands: dict[str, str]  # By program, a pattern for the start of its arguments. An empty one fits any.
    passed: str  # The runner's own summary of a green run.
    failed: str  # The runner's own word that a test failed.
    samples: tuple[str, str, str]  # A command, a green output and a red output.
    broken: str = ""  # It could not build or start. Other programs print such lines too.
    red_signs: str = ""  # Lines of a red run whose summary was cut off. A green run may print them as well.
    doubts: str = ""  # Signs that a green summary is not the whole story.
    empty: str = ""  # No test matched.
    idle: str = ""  # Arguments with which it runs no test.
    piecewise: bool = False  # Failures stand on other lines than its green one, as when it sums up each package.


_SOME = r"[1-9]\d*"
_PYTEST_COUNTS = r"(?:\d+ (?:subtests )?\w+, )*"
_PYTEST_END = r"(?:, \d+ (?:subtests )?\w+)* in \d[\d.]* ?s"

RUNNERS = {
    "pytest": Runner(
        {"pytest py.test": "", "hatch": "test"},
        passed=rf"(?:=+ )?{_SOME} passed{_PYTEST_END}",
        failed=rf"(?:=+ )?{_PYTEST_COUNTS}{_SOME} (?:failed|errors?){_PYTEST_END}|FAILED \S+\.py::"
        r"|\S+\.py::\S+ FAILED|=+ (?:FAILURES|ERRORS) =+$|!+ Interrupted: \d+ errors? during collection",
        broken=r"ERROR \S+\.py|ImportError while loading conftest|ERROR: (?:usage|file or directory not found)"
        r"|INTERNALERROR>",
        doubts=r"!+ KeyboardInterrupt",
        red_signs=r"E {3,}\S|(?:\S+\.py )?[.sxX]*[FE][.sxXFE]* +\[ *\d+%\]",
        empty=rf"(?:=+ )?(?:no tests ran|\d+ (?:deselected|skipped)){_PYTEST_END}|ERROR: not found: ",
        idle=r"--co|--collect-?only|--markers|--fixtures|--setup-plan|--benchmark-only|-V",
        samples=("pytest -q", "13 passed, 1 skipped in 0.04s", "== 1 failed, 13 passed in 0.04s =="),
    ),
    "unittest": Runner(
        {"unittest nose2 nosetests": "", "manage.py django-admin django setup.py": "test"},
        passed=rf"Ran {_SOME} tests? in [\d.]+s\s+OK\b",
        failed=r"FAILED \((?:failures|errors|unexpected successes)=\d",
        empty=r"Ran 0 tests in|NO TESTS RAN",
        samples=("python -m unittest", "Ran 3 tests in 0.001s\n\nOK", "Ran 3 tests in 0.001s\n\nFAILED (failures=1)"),
    ),
    "tox": Runner(
        {"tox nox": r"(?!.*-[es] ?(?:lint|docs?|type\w*|mypy|fmt|format|style|build|pre-commit)(?: |$)).*"},
        passed="",
        failed="",
        broken=r"evaluation failed :\(|nox > Session \S+ failed",
        idle=r"(?<!-- )(?:-l|-a|list)|--listenvs|--notest",
        samples=("tox -e py311", "3 passed in 0.1s\n  congratulations :)", "  evaluation failed :( (1.2 seconds)"),
    ),
    "jest": Runner(
        {"jest jest.js": "", "react-scripts craco vue-cli-service ng": r"test\S*"},
        passed=rf"Tests: +(?:\d+ (?:skipped|todo), )*{_SOME} passed|Test Suites: (?:\d+ skipped, )?{_SOME} passed",
        failed=rf"(?:Tests|Test Suites): +{_SOME} failed|FAIL +(?:\S+ +)?\S+\.[cm]?[jt]sx?\b",
        broken=r"● (?:Test suite failed to run|Validation Error)",
        red_signs=r"(?:Error: )?Cannot find (?:module|package) |SyntaxError: |.{0,200}error TS\d+:",
        empty=r"(?:Error: )?No tests found|Tests: +(?:\d+ skipped, \d+|0) total",
        idle=r"--listTests|--showConfig|--clearCache|--init",
        samples=("npx jest", "Tests:       4 passed, 4 total", "Tests:       1 failed, 3 passed, 4 total"),
    ),
    "vitest": Runner(
        {"vitest": r"(?!list|bench|init).*"},
        passed=rf"(?:Tests|Test Files) +{_SOME} passed",
        failed=rf"(?:Tests|Test Files|Type Errors) +{_SOME} failed|Errors +{_SOME} errors?$",
        broken=r"⎯+ Startup Error|failed to load config from",
        empty=r"No test files found",
        samples=("vitest run", "      Tests  4 passed (4)", "      Tests  1 failed | 3 passed (4)"),
    ),
    "mocha": Runner(
        {"mocha _mocha vscode-test": "", "cypress": "run", "hardhat": "test"},
        passed=rf"{_SOME} passing \(\d",
        failed=rf"{_SOME} failing$|✖ +\d+ of \d+ failed",
        piecewise=True,
        empty=r"0 passing \(\d|Error: No test files found",
        samples=("mocha", "  4 passing (9ms)", "  3 passing (9ms)\n  1 failing"),
    ),
    "playwright": Runner(
        {"playwright": "test", "ava": ""},
        passed=rf"{_SOME} passed \([\d.]+m?[smh]\)|{_SOME} tests? passed$",
        failed=rf"{_SOME} failed\n +(?:\[\S+\] › )?\S+:\d+:\d+ ›|{_SOME} failed(?=\n(?:.*\n){{0,99}}? *\d+ passed \()"
        rf"|{_SOME} tests? failed$|{_SOME} uncaught exceptions?$",
        red_signs=rf"{_SOME} failed$|✘ +\d+ |\d+\) (?:\[\S+\] › )?\S+:\d+:\d+ ›",
        # The names of failed tests stand right above the green line, and their heading was cut off.
        doubts=r"(?<!\S\n {4})(?<=\n {4})(?:\[\S+\] › )?\S+:\d+:\d+ › .*\n(?: {4}.*\n){0,50} {2}\d+ passed \(",
        piecewise=True,
        broken=r"Error: (?:Timed out waiting|Process from config\.webServer)",
        samples=("npx playwright test", "  20 passed (3.1s)", "  1 failed\n    a.spec.ts:3:1 › buys\n  2 passed (3s)"),
    ),
    "node": Runner(
        {"node tsx": r"(?:-\S+ (?:[^-\s]\S* )?)*?--test", "tap tape": ""},
        passed=rf"[#ℹ] pass +{_SOME}$",
        failed=rf"[#ℹ] (?:fail|cancelled) +{_SOME}$",
        piecewise=True,
        empty=r"[#ℹ] tests 0$",
        samples=("node --test", "ℹ pass 4\nℹ fail 0", "# pass 3\n# fail 1"),
    ),
    "bun": Runner(
        {"bun": "test"},
        passed=rf"{_SOME} pass$",
        failed=rf"{_SOME} fail$|\(fail\) |0 fail\n *{_SOME} errors?$",
        piecewise=True,
        samples=("bun test", " 4 pass\n 0 fail", " 3 pass\n 1 fail"),
    ),
    "deno": Runner(
        {"deno": "test"},
        passed=rf"ok \| {_SOME} passed",
        failed=r"FAILED \| \d+ passed",
        samples=("deno test -A", "ok | 4 passed | 0 failed (9ms)", "FAILED | 3 passed | 1 failed (9ms)"),
    ),
    "go": Runner(
        {"go": r"(?:-C \S+ )?test", "gotestsum": "", "ginkgo": r"(?!generate|bootstrap|version).*"},
        passed=r"ok +\t\S+\t(?:\d[\d.]*s|\(cached\))(?!.*no tests to run)|--- PASS: .*\nPASS$"
        r"|DONE [1-9]\d* tests(?:, \d+ skipped)? in",
        failed=r"--- FAIL: |FAIL\t\S+|FAIL\n(?:FAIL|exit status)|DONE \d+ tests.* \d+ (?:failures?|errors?) in",
        red_signs=r"FAIL +\S",
        broken=r"FAIL$|# \S+ \[\S+\.test\]$|go: (?:cannot find main module|go\.mod file not found|updates to)",
        empty=r"ok +\t.*no tests to run|testing: warning: no tests to run|\? +\t\S+\t\[no test files\]",
        idle=r"-list|-c|-run[= ](?:\^\$|\^?(?i:none|x+)\$?)",
        piecewise=True,
        samples=("go test ./...", "ok  \tshop/cart\t0.3s", "ok  \tshop/tax\t(cached)\nFAIL\tshop/cart\t0.3s\nFAIL"),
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
    ),
    "maven": Runner(
        {"mvn mvnw": r"(?:.* )?(?:test|verify|install|package|integration-test|surefire:test)"},
        passed=rf"(?:\[\w+\] )?Tests run: {_SOME}, Failures: 0, Errors: 0, Skipped: \d+$",
        failed=rf"(?:\[\w+\] )?Tests run: \d+, Failures: (?:{_SOME}|0, Errors: {_SOME})",
        broken=r"\[\w+\] (?:BUILD FAILURE|COMPILATION ERROR)",
        empty=r"\[\w+\] (?:No tests (?:to run|were executed)|Tests are skipped)",
        idle=r"-D(?:skipTests|maven\.test\.skip)(?!=false)",
        samples=(
            "./mvnw -q verify",
            "[INFO] Tests run: 4, Failures: 0, Errors: 0, Skipped: 0",
            "[ERROR] Tests run: 4, Failures: 0, Errors: 1, Skipped: 0",
        ),
    ),
    "gradle": Runner(
        {
            "gradle gradlew": r"(?:.* )?(?:\S*:)?"
            r"(?:test(?!Classes|Fixtures)\w*|(?!compile|assemble)\w+Tests?|check|build)"
        },
        passed=r"> Task \S*:test(?!Classes)\w*\b(?! NO-SOURCE| SKIPPED)(?s:.{0,3000}?)\nBUILD SUCCESSFUL",
        failed=rf"\d+ tests? completed, {_SOME} failed|> Task \S*:test\w* FAILED",
        broken=r"BUILD FAILED|FAILURE: Build failed",
        empty=r"> No tests found for given includes"
        r"|> Task \S*:test\w* (?:NO-SOURCE|SKIPPED)",
        idle=r"(?:-x|--exclude-task) (?:\S*:)?(?:test|check)",
        samples=("./gradlew :app:test", "> Task :app:test\n\nBUILD SUCCESSFUL in 2s", "4 tests completed, 1 failed"),
    ),
    "sbt": Runner(
        {"sbt": r"(?:.* )?(?:\S+/)?test\w*"},
        passed=r"\[info\] All tests passed",
        failed=r"\[\w+\] (?:\*\*\* \d+ TESTS? FAILED|Failed tests:)",
        broken=r"\[error\] .*Compilation failed",
        samples=("sbt test", "[info] All tests passed.", "[info] *** 1 TEST FAILED ***"),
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
    ),
    "mix": Runner(
        {"mix": r"test|coveralls\S*"},
        passed=rf"(?:\d+ (?:doctests?|propert\w+), )*{_SOME} (?:tests?|doctests?), 0 failures(?!, \d+ invalid)",
        failed=rf"(?:\d+ (?:doctests?|propert\w+|tests?), )+(?:{_SOME} failures?|0 failures, \d+ invalid)",
        broken=r"\*\* \((?:Mix|CompileError|SyntaxError|TokenMissingError)\)|== Compilation error",
        red_signs=r"\d+\) test ",
        empty=r"0 tests, 0 failures|There are no tests to run",
        samples=("mix test", "2 doctests, 41 tests, 0 failures", "12 tests, 1 failure"),
    ),
    "rspec": Runner(
        {"rspec jasmine": "", "crystal": "spec"},
        passed=rf"{_SOME} (?:examples?|specs?), 0 failures(?!.*errors? occurred)",
        failed=rf"\d+ (?:examples?|specs?), (?:{_SOME} failures?|.*errors? occurred outside)",
        empty=r"0 examples, 0 failures$",
        samples=("bundle exec rspec", "4 examples, 0 failures", "4 examples, 1 failure"),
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
    ),
    "phpunit": Runner(
        {"phpunit pest paratest": "", "artisan": "test"},
        passed=rf"OK \({_SOME} tests?, |OK, but ",
        failed=r"(?:FAILURES|ERRORS)!$",
        broken=r"PHP (?:Fatal|Parse) error",
        empty=r"No tests executed!",
        samples=(
            "vendor/bin/phpunit",
            "OK (4 tests, 9 assertions)",
            "FAILURES!\nTests: 4, Assertions: 9, Failures: 1.",
        ),
    ),
    "swift": Runner(
        {"swift": r"test(?! list)", "xcodebuild": r"(?:.* )?test(?:-without-building)?"},
        passed=rf"Executed {_SOME} tests?, with (?:\d+ tests? skipped and )?0 failures|\*\* TEST SUCCEEDED"
        rf"|. +Test run with {_SOME} tests? .*passed",
        failed=rf"Executed \d+ tests?, with .*\b{_SOME} failures?|\*\* TEST FAILED|. +Test run with .*failed",
        broken=r"\S+\.swift:\d+:\d+: error:",
        samples=("swift test", "\t Executed 4 tests, with 0 failures (0)", "\t Executed 4 tests, with 1 failure (0)"),
    ),
    "ctest": Runner(
        {"ctest": "", "meson": "test"},
        passed=rf"100% tests passed|\[  PASSED  \] {_SOME} tests?",
        failed=rf"\d+% tests passed, {_SOME} tests? failed|\[  FAILED  \] ",
        empty=r"No tests were found",
        idle=r"-N|--show-only",
        samples=("ctest", "100% tests passed, 0 tests failed out of 4", "75% tests passed, 1 tests failed out of 4"),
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
    ),
    "dart": Runner(
        {"dart flutter": "test"},
        passed=r"\d\d:\d\d \+\d+(?: ~\d+)?: All tests passed",
        failed=r"\d\d:\d\d \+\d+.*: Some tests failed",
        samples=("flutter test", "00:02 +4: All tests passed!", "00:02 +3 -1: Some tests failed."),
    ),
    "others": Runner(
        {
            "bats prove busted behave cucumber": "",
            "karma": "start",
            "zig stack cabal lein forge gleam dune": "(?:build )?test",
        },
        passed=r"Result: PASS$",
        failed=r"Result: FAIL$",
        red_signs=r"not ok \d+",
        samples=("prove -l t", "All tests successful.\nResult: PASS", "Result: FAIL"),
    ),
}

# Programs that run a project's named tasks, with their flags that take a value.
TASK_RUNNERS = {
    "npm": "--prefix -w --workspace -C",
    "pnpm": "--filter -F -C --dir",
    "yarn": "--cwd",
    "bun": "--filter -F --cwd",
    "make": "-C -f -o -W",
    "just": "-f --justfile -d",
    "task": "-d --dir -t",
    "mise": "-C --cd -E",
    "turbo": "--filter -F",
    "hatch": "-e",
    "pixi": "-e",
    "ninja": "-C",
    **dict.fromkeys(["gmake", "rake", "nx", "lerna", "moon", "deno", "composer", "poe", "pdm", "invoke", "mage"], ""),
}

# With these, no runner runs a test.
IDLE = r"--help|-h|--version|--list(?:-\w+)?|--dry-run"

# What a shell, an interpreter or a task runner says when the runner never got going.
NOT_STARTED = (
    r".{0,200}(?:command not found|: not found$|is not recognized as |No module named )|error: Failed to spawn"
    r"|npm (?:ERR!|error) (?:Missing script|code ENOENT)|.{0,20}ERR_PNPM_NO_SCRIPT|.{0,99}Command \"\S+\" not found"
    r"|make(?:\[\d+\])?: \*\*\* No rule to make target"
)
# What a task runner says when its task failed, whether in a test or in another step.
TASK_FAILED = (
    r"make(?:\[\d+\])?: \*\*\* \[.*\] (?:Error|Segmentation fault|Abort)|.{0,9}ELIFECYCLE.{0,9}Test failed"
    r"|.{0,9}ERR_PNPM_RECURSIVE_(?:RUN|EXEC)_FIRST_FAIL|npm (?:ERR!|error) Lifecycle script|ERROR +run failed"
)
