"""Makes one call of Codex's several views of it: the request, its output, its polls, and an event or item.

An `exec` script is not a call. The calls in its text are entered as provisional; the item that the runtime writes for
each, maybe much later, then claims one and gives it its id and its result.
"""

import shlex
from urllib.parse import unquote

import msgspec
from msgspec import Struct

from agent_debrief.pipeline.jsonl import canonical, decode_part
from agent_debrief.pipeline.readers.codex.patches import recorded_changes, requested_changes
from agent_debrief.pipeline.readers.codex.records import ARGUMENTS, Arguments, Payload, text_of
from agent_debrief.pipeline.readers.codex.results import Result, exited, refusal_in, result_of
from agent_debrief.pipeline.readers.codex.scripts import inner_calls
from agent_debrief.pipeline.readers.edits import Change
from agent_debrief.pipeline.readers.recorder import Command, Recorder, name_or
from agent_debrief.pipeline.shell.launchers import inline_script
from agent_debrief.pipeline.tables import Call, Category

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
_ITEM_TOOLS = {
    "CommandExecution": "exec_command",
    "exec_command_end": "exec_command",
    "FileChange": "apply_patch",
    "patch_apply_end": "apply_patch",
}
_ITEM_RESULTS = {
    "completed": Result("ok"),
    "failed": Result("failed"),
    "declined": Result("refused", refused_by="person"),
}
_MAX_OUTPUT = 1_000_000


class _Entry(Struct):
    call: Call
    text: str | None = None  # The command or patch, until the result is final.
    command: Command | None = None
    changes: list[Change] = []
    output: str = ""
    final: bool = False


class _Script(Struct):
    entries: list[_Entry]
    polled: list[str]
    ended: bool = False


