import pytest

from tests.formats import read, started, told_in


@pytest.fixture
def events(home):
    return started("copilot-cli", home)


@told_in("copilot-cli", "copilot-totals")
@pytest.mark.parametrize("counts_on", [False, True])
def test_resumed_runs_count_once_and_a_total_is_no_long_context(agent, analyze, counts_on):
    agent.model = "claude-sonnet-4.5"  # It costs more above 200,000 tokens.
    for requests in (12, 3):
        for _ in range(requests):
            agent.reply()
        agent.shut_down()
        agent.add("session.resume")
        if not counts_on:
            agent.total.clear()
    session = analyze(agent).session
    assert (session.input_tokens, session.output_tokens, session.cache_read_tokens) == (150, 1500, 300_000)
    assert session.cost_usd == pytest.approx(15 * (10 * 3 + 100 * 15 + 20_000 * 0.3 + 1000 * 3.75) / 1e6)
    assert session.cost_is_lower_bound is False
    assert session.peak_context_tokens == (21_010 if agent.has_usage_records else None)


@told_in("copilot-totals")
def test_input_is_unknown_until_the_run_shuts_down(agent, query):
    figures = "SELECT input_tokens, output_tokens, cost_is_lower_bound, unrecorded FROM sessions"
    for _ in range(3):
        agent.shell("make", "error", exit_code=2)
    assert query(figures, agent) == [(None, 300, True, ["input"])]
    agent.shut_down()
    assert query(figures, agent) == [(30, 300, False, [])]
    assert query("SELECT kind, cost_usd FROM findings") == [("loop", None)]


@pytest.mark.parametrize(
    ("tool", "ending", "outcome"),
    [
        ("read_bash", "<shellId: slow completed with exit code 1>", ("failed", "failed")),
        ("read_bash", "<command with shellId: slow is still running>", ("unknown", "failed")),
        ("stop_bash", "", ("interrupted", "failed")),
    ],
)
def test_a_later_call_tells_how_a_background_command_ended(events, tool, ending, outcome):
    events.result(events.call("bash", {"command": "pytest"}), "<command started in background with shellId: slow>")
    events.result(events.call(tool, {"shellId": "slow"}), f"1 failed in 0.1s\n{ending}")
    assert [(call.status, call.test_outcome) for call in read(events).calls] == [outcome, ("ok", None)]


def test_only_the_last_line_tells_the_exit_code(events):
    events.shell("cat log", "<shellId: 0 completed with exit code 1>")
    events.result(events.call("bash", {"command": "false"}), "<exited with exit code 1>")
    assert [call.status for call in read(events).calls] == ["ok", "failed"]


def test_the_wait_for_an_approval_goes_to_the_person_and_escape_is_a_refusal(events):
    for answer in ("approved", "cancelled"):
        call_id = events.call("bash", {"command": "./deploy.sh"})
        events.add("permission.requested")
        events.wait(seconds=59)
        events.add("permission.completed", toolCallId=call_id, result={"kind": answer})
    events.add("abort", reason="user_initiated")
    reading = read(events)
    assert [(call.status, call.refused_by, call.approval_ms) for call in reading.calls] == [
        ("interrupted", None, 60_000),
        ("refused", "person", None),
    ]
    assert [event.kind for event in reading.events] == ["interruption"]


def test_a_patch_counts_each_file_and_a_view_changes_nothing(events):
    patch = "*** Begin Patch\n*** Add File: a.py\n+x\n*** Delete File: b.py\n*** End Patch"
    diff = "diff --git a/w/a.py b/w/a.py\n@@\n+x\n+\ndiff --git a/w/b.py b/w/b.py\n@@\n-y\n-z\n"
    events.result(events.call("apply_patch", patch), "Modified 2 files", diff)
    events.result(events.call("view", {"path": "a.py"}), "x", diff)
    assert [(call.lines_added, call.lines_removed) for call in read(events).calls] == [(1, 2), (0, 0)]


def test_the_sessions_own_events(events):
    events.context |= {"repository": "acme/shop", "hostType": "github"}
    events.add("session.permissions_changed", allowAllPermissions=True)
    events.reply()
    events.add("session.context_changed", cwd="/work/shop", branch="fix")
    events.add("user.message", content="A skill's text.", source="skill-deploy")
    events.add("hook.end", hookType="preToolUse", success=False)
    events.add("session.compaction_complete", success=True)
    events.add("session.truncation")
    events.error(events.call("bash", {"command": "rm -r a"}), "Denied by preToolUse hook: no", "denied")
    reading = read(events)
    assert (reading.transcript.remote, reading.transcript.permission_mode) == ("github.com/acme/shop", "allow-all")
    assert ([row.branch for row in reading.requests], len(reading.prompts)) == (["main", "fix", "fix"], 1)
    assert [event.kind for event in reading.events] == ["hook_failure", "compaction", "clearing"]
    assert [call.refused_by for call in reading.calls] == ["hook"]


def test_a_model_that_is_named_only_in_a_result_is_that_of_the_requests(home):
    events = started("copilot-totals", home, model=None)
    events.add("tool.execution_complete", toolCallId=events.call("view", {}), success=True, model="gpt-5.4")
    assert [row.model for row in read(events).requests] == ["gpt-5.4"]
