"""Replays what Claude Code and Codex really sent. The recordings lie beside the project, and are not part of it."""

import json
import os
import shutil
from collections import defaultdict
from pathlib import Path

import pytest

from agent_debrief.demo.codex import CodexBuilder
from tests.mcp_tools.playback import blocks_in, claude_events, codex_events, growing, raw_server, warnings_in
from tests.support import CARD, answers, eventually

INCIDENTS = Path(__file__).parents[3] / "shared" / "corpus" / "incidents"
EVENTS = INCIDENTS / "events"
pytestmark = pytest.mark.skipif(not EVENTS.exists(), reason="The recordings are not part of the project.")

STUCK, FIXES, EDITS = "has failed 3 times in a row", "still red after 3 rounds", "Read the file again"
# By session: after how many calls the agent is told, and of what. A missing file and `ls` only look, so make no loop.
CLAUDE_CODE = {
    **dict.fromkeys(["cd8327fa", "39375b68", "5ad2bb04", "054d1924", "5c6b1337", "26f269a7"], (3, STUCK)),
    **dict.fromkeys(["fe35a3bb", "9d763de7", "b6a8af25", "b047bf5b"]),
    "96a7e35b": (5, STUCK),
    "b8594788": (4, EDITS),
    "8d31bb6e": (8, FIXES),
}


@pytest.fixture(autouse=True)
def _no_ingest_is_started(monkeypatch):
    monkeypatch.setattr("agent_debrief.mcp_tools.hook.history._request", lambda _: None)


