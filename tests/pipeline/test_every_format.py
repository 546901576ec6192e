"""What must hold for every format: the same story gives the same figures, its text is shown but never stored."""

import gzip
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import agent_debrief
from agent_debrief.core.settings import Settings
from agent_debrief.pipeline.ingest.discovery import discover, runtime_roots
from agent_debrief.pipeline.ingest.reading import batch_of
from agent_debrief.pipeline.readers.quotes import quoting
from agent_debrief.pipeline.readers.registry import read_files, runtime_named
from tests.formats import ALL_FORMATS, DOCUMENTS, NATIVE, STRANGE, places_in, read, told_in
from tests.support import everything_in

NEWER = ALL_FORMATS[3:]  # Those of Claude Code and Codex have such tests of their own.


def tell(agent):
    agent.prompt("CANARY prompt")
    agent.create("notes.py", "CANARY\nbody\n")
    agent.edit("cart.py", "a", "b\nc")
    agent.shell("pytest -q", "CANARY output\n1 failed in 0.1s", exit_code=1)
    agent.reply("CANARY reply")
    return agent


@told_in(*NEWER)
def test_a_session_is_found_in_its_default_folder_and_read_once(agent, query, store):
    tell(agent)
    helper = agent.subagent()
    helper.prompt("CANARY brief")
    helper.shell("ls")
    columns = "session_id, project, human_turns, subagents, tool_calls, failed_calls, lines_added, lines_removed"
    assert query(f"SELECT {columns}, output_tokens, ended_green FROM sessions", agent, helper) == [
        (agent.session_id, "/work/shop", 2, 1, 4, 1, 4, 1, 500, False)
    ]
    assert agent_debrief.view("ingest_problems").is_empty()
    assert agent_debrief.ingest().files_read == 0
    assert agent_debrief.analyze(str(agent.path)).session.tool_calls == 4
    stored = "".join(
        str(agent_debrief.sql(f"FROM stored.{name}").rows()) for name in ("calls", "transcripts", "prompts")
    )
    assert "cart.py" in stored
    assert "CANARY" not in stored + everything_in(store).decode("latin-1")


@told_in(*ALL_FORMATS)
def test_the_text_is_there_for_whoever_asks_at_the_stored_path(agent, query):
    [(path, runtime)] = query("SELECT path, runtime FROM sessions", tell(agent))
    with quoting() as quoted:
        [[rows]] = [read_files(source, Settings()) for source in discover([Path(path)])]
    [reading], quotes = rows.readings, quoted[agent.session_id]
    assert [quotes.prompts[each.prompt_id] for each in reading.prompts] == ["Make the tests pass.", "CANARY prompt"]
    created, _, tested = (quotes.calls[call.call_id, call.origin] for call in reading.calls)
    assert ("CANARY" in created.given, created.changed_paths) == (True, ["/work/shop/notes.py"])
    assert (tested.given, "CANARY output" in tested.output, quotes.folder) == ("pytest -q", True, "/work/shop")
    resume = runtime_named(runtime).resume
    assert runtime.startswith(resume[0]) if resume else runtime == "openhands"


@told_in(*NEWER)
def test_a_growing_session_ends_up_as_if_read_at_once(agent, query):
    calls = "SELECT line_number, tool, status, test_outcome FROM tool_calls ORDER BY 1"
    agent.shell("ls")
    agent.save()
    agent_debrief.ingest()
    assert query(calls, tell(agent)) == [
        (call.line_number, call.tool, call.status, call.test_outcome) for call in read(agent).calls
    ]
    assert query("SELECT human_turns, tool_calls, output_tokens FROM sessions") == [(2, 4, 500)]


@told_in(*NATIVE[3:])
def test_time_goes_to_whoever_ended_the_gap(agent, analyze):
    agent.shell("make")
    agent.wait(minutes=5)
    agent.prompt()
    agent.reply()
    session = analyze(agent).session
    assert (session.person_seconds, 0 < session.tool_seconds <= 2, 0 < session.model_seconds < 9) == (301, True, True)


