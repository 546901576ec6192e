"""What a shell line is: its steps, whether it runs tests, and what it does to files."""

import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_debrief.pipeline.shell import effects
from agent_debrief.pipeline.shell.classify import classify
from agent_debrief.pipeline.shell.launchers import steps_of
from agent_debrief.pipeline.shell.redaction import redact
from agent_debrief.pipeline.shell.runners import RUNNERS
from agent_debrief.pipeline.shell.suites import runners_in
from agent_debrief.pipeline.shell.verdicts import verdict
from tests.formats import read

GREEN, RED = "13 passed in 0.04s", "1 failed, 13 passed in 0.04s"
JEST = "Test Suites: 2 passed, 2 total\nTests: 4 passed, 4 total"
GO_OK = "ok  \tshop/cart\t0.3s"


def judge(command, output="", exit_code=0, test_commands=()):
    return verdict(classify(command, test_commands), output, exit_code)


@pytest.mark.parametrize("name", [name for name, runner in RUNNERS.items() if runner.commands])
def test_each_runner_is_known_by_its_command_and_its_words(name):
    command, green, red = RUNNERS[name].samples
    assert list(runners_in(steps_of(command), ()).values()) == [name]
    assert judge(f"{command} 2>&1 | tail", green) == "passed"
    assert judge(f"{command} 2>&1 | tail", red) == "failed"
    assert judge(f"{command} 2>&1 | tail", "starting") == "unknown"


@pytest.mark.parametrize(
    "command",
    [
        "uv run --with pytest-xdist pytest -n 4",
        "cd api && CI=1 timeout -s KILL 60 poetry run python3.12 -X dev -m pytest",
        ".venv/bin/pytest",
        r"& .\venv\Scripts\pytest.exe -q",
        "python -m coverage run -m pytest",
        "python manage.py test",
        "docker compose -f ci.yml exec -T web pytest",
        "bash -lc 'cd api && pytest'",
        "(source .venv/bin/activate && pytest)",
        "a | b | c\npytest > out.txt 2>&1",
        "cat > t.py <<'EOF'\nit's\nEOF\npytest t.py",
        "npm test",
        "npm t",
        "npm run test:unit -- --ci",
        "pnpm --filter @shop/api test",
        "pnpm --filter api exec jest",
        "yarn workspace web vitest run",
        "node --import tsx --test",
        "deno task test",
        "make -C api lint test",
        "mise run test:ci",
        "bundle exec rake spec",
        "mvn -q clean install",
        "gradle build",
        "nox",
        "rtk proxy go test ./...",
        "rtk test 'cargo test -q'",
        "wsl -d Ubuntu --cd /shop -- pytest",
        "wsl.exe -e bash -lc 'cd shop && pytest'",
        "mise exec node@22 -- npm test",
        "kubectl exec -n ci web -- pytest",
        "nix develop .#ci -c cargo test",
        "nix-shell --run 'pytest -q'",
        "cmd /c npm test",
        "node node_modules/mocha/bin/mocha.js",
        "sh scripts/test.sh",
        "./run_tests.sh",
        "ssh -p 22 build 'cd shop && pytest'",
    ],
)
def test_launchers_and_task_runners_are_seen_through(command):
    assert judge(command) == "passed"


@pytest.mark.parametrize(
    "command",
    [
        "ls tests/",
        "rtk grep pytest",
        "wsl --list",
        "test -f x",
        "grep -r pytest .",
        "pip install pytest",
        "command -v pytest",
        "echo 'a; pytest'",
        "# pytest",
        "f() { pytest; }",
        "git commit -m \"$(cat <<'EOF'\npytest was not run; use\nnpm test\nEOF\n)\"",
        "pytest --co -q",
        "dotnet test --help",
        "npx jest --listTests",
        "cargo test --no-run",
        "go test -run=^$ -bench=.",
        "mvn install -DskipTests",
        "./gradlew build -x test",
        "tox -e lint",
        "./gradlew testClasses",
        "./gradlew build -x :app:test",
        "make -n test",
        "make tests/cart.o",
        "rake db:test:load",
        "npm run build:test",
        "npm install test",
        "make -C tests clean",
        "python test_sound.py",
    ],
)
def test_near_misses_are_not_test_runs(command):
    assert judge(command) is None


