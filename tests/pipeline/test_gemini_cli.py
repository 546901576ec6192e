import json

import pytest

from tests.formats import read, started


@pytest.fixture
def chat(home):
    return started("gemini-cli", home)


@pytest.mark.parametrize(
    ("text", "shown", "status"),
    [
        ("<untrusted_context>\nOutput: no\nExit Code: 2\nProcess Group PGID: 7\n</untrusted_context>", "no", "failed"),
        ("Output: Exit Code: 1\nand on\nProcess Group PGID: 7", "", "ok"),
        ("Output: a\nExit Code: 1\nProcess Group PGID: 7", "a\nExit Code: 1", "ok"),
        ("Output: a\nExit Code: 1\nExit Code: 1\nProcess Group PGID: 7", "a\nExit Code: 1", "failed"),
        ("Command: x\nDirectory: .\nOutput: a\nError: (none)\nExit Code: 0\nSignal: (none)", "", "ok"),
        ("Output: a\nError: (none)\nExit Code: (none)\nSignal: (none)", "", "unknown"),
        ("Output: a\nSignal: 9\nProcess Group PGID: 7", "", "failed"),
        ("Command was automatically cancelled because it exceeded the timeout of 5 minutes", "", "failed"),
        ("Command was cancelled by user before it could complete.", "", "interrupted"),
        ("A summary that a model wrote of the output.", "", "unknown"),
    ],
)
def test_a_commands_status_is_in_the_trailer_and_not_in_what_it_printed(chat, text, shown, status):
    chat.call("run_shell_command", {"command": "./check"}, "success", text, resultDisplay=shown)
    assert [call.status for call in read(chat).calls] == [status]


@pytest.mark.parametrize(
    ("status", "error", "shown", "outcome"),
    [
        ("error", "Tool execution blocked: no", "", ("refused", "hook")),
        ("error", "no", "Tool execution blocked: no", ("refused", "hook")),
        ("error", "Path not in workspace: /etc", "", ("refused", "rule")),
        ("cancelled", "[Operation Cancelled] Reason: User denied execution.", "", ("refused", "person")),
        ("cancelled", "[Operation Cancelled] Reason: Operation cancelled", "", ("interrupted", None)),
        ("error", "The disk is full.", "", ("failed", None)),
    ],
)
def test_a_refusal_is_no_failure(chat, status, error, shown, outcome):
    chat.call("write_file", {"file_path": "a", "content": "a"}, status, error, resultDisplay=shown)
    assert [(call.status, call.refused_by, call.lines_added) for call in read(chat).calls] == [(*outcome, 0)]


def test_a_background_run_gets_its_verdict_from_a_later_look(chat):
    chat.call("run_shell_command", {"command": "pytest"}, "success", "Command moved to background (PID: 9).")
    chat.call("read_background_output", {"pid": 9}, "success", "1 failed in 0.1s")
    assert [(call.status, call.test_outcome) for call in read(chat).calls] == [("unknown", "failed"), ("ok", None)]


def test_what_is_taken_out_of_the_models_history_has_still_happened(chat):
    chat.shell("ls")
    last = chat.records[-1]
    chat.records += [{"$patch": {"removeIds": [last["id"]]}}, {"$rewindTo": last["id"]}]
    chat.records += [{"$set": {"messages": [{**last, "toolCalls": []}]}}]
    reading = read(chat)
    assert (len(reading.calls), len(reading.requests)) == (1, 1)


def test_only_what_a_person_typed_is_a_turn_and_notices_are_events(chat):
    for content in ("<session_context>", [{"functionResponse": {}}], "System: Please continue.", "<state_snapshot>"):
        chat.add("user", content)
    chat.add("info", "Request cancelled.")
    reading = read(chat)
    assert (len(reading.prompts), [event.kind for event in reading.events]) == (1, ["compaction", "interruption"])


def test_thoughts_are_output_and_cached_tokens_are_not_input(chat):
    chat.add("gemini", tokens={"input": 1000, "cached": 800, "output": 100, "thoughts": 40})
    [row] = read(chat).requests
    assert (row.input_tokens, row.cache_read_tokens, row.output_tokens) == (200, 800, 140)


def test_two_sessions_with_one_call_id_both_count(home, query):
    chats = [started("gemini-cli", home, name) for name in "ab"]
    assert len({chat.shell("ls") for chat in chats}) == 1
    assert query("SELECT tool_calls FROM sessions", *chats) == [(1,), (1,)]


def test_a_document_that_is_resumed_as_json_lines_counts_once(home, analyze):
    old, new = (started(name, home) for name in ("gemini-document", "gemini-cli"))
    for chat in (old, new, new):
        chat.shell("ls")
    assert (old.session_id, analyze(old, new).session.tool_calls) == (new.session_id, 2)


@pytest.mark.parametrize("clue", ["registry", "a path", None])
def test_without_a_note_of_its_folder_the_hash_tells_it(chat, home, analyze, clue):
    chat.read("src/cart.py" if clue == "a path" else "/etc/hosts")
    (chat.save().parent.parent / ".project_root").unlink()
    projects = {"/work/other": "other", **({"/work/shop": "shop"} if clue == "registry" else {})}
    (home / ".gemini/projects.json").write_text(json.dumps({"projects": projects}))
    assert read(chat, is_saved=True).transcript.project == (clue and "/work/shop")


@pytest.mark.parametrize("was_stored_as_turns", [False, True])
def test_an_older_subagent_lies_beside_its_parent_and_has_the_same_id(home, query, was_stored_as_turns):
    parent = started("gemini-document", home)
    parent.shell("pytest", "1 failed in 1s", 1)
    helper = started("gemini-document", home, "helper", start=parent.now, model="gemini-2.5-flash")
    for _ in range(3):
        helper.read()
    parent.save()
    for kind in ["main"] * was_stored_as_turns + ["subagent"]:
        helper.save().write_text(json.dumps(json.loads(helper.text()) | {"sessionId": parent.session_id, "kind": kind}))
        rows = query("SELECT model, human_turns, subagents, tool_calls, output_tokens, path FROM sessions")
    assert rows == [(parent.model, 1, 1, 4, 400, str(parent.path))]
