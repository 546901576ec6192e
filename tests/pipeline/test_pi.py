"""The quirks of Pi's format."""

import pytest

from tests.formats import read, started


@pytest.fixture
def session(home):
    return started("pi", home)


@pytest.mark.parametrize(
    ("tool", "text", "duration", "outcome"),
    [
        ("bash", "boom\n\nCommand exited with code 3", 5, ("failed", None)),
        ("bash", "Command timed out after 10 seconds", None, ("failed", None)),
        ("bash", "half\n\nCommand aborted", 5, ("interrupted", None)),
        ("bash", "Skipped due to queued user message.", None, ("interrupted", None)),
        ("bash", 'Validation failed for tool "bash": command is missing', None, ("failed", None)),
        ("bash", "Pushing is barred.", None, ("refused", "hook")),
        ("write", "That file is protected.", None, ("refused", "hook")),
        ("write", "That disk is full.", 5, ("failed", None)),
    ],
)
def test_an_errors_words_and_duration_tell_what_became_of_a_call(session, tool, text, duration, outcome):
    session.result(session.call(tool, command="make", path="a.py"), text, error=True, durationMs=duration)
    assert [(call.status, call.refused_by) for call in read(session).calls] == [outcome]


def test_a_failed_edit_is_no_refusal_in_a_version_that_times_no_call(session):
    call_id = session.call("edit", path="a.py")
    del session.records[-1]["message"]["durationMs"]
    session.result(call_id, "Could not find the exact text in a.py.", error=True, durationMs=None)
    assert [(call.status, call.cause) for call in read(session).calls] == [("failed", "edit_mismatch")]


def test_lines_come_from_a_patch_a_diff_or_the_arguments_and_an_overwrite_lacks_some(session):
    session.result(session.call("edit", path="a.py"), "Done", details={"diff": "  1 x\n- 2 y\n+ 2 z\n+ 3 w"})
    session.result(session.call("edit", path="a.py", oldText="x\ny", newText="x"), "Done")
    session.create("a.py", "x")
    session.create("b.py", "x")
    counts = [(call.lines_added, call.lines_removed, call.lacks_lines) for call in read(session).calls]
    assert counts == [(2, 1, None), (0, 1, None), (1, 0, True), (1, 0, None)]


def test_an_abandoned_branch_summaries_and_a_tools_own_model_count_once(session, query):
    session.shell("pytest", "1 failed in 1s", 1)
    session.add("branch_summary", usage=session.usage)["parentId"] = session.records[1]["id"]
    session.add("message", message={"role": "bashExecution", "command": "git status"})
    session.add("compaction", usage={**session.usage, "cost": {"total": 2}})
    session.records.append(session.records[-1])
    session.result(session.call("delegate"), "Done", usage={**session.usage, "cost": {"total": 3}})
    figures = "SELECT human_turns, tool_calls, output_tokens, compactions, cost_usd::INTEGER, cost_is_lower_bound"
    assert query(f"{figures} FROM sessions", session) == [(1, 2, 500, 1, 5, False)]


def test_a_compaction_whose_tokens_are_not_recorded_makes_the_cost_a_lower_bound(session, query):
    session.reply()
    session.add("compaction")
    assert query("SELECT cost_is_lower_bound FROM sessions", session) == [(True,)]


def test_an_aborted_response_is_an_interruption_whose_calls_never_ran(session):
    session.call("bash", command="pytest")
    session.records[-1]["message"]["stopReason"] = "aborted"
    reading = read(session)
    assert [(call.status, call.test_outcome) for call in reading.calls] == [("interrupted", None)]
    assert [event.kind for event in reading.events] == ["interruption"]


def test_an_old_file_counts_once_when_an_upgrade_gives_its_entries_ids(session, query):
    session.shell("make")
    records, figures = session.records, "SELECT human_turns, tool_calls, output_tokens FROM sessions"
    session.records = [
        records[0],
        *({key: each[key] for key in ("type", "timestamp", "message")} for each in records[1:]),
    ]
    assert query(figures, session) == [(1, 1, 100)]
    session.records = records
    assert query(figures, session) == [(1, 1, 100)]