@pytest.mark.parametrize(
    ("command", "output", "exit_code", "expected"),
    [
        ("pytest -q | tail -3", RED, 0, "failed"),
        ("pytest", "\x1b[31m1 failed\x1b[0m, \x1b[32m2 passed\x1b[0m\x1b[31m in 0.1s\x1b[0m\r\n", 0, "failed"),
        ("pytest; pytest other", f"{RED}\n{GREEN}", 0, "failed"),
        ("pytest && ruff check", f"{GREEN}\nFound 1 error.", 1, "passed"),
        ("pytest | tail", "sh: pytest: command not found", 0, "failed"),
        ("pytest | tail; ruff check", "sh: ruff: command not found", 127, "unknown"),
        ("pytest x.py", "ERROR: file or directory not found: x.py\nno tests ran in 0.01s", 4, "failed"),
        ("cargo test 2>&1 | tail", "error: could not compile `shop`", 0, "failed"),
        ("pytest -k nothing", "5 deselected in 0.01s", 5, "unknown"),
        ("npm test", "No tests found, exiting with code 0", 0, "unknown"),
        ("go test -run Typo", f"{GO_OK} [no tests to run]", 0, "unknown"),
        ("turbo run test", "web:test: Tests:       1 failed, 3 passed, 4 total", None, "failed"),
        # An exit status decides only where it is the runner's.
        ("cd api && pytest > /dev/null", "", 1, "failed"),
        ("cd api && pytest", "bash: cd: api: No such file or directory", 1, "unknown"),
        ("ruff check && pytest", "Found 1 error.", 1, "unknown"),
        ("cargo build && cargo test", "error: could not compile `shop`", 101, "unknown"),
        ("pytest > log && git push", "", 0, "passed"),
        ("pytest > log && git push", "", 1, "unknown"),
        ("pytest > log || true", "", 0, "unknown"),
        ("true || pytest", "", 0, "unknown"),
        ("pytest > log; ls", "", 0, "unknown"),
        ("pytest > log &", "", 0, "unknown"),
        ("! pytest", "", 0, "unknown"),
        ("for n in 1 2; do pytest > log; done", "", 0, "unknown"),
        ("out=$(pytest); true", "", 0, "unknown"),
        ("timeout 5 pytest", "...", 124, "unknown"),
        ("pytest -v | head -5", "collecting ...", 0, "unknown"),
        ("set -o pipefail; pytest | tail -0", "", 1, "failed"),
        ('pytest > log; echo "exit: $?"', "exit: 1", 0, "failed"),
        ('pytest | tail -0; echo "exit: $?"', "exit: 0", 0, "unknown"),
        ('pytest | tail -0; echo "exit: ${PIPESTATUS[0]}"', "exit: 0", 0, "passed"),
        ("pytest > log && echo YES || echo NO", "YES", 0, "passed"),
        ("pytest > log && echo YES || echo NO", "NO", 0, "failed"),
        ("pytest | tail -0 && echo YES", "YES", 0, "unknown"),
        # One green package does not speak for the others.
        ("go test ./... | head -2", f"{GO_OK}\n{GO_OK}", 0, "unknown"),
        ("go test ./... | head -9", f"{GO_OK}\n{GO_OK}", 0, "passed"),
        ("go test ./... | grep ok", GO_OK, 0, "unknown"),
        ("go test ./... | grep -E 'ok|FAIL'", GO_OK, 0, "passed"),
        ("go test ./... | tail -2", f"{GO_OK}\nFAIL", 0, "failed"),
        ("go test ./...", GO_OK, 1, "failed"),
        ("go test ./...", GO_OK, None, "unknown"),
        ("cargo test", "test result: ok. 4 passed\nrunning 3 tests", 143, "unknown"),
        ("cargo test | head -1; echo done", "test result: ok. 4 passed\ndone", 0, "unknown"),
        ("cargo test --no-fail-fast | tail -1", "test result: ok. 4 passed", 0, "unknown"),
        ("cargo test | cat", "test result: ok. 4 passed\nerror: doctest failed", 0, "failed"),
        ("mocha | grep passing", "3 passing (1s)", 0, "unknown"),
        ("node --test | cat", "# pass 1\n# fail 0\n# cancelled 1", 0, "failed"),
        ("playwright test | tail -2", "    a.spec.ts:3:1 › buys\n  2 passed (3s)", 0, "unknown"),
        ("playwright test | tail", "  1 flaky\n    a.spec.ts:3:1 › buys\n  2 passed (3s)", 0, "passed"),
        # Nor does one green suite.
        ("pytest a && pytest b", f"{GREEN}\nImportError while loading conftest", 4, "failed"),
        ("mvn test | cat", "Tests run: 1, Failures: 0, Errors: 0, Skipped: 0\n[INFO] BUILD FAILURE", 0, "failed"),
        ("make test", f"{GREEN}\nmake: *** [test] Segmentation fault", 2, "failed"),
        ("make test lint", f"{GREEN}\nmake: *** [Makefile:9: lint] Error 1", 2, "unknown"),
        ("just test | tail", f"{GREEN}\nerror: Recipe `test` failed on line 3 with exit code 1", 0, "failed"),
        ("pytest | tail; make docs", f"{GREEN}\nmake: *** [html] Error 1", 2, "passed"),
        ("tox | tail", f"{GREEN}\n  py310: FAIL code 1 (1.2 seconds)\n  py311: OK", 0, "failed"),
        ("nox | tail", f"{GREEN}\nnox > * unit: failed\nnox > * slow: success", 0, "failed"),
        ("pnpm -r test | tail", "Tests  4 passed (4)\n ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL", 0, "failed"),
        ("(pytest a; pytest b) 2>&1 | tail -2", f"..\n{GREEN}", 0, "unknown"),
        ("(pytest a; pytest b) 2>&1 | tail -50", f"{GREEN}\n{GREEN}", 0, "passed"),
        ("(pytest a && pytest b) 2>&1 | tail -2", f"..\n{GREEN}", 0, "passed"),
        ("(cd a; ls) && pytest a 2>&1 | tail -1; pytest b | tail -1", f"{GREEN}\n{GREEN}", 0, "passed"),
        ("bash -c 'pytest a; pytest b' | tail -1", GREEN, 0, "unknown"),
        ("for d in a b; do pytest $d; done | tail -1", GREEN, 0, "unknown"),
        ("for d in a b; do pytest $d | tail -1; done", f"{GREEN}\n{GREEN}", 0, "passed"),
        ("npm test --workspaces | tail -1", "Tests: 4 passed, 4 total", 0, "unknown"),
        ("npm test -w api | tail -1", GREEN, 0, "passed"),
        ("npm test | head -1", "Tests: 4 passed, 4 total", 0, "unknown"),
        ("dotnet test | tail -1", "Passed!  - Failed:     0, Passed:     4", 0, "unknown"),
        ("dotnet test Tax.csproj | Select-Object -Last 1", "Passed!  - Failed:     0, Passed:     4", 0, "passed"),
        ("./ci.sh | head -1", GO_OK, 0, "unknown"),
        ("pytest", f"!!! KeyboardInterrupt !!!\n{GREEN}", 2, "unknown"),
        # A status that is not 0, a failed gate or a crash outweighs a green summary.
        ("pytest", GREEN, 1, "failed"),
        ("ruff check && pytest", GREEN, 1, "failed"),
        ("timeout 9 jest", "Tests: 4 passed, 4 total\nJest did not exit", 124, "unknown"),
        ("pytest --cov | tail", f"FAIL Required test coverage of 9% not reached\n{GREEN}", 0, "failed"),
        ("pytest --cov", f"FAIL Required test coverage of 9% not reached\n{GREEN}", 0, "unknown"),
        ("make ci", f"FAIL Required test coverage of 9% not reached\n{GREEN}", 2, "failed"),
        ("vitest | tail", "Tests  4 passed\nERROR: Coverage for lines (5%) does not meet threshold", 0, "failed"),
        ("rspec | tail", "4 examples, 0 failures\nSimpleCov failed with exit 2", 0, "failed"),
        ("pytest | tail", f"{GREEN}\n!!! _pytest.outcomes.Exit: no database !!!", 0, "failed"),
        ("pytest | tail", f"{GREEN}\nSegmentation fault (core dumped)", 0, "failed"),
        ("pytest | tail; ./app", f"{GREEN}\nSegmentation fault (core dumped)", 139, "unknown"),
        ("pytest a; pytest b", f"Fatal Python error: Aborted\n{GREEN}", 0, "failed"),
        ("pytest -s | tail", f"Fatal Python error: Aborted\n{GREEN}", 0, "passed"),
        ("npm test | tail", f"{JEST}\nAborted request 7", 0, "passed"),
        # Only the closing lines are left.
        ("deno test | tail -1", "error: Test failed", 0, "failed"),
        ("ctest | tail -3", "Errors while running CTest", 0, "failed"),
        ("mvn test | tail -1", "[ERROR] [Help 1] http://example.org/MojoFailureException", 0, "failed"),
        ("yarn test | tail -2", "error Command failed with exit code 1.", 0, "failed"),
        ("bun test | tail -2", " 0 fail\nRan 2 tests across 1 file.", 0, "passed"),
        ("bun test | tail -2", " 0 fail\nRan 0 tests across 1 file.", 0, "unknown"),
        ("python -m unittest 2>&1 | tail -1", "OK", 0, "passed"),
        ("gradle test | tail -2", "BUILD SUCCESSFUL in 2s", 0, "passed"),
        ("gradle assemble", "BUILD SUCCESSFUL in 2s", 0, None),
        # It never got going.
        ("poetry run pytest | tail", "Poetry could not find a pyproject.toml file in /shop", 0, "failed"),
        (".venv/bin/pytest | tail", "bash: .venv/bin/pytest: No such file or directory", 0, "failed"),
        ("pytest | tail -0; ./deploy", "bash: ./deploy: Permission denied", 126, "unknown"),
        ("jest --fast | tail", "error: unknown option '--fast'", 0, "failed"),
        # Red lines that are not this run's.
        ("cat last.log; pytest | tail -1", f"{RED}\n{GREEN}", 0, "unknown"),
        ("pytest -s", f"{RED}\n{GREEN}", 0, "unknown"),
        ("grep -h FAIL fixtures.txt; pytest | tail", f"{GREEN}\n--- FAIL: TestTax", 0, "unknown"),
        ("git diff --stat; pytest | tail", RED, 0, "failed"),
        ("GOOS=windows go test", "fork/exec /tmp/a.test.exe: exec format error\nFAIL\tshop\t0.1s", 1, "unknown"),
        ("set -o pipefail; go test | grep -v ok", "", 1, "unknown"),
        ("git stash && pytest | tail; git stash pop", RED, 0, "unknown"),
        ("git stash push tax.py && pytest; git stash pop", GREEN, 0, "unknown"),
        ("git stash --keep-index && pytest", GREEN, 0, "passed"),
        ("git stash && git pull && git stash pop && pytest", RED, 1, "failed"),
        # Wrappers and PowerShell.
        ("rtk test pytest", RED, 0, "failed"),
        ("rtk pytest | tail", "Pytest: 4 passed", 0, "passed"),
        ("rtk pytest -qq", "Pytest: No tests collected", 1, "failed"),
        ("pytest -qq", "Pytest: No tests collected", 0, "passed"),
        ("rtk pytest -k nothing", "Pytest: No tests collected", 5, "unknown"),
        ("rtk pytest | tail", "Pytest: No tests collected", 0, "unknown"),
        ("rtk go test ./...", "Go test: No tests found", 1, "failed"),
        ("rtk go test ./...", "Go test: No tests found", 0, "unknown"),
        ("rtk go test ./...", "Go test: 3 passed, 1 failed in 2 packages", 0, "failed"),
        ("pwsh -Command Invoke-Pester -Path tests", "Tests Passed: 3, Failed: 1, Skipped: 0", 0, "failed"),
        ("$result = Invoke-Pester -PassThru -Output None", "", 0, "unknown"),
        ("npx jest", "SyntaxError: logged on purpose\nTests:  4 passed, 4 total", 0, "passed"),
        ("gradle test", "> Task :test NO-SOURCE\nBUILD SUCCESSFUL", 0, "unknown"),
        ("mvn test -DskipTests=false", "", 1, "failed"),
        ("tox -e py311 -- -l", "", 1, "failed"),
        # A runner's summary makes a test run of any command that is not showing an old one.
        ("make ci", RED, 2, "failed"),
        ("git commit -m wip", GREEN, 0, "passed"),
        ("make ci > ci.txt; tail ci.txt", GREEN, 0, "passed"),
        ("make ci", "All good", 0, None),
        ("sed -i s/a/b/ a.py && make ci | tail; git diff --stat", RED, 0, "failed"),
        ("ssh build 'tail ci.txt'", RED, 0, None),
        (r"find . -name '*.txt' -exec cat {} \;", RED, 0, None),
        ("cat ci.txt", RED, 0, None),
        ("jobctl logs nightly", RED, 0, None),
        ("sqlite3 ci.db 'select output from runs'", RED, 0, None),
        ("kill %1; tail ci.txt", RED, 0, None),
        ("gh run view 1 --log | grep failed", RED, 0, None),
        ("git -C api log -1", GREEN, 0, None),
    ],
)
def test_verdicts(command, output, exit_code, expected):
    assert judge(command, output, exit_code) == expected


