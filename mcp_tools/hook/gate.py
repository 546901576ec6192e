"""Lets the hook pass over ordinary calls in a few milliseconds.

It judges nothing. It only rules out calls that cannot have failed, or that follow nothing like them, and errs toward
letting one through. `typing` and `pathlib` alone would double its time.
"""

from __future__ import annotations

import re

from agent_debrief.mcp_tools.hook.event import EDITS, Event, EventCall
from agent_debrief.mcp_tools.hook.prefilter import may_be_red, may_run_tests, only_looks
from agent_debrief.mcp_tools.tail import last_lines

# Codex sends no event for a patch that failed, so the hook looks for one among this many of the latest calls.
LATEST_CODEX_CALLS = 4
CODEX_CALL = rb'"type": ?"(?:function|custom_tool|local_shell)_call"'
_CODEX_EXIT_CODE = rb'(?:exit_code\\?": ?|exited with code |Exit code: )(-?\d)'
_CODEX_PATCH_FAILED = rb'apply_patch[a-z ]* failed|"success": ?false|"FileChange".*"status": ?"failed"'
_WORDS_COMPARED = 12
_NEARBY_BYTES = 2**22  # How far back a repeat is sought of a call that exited 0, and shows no sign of tests.


def is_suspect(event: Event) -> bool:
    """Returns whether a call of the event may be the latest in a streak of failures."""
    if event.is_codex:
        path = event.agents_path()
        return path is not None and any(_is_codex_suspect(event, call, path) for call in event.calls)
    failing = [call for call in event.calls if _may_have_failed(call)]
    if event.name == "PostToolBatch" and len(event.calls) == 1:
        # Each call that ran has had an event of its own, which only a sibling's result could add to.
        failing = [call for call in failing if call.output.startswith("<tool_use_error>")]
    if not failing or (path := event.agents_path()) is None:
        return False
    return len(failing) > 1 or _follows_its_like(failing[0], path)


def _may_have_failed(call: EventCall) -> bool:
    if call.command is None:
        return bool(call.is_error)
    return not only_looks(call.command) and bool(
        call.is_error or call.timed_out or may_be_red(call.command, call.output)
    )


def _follows_its_like(call: EventCall, path: str) -> bool:
    within = None
    if call.command is None:
        names = ("file_path", "notebook_path") if call.tool in EDITS else call.input
        texts = [value for name in names if isinstance(value := call.input.get(name), str)]
    elif may_run_tests(call.command, call.output):  # Any earlier command may have run the same tests.
        texts = []
    else:
        texts, within = [call.command], None if call.is_error or call.timed_out else _NEARBY_BYTES
    first, *others = _words_of(texts) or [f'"{call.tool}"'.encode()]
    own_id = f'"{call.id}"'.encode()
    return any(
        # Other records hold copies of the call itself, and one line may hold several calls.
        len(re.findall(rb'"type": ?"tool_use"', line)) > (own_id in line)
        for line in last_lines(path, first, within)
        if b'"tool_use"' in line and all(word in line for word in others)
    )


def _is_codex_suspect(event: Event, call: EventCall, path: str) -> bool:
    latest, calls = [], 0
    for line in last_lines(path, within=_NEARBY_BYTES):
        latest.append(line)
        if (calls := calls + bool(re.search(CODEX_CALL, line))) == LATEST_CODEX_CALLS:
            break
    if any(re.search(_CODEX_PATCH_FAILED, line) for line in latest if b"_output" in line or b'"changes"' in line):
        return True
    if event.name != "PostToolUse" or call.command is None or only_looks(call.command):
        return False
    # The event has no exit code. Where the rollout does not have it yet either, the calls before must speak.
    own = [line for line in latest if call.id.encode() in line]
    codes = re.findall(_CODEX_EXIT_CODE, b"".join(own)) or re.findall(_CODEX_EXIT_CODE, b"".join(latest))
    if set(codes) <= {b"0"} and not may_be_red(call.command, call.output):
        return False
    words = [] if may_run_tests(call.command, call.output) else _words_of([call.command])
    lines = last_lines(path, b'_call"', _NEARBY_BYTES if set(codes) <= {b"0"} else None)
    attempts = (line for line in lines if all(word in line for word in words) and re.search(CODEX_CALL, line))
    return bool(next(attempts, None) and next(attempts, None))  # The first is the call itself.


def _words_of(texts: list[str]) -> list[bytes]:
    """Returns the longest runs of letters and digits. Unlike the rest of a text, JSON never escapes those."""
    words = sorted({*re.findall(r"[A-Za-z0-9_.-]+", " ".join(texts))}, key=lambda word: (-len(word), word))
    return [word.encode() for word in words[:_WORDS_COMPARED]]
