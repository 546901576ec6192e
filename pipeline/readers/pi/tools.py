"""Pi's tools, and what the text of their results says."""

import re

from agent_debrief.pipeline.readers.edits import Change, count_marked, count_replacement, count_unified
from agent_debrief.pipeline.readers.jsonl import decode_part
from agent_debrief.pipeline.readers.pi.entry_format import EDIT_DETAILS, EditDetails, Message
from agent_debrief.pipeline.readers.tool_calls import Result, Started, Toolset, exited, refused

TOOLSET = Toolset(
    {
        **dict.fromkeys(["bash", "powershell"], "shell"),
        **dict.fromkeys(["edit", "write"], "edit"),
        **dict.fromkeys(["read", "grep", "find", "ls"], "read"),
    }
)

_ENDING = re.compile(r"(?:\A|\n)Command (?:exited with code (-?\d{1,10})|(aborted)|timed out|terminated)[^\n]*\s*\Z")
_STOPPED = re.compile(r"Operation aborted|This operation was aborted|Skipped due to queued user message")
# The runtime's own errors for a call that it could not run.
_REJECTED = re.compile(
    r"Validation failed for tool|Tool \S+ not found|Tool call .{0,200} was not executed|Working directory does not"
    r"|Invalid timeout|No (?:bash )?shell|spawn |E[A-Z]{3,}\b"
)


def result_of_error(started: Started, message: Message, times_calls: bool) -> Result:
    """Returns the result of a call that ended in an error. `times_calls` says that each one that ran has a duration."""
    text, is_shell = message.text, started.call.category == "shell"
    if is_shell and (ending := _ENDING.search(text, max(len(text) - 300, 0))):
        if ending[1]:
            return exited(int(ending[1]), text[: ending.start()])
        return Result("interrupted" if ending[2] else "failed", text)
    if _STOPPED.match(text):
        return Result("interrupted", text)
    # An extension that blocks a call leaves only its own words.
    has_not_run = message.duration_ms is None and (times_calls or is_shell)
    return refused("hook", text) if has_not_run and not _REJECTED.match(text) else Result("failed", text, has_run=False)


def changes_of(started: Started, message: Message, was_there: bool) -> list[Change]:
    """Returns what an edit changed. A write does not say if it replaced a file, so `was_there` must."""
    path, details = started.argument("path") or "", decode_part(EDIT_DETAILS, message.details) or EditDetails()
    if started.call.tool == "write":
        return [each._replace(created=not was_there, lacks_lines=was_there) for each in started.requested_changes()]
    if details.patch or details.diff:
        counts = count_unified(details.patch) if details.patch else count_marked((details.diff or "").split("\n"))
        return [Change(path, *counts)]
    arguments = started.arguments if isinstance(started.arguments, dict) else {}
    edits = arguments["edits"] if isinstance(arguments.get("edits"), list) else [arguments]
    texts = ((str(each.get("oldText", "")), str(each.get("newText", ""))) for each in edits if isinstance(each, dict))
    return [Change(path, *count_replacement(*pair)) for pair in texts]
