"""A Codex call while it is being pieced together from its request, its output, its polls, and an event or item."""

import re
import shlex
from urllib.parse import unquote

from msgspec import Struct

from agent_debrief.pipeline.readers.codex.results import Result, is_runtime_error
from agent_debrief.pipeline.readers.edits import MAX_PATH, Change
from agent_debrief.pipeline.readers.jsonl import canonical
from agent_debrief.pipeline.readers.patches import file_named_in, requested_changes
from agent_debrief.pipeline.readers.recorder import MAX_OUTPUT, Recorder, name_or
from agent_debrief.pipeline.readers.unknown_tools import category_of_unknown_tool
from agent_debrief.pipeline.schema import Call, Category
from agent_debrief.pipeline.shell.classify import Command
from agent_debrief.pipeline.shell.launchers import inline_script

_LOOKS = {
    *("view_image", "read_file", "list_dir", "grep_files", "web_search", "wait_agent", "list_agents", "sleep"),
    *("list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource", "tool_suggest", "get_goal"),
}
CATEGORIES: dict[str, Category] = {
    **dict.fromkeys(["shell", "shell_command", "exec_command", "local_shell", "container.exec"], "shell"),
    "apply_patch": "edit",
    **dict.fromkeys(["update_plan", "spawn_agent", "send_input", "close_agent", "request_user_input"], "other"),
    **dict.fromkeys(_LOOKS, "read"),
}
_PATCH_BY_SHELL = re.compile(r"\s*(?:cd [^&\n]+&& *)?apply_patch\b")  # The runtime applies these itself.
_NEVER_RAN = ("failed to parse function arguments", "unsupported call", "unsupported custom tool call")
_NO_EXIT_STATUS = -1


class Entry(Struct, eq=False):
    call: Call
    text: str | None = None  # The command or patch, until the result is final.
    command: Command | None = None
    changes: list[Change] = []
    output: str = ""
    namespace: str | None = None
    is_answered: bool = False  # Whether any result has come, even one that only says that it is still running.
    is_told_to_stop: bool = False  # Whether the agent sent it Ctrl-C.
    final: bool = False


class Entries:
    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self.model: str | None = None
        self.now: int | None = None  # The time of the record that is being read.
        self.processes: dict[str, Entry] = {}  # Commands that were still running, by the id that polls give.

    def enter(self, call_id: str, tool: str, line: int, at: int | None, origin: int = 0) -> Entry:
        return Entry(self.recorder.call(call_id, name_or(tool, "?"), category_of(tool), line, at, self.model, origin))

    def describe(self, entry: Entry, text: str | None, workdir: str | None = None) -> None:
        """Takes in the call's command, patch or arguments."""
        call, recorder = entry.call, self.recorder
        if text is None:
            return
        entry.text = text
        recorder.quote(call, text)
        if call.category == "shell" and _PATCH_BY_SHELL.match(text):
            call.category = "edit"
        if call.category == "shell":
            entry.command = recorder.start_command(call, text, workdir and unquote(workdir.removeprefix("file://")))
        elif call.category == "edit":
            entry.changes = requested_changes(text)
            call.target = entry.changes[0].path[:MAX_PATH] if entry.changes else None
            recorder.set_action(call, text)
        elif call.category == "other":
            recorder.set_action(call, entry.namespace, call.tool, canonical(text))

    def settle(self, entry: Entry, result: Result) -> None:
        """Takes in one of the call's results. There may be several: its output, its polls, and an event or item."""
        call = entry.call
        if not entry.final:
            self.recorder.quote(call, output=result.output)
        if result.status == "refused" and not (entry.final and call.status == "ok"):
            # It outranks an item's failure: a sandbox's denial has both.
            call.refused_by = (result.is_assumed and call.refused_by) or result.refused_by
            call.status, call.test_outcome, entry.final = "refused", None, True
            call.finished_at = call.finished_at or self.now
        if entry.final:
            return
        if is_killed := self._was_killed(entry, result):
            result = Result("interrupted", result.output)
        elif call.status == "failed" and result.is_assumed:  # An event told of the failure, and this is its text.
            result = Result("failed", result.output)
        if result.process:
            self.processes[result.process] = entry
        elif result.status and not call.status == result.status == "interrupted":
            call.finished_at = self.now
        call.status, entry.is_answered = result.status or call.status, True
        self._record(entry, result)
        lacks_error = result.status == "failed" and not entry.command and not result.output
        has_ended = result.status in ("ok", "failed") or is_killed
        if has_ended and not (call.provisional or result.is_assumed or lacks_error):
            entry.final, entry.text, entry.command, entry.output = True, None, None, ""

    def _was_killed(self, entry: Entry, result: Result) -> bool:
        """Returns whether the command was killed. Codex then gives -1, as it does for one that it could not start."""
        if result.exit_code and entry.is_told_to_stop:
            return True
        if result.exit_code != _NO_EXIT_STATUS or entry.call.category != "shell" or is_runtime_error(result.output):
            return False
        is_windows = (self.recorder.cwd or "/")[:1] != "/"  # There, a program can exit with -1 by itself.
        return entry.is_answered or not is_windows

    def _record(self, entry: Entry, result: Result) -> None:
        call = entry.call
        if call.status == "failed" and result.exit_code is None and result.output.startswith(_NEVER_RAN):
            call.test_outcome = None
            self.recorder.record_failure(call, result.output, entry.text or "")
        elif entry.command:
            entry.output = entry.output[-MAX_OUTPUT:] + result.output
            self.recorder.finish_command(call, entry.command, entry.output, result.exit_code)
        elif call.status == "ok" and entry.changes:
            self.recorder.record_changes(call, entry.changes)
        elif result.status == "failed":
            if call.category == "edit":
                call.target = file_named_in(result.output) or call.target
            self.recorder.record_failure(call, result.output, entry.text or "")
        if call.tool.endswith("spawn_agent") and not call.tool.startswith("mcp__"):
            # It answers in JSON. Any other text is an error, in words that are not known here.
            call.starts_agent = (call.status == "ok" and result.output[:1] in ("", "{")) or None


def category_of(tool: str) -> Category:
    return CATEGORIES.get(tool) or category_of_unknown_tool(tool)


def command_text(command: list[str] | str | None) -> str | None:
    """Returns a command as a shell line, without the `bash -lc` around it."""
    return (inline_script(command) or shlex.join(command)) if isinstance(command, list) else command