def test_a_verdict_is_found_anywhere_in_long_output():
    assert judge("pytest | cat", "noise\n" * 5000 + RED + "\nnoise" * 5000) == "failed"


@pytest.mark.parametrize("line", ["a.py::" * 100_000, "Summary [" + "] 1 " * 100_000], ids=["ids", "brackets"])
def test_a_huge_line_is_read_quickly(line):
    started = time.process_time()
    assert judge("make test | cat", f"{line}\n{RED}") == "failed"
    assert time.process_time() - started < 2


def test_a_line_that_is_too_long_to_follow_does_not_pass_on_its_exit_status():
    assert judge("pytest > log && " + "true && " * 600 + "false || true") == "unknown"


def test_users_can_name_their_own_test_commands():
    assert judge("./ci/check --fast", "", 1, ("ci/check",)) == "failed"
    assert judge("./ci/checkout", "", 1, ("ci/check",)) is None


@pytest.mark.parametrize(
    ("command", "quiet"),
    [
        ("sleep 5; git -C api status && ls | wc -l 2>/dev/null", True),
        ("until [ -f done ]; do sleep 1; done", True),
        ("while ! curl -s localhost:3000; do sleep 1; done", True),
        ("sed -n 1,20p a.py", True),
        ("gh pr checks 12", True),
        ("Get-ChildItem | Select-Object -First 3", True),
        ("sleep 30; jobctl status nightly", True),
        ("git fetch -q && go env GOPATH && shop --help", True),
        ("aws --region eu ecs describe-services", True),
        ("gh api graphql -f query='{ viewer { login } }'", True),
        ("gh api graphql -f query='mutation { close }'", False),
        ("jobctl restart status", False),
        ("make list", False),
        ("psql -c 'insert into a select 1'", False),
        ("echo secret > .env", False),
        ("git status && dotnet build", False),
        ("until make; do sleep 1; done", False),
        ("echo $(./deploy.sh)", False),
        ("sed -i s/a/b/ a.py", False),
        ("find . -name '*.pyc' -delete", False),
        ("git branch -D old", False),
        ("curl localhost:3000", False),
    ],
)
def test_lines_that_change_nothing(command, quiet):
    assert effects.changes_nothing(steps_of(command)) is quiet