@told_in(*NATIVE[3:])
def test_each_kind_of_api_error_is_told_apart(agent):
    kinds = ["usage_limit", "rate_limit", "overloaded", "server_error", "auth", "billing", "context_too_long"]
    for kind in (kinds := [*kinds, "network", "other"]):
        agent.api_failure(kind)
    assert [event.detail for event in read(agent).events] == kinds


@told_in(*NATIVE[3:])
def test_a_refused_test_run_is_neither_a_failure_nor_a_run(agent):
    agent.refused("pytest")
    assert [(call.status, call.test_outcome, call.cause) for call in read(agent).calls] == [("refused", None, None)]


SAVED_AS = {
    "one line": lambda text: json.dumps(json.loads(text)).encode(),
    "sorted keys": lambda text: json.dumps(json.loads(text), indent="\t", sort_keys=True).encode(),
    "BOM and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "a lone surrogate": lambda text: text.replace("CANARY", r"\ud83d").encode(),
}


@told_in(*DOCUMENTS)
@pytest.mark.parametrize("way", SAVED_AS)
def test_a_document_of_any_name_is_read_however_it_was_saved(agent, tmp_path, way):
    (folder := tmp_path / "kept").mkdir()
    (folder / "run.json").write_bytes(SAVED_AS[way](tell(agent).text()))
    [[rows]] = [read_files(source, Settings()) for source in discover([folder])]
    assert ([call.status for call in rows.readings[0].calls], rows.problems) == (["ok", "ok", "failed"], [])


@told_in(*DOCUMENTS, "copilot-cli", "copilot-totals", "gemini-cli", "pi")
@settings(max_examples=60)
@given(changes=st.lists(st.tuples(st.integers(0, 10**6), st.sampled_from(STRANGE)), min_size=1, max_size=8))
def test_no_value_in_any_field_breaks_a_reader(agent, changes):
    if len(agent.records) < 4:
        tell(agent).save()
    is_document = agent.path.suffix == ".json"
    records = [json.loads(text) for text in ([agent.text()] if is_document else agent.text().splitlines())]
    places = list(places_in(records))
    for index, value in changes:
        holder, key = places[index % len(places)]
        holder[key] = value
    agent.path.write_text("".join(json.dumps(each, indent=1 if is_document else None) + "\n" for each in records))
    [[rows]] = [read_files(source, Settings()) for source in discover([agent.path])]
    assert not [problem for problem in rows.problems if "reader failed" in problem.reason]
    assert len(batch_of([rows])["calls"]) == sum(len(reading.calls) for reading in rows.readings)


@pytest.mark.parametrize(
    ("variable", "root"),
    [
        ("GEMINI_CLI_HOME", ".gemini/tmp"),
        ("COPILOT_HOME", "session-state"),
        ("XDG_DATA_HOME", "opencode"),
        ("OPENCODE_DB", ""),
        ("PI_CODING_AGENT_DIR", "sessions"),
        ("PI_CODING_AGENT_SESSION_DIR", ""),
    ],
)
def test_a_runtimes_own_variable_moves_its_folder(tmp_path, monkeypatch, variable, root):
    assert tmp_path / "moved" / root not in runtime_roots()
    monkeypatch.setenv(variable, str(tmp_path / "moved"))
    assert tmp_path / "moved" / root in runtime_roots()


def test_whatever_else_lies_in_the_runtimes_folders_is_not_even_found(home):
    for name in [
        ".gemini/tmp/shop/checkpoints/a.jsonl",
        ".copilot/session-state/1/files/data.jsonl",
        ".local/share/opencode/snapshot/1/a.jsonl",
        ".local/share/opencode/auth.json",
        ".local/share/opencode/storage/session/x/notes.txt",
        ".local/share/opencode/storage/message/ses_1/msg_1.json",
        ".claude/projects/a/agent-1.meta.json",
    ]:
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text('{"id": "ses_1", "projectHash": "a"}')
    (home / ".claude/projects/package.json").write_text('{"name": "shop"}')
    assert discover(runtime_roots()) == []