def records_in(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def sessions_in(events):
    sessions = defaultdict(list)
    for event in events:
        sessions[event["session_id"]].append(event)
    return sessions


def says(told, expected):
    return told == {} if expected is None else list(told) == [expected[0]] and expected[1] in told[expected[0]]


@pytest.mark.parametrize("session", CLAUDE_CODE)
def test_claude_codes_events(hook, root, session):
    [events] = [each for key, each in sessions_in(records_in(EVENTS / "claude-hooks.jsonl")).items() if session in key]
    source = next((EVENTS / "claude-hooks-transcripts").iterdir())
    name = f"{events[0]['session_id']}.jsonl"

    def played():
        for event in events:
            file = name
            if agent_id := event.get("agent_id"):
                file = f"{event['session_id']}/subagents/agent-{agent_id}.jsonl"
            ids = {call.get("tool_use_id") for call in event.get("tool_calls", [event])} - {None}
            for record in growing(records_in(source / file), root / file) if ids else ():
                if any(block.get("tool_use_id") in ids for block in blocks_in(record)):
                    yield event | {"transcript_path": str(root / name)}
                    break

    told = warnings_in(hook, played())
    assert says(told, CLAUDE_CODE[session]), told


def test_claude_codes_last_event_gives_a_link_unless_the_run_is_headless(hook, store, monkeypatch):
    stop = next(each for each in records_in(EVENTS / "claude-hooks.jsonl") if each["hook_event_name"] == "Stop")
    stop["transcript_path"] = str(next(EVENTS.rglob(f"{stop['session_id']}.jsonl")))
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ATTENDED", "0")
    assert (hook(stop), hook.complaint, store.exists()) == (None, "", False)
    monkeypatch.delenv("CLAUDE_CODE_SESSION_ATTENDED")
    assert answers(hook(stop)["systemMessage"].split()[-1])


def test_codexs_events(hook, codex_root, store):
    source, found = EVENTS / "codex-hooks-transcripts", {}

    def played(events):
        for event in events:
            place = event["transcript_path"].partition("/sessions/")[2]
            for record in growing(records_in(source / place), codex_root / place):
                is_result = record["payload"].get("item", {}).get("id") == event.get("tool_use_id", "")
                if is_result and event["hook_event_name"] == "PreToolUse":
                    break
                if found.get("after") and record["payload"].get("type", "").endswith("_output"):
                    break
                found["after"] = found.get("after") or is_result
            found.clear()
            yield event | {"transcript_path": str(codex_root / place)}

    interactive, *headless = sessions_in(each["event"] for each in records_in(EVENTS / "codex-hooks.jsonl")).values()
    assert says(warnings_in(hook, played(interactive)), (3, STUCK))
    for events in headless:
        assert warnings_in(hook, played(events)) == {}
        [stop] = played(event for event in events if event["hook_event_name"] == "Stop")
        assert (hook(stop), hook.complaint, store.exists()) == (None, "", False)
    [stop] = played(event for event in interactive if event["hook_event_name"] == "Stop")
    assert answers(hook(stop)["systemMessage"].split()[-1])


def test_codexs_events_for_direct_calls(hook, codex_root):
    """Their rollout was not kept, so a builder writes it, with the exit code there as it is for a script's command."""
    recorded, thread, told = records_in(EVENTS / "codex-hooks-gpt-5.5.jsonl")[0], CodexBuilder(codex_root), []
    thread.prompt()
    for _ in range(4):
        call_id = thread.shell(recorded["tool_input"]["command"], recorded["tool_response"], 3)
        told.append(hook(recorded | {"tool_use_id": call_id, "transcript_path": str(thread.save())}) is not None)
    assert told == [False, False, True, False]


def test_the_agent_is_told_once_for_each_such_finding_of_the_recorded_incidents(hook, root):
    told, expected = {}, {}
    for folder in (*INCIDENTS.glob("claude-code-*"), *INCIDENTS.glob("codex-*")):
        for session_id, answer in json.loads((folder / "expected.json").read_text()).items():
            [file] = folder.rglob(f"*{session_id}.jsonl")
            path, is_codex = root / file.name, file.name.startswith("rollout-")
            play, session = (codex_events, session_id) if is_codex else (claude_events, path)
            scenario = f"{folder.name.partition('-')[0]} {answer['scenario']}"
            told[scenario] = list(warnings_in(hook, play(records_in(file), path, session)).values())
            for child in file.with_suffix("").glob("subagents/*.jsonl"):
                events = claude_events(records_in(child), root / child.relative_to(file.parent), path)
                told[scenario] += warnings_in(hook, events).values()
            kinds = answer.get("findings") or answer.get("has", ())
            expected[scenario] = sum(kind in ("loop", "failed_edits", "failed_fixes") for kind in kinds)
    assert {scenario: len(warnings) for scenario, warnings in told.items()} == expected
    assert "timed out 3 times" in told["claude timeout-x3"][0]


def ask_the_other_tools(send, call):
    """Sends a recorded call again as a call of other tools, and returns a link for a rating."""

    def ask(name, **arguments):
        return send(call | {"params": call["params"] | {"name": name, "arguments": arguments}})["structuredContent"]

    assert ask("list_fixes")["repository"] == "/home/dev/shop"
    listed = ask("list_sessions", repository="shop", sort="calls")["result"]
    calls = [session["tool_calls"] for session in listed]
    assert calls == sorted(calls, reverse=True) != sorted(calls)
    assert [row["key"] for row in ask("cost_report", by="repository")["rows"]] == ["/home/dev/shop"]
    return ask("request_rating", **CARD)["rating_url"]


def test_claude_codes_calls_each_find_their_own_session(root):
    """The transcripts of these calls were not kept, so three other recorded sessions each get one of them."""
    discover, handshake, *messages = records_in(EVENTS / "claude-mcp-stdin.jsonl")
    files = sorted(next((EVENTS / "claude-hooks-transcripts").iterdir()).glob("*.jsonl"))[:3]
    folder, answered = root / "shop", []
    folder.mkdir()
    with raw_server() as send:
        assert "prompts" in send(handshake)["capabilities"]
    with raw_server(env=os.environ | {"CLAUDE_CODE_SESSION_ID": files[0].stem}) as send:
        for message in (discover, *messages):
            if call_id := message["params"]["_meta"].get("claudecode/toolUseId"):
                records = records_in(file := files[len(answered)])
                last = next(each for each in reversed(records) if each["type"] == "assistant")
                last["message"]["content"] = [
                    {"type": "tool_use", "id": call_id, "name": "mcp__debrief__x", "input": {}}
                ]
                list(growing(records, folder / file.name))
                answered.append(send(message)["structuredContent"]["session_id"])
            elif message["method"] == "prompts/list":
                assert [prompt["name"] for prompt in send(message)["prompts"]] == ["mend_instructions"]
            else:
                send(message)
        link = ask_the_other_tools(send, messages[-1])
    assert answered == [file.stem for file in files]
    eventually(lambda: answers(link))


def test_codexs_call_finds_its_session_among_others_of_the_folder(codex_root):
    *messages, call = records_in(EVENTS / "codex-mcp-stdin.jsonl")
    shutil.copytree(EVENTS / "codex-hooks-transcripts", codex_root, copy_function=shutil.copyfile)
    own, model = call["params"]["_meta"]["sessionId"], min(codex_root.rglob("*.jsonl"))
    codex_root.chmod(0o700)
    (codex_root / model.name.replace(model.stem[-36:], own)).write_text(
        model.read_text().replace(model.stem[-36:], own)
    )
    with raw_server() as send:
        assert "list_fixes" in [tool["name"] for tool in [*map(send, messages)][-1]["tools"]]
        assert send(call)["structuredContent"]["session_id"] == own
        link = ask_the_other_tools(send, call)
    eventually(lambda: answers(link))
