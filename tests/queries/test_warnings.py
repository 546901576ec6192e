"""The warnings, and the stretch of work that every finding has."""

import pytest

import agent_debrief
from tests.formats import NATIVE, record_at, told_in
from tests.support import get_stuck


def red(agent, *tests, failures=None):
    """Agents vary their commands, so no two of these are the same."""
    lines = [f"FAILED tests/test_tax.py::{test} - assert 1 == 2" for test in tests]
    agent.shell(
        f"pytest -q --seed {len(agent.records)}", "\n".join([*lines, f"{failures or len(tests)} failed in 1s"]), 1
    )


def green(agent):
    agent.shell(f"pytest -q --seed {len(agent.records)}", "9 passed in 1s")


def fix(agent):
    agent.edit(new=str(len(agent.records)))


def rounds(agent, *runs):
    for run in runs:
        fix(agent)
        red(agent, *run.split())


def warnings(analysis):
    return [finding.kind for finding in analysis.findings if finding.severity == "warning"]


def test_one_test_that_is_still_red_after_three_rounds_whatever_the_commands(agent, analyze):
    rounds(agent, "test_a", "test_a test_b", "test_a")
    assert warnings(analyze(agent)) == []
    rounds(agent, "test_a")
    fix(agent)
    green(agent)
    analysis = analyze(agent)
    [finding] = analysis.findings
    assert (finding.kind, finding.subject) == ("failed_fixes", "pytest")
    assert finding.message == "The same test was still red after 3 rounds of edits (pytest)"
    assert (analysis.session.problems, analysis.session.warning_kinds) == (0, ["failed_fixes"])
    assert all("pytest -q" in record_at(agent, number) for number in (finding.line_number, finding.last_line))


@pytest.mark.parametrize(
    "runs",
    [["test_a", "test_b", "test_c", "test_d", "test_e"], ["a b c d e", "a b c d", "a b", "a"]],
    ids=["the next test each time", "fewer each time"],
)
def test_progress_is_no_failed_fix(agent, analyze, runs):
    rounds(agent, *runs)
    assert warnings(analyze(agent)) == []


def test_a_test_that_may_have_passed_in_between_is_red_again_and_not_still_red(agent, analyze):
    rounds(agent, "test_a", "test_b", "test_b", "test_a")
    [message] = [finding.message for finding in analyze(agent).findings if finding.kind == "failed_fixes"]
    assert message == "The same test was red again after 3 rounds of edits (pytest)"


def test_reruns_without_edits_and_runs_that_never_started_are_no_rounds(agent, analyze):
    for _ in range(5):
        red(agent, "test_a")
    for number in range(5):
        fix(agent)
        agent.shell(f"pytest -q -k {number}", "ERROR tests/test_tax.py\nE   SyntaxError: bad\n1 error in 0.1s", 2)
    assert warnings(analyze(agent)) == []


@pytest.mark.parametrize(("after_an_edit", "expected"), [(True, []), (False, ["failed_fixes"])])
def test_a_green_run_ends_the_streak_unless_the_same_code_was_red(agent, analyze, after_an_edit, expected):
    rounds(agent, "test_a", "test_a")
    if after_an_edit:
        fix(agent)
    green(agent)
    rounds(agent, "test_a", "test_a")
    assert warnings(analyze(agent)) == expected


@pytest.mark.parametrize(
    ("counts", "expected"), [([2, 2, 2, 2], ["failed_fixes"]), ([2, 2, 2], []), ([3, 3, 2, 2], [])]
)
def test_without_names_it_takes_four_rounds_and_no_fewer_failures(agent, analyze, counts, expected):
    for count in counts:
        fix(agent)
        red(agent, failures=count)
    assert warnings(analyze(agent)) == expected


def test_a_stretch_that_is_a_loop_is_no_warning_too(agent, analyze):
    for _ in range(4):
        fix(agent)
        agent.shell("pytest", "FAILED tests/test_tax.py::test_a\n1 failed in 1s", 1)
    assert [finding.kind for finding in analyze(agent).findings] == ["loop", "red_ending"]


def test_no_name_of_a_test_is_stored(agent, query):
    rounds(agent, "test_payroll", "test_b test_payroll")
    assert query(
        "SELECT list(failed_tests ORDER BY line_number) FROM stored.calls WHERE test_outcome = 'failed'", agent
    ) == [(["1", "2,1"],)]


@pytest.mark.parametrize(
    ("between", "expected"),
    [
        (lambda agent: agent.read(), ["failed_edits"]),
        (lambda agent: agent.edit("other.py"), ["failed_edits"]),
        (lambda agent: agent.edit("cart.py"), []),
        (lambda agent: agent.shell("sed -i s/a/b/ cart.py"), []),
    ],
    ids=["a read", "another file's edit", "an edit that lands", "a shell's edit"],
)
def test_edits_to_one_file_that_keep_missing(agent, analyze, between, expected):
    agent.edit(old="one", fails=True)
    agent.edit(old="two", fails=True)
    between(agent)
    agent.edit(old="three", fails=True)
    analysis = analyze(agent)
    assert warnings(analysis) == expected
    assert all(finding.subject.endswith("cart.py") and "cart" not in finding.summary for finding in analysis.findings)


def test_the_parallel_edits_of_one_request_fail_as_one(transcript, analyze):
    edits = [{"file_path": "/work/shop/cart.py", "old_string": old, "new_string": "x"} for old in "abc"]
    transcript.respond(
        *({"type": "tool_use", "id": f"toolu_{n}", "name": "Edit", "input": e} for n, e in enumerate(edits))
    )
    for number in range(3):
        transcript.result(f"toolu_{number}", "File has not been read yet.", error=True)
    assert warnings(analyze(transcript)) == []


