"""Answers one hook event. It runs after every command, so it imports only what the event needs."""

from __future__ import annotations

import gc
import json
import os
import sys

from agent_debrief.mcp_tools.hook.event import Event
from agent_debrief.mcp_tools.hook.gate import is_suspect

INVITATION = "Does the job get done? Review it."
_TOOL_EVENTS = ("PostToolUse", "PostToolUseFailure", "PostToolBatch")
_CODEX_TOOL_EVENTS = ("PreToolUse", "PostToolUse")


def run(arguments: list[str]) -> None:
    """Never raises, since a hook that exits with 2 blocks the agent."""
    try:
        event = Event(json.loads(sys.stdin.buffer.read().decode("utf-8-sig", "replace")))
        if answer := _answer(event, _store_named_in(arguments)):
            os.write(1, json.dumps(answer).encode() + b"\n")
    except BaseException as error:
        from contextlib import suppress

        from agent_debrief.core.errors import DebriefError

        # Only our own errors are sure not to quote the event.
        reason = error if isinstance(error, DebriefError) else f"the event was not handled ({type(error).__name__})."
        with suppress(OSError):
            os.write(2, f"debrief hook: {reason}\n".encode(errors="replace"))


def _store_named_in(arguments: list[str]) -> str | None:
    match arguments:
        case []:
            return None
        case ["--store", folder]:
            return folder
        case [flag] if flag.startswith("--store="):
            return flag.removeprefix("--store=")
    from agent_debrief.core.errors import DebriefError

    raise DebriefError("The only option is --store DIR.")


def _answer(event: Event, store: str | None) -> dict[str, object] | None:
    if event.name in ("SessionStart", "SessionEnd"):
        from agent_debrief.mcp_tools.hook import history

        news = history.answer(event, store)
        return {"systemMessage": news} if news else None
    if event.name == "Stop":
        from agent_debrief.mcp_tools.hook.review_link import review_link

        link = review_link(event, store)
        return {"systemMessage": f"{INVITATION} {link}"} if link else None
    if event.name in (_CODEX_TOOL_EVENTS if event.is_codex else _TOOL_EVENTS) and is_suspect(event):
        gc.disable()  # The process is about to end, and collecting would take a tenth of its time.
        try:
            from agent_debrief.mcp_tools.hook.streaks import warning_for

            if warning := warning_for(event):
                return {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": warning}}
        finally:
            gc.freeze()
            gc.enable()
    return None
