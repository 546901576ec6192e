"""Finds hooks that ended with an error, and tells those that broke. One that blocks on purpose did its job."""

import re

from agent_debrief.core.times import to_micros
from agent_debrief.pipeline.readers.claude_code.transcript_format import (
    HOOK_RUNS,
    TEXTS,
    Attachment,
    Record,
    id_of,
    text_of,
)
from agent_debrief.pipeline.readers.jsonl import ANY, decode_part
from agent_debrief.pipeline.readers.recorder import Recorder
from agent_debrief.pipeline.schema import Event
from agent_debrief.pipeline.shell import vouching
from agent_debrief.pipeline.shell.classify import classify
from agent_debrief.pipeline.shell.launchers import bare_name

_EVENTS = {
    *("PreToolUse", "PostToolUse", "PostToolUseFailure", "PostToolBatch", "PermissionRequest", "PermissionDenied"),
    *("UserPromptSubmit", "UserPromptExpansion", "Notification", "Stop", "StopFailure", "SubagentStart"),
    *("SubagentStop", "PreCompact", "PostCompact", "SessionStart", "SessionEnd", "Setup", "TeammateIdle"),
    *("TaskCreated", "TaskCompleted", "ConfigChange", "CwdChanged", "FileChanged", "InstructionsLoaded"),
    *("WorktreeCreate", "WorktreeRemove", "Elicitation", "ElicitationResult"),
}
# Exit status 2 means "block", but Python and the shells also give it for a script that they cannot open or parse.
_NEVER_RAN = re.compile(
    r"(?:\[.{0,500}?\]: )?(?:Hook script appears to be missing|error: Failed to spawn"
    r"|\S{1,300}: (?:can't open file|\d+: (?:cannot open|Can't open|Syntax error)|(?:-c: )?line \d+: syntax error))"
)
_BLOCKED_CALL = re.compile(r"(?:Error: )?(\w+):\S+ hook (?:blocking )?error: (\[(.{1,500}?)\]: .*)")
_FAILED = re.compile(r"Failed (?:with non-blocking status code|to run)|JSON validation failed")
# Version 1.0 tells of a hook in a line of text, with the event in bold.
_FAILED_IN_PROSE = re.compile(
    r"(?:\x1b\[1m)?(\w+)[^ ]* \[(.{1,500}?)\] failed (?:with non-blocking status code|to run)", re.DOTALL
)
# What shows that a hook did not end as its author meant. Status 1 alone may be a warning.
_CRASHED = re.compile(
    r"[Ff]ailed to run|JSON validation failed|while executing hook command|ENOENT|Traceback \(most|not found$"
    r"|No such file|Permission denied|Cannot find module|\n +at \S.*:\d+:\d+|^panic: ",
    re.MULTILINE,
)


class Hooks:
    """Records the hooks of one agent that failed. Several records may tell of one run."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._record_ids: set[str] = set()
        self._runs: set[tuple[str | None, str | None]] = set()  # The event and the id of the call or the stop.

    def add_attachment(self, record: Record, attachment: Attachment, line: int) -> None:
        event = attachment.hook_event or text_of(attachment.hook_name).partition(":")[0]
        run, command = (event, attachment.toolUseID), text_of(attachment.command)
        is_broken, error = True, text_of(attachment.stderr) or text_of(attachment.content)
        if attachment.type == "hook_blocking_error":
            block = decode_part(ANY, attachment.blocking_error)
            block = block if isinstance(block, dict) else {}
            command, error = str(block.get("command") or command), str(block.get("blockingError"))
            has_failed = run not in self._runs and bool(_NEVER_RAN.match(error))
        elif attachment.type == "hook_non_blocking_error":
            # An event that cannot be blocked passes status 2 on as an error.
            has_failed = attachment.exit_code != 2 or bool(_NEVER_RAN.match(error))
            is_broken = attachment.exit_code not in (1, None) or _has_crashed(error)
        else:  # A hook is also cancelled when the person stops the turn.
            has_failed = attachment.type == "hook_error_during_execution" or attachment.timed_out is True
        if has_failed:
            self._add(record, line, run, command, error, is_broken)

    def add_system_record(self, record: Record, line: int) -> None:
        """Takes in what versions that keep no attachments say of their hooks."""
        if record.subtype == "stop_hook_summary":
            run = ("SubagentStop" if record.is_sidechain else "Stop", record.toolUseID)
            errors = decode_part(TEXTS, record.hook_errors) or ()
            if run not in self._runs and any(_FAILED.match(error) or _NEVER_RAN.match(error) for error in errors):
                hooks = decode_part(HOOK_RUNS, record.hook_infos) or []
                # The summary does not say which of several hooks failed.
                command = hooks[0].command if len(hooks) == 1 else ""
                self._add(record, line, run, command, "\n".join(errors), any(map(_has_crashed, errors)))
        elif record.subtype in (None, "informational") and (found := _FAILED_IN_PROSE.match(text_of(record.content))):
            error = found.string[found.end(2) + 1 :]
            self._add(record, line, (found[1], record.toolUseID), found[2], error, _has_crashed(error))

    def add_refusal(self, record: Record, call_id: str | None, text: str, line: int) -> None:
        """Takes in the result of a call that a hook blocked."""
        found = _BLOCKED_CALL.match(text[:2000])
        if found and _NEVER_RAN.match(found[2]) and (found[1], call_id) not in self._runs:
            self._add(record, line, (found[1], call_id), found[3], text, True)

    def _add(
        self, record: Record, line: int, run: tuple[str, str | None], command: str, error: str, is_broken: bool
    ) -> None:
        event_id = id_of(record, line)
        if event_id not in self._record_ids:
            self._record_ids.add(event_id)
            self._runs.add(run)
            self._recorder.quote_hook(event_id, command, error)
            at, event = self._recorder.tick(to_micros(record.timestamp)), run[0] if run[0] in _EVENTS else None
            self._recorder.events.append(
                Event(event_id, "hook_failure", line, at, event, _program_of(command), is_broken or None)
            )


def _has_crashed(error: str) -> bool:
    return bool(_NEVER_RAN.match(error) or _CRASHED.search(error[:5000]))


def _program_of(text: str) -> str | None:
    """Returns the name of a hook's script, or else of its program."""
    if re.match(r"[A-Z][a-z]+[ .…]", text):  # A hook with a prompt or a status message is recorded by that prose.
        return None
    command = classify(text[:2000], ())
    if command.program and vouching.INTERPRETER.fullmatch(command.program):
        words = next(step.words for step in command.steps if step.words[:1] == [command.program])
        operand = next((word for word in words[1:] if word != "run" and not word.startswith("-")), "")
        if vouching.SCRIPT.fullmatch(script := bare_name(operand)) and vouching.is_name(script):
            return script
    return vouching.program_of(command, "")