@pytest.mark.parametrize(("goes_on", "expected"), [(False, ["api_failure"]), (True, [])])
@told_in(*NATIVE)
def test_a_last_turn_that_ended_on_an_api_error(agent, analyze, goes_on, expected):
    agent.shell("ls")
    agent.api_failure()
    if goes_on:
        agent.prompt("Go on.")
        agent.reply()
    assert warnings(analyze(agent)) == expected


def test_a_warning_trips_only_a_gate_that_names_it(transcript, cli):
    for old in "abc":
        transcript.edit(old=old, fails=True)
    cli("analyze", transcript.save(), "--strict")
    cli("analyze", transcript.path, "--fail-on", "failed_edits", code=1)
    assert len(cli.json("sessions", "--finding", "failed_edits")) == 1


def test_a_stretch_costs_its_own_requests_and_leaves_out_long_pauses(agent, analyze):
    agent.shell("ls")
    for minutes in (5, 120, 0):
        agent.shell("make build", "boom", 2)
        agent.wait(minutes=minutes)
    agent.shell("ls -l")
    analysis = analyze(agent)
    [finding] = analysis.findings
    assert finding.cost_usd == pytest.approx(analysis.session.cost_usd * 3 / 5)
    assert 300 < finding.seconds < 315


def test_a_stretch_without_a_price_has_no_cost(agent, analyze):
    agent.model = "house-model"
    agent.prompt()
    get_stuck(agent)
    assert [finding.cost_usd for finding in analyze(agent).findings] == [None]


@pytest.mark.parametrize(
    ("then", "ended_green"),
    [
        (None, False),
        ("git commit -m again && git push", None),
        ("git commit --no-verify -m again", False),
        ("git push", False),
    ],
)
def test_a_hooks_red_run_is_no_ending_once_the_step_went_through(agent, analyze, then, ended_green):
    agent.shell("git commit -m tax", "FAILED tests/test_tax.py::test_a\n1 failed, 8 passed in 0.2s", 1)
    if then:
        agent.shell(then)
    analysis = analyze(agent)
    assert analysis.session.ended_green is ended_green
    assert ["in a hook of git commit" in each.message for each in analysis.findings] == [True] * (ended_green is False)


def test_a_red_ending_names_its_program_and_says_if_it_could_not_start(agent, analyze):
    agent.shell("uv run pytest -q | tail -3", "zsh: command not found: pytest")
    [finding] = analyze(agent).findings
    assert finding.message.startswith("The last test run failed (pytest): it could not build or start")
    assert "pytest" not in finding.summary


def test_tests_that_were_only_made_to_compile_are_no_note(agent, analyze):
    agent.shell("go test ./...", "cart_test.go:9:2: undefined: Tax\nFAIL\tshop/cart [build failed]\nFAIL", 1)
    agent.edit("cart_test.go")
    agent.shell("go test ./...", "ok  \tshop/cart\t0.3s")
    assert analyze(agent).findings == []


@pytest.mark.parametrize(
    ("results", "kind"),
    [
        ([("Built in 1.2s", 0), ("Built in 0.9s", 0), ("Built in 1.4s", 0)], "redundant"),
        ([("running 10%", 0), ("running 40%", 0), ("running 80%", 0)], "iterating"),
        ([("", 1), ("", 1), ("", 0)], "iterating"),
    ],
)
def test_a_loop_is_redundant_only_if_its_results_were_alike(agent, analyze, results, kind):
    for output, exit_code in results:
        agent.shell("jobctl nightly", output, exit_code)
    assert [loop.kind for loop in analyze(agent).loops] == [kind]


def test_the_timeline_marks_only_the_loops_own_calls(transcript, cli):
    for _ in range(3):
        transcript.shell("./deploy --token first", "denied", 1)
        transcript.shell("./deploy --token second", "done")
    transcript.save()
    [timeline] = cli.json("report")["timelines"].values()
    assert [(each["mark"], each["in_loop"]) for each in timeline] == [("failed", True), ("other", False)] * 3


def test_sessions_to_look_at_rank_by_severity_and_then_by_cost(transcript, root, cli):
    stories = {"cheap problem": (get_stuck, 1), "costly problem": (get_stuck, 9), "costly warning": (None, 99)}
    for name, (trouble, thousands) in stories.items():
        builder = type(transcript)(root, name, cwd=f"/work/{name}")
        builder.tokens["output"] = 1000 * thousands
        trouble(builder) if trouble else [builder.edit(old=old, fails=True) for old in "abc"]
        builder.save()
    ranked = [each["session"]["project"] for each in cli.json("report")["worst_sessions"]]
    assert ranked == ["/work/costly problem", "/work/cheap problem", "/work/costly warning"]


@pytest.mark.parametrize(
    ("has_file", "has_total", "is_bound"), [(True, False, False), (False, False, True), (False, True, False)]
)
def test_a_missing_subagent_makes_every_shown_cost_a_lower_bound(transcript, cli, has_file, has_total, is_bound):
    transcript.edit()
    helper = transcript.subagent()
    helper.reply()
    details = {"status": "completed", "agentId": helper.agent_id}
    transcript.result(transcript.call("Task", prompt="Look."), "Found it.", toolUseResult=details)
    if has_total:
        transcript.rollup(2.0)
    for builder in (transcript, helper)[: 1 + has_file]:
        builder.save()
    for command in (["sessions"], ["cost"], ["report"], ["compare"], ["analyze", transcript.path]):
        assert ("≥ $" in cli(*command).stdout) is is_bound, command
    assert agent_debrief.view("sessions")["cost_is_lower_bound"].to_list() == [is_bound]