@pytest.mark.parametrize(
    ("command", "paths"),
    [
        ("sed -i.bak 's/a/b/' src/a.py && pytest", ["src/a.py"]),
        ("cat >> 'my notes.md' <<EOF\nx > y\nEOF", ["my notes.md"]),
        ("python3 - <<EOF\nopen(p, 'w').write(s)\nEOF", [effects.UNNAMED]),
        ("sed -i '' -e s/a/b/ a.py test_a.py", ["a.py", "test_a.py"]),
        ("yq -i .a=1 ci.yml; cp a b", ["ci.yml", "b"]),
        ("git checkout main", [effects.UNNAMED]),
        ("perl -0pi -e s/a/b/ a.py; perl -Mstrict b.pl", ["a.py"]),
        ("pnpm lint:fix; npm run format; mix ecto.migrate; curl -so a.zip example.org", [effects.UNNAMED] * 4),
        ("npm run format:check; black --check .; curl -s -o /dev/null example.org; git config user.name", []),
        ("ruff format --check . 2>&1 >/dev/null", []),
        ("python3 -c 'print(1 > 0)'", []),
    ],
)
def test_files_that_a_line_plainly_writes(command, paths):
    assert effects.written_paths(steps_of(command), command) == paths


PIECES = [
    "pytest",
    "go test",
    "npm run",
    "bash -c",
    "uv run",
    "timeout",
    "docker compose",
    "echo",
    "git",
    "make",
    "-m",
    "x=1",
]
MARKS = [*" \n\t;&|<>()'\"`\\#${}!-=é\0", "&&", "||", "<<", "EOF", "$(", "2>&1", "if", "do", "done", "$?"]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES + MARKS + [" "] * 9), max_size=25).map("".join), st.sampled_from([None, 0, 1]))
def test_any_text_can_be_classified_and_red_is_never_green(command, exit_code):
    steps = steps_of(command)
    effects.changes_nothing(steps)
    effects.written_paths(steps, command)
    assert judge(command, f"{GO_OK}\n{RED}", exit_code) != "passed"
    assert judge(command, RED, exit_code) in ("failed", None)
    assert len(redact(command)) <= 400


