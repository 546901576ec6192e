import copy
import json
import shutil
import sqlite3
from contextlib import closing

import pytest

import agent_debrief
from tests.builders.opencode import OpenCodeBuilder
from tests.builders.opencode_2 import OpenCode2Builder, content_of
from tests.formats import read, started

CALLS = "SELECT tool_calls FROM sessions ORDER BY 1"


@pytest.fixture
def session(home):
    return started("opencode-database", home)


def files_in(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if not file.name.endswith("-shm")}


def test_a_live_databases_newest_rows_are_seen_while_its_owner_writes(session, tmp_path):
    session.save()
    with closing(sqlite3.connect(session.path.parent, timeout=0)) as owner:
        session.shell("ls")
        session.insert(owner)
        owner.execute("DELETE FROM part")  # Not committed.
        before = files_in(session.root)
        agent_debrief.ingest()
        assert (agent_debrief.sql(CALLS).rows(), files_in(session.root)) == ([(1,)], before)
        copy = shutil.copytree(session.root, tmp_path / "copy", ignore=shutil.ignore_patterns("*-shm"))
        owner.commit()
    assert agent_debrief.analyze(copy).session.tool_calls == 1
    assert sorted(file.name for file in copy.iterdir()) == ["opencode.db", "opencode.db-wal"]


