"""What a red run tells beyond its verdict: which tests failed, whether any ran, and whether a git hook ran them."""

import string

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from agent_debrief.mcp_tools.hook.gate import may_be_red
from agent_debrief.pipeline.shell.around_runners import ABORTED, GATE_FAILED
from agent_debrief.pipeline.shell.classify import classify
from agent_debrief.pipeline.shell.failures import MAX_NAMES, failures_in
from agent_debrief.pipeline.shell.fingerprints import Outputs, fingerprint
from agent_debrief.pipeline.shell.outputs import cleaned
from agent_debrief.pipeline.shell.runners import RUNNERS
from agent_debrief.pipeline.shell.verdicts import git_steps_of, run_of

RED = "FAILED tests/test_tax.py::test_round - assert 1 == 2\n1 failed, 8 passed in 0.2s"


def run(command, output, exit_code=1):
    return run_of(classify(command, ()), output, exit_code)


@pytest.mark.parametrize("runner", [name for name in RUNNERS if name != "tox"])
def test_every_way_to_print_a_test_gives_one_name(runner):
    name, *outputs = RUNNERS[runner].failures.samples
    assert [failures_in(cleaned(output), [runner], True).names for output in outputs] == [(name,)] * len(outputs)


@pytest.mark.parametrize("runner", [name for name, each in RUNNERS.items() if each.failures and each.failures.counts])
def test_a_red_summary_gives_the_count_and_a_green_one_none(runner):
    _, green, red = RUNNERS[runner].samples
    assert failures_in(cleaned(red), [runner], False).total == 1
    assert failures_in(cleaned(green), [runner], False).total is None


@pytest.mark.parametrize("command", ["pytest -x | tail -2", "tox", "make test", "./ci.sh"])
def test_names_are_read_whatever_started_the_runner(command):
    assert run(command, RED)[2:] == (True, 1, ("test_round",))


def test_one_runner_is_not_read_by_the_patterns_of_another():
    output = "    1) read the docs\n  1) test rounds up (Shop.TaxTest)\n12 tests, 1 failure"
    assert run("make test", output).failed_tests == ("rounds up (Shop.TaxTest)",)


def test_names_behind_a_filter_are_not_all_the_failures():
    output = "--- FAIL: TestA (0.00s)\n--- FAIL: TestAB (0.00s)\nFAIL"
    assert run("go test ./...", output)[3:] == (2, ("TestA", "TestAB"))
    assert run("go test ./... | tail -3", output)[3:] == (None, ("TestA", "TestAB"))


def test_the_names_are_capped_and_the_count_is_not():
    found = run("go test", "".join(f"--- FAIL: Test{number} (0.00s)\n" for number in range(200)))
    assert (found.failures, len(found.failed_tests)) == (200, MAX_NAMES)


@pytest.mark.parametrize(
    ("command", "output", "started"),
    [
        ("pytest", "ERROR tests/test_tax.py\n!!! Interrupted: 1 error during collection !!!\n1 error in 0.1s", False),
        ("pytest", "ERROR test_tax.py::test_a - KeyError\n1 error in 0.1s", True),
        ("pytest", f"E   ModuleNotFoundError: No module named 'rates'\n{RED}", True),
        ("pytest", "bash: pytest: command not found", False),
        ("pytest > log", "", None),
        ("python -m unittest", "ERROR: tax (unittest.loader._FailedTest.tax)\nFAILED (errors=1)", False),
        ("go test ./...", "./tax.go:4:2: undefined: rate\nFAIL\tshop/tax [build failed]\nFAIL", False),
        ("go test ./...", "FAIL\tshop/tax [build failed]\n--- FAIL: TestCart (0.00s)", True),
        ("go test ./... | tail -1", "FAIL", None),
        ("cargo test", "error[E0425]: cannot find value\nerror: could not compile `shop`", False),
        ("npm test", "FAIL ./tax.test.js\n  ● Test suite failed to run\nTests:       0 total", False),
        ("npm test", "src/tax.ts(3,1): error TS2304: Cannot find name 'rate'.", False),
        ("mvn test", "[ERROR] COMPILATION ERROR :\n[INFO] BUILD FAILURE", False),
        ("mvn test | tail -1", "[INFO] BUILD FAILURE", None),
        ("mix test", "== Compilation error in file lib/tax.ex ==", False),
    ],
)
def test_whether_a_red_run_started(command, output, started):
    found = run(command, output)
    assert (found.outcome, found.started) == ("failed", started)


