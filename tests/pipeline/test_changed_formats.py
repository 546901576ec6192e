"""When a runtime changes its format, Debrief says that work is missing."""

import json
import shlex
import sqlite3
from contextlib import closing

import pytest

import agent_debrief
from agent_debrief.core.settings import Settings
from agent_debrief.pipeline.ingest.discovery import discover, runtime_roots
from agent_debrief.pipeline.readers.registry import read_files
from tests.builders.opencode_2 import OpenCode2Builder
from tests.formats import NATIVE, places_in, started, told_in

WARNING = "may be too low"


def renamings(records):
    """Yields the records with one key, or one kind of record, renamed wherever it stands."""
    places = list(places_in(records))
    words = {key for _, key in places if isinstance(key, str)}
    words |= {holder[key] for holder, key in places if key in ("type", "role")}
    for word in sorted(words):
        yield word, json.loads(json.dumps(records).replace(json.dumps(word), json.dumps(f"{word}_2")))


def is_silent(root):
    found = [rows for source in discover([root]) for rows in read_files(source, Settings())]
    has_work = any(each.requests or each.calls for rows in found for each in rows.readings)
    return not has_work and not any(problem.is_unread for rows in found for problem in rows.problems)


@told_in("opencode-database", "opencode-2")
def test_no_renamed_key_or_kind_in_a_database_makes_all_work_vanish_without_a_problem(agent):
    agent.shell("make")
    table, silent = "session_message" if isinstance(agent, OpenCode2Builder) else "message", []
    with closing(sqlite3.connect(agent.save().parent)) as owner:
        ids, texts = zip(*owner.execute(f"SELECT id, data FROM {table}"), strict=True)
        for word, changed in renamings([json.loads(text) for text in texts]):
            with owner:
                owner.executemany(
                    f"UPDATE {table} SET data = ? WHERE id = ?", zip(map(json.dumps, changed), ids, strict=True)
                )
            silent += [word] * is_silent(agent.root)
    assert silent == []


@told_in(*(name for name in NATIVE if name != "opencode"), "gemini-document")
def test_no_renamed_key_or_kind_makes_all_work_vanish_without_a_problem(agent):
    agent.shell("make")
    agent.reply()
    agent.save()
    is_document, silent = agent.path.suffix == ".json", []
    records = [json.loads(text) for text in ([agent.text()] if is_document else agent.text().splitlines())]
    for word, changed in renamings(records):
        agent.path.write_text("".join(json.dumps(record) + "\n" for record in changed))
        silent += [word] * is_silent(agent.path.parent)
    assert silent == []


@told_in(*NATIVE, "opencode-2")
def test_a_session_that_was_opened_and_left_is_no_problem(agent, query):
    assert query("FROM ingest_problems", agent) == []


@pytest.mark.parametrize(
    "command", ["sessions", "loops", "cost", "fixes", "compare", "report", "sql 'FROM loops'", "cost --no-ingest"]
)
def test_every_command_that_covers_an_unread_source_says_so_each_time(transcript, cli, tmp_path, command):
    transcript.shell("make")
    (moved := transcript.save().with_name("new.jsonl")).write_text('{"kind": "turn"}\n')
    cli("ingest")
    assert WARNING in cli(*shlex.split(command)).stderr
    moved.unlink()
    cli("ingest")
    assert WARNING not in cli(*shlex.split(command)).stderr


def test_another_programs_file_outside_the_runtimes_folders_is_no_missing_work(cli, tmp_path, transcript):
    transcript.shell("make")
    (transcript.save().with_name("new.jsonl")).write_text('{"kind": "turn"}\n')
    cli("ingest")
    (folder := tmp_path / "data").mkdir()
    (folder / "rows.jsonl").write_text('{"kind": "row"}\n')
    assert WARNING not in cli("sessions", folder).stderr


@pytest.mark.parametrize(
    ("name", "database"),
    [
        ("opencode-database", ".local/share/opencode/opencode.db"),
        ("opencode-2", ".local/share/opencode/opencode.db"),
        ("copilot-cli", ".copilot/session-store.db"),
        ("pi", ".pi/agent/sessions/sessions.sqlite"),
    ],
)
def test_an_unknown_table_is_a_problem_while_it_holds_rows(home, query, name, database):
    def after(script):
        with closing(sqlite3.connect(home / database)) as owner:
            owner.executescript(script)
        return query("SELECT parse_filename(path), contains(reason, 'turn_v3') FROM ingest_problems WHERE is_unread")

    (agent := started(name, home)).shell("make")
    agent.save()
    assert after("CREATE TABLE turn_v3 (data)") == []
    assert after("INSERT INTO turn_v3 VALUES (1)") == [(database.rpartition("/")[2], True)]
    assert (agent_debrief.ingest().problems, query("SELECT tool_calls FROM sessions")) == (0, [(1,)])
    assert after("DELETE FROM turn_v3") == []


def test_a_new_database_without_sessions_is_no_problem(home, monkeypatch):
    (agent := started("opencode-2", home)).save()
    with closing(sqlite3.connect(agent.path.parent)) as owner:
        owner.executescript("DELETE FROM session_v2; CREATE TABLE migration AS SELECT 1")
    monkeypatch.setenv("OPENCODE_DB", str(agent.path.parent))
    assert discover(runtime_roots()) == []


@pytest.mark.parametrize("command", ["show {id}", "show {folder}", "reviews summary", "export {out} --label me"])
def test_a_story_a_summary_of_reviews_and_an_export_say_so_too(transcript, cli, tmp_path, command):
    transcript.shell("make")
    transcript.save().with_name("new.jsonl").write_text('{"kind": "turn"}\n')
    cli("ingest")
    values = {"id": transcript.session_id, "folder": transcript.path.parent, "out": tmp_path / "out"}
    assert WARNING in cli(*(word.format(**values) for word in command.split())).stderr