def test_a_closed_database_gets_no_file_beside_it_and_only_three_tables_are_read(session, query, monkeypatch):
    session.save()
    with closing(sqlite3.connect(session.path.parent)) as owner:
        owner.execute("CREATE TABLE credential (secret)")
    tables, connect = set(), sqlite3.connect

    def watched(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_authorizer(lambda action, table, *_: (action == sqlite3.SQLITE_READ and tables.add(table)) or 0)
        return connection

    monkeypatch.setattr(sqlite3, "connect", watched)
    assert query(CALLS) == [(0,)]
    assert tables == {"sqlite_master", "session", "message", "part"}
    assert [file.name for file in session.root.iterdir()] == ["opencode.db"]


@pytest.mark.parametrize("form", ["opencode-database", "opencode-tree"])
def test_only_the_session_whose_call_ended_is_read_again(home, query, form):
    quiet, busy = (started(form, home, name) for name in ("quiet", "busy"))
    busy.shell("pytest", exit_code=None)
    assert query("SELECT status FROM tool_calls", quiet, busy) == [("unknown",)]
    busy.records[-1]["parts"][-1]["state"] |= {"status": "completed", "metadata": {"exit": 1}}
    busy.wait(seconds=1)
    busy.save()
    assert agent_debrief.ingest().files_read == 1
    assert query("SELECT status FROM tool_calls") == [("failed",)]


def test_a_session_in_the_database_the_tree_and_an_export_counts_once(home, query):
    forms = [started(name, home) for name in ("opencode-database", "opencode-tree", "opencode")]
    for each in (*forms, forms[0]):
        each.shell("ls")
    assert query("SELECT tool_calls, human_turns, output_tokens FROM sessions", *forms) == [(2, 1, 200)]


def test_a_damaged_database_is_a_problem_and_another_programs_is_none(session, query):
    session.save()
    with closing(sqlite3.connect(session.root / "opencode-other.db")) as other:
        other.execute("CREATE TABLE notes (text)")
    session.path.parent.write_bytes(session.path.parent.read_bytes()[:5000])
    [(path, reason)] = query("SELECT path, reason FROM ingest_problems")
    assert (path, "malformed" in reason) == (str(session.path.parent), True)


@pytest.mark.parametrize(
    ("version", "total", "output"),
    [("1.1.65", None, 100), ("1.19.5", None, 140), ("1.1.65", 150, 140), ("2", 110, 100)],
)
def test_reasoning_counts_once_whether_or_not_output_includes_it(session, version, total, output):
    session.version = version
    session.respond(tokens={"input": 10, "output": 100, "reasoning": 40, "total": total})
    assert [row.output_tokens for row in read(session).requests] == [output]


def test_a_cost_of_zero_is_unknown_and_a_stopped_request_makes_a_lower_bound(session):
    session.respond(cost=0.5)
    session.respond(cost=0)
    session.respond({"type": "step-start"}, tokens={}, error={"name": "MessageAbortedError"})
    reading = read(session)
    assert [(row.reported_usd, row.is_output_final) for row in reading.requests] == [
        (0.5, True),
        (None, True),
        (None, False),
    ]
    assert [event.kind for event in reading.events] == ["interruption"]


@pytest.mark.parametrize(
    ("note", "outcome"),
    [
        ("shell tool terminated command after exceeding timeout 10 ms.", ("failed", "timeout")),
        ("User aborted the command", ("interrupted", None)),
        ("Something new", ("unknown", None)),
    ],
)
def test_a_command_without_an_exit_status(session, note, outcome):
    session.call("bash", {"command": "make"}, output=f"<shell_metadata>\n{note}\n</shell_metadata>", metadata={})
    assert [(call.status, call.cause) for call in read(session).calls] == [outcome]


def test_a_compaction_and_the_persons_own_command_are_no_turns_and_no_calls(session):
    session.add("user", {"type": "compaction"})
    session.respond(summary=True)
    session.add("user", {"type": "text", "text": "The following tool was executed by the user", "synthetic": True})
    session.shell("pytest", "1 failed in 0.1s", exit_code=1)
    reading = read(session)
    assert (len(reading.prompts), reading.calls, [event.kind for event in reading.events]) == (1, [], ["compaction"])


def test_a_test_file_that_is_written_over_is_no_new_test_and_an_agent_starts_once(session):
    session.call("write", {"filePath": "test_a.py", "content": "a\n"}, metadata={"exists": True})
    for _ in range(2):
        session.call("task", {}, metadata={"sessionId": "ses_child"})
    calls = read(session).calls
    assert [(call.changed, call.starts_agent) for call in calls] == [("test", None), (None, True), (None, None)]


def test_the_log_is_found_behind_a_link_to_the_database(home, tmp_path, query):
    agent = OpenCodeBuilder(tmp_path / "disk")
    agent.prompt()
    agent.root.mkdir()
    (link := home / ".local/share/opencode/opencode.db").parent.mkdir(parents=True)
    link.symlink_to(agent.path.parent)
    with closing(sqlite3.connect(agent.path.parent)) as running:
        agent.insert(running)
        assert query("SELECT session_id FROM sessions") == [(agent.session_id,)]


@pytest.mark.parametrize(
    ("spoil", "sessions"),
    [
        (lambda log: log, 2),
        (lambda log: b"", 1),
        (lambda log: log[:32], 1),
        (lambda log: log[:5000], 1),
        (lambda log: log[:100] + b"x" + log[101:], 1),
        (lambda log: b"x" * 9000, 1),
    ],
    ids=["whole", "empty", "a header", "half a transaction", "damaged", "no log"],
)
def test_a_copied_log_is_left_as_it_is(tmp_path, spoil, sessions):
    first, second = (OpenCodeBuilder(tmp_path, name) for name in "ab")
    first.prompt()
    second.prompt()
    first.save()
    (copy := tmp_path / "copy").mkdir()
    with closing(sqlite3.connect(first.path.parent)) as running:
        second.insert(running)
        shutil.copy(first.path.parent, copy)
        (copy / "opencode.db-wal").write_bytes(spoil((tmp_path / "opencode.db-wal").read_bytes()))
    before = {file.name: file.read_bytes() for file in copy.iterdir()}
    assert agent_debrief.ingest(copy).new_transcripts == sessions
    assert {file.name: file.read_bytes() for file in copy.iterdir()} == before


def test_an_overwritten_or_deleted_file_has_incomplete_lines(session):
    session.create("new.py", "a")
    session.call("write", {"filePath": "/work/shop/a.py", "content": "a"}, metadata={"exists": True})
    session.call("apply_patch", {"patchText": "*** Begin Patch\n*** Delete File: b.py\n*** End Patch"})
    assert [call.lacks_lines for call in read(session).calls] == [None, True, True]


def upgraded(session):
    """The same session, as version 2 has copied it."""
    copied = OpenCode2Builder(session.root)
    copied.__dict__.update(copy.deepcopy(session.__dict__))
    return copied


@pytest.mark.parametrize("drops_old_tables", [False, True])
def test_a_stored_session_goes_on_in_either_versions_tables_and_counts_once(session, query, drops_old_tables):
    figures = "SELECT human_turns, tool_calls, output_tokens, ended_green FROM sessions"
    session.shell("pytest", "1 failed in 1s", 1)
    assert query(figures, session) == [(1, 1, 100, False)]
    new = upgraded(session)
    new.add("system")
    new.prompt()
    new.name = "new"
    new.shell("pytest", "1 passed in 1s")
    assert query(figures, new) == [(2, 2, 200, True)]
    session.wait(hours=1)
    session.shell("pytest", "1 failed in 1s", 1)
    assert query(figures, session) == [(2, 3, 300, False)]
    with closing(sqlite3.connect(session.path.parent)) as owner:
        owner.executescript("DROP TABLE part; DROP TABLE message; DROP TABLE session" if drops_old_tables else "")
    agent_debrief.ingest(rebuild=True)
    assert query(figures) == [(2, 3, 300, False)]


def test_version_2_has_compactions_with_tokens_and_tells_who_refused(home):
    session = started("opencode-2", home)
    session.respond(status="completed")["role"] = "compaction"
    for error in ("Permission denied: shell", "This non-interactive run cannot ask.", "Command cancelled"):
        session.call("shell", {"command": "make"}, "error", error=error)
    session.call("write", {"path": "a.py", "content": "a"}, output="Wrote file successfully: a.py")
    reading = read(session)
    assert ([event.kind for event in reading.events], len(reading.requests)) == (["compaction"], 5)
    assert [(call.status, call.refused_by, call.lacks_lines) for call in reading.calls] == [
        ("refused", "rule", None),
        ("refused", "approval", None),
        ("interrupted", None, None),
        ("ok", None, True),
    ]


def test_the_rows_of_a_messages_parts_replace_its_content(home):
    session = started("opencode-2", home)
    session.shell("make", exit_code=None)
    session.save()
    part = content_of(session.records[-1]["parts"][-1])
    part["state"] |= {"status": "completed", "metadata": {"exit": 2}}
    with closing(sqlite3.connect(session.path.parent)) as owner, owner:
        row = [session.records[-1]["info"]["id"], session.session_id, json.dumps(part)]
        owner.execute("INSERT INTO session_part VALUES (?, ?, 0, 1, ?)", row)
    assert [call.status for call in read(session, is_saved=True).calls] == ["failed"]


def test_each_step_of_a_message_counts_once_as_it_grows(session, query):
    figures = "SELECT output_tokens, cost_usd FROM sessions"
    steps = [{"type": "step-finish", "tokens": {"input": 1, "output": output}, "cost": 1} for output in (5, 70)]
    info = session.respond(steps[0], tokens=steps[0]["tokens"], cost=1)
    assert query(figures, session) == [(5, 1)]
    session.records[-1]["parts"].append(steps[1])
    info |= {"tokens": steps[1]["tokens"], "cost": 2}
    session.wait(seconds=5)
    assert query(figures, session) == [(75, 2)]


@pytest.mark.parametrize(
    ("text", "turns"),
    [
        ("Go on.\n<!-- OMO_INTERNAL_INITIATOR -->", 1),
        ("<system-reminder>\nA helper has ended.\n</system-reminder>", 1),
        ("Why does <!-- OMO_INTERNAL_INITIATOR --> show up here?", 2),
    ],
)
def test_a_plugins_notice_is_no_human_turn(session, text, turns):
    session.prompt(text)
    assert len(read(session).prompts) == turns