class Calls:
    def __init__(self, recorder: Recorder) -> None:
        self.model: str | None = None
        self.has_items = False  # Whether the history writes an item for every command and patch.
        self._recorder = recorder
        self._seen: set[str] = set()
        self._entries: dict[str, _Entry] = {}
        self._polls: dict[str, _Entry] = {}
        self._processes: dict[str, _Entry] = {}
        self._scripts: dict[str, _Script] = {}
        self._cells: dict[str, _Script] = {}
        self._unclaimed: list[_Entry] = []
        self._never_ran: list[Call] = []
        self._early_outputs: dict[str, Payload] = {}

    def add_call(self, payload: Payload, line: int, at: int | None) -> None:
        call_id = payload.call_id or payload.id or f"{payload.type}:{at}"
        if call_id in self._seen:
            return
        self._seen.add(call_id)
        tool = payload.name or payload.type.removesuffix("_call")
        given = payload.input or payload.arguments or payload.action or ""
        source = given if isinstance(given, str) else msgspec.json.encode(given).decode()
        arguments = (decode_part(ARGUMENTS, source) if source.startswith("{") else None) or Arguments()
        if tool == "exec":
            self._add_script(call_id, source, line, at)
        elif tool == "wait" and arguments.cell_id is not None:
            if script := self._cells.get(str(arguments.cell_id)):
                self._scripts[call_id] = script
        elif tool == "write_stdin":
            if process := self._processes.get(str(arguments.session_id)):
                self._polls[call_id] = process
        else:
            entry = self._entries[call_id] = self._enter(call_id, tool, line, at)
            if entry.call.category == "shell":
                self._describe(entry, _command_text(arguments.cmd or arguments.command), arguments.workdir)
            else:
                self._describe(entry, arguments.input or source if tool == "apply_patch" else source)
            if tool == "web_search":  # The provider runs it, and no output follows.
                self._settle(entry, _ITEM_RESULTS.get(payload.status or "", Result(None)))
        if call_id in self._early_outputs:
            self.add_output(self._early_outputs.pop(call_id))

    def add_output(self, payload: Payload) -> None:
        call_id = payload.call_id or ""
        if call_id not in self._seen:
            self._early_outputs[call_id] = payload
        elif script := self._scripts.pop(call_id, None):
            self._add_script_output(script, text_of(payload.output))
        elif process := self._polls.pop(call_id, None):
            result = result_of(text_of(payload.output))
            if result.exit_code is not None or result.process:  # A poll that itself failed says nothing of the command.
                self._settle(process, result)
        elif entry := self._entries.get(call_id):
            result = result_of(text_of(payload.output))
            if entry.call.category in ("read", "other") and not result.status:
                result = Result("ok")
            elif entry.call.category == "edit" and not result.status:
                result = Result("ok" if result.output.startswith("Success") else None)
            self._settle(entry, result)

    def add_item(self, item: Payload, line: int, at: int | None) -> None:
        """Takes in the runtime's own account of a command, a patch or an MCP call."""
        item_id = item.call_id or item.id or f"{item.type}:{at}"
        tool = _ITEM_TOOLS.get(item.type) or (f"mcp__{item.server}__{item.tool}" if item.tool else None)
        entry = self._entries.get(item_id)
        if entry is None:
            if tool is None or item_id in self._seen or item.source in ("user_shell", "unified_exec_interaction"):
                return
            entry = self._entries[item_id] = self._claim(item_id, tool, item, line, at)
        if item.changes:
            entry.changes = recorded_changes(item.changes)
            entry.call.target = entry.changes[0].path[:1024]
            if entry.call.status == "ok":
                self._recorder.record_changes(entry.call, entry.changes)
        if item.exit_code is not None and item.status != "declined":
            result = exited(item.exit_code, item.aggregated_output or "")
        elif item.type == "mcp_tool_call_end":
            result = Result("failed" if _is_mcp_error(item) else "ok")
        else:
            state = item.status or {True: "completed", False: "failed", None: ""}[item.success]
            result = _ITEM_RESULTS.get(state, Result(None))
        if entry.command and item.aggregated_output:
            entry.output = ""  # The item holds all of it.
        self._settle(entry, result)

    def finish(self) -> None:
        dropped = {id(call) for call in self._never_ran if call.provisional}
        self._recorder.calls = [call for call in self._recorder.calls if id(call) not in dropped]

    def _enter(self, call_id: str, tool: str, line: int, at: int | None) -> _Entry:
        return _Entry(
            self._recorder.call(call_id, name_or(tool, "?"), CATEGORIES.get(tool, "other"), line, at, self.model)
        )

    def _describe(self, entry: _Entry, text: str | None, workdir: str | None = None) -> None:
        call, recorder = entry.call, self._recorder
        if text is None:
            return
        entry.text = text
        if call.category == "shell" and text.lstrip().startswith("apply_patch"):
            call.category = "edit"
        if call.category == "shell":
            directory = unquote(workdir.removeprefix("file://")) if workdir else None
            entry.command = recorder.start_command(
                call, text, directory if directory and directory != recorder.cwd else ""
            )
        elif call.category == "edit":
            entry.changes = requested_changes(text)
            call.target = entry.changes[0].path[:1024] if entry.changes else None
            recorder.set_action(call, text)
        elif call.category == "other":
            recorder.set_action(call, call.tool, canonical(text))

    def _settle(self, entry: _Entry, result: Result) -> None:
        call = entry.call
        if result.status == "refused":  # It outranks an item's exit status: a sandbox's denial has both.
            call.status, call.refused_by, call.test_outcome, entry.final = "refused", result.refused_by, None, True
        if entry.final:
            return
        if result.process:
            self._processes[result.process] = entry
        call.status = result.status or "unknown"
        if entry.command:
            entry.output = entry.output[-_MAX_OUTPUT:] + result.output
            self._recorder.finish_command(call, entry.command, entry.output, result.exit_code)
            if result.output.startswith("failed to parse function arguments"):  # Nothing was run.
                call.test_outcome = None
        elif call.status == "ok" and entry.changes:
            self._recorder.record_changes(call, entry.changes)
        if result.status in ("ok", "failed") and not call.provisional:
            entry.final, entry.text, entry.command, entry.output = True, None, None, ""

    def _add_script(self, call_id: str, source: str, line: int, at: int | None) -> None:
        script = self._scripts[call_id] = _Script([], [])
        for index, inner in enumerate(inner_calls(source)):
            if inner.tool == "write_stdin":
                script.polled.append(inner.text or "")
                continue
            entry = self._enter(f"{call_id}/{index}", inner.tool, line, at)
            entry.call.provisional = True
            self._describe(
                entry, inner.text if entry.call.category in ("shell", "edit") else inner.source, inner.workdir
            )
            script.entries.append(entry)
            self._unclaimed.append(entry)

    def _add_script_output(self, script: _Script, text: str) -> None:
        header, _, body = text.partition("Output:\n")
        if header.startswith("Script running"):
            self._cells[header.split("\n")[0].rpartition(" ")[2]] = script
            return
        failed = not header.startswith("Script completed")
        waiting = [entry for entry in script.entries if entry.call.provisional]
        alone = len(script.entries) + len(script.polled) == 1
        inner = result_of(body.strip()) if alone else Result(None)
        # What a script prints is its own choice, so it never makes a command ok.
        shown = (
            inner if inner.status == "failed" and inner.exit_code else Result(None, inner.output, None, inner.process)
        )
        if alone and script.polled and (process := self._processes.get(script.polled[0])):
            self._settle(process, shown)
        for position, entry in enumerate(waiting):
            if failed and position == 0 and (self.has_items or alone):
                reason = body.strip().removeprefix("Script error:").strip()
                stopped = "aborted" in header or header.startswith("Script terminated")
                self._settle(entry, Result("interrupted") if stopped else refusal_in(reason) or Result("failed"))
                self._unclaimed = [other for other in self._unclaimed if other is not entry or stopped]
            elif entry.call.category == "shell" and not (self.has_items and failed):
                self._settle(entry, shown)
            elif self.has_items and failed:
                self._never_ran.append(entry.call)
            elif not failed and not (self.has_items and entry.call.category == "edit"):
                self._settle(entry, Result("ok"))

    def _claim(self, item_id: str, tool: str, item: Payload, line: int, at: int | None) -> _Entry:
        """The provisional call that this item is the account of, or else a new one."""
        category = CATEGORIES.get(tool, "other")
        text = _command_text(item.command) if category == "shell" else None
        alike = [
            entry
            for entry in self._unclaimed[-200:]
            if entry.call.category == category and (category != "other" or entry.call.tool == tool)
        ]
        fitting = [entry for entry in alike if entry.text == text] or [
            entry for entry in alike if entry.text is None or category != "shell"
        ]
        if fitting:
            # Of the latest script that fits, the first call.
            entry = next(entry for entry in fitting if entry.call.line_number == fitting[-1].call.line_number)
            self._unclaimed = [other for other in self._unclaimed if other is not entry]
            entry.call.call_id, entry.call.provisional = item_id, False
        else:
            entry = self._enter(item_id, tool, line, at)
        if entry.text is None:
            self._describe(entry, text, item.cwd)
        return entry


def _command_text(command: list[str] | str | None) -> str | None:
    return (inline_script(command) or shlex.join(command)) if isinstance(command, list) else command


def _is_mcp_error(event: Payload) -> bool:
    result = msgspec.json.format(event.result, indent=-1)
    return result.startswith(b'{"Err"') or b'"isError":true' in result
