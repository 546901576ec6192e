"""Reads an agent's latest work with the usual readers, and adds what only the event can tell so far."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

from agent_debrief.core.settings import Settings
from agent_debrief.mcp_tools.hook.event import SHELLS, Event
from agent_debrief.mcp_tools.hook.gate import CODEX_CALL
from agent_debrief.mcp_tools.hook.prefilter import has_timed_out
from agent_debrief.mcp_tools.tail import last_lines
from agent_debrief.pipeline.readers.registry import read_source, runtime_named
from agent_debrief.pipeline.readers.sources import Source
from agent_debrief.pipeline.schema import Reading

# Reading takes its time over commands, and hardly any over bytes, so this keeps it short in a file of any size.
COMMANDS_READ = 200
_SHELL_NAMES = [f'"{name}"'.encode() for name in SHELLS]


def of_event_alone(event: Event, settings: Settings) -> list[Reading]:
    """Returns the rows of just the calls in one of Claude Code's events."""
    return _read(event, list(_claude_records(event, [])), settings)


def of_agent(event: Event, path: str, settings: Settings) -> list[Reading]:
    """Returns the rows of the agent's last commands and all that lies between them, with the event's results."""
    lines = _recent_lines(event, path)
    readings = _read(event, [*lines, *(_codex_records if event.is_codex else _claude_records)(event, lines)], settings)
    timed_out = {call.id for call in event.calls if call.timed_out} | set(_timed_out_in(lines))
    for call in (call for reading in readings for call in reading.calls if call.call_id in timed_out):
        # Elsewhere such a command is judged once it has ended in the background, which is too late for a warning.
        if call.status != "ok":
            call.status, call.cause = "failed", "timeout"
    return readings


def of_other_agents(event: Event, path: str, since_seconds: float, settings: Settings) -> Iterator[Reading]:
    """Yields the latest rows of the session's other agents that were at work since then. Their edits count too."""
    session = Path(event.path or path).resolve()
    relatives = runtime_named(_runtime_of(event)).subagent_files(session, str(event.session_id))
    for file in {session, *relatives} - {Path(path)}:
        with suppress(OSError):
            if file.stat().st_mtime >= since_seconds:
                yield from _read(event, _recent_lines(event, str(file)), settings)


def _runtime_of(event: Event) -> str:
    return "codex" if event.is_codex else "claude-code"


def _read(event: Event, lines: list[bytes], settings: Settings) -> list[Reading]:
    return read_source(Source(os.devnull, runtime=_runtime_of(event), appended=tuple(lines)), settings).readings


def _recent_lines(event: Event, path: str) -> list[bytes]:
    """Returns the lines from the earliest command that is read, after those that say where and whose work it is."""
    lines, commands, earlier = [], 0, last_lines(path)
    for line in earlier:
        lines.append(line)
        if event.is_codex:
            commands += b'_call"' in line and bool(re.search(CODEX_CALL, line))
        else:
            commands += any(name in line for name in _SHELL_NAMES) and _record_in(line).get("type") == "assistant"
        if commands == COMMANDS_READ:
            if event.is_codex:  # In a fork, the turn tells its own history from the copied one.
                lines += next(([each] for each in earlier if b'"turn_context"' in each), [])
            with open(path, "rb") as file:
                lines += next(([each] for each in file if b'"cwd"' in each and each.rstrip(b"\n") != line), [])
            break
    return lines[::-1]


def _record_in(line: bytes) -> dict[str, Any]:
    try:
        return msgspec.json.decode(line, type=dict[str, Any])
    except (ValueError, RecursionError):
        return {}


def _blocks_in(record: dict[str, Any]) -> list[dict[str, Any]]:
    content = message.get("content") if isinstance(message := record.get("message"), dict) else None
    return [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []


def _timed_out_in(lines: list[bytes]) -> Iterator[str]:
    for record in (_record_in(line) for line in lines if b"timedOutAfterMs" in line or b"did not complete" in line):
        details = record.get("toolUseResult")
        for block in _blocks_in(record):
            if has_timed_out(str(block.get("content"))) or (
                isinstance(details, dict) and details.get("timedOutAfterMs")
            ):
                yield str(block.get("tool_use_id"))


def _claude_records(event: Event, lines: list[bytes]) -> Iterator[bytes]:
    """Yields the event's results, and those of its calls that the lines lack, as Claude Code will write them."""

    def record(kind: str, call_id: str, message: dict[str, object], **fields: object) -> bytes:
        agent = {"sessionId": event.session_id, "isSidechain": bool(event.agent_id), "agentId": event.agent_id}
        return _encoded(type=kind, uuid=f"{call_id}/{kind}", cwd=event.cwd, message=message, **agent, **fields)

    ids = [call.id.encode() for call in event.calls]
    mentions = (_record_in(line) for line in lines if any(call_id in line for call_id in ids))
    responses = [each for each in mentions if each.get("type") == "assistant"]  # Other records hold mere copies.
    written = {block.get("id") for response in responses for block in _blocks_in(response)}
    # Parallel calls come from one request, whichever of them are written yet.
    unwritten = {"id": f"request-of-{event.calls[0].id}", "usage": {"output_tokens": 0}}
    response = next((each["message"] for each in responses if _blocks_in(each)), unwritten)
    for call in event.calls:
        if call.id not in written:
            block = {"type": "tool_use", "id": call.id, "name": call.tool, "input": call.input}
            yield record("assistant", call.id, {**response, "content": [block]})
    for call in event.calls:
        if call.is_error is not None:
            result = {"type": "tool_result", "tool_use_id": call.id, "content": call.output, "is_error": call.is_error}
            ran = {"decision": "accept"} if event.name != "PostToolBatch" else None  # Only that one follows a refusal.
            yield record(
                "user", call.id, {"content": [result]}, toolUseResult=call.details or None, permissionDecision=ran
            )


def _codex_records(event: Event, _lines: list[bytes]) -> Iterator[bytes]:
    """Yields a command's output. A reader ignores it if the rollout already holds the result, with its exit code."""
    for call in event.calls:
        if event.name == "PostToolUse" and call.command is not None:
            payload = {"type": "function_call_output", "call_id": call.id, "output": call.output}
            yield _encoded(type="response_item", payload=payload)


def _encoded(**record: object) -> bytes:
    record["timestamp"] = datetime.now(UTC).isoformat()
    return json.dumps(record, ensure_ascii=False).encode(errors="replace")