@pytest.mark.parametrize(
    ("command", "step"),
    [
        ("git add . && git commit -m 'not -n'", "commit"),
        ("git -C api push origin main 2>&1 | tail", "push"),
        ("git commit -m x && git push --no-verify", "commit"),
        ("git commit --no-verify -m x", None),
        ("git commit -anm x", None),
        ("HUSKY=0 git commit -m x", None),
        ("git -c core.hooksPath=/dev/null push", None),
        ("git merge --abort", None),
        ("git log --grep commit", None),
        ("git", None),
    ],
)
def test_git_steps_that_run_hooks(command, step):
    assert classify(command, ()).git_step == step


@pytest.mark.parametrize(
    ("command", "via_hook"),
    [
        ("cd api && git add . && git commit -m x 2>&1 | tail", True),
        ("pytest && git commit -m x", False),
        ("make ci && git push", False),
        ("make ci", False),
    ],
)
def test_a_run_is_a_hooks_only_if_nothing_else_can_have_made_it(command, via_hook):
    assert run(command, RED).via_git_hook is via_hook


@pytest.mark.parametrize(
    ("command", "output", "exit_code", "shown"),
    [
        ("git commit -qm x && git push -q", "", 0, "commit,push"),
        ("git commit -qm x; git log -1 --oneline", "1a2b3c4 x", 0, "commit"),
        ("git commit -m x | tail", "[main 1a2b3c4] x", 0, "commit"),
        ("git push 2>&1 | tail -1", "   1a2b3c4..5d6e7f8  main -> main", 0, "push"),
        ("git push 2>&1 | tail -1", "error: failed to push some refs", 0, None),
        ("git commit -m x && git push", RED, 1, "commit"),
        ("git commit -m x && git push", f"[main 1a2b3c4] x\n{RED}", 1, "push"),
    ],
)
def test_the_output_shows_which_git_step_went_through_or_was_stopped(command, output, exit_code, shown):
    assert git_steps_of(classify(command, ()), output, exit_code, run(command, output, exit_code)) == shown


def test_an_inline_script_that_only_prints_is_no_run():
    assert run("python3 -c 'print(open(\"ci.log\").read())'", RED, 0) is None
    assert run("python3 - <<EOF\nimport subprocess\nsubprocess.run(check)\nEOF", RED, 0).outcome == "failed"


@pytest.mark.parametrize("pattern", [ABORTED, GATE_FAILED], ids=["aborted", "gate failed"])
@settings(max_examples=100, phases=[Phase.generate])
@given(data=st.data())
def test_the_hooks_gate_lets_crashes_and_failed_checks_through(pattern, data):
    alphabet = "".join(sorted({*string.printable, *pattern}))
    assert may_be_red("", data.draw(st.from_regex(pattern, fullmatch=True, alphabet=alphabet)))


@pytest.mark.parametrize("filler", ["", "a line that stays as it is\n" * 200])
@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ("3 passed in 0.9s", "3 passed in 12.04s", True),
        ("built (950 ms)", "built (1m2.5s)", True),
        ("2026-03-01T09:59:58.120Z up", "2026-03-02T10:00:01.7Z up", True),
        ("Start at 9:59:58", "Start at 10:00:01", True),
        ("(node:811) started, pid 812 at 0x7f3a10c0", "(node:9044) started, pid 9045 at 0x7f00beef", True),
        ("running 10%", "running 40%", False),
        ("3 skipped in 0.1s", "4 skipped in 0.1s", False),
        ("tax.py:10:12 unused", "tax.py:11:12 unused", False),
        ("queued", "done", False),
    ],
)
def test_outputs_are_alike_unless_they_bring_news(first, second, is_same, filler):
    assert (fingerprint(filler + first) == fingerprint(filler + second)) is is_same
    assert (fingerprint(first + "\n" + filler) == fingerprint(second + "\n" + filler)) is is_same


def test_an_output_has_one_fingerprint_however_much_came_after_it():
    outputs = Outputs()
    for key, text in enumerate(["took 3s", "x" * 2**21, "took 4s", "other"]):
        outputs.add(key, text)
    assert outputs.fingerprint(0) == outputs.fingerprint(2) != outputs.fingerprint(3)
    assert outputs.fingerprint(4) is None