TABLE = "-------|---------|\nFile   | % Stmts |\n" + "a.js   |      75 |\n" * 12 + "-------|---------|"
VITEST = " Test Files  4 passed (4)\n      Tests  4 passed (4)"


@pytest.mark.parametrize(
    ("command", "output", "outcome"),
    [
        ("npx jest | grep Tests:", "Tests: 9 passed, 9 total", "unknown"),
        ("npm test | tail -2", "      Tests  9 passed (9)\n   Duration  1.2s", "unknown"),
        ("./ci | tail -1", "Tests: 9 passed, 9 total", "unknown"),
        ("npx jest | grep -E 'Tests:|FAIL'", "Tests: 9 passed, 9 total", "passed"),
        ("npx jest | tail -5", JEST, "passed"),
        ("npx jest > out.log 2>&1; tail -1 out.log", "Tests: 9 passed, 9 total", "unknown"),
        ("pytest --cov=shop > out.log; cat out.log | tail -1", GREEN, "unknown"),
        ("npx vitest run | grep Test", VITEST, "unknown"),
        ("npx vitest run | grep -E 'Test|Errors'", VITEST, "passed"),
        ("set -o pipefail; npx jest | grep Tests:", "Tests: 9 passed, 9 total", "passed"),
        ("npm test | head -20", f"Coverage enabled with v8\n{VITEST}\n{TABLE}", "unknown"),
        ("npx vitest run --coverage | tail -17", f"{VITEST}\n{TABLE}", "passed"),
        ("npx c8 mocha | head -16", f"  4 passing (9ms)\n{TABLE}", "unknown"),
        ("npx jest --coverage | tail -17", f"{JEST}\n{TABLE}", "unknown"),
        ("npx jest --coverage | tail -17", f"{TABLE}\n{JEST}", "passed"),
        ("npx jest --coverage | grep Test", JEST, "unknown"),
        ("npx jest --no-coverage | tail -2", JEST, "passed"),
        ("pytest --cov=shop | tail -1", GREEN, "unknown"),
        ("pytest --cov=shop | tail -2", f"TOTAL  40  2  95%\n{GREEN}", "passed"),
        ("pytest --cov=shop | tail -2", f"Required test coverage of 95% reached.\n{GREEN}", "passed"),
    ],
)
def test_a_green_line_is_not_believed_if_a_filter_may_have_dropped_the_red_one(command, output, outcome):
    assert judge(command, output) == outcome


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("pytest --fast | tail -3", "pytest: error: unrecognized arguments: --fast\n  inifile: None\n  rootdir: /a"),
        ("pytest | tail -1", "E   ImportError: cannot import name 'tax'"),
        ("npx jest --fast | tail -3", "  CLI Options Documentation:\n  https://jestjs.io/docs/cli"),
        ("npx jest | tail -1", "    at readInitialOptions (/a/node_modules/jest-config/build/index.js:392:62)"),
        ("npm run tests | tail -2", "npm error To see a list of scripts, run:\nnpm error   npm run"),
        ("npx mocha | tail -9", "Error: Cannot find module './tax'"),
        ("go test ./... | head -1", "./a.go:3:1: undefined: b"),
    ],
)
def test_a_run_that_could_not_start_is_failed_also_behind_a_pipe(command, output):
    assert judge(command, output) == "failed"


@pytest.mark.parametrize(
    ("command", "lacks_lines"),
    [
        ("sed -i s/a/b/ cart.py", True),
        ("find src -name '*.py' -exec sed -i s/a/b/ {} +", True),
        ('for f in src/*.py; do sed -i s/a/b/ "$f"; done', True),
        ('cat > "$PWD/src/a.py" <<EOF\nx\nEOF', True),
        ("F=src/a.py; echo x > $F", True),
        ("sed s/a/b/ a.py > /tmp/a && mv /tmp/a a.py", True),
        ("python -c \"Path('a.py').open('w').write('x')\"", True),
        ("D=$(mktemp -d); echo x > $D/a.py", None),
        ("echo x > /tmp/a.py", None),
        ("mv a.py b.py && ruff format . && pytest > out.log", None),
    ],
)
def test_a_command_that_writes_the_agents_own_text_leaves_its_lines_incomplete(transcript, command, lacks_lines):
    transcript.shell(command)
    assert read(transcript).calls[0].lacks_lines == lacks_lines
