"""Gives tool calls and their results to a `Recorder`, for the formats in which arguments are plain JSON.

Runtimes name the same few arguments in different ways, so one table of spellings serves them all.
"""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from agent_debrief.pipeline.readers.edits import MAX_PATH, Change, count_lines, count_replacement
from agent_debrief.pipeline.readers.patches import file_named_in, requested_changes
from agent_debrief.pipeline.readers.recorder import MAX_OUTPUT, Recorder, name_or, size_of
from agent_debrief.pipeline.readers.unknown_tools import category_of_unknown_tool
from agent_debrief.pipeline.schema import Call, Category, Refuser, Status
from agent_debrief.pipeline.shell.classify import Command

_SPELLINGS = {
    "command": ("command", "cmd", "keystrokes"),
    "folder": ("workdir", "dir_path", "directory"),
    "path": ("file_path", "filePath", "path"),
    "old": ("old_string", "oldString", "old_str"),
    "new": ("new_string", "newString", "new_str"),
    "content": ("content", "file_text"),
    "patch": ("patchText", "patch", "input"),
    "process": ("pid", "shellId", "sessionId"),
}
_COMMENTS = {"description", "instruction", "security_risk"}  # Attempts at one action may differ in these.


class Toolset(NamedTuple):
    """A runtime's built-in tools."""

    categories: Mapping[str, Category]
    questions: Collection[str] = ()  # They wait for the person.
    polls: Collection[str] = ()  # They fetch the output of a command that went on running.
    stops: Collection[str] = ()  # They end such a command.


class Result(NamedTuple):
    """What became of a call. For a poll, the exit code is that of the command that it looked at."""

    status: Status
    output: str = ""
    exit_code: int | None = None
    refused_by: Refuser | None = None
    process: str | None = None  # The id under which the command is still running.
    changes: list[Change] | None = None  # As recorded. Without these, an edit's arguments tell.
    has_run: bool = True  # False for a call that the runtime itself rejected, such as for its arguments.
    starts_agent: bool = False


class Started(Struct, eq=False):
    """A call that awaits its result."""

    call: Call
    arguments: Any
    command: Command | None = None
    output: str = ""

    def argument(self, meaning: str) -> str | None:
        """Returns an argument, however the runtime spells it. A patch may be all that a tool is given."""
        if not isinstance(self.arguments, dict):
            return self.arguments if meaning == "patch" and isinstance(self.arguments, str) else None
        values = (self.arguments.get(name) for name in _SPELLINGS[meaning])
        return next((str(value) for value in values if isinstance(value, str | int)), None)

    @property
    def as_text(self) -> str:
        return self.argument("patch") or msgspec.json.encode(self.arguments).decode()

    def requested_changes(self) -> list[Change]:
        """Returns what an edit asks for. Its arguments do not show how long a file was that it replaces."""
        if patch := self.argument("patch"):
            return requested_changes(patch)
        if (path := self.argument("path")) is None:
            return []
        if (content := self.argument("content")) is not None:
            return [Change(path, count_lines(content), created=True)]
        return [Change(path, *count_replacement(self.argument("old") or "", self.argument("new") or ""))]


def exited(exit_code: int, output: str) -> Result:
    return Result("failed" if exit_code else "ok", output, exit_code)


def refused(by: Refuser, text: str) -> Result:
    return Result("refused", text, refused_by=by, has_run=False)


class ToolCalls:
    """The calls of one agent."""

    def __init__(self, recorder: Recorder, toolset: Toolset) -> None:
        self._recorder, self._toolset = recorder, toolset
        self._running: dict[str, Started] = {}

    def start(
        self,
        call_id: str,
        tool: str,
        arguments: Any,
        line: int,
        at: int | None,
        model: str | None,
        origin: int = 0,
        category: Category | None = None,
    ) -> Started:
        """Takes in a call. `category` is for a tool whose arguments decide what it does."""
        recorder, tool = self._recorder, name_or(tool, "?")
        category = category or self._toolset.categories.get(tool) or category_of_unknown_tool(tool)
        call = recorder.call(call_id, tool, category, line, at, model, origin)
        started = Started(call, arguments)
        recorder.quote(call, (category == "edit" and started.argument("patch")) or arguments)
        if category == "shell":
            if text := started.argument("command"):
                started.command = recorder.start_command(call, text, started.argument("folder"))
        elif category == "read":
            recorder.actions.saw_file(started.argument("path"))
        else:
            if isinstance(arguments, dict):
                arguments = {name: value for name, value in arguments.items() if name not in _COMMENTS} or arguments
            recorder.set_action(call, tool, msgspec.json.encode(arguments, order="sorted"))
        if category == "edit":
            patched = requested_changes(started.argument("patch") or "")
            call.target = (patched[0].path if patched else started.argument("path") or "")[:MAX_PATH] or None
        return started

    def finish(self, started: Started, result: Result, at: int | None) -> None:
        """Takes in a call's result."""
        call, recorder = started.call, self._recorder
        recorder.quote(call, output=result.output)
        call.result_bytes, call.starts_agent = size_of(result.output), result.starts_agent or None
        is_about_process = call.tool in self._toolset.polls or call.tool in self._toolset.stops
        call.status = "ok" if is_about_process and result.exit_code is not None else result.status
        call.refused_by, call.finished_at = result.refused_by, None if result.process else at
        recorder.timesheet.add_result(call, at, is_answer=call.tool in self._toolset.questions)
        if not result.has_run:
            call.test_outcome = None
        if started.command and result.has_run:
            self._take_output(started, result)
        elif call.status == "failed":
            if call.category == "edit":
                call.target = file_named_in(result.output) or call.target
            recorder.record_failure(call, result.output, started.as_text)
        elif call.status == "ok" and call.category == "edit":
            recorder.record_changes(call, result.changes or started.requested_changes())
        elif call.status == "ok" and is_about_process:
            self._follow(started, result, at)

    def _take_output(self, started: Started, result: Result) -> None:
        if result.process:
            self._running[result.process] = started
        started.output = f"{started.output[-MAX_OUTPUT:]}\n{result.output}" if started.output else result.output
        if started.command:
            self._recorder.finish_command(started.call, started.command, started.output, result.exit_code)

    def _follow(self, poll: Started, result: Result, at: int | None) -> None:
        """Gives what a poll or a stop shows to the command that it is about."""
        process = poll.argument("process") or ""
        if (started := self._running.get(process)) is None:
            return
        if result.exit_code is not None or poll.call.tool in self._toolset.stops:
            del self._running[process]
            started.call.status = "interrupted" if result.exit_code is None else result.status
            started.call.finished_at = at
        self._take_output(started, result._replace(process=None))
