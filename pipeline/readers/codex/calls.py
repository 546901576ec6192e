"""Routes each of Codex's records about calls to the one call that it is a view of."""

from zlib import crc32

import msgspec

from agent_debrief.pipeline import ids
from agent_debrief.pipeline.readers.codex.entries import Entries, Entry, command_text
from agent_debrief.pipeline.readers.codex.items import recorded_changes, result_of_item, tool_of_item
from agent_debrief.pipeline.readers.codex.results import Result, result_of
from agent_debrief.pipeline.readers.codex.rollout_format import ARGUMENTS, Arguments, Payload, text_of
from agent_debrief.pipeline.readers.codex.script_calls import Script, ScriptCalls
from agent_debrief.pipeline.readers.edits import MAX_PATH
from agent_debrief.pipeline.readers.jsonl import decode_part
from agent_debrief.pipeline.readers.recorder import Recorder, size_of
from agent_debrief.pipeline.schema import Call

_CONTROL_C = "\x03"


class Calls:
    def __init__(self, recorder: Recorder) -> None:
        self.thread_id = ""
        self.entries = Entries(recorder)
        self.scripts = ScriptCalls(self.entries)
        self._origins: dict[str, set[int]] = {}  # By each id that a call was made under.
        self._by_id: dict[str, Entry] = {}
        self._polls: dict[str, Entry] = {}
        self._scripts: dict[str, Script] = {}
        self._early_outputs: dict[str, Payload] = {}

    def add_call(self, payload: Payload, line: int, at: int | None) -> None:
        call_id = payload.call_id or payload.id or f"{payload.type}:{at}"
        tool = _tool_of_call(payload)
        source = _input_of(payload)
        origin, earlier = self._origin(tool, at), self._origins.setdefault(call_id, set())
        if earlier and (origin in earlier or ids.is_random(call_id)):
            return
        earlier.add(origin)
        self._by_id.pop(call_id, None)
        arguments = (decode_part(ARGUMENTS, source) if source.startswith("{") else None) or Arguments()
        if tool == "exec":
            self._scripts[call_id] = self.scripts.start(call_id, source, line, at, origin)
        elif tool == "wait" and arguments.cell_id is not None:
            if script := self.scripts.cells.get(str(arguments.cell_id)):
                self._scripts[call_id] = script
        elif tool == "write_stdin":
            if process := self.entries.processes.get(str(arguments.session_id)):
                self._polls[call_id] = process
                process.is_told_to_stop = _CONTROL_C in (arguments.chars or "") or (
                    process.is_told_to_stop and not arguments.chars
                )
        else:
            entry = self._by_id[call_id] = self.entries.enter(call_id, tool, line, at, origin)
            entry.namespace = payload.namespace
            if entry.call.category == "shell":
                entry.text = source  # It stays if no command can be found in it.
                self.entries.describe(entry, command_text(arguments.cmd or arguments.command), arguments.workdir)
            else:
                self.entries.describe(entry, arguments.input or source if tool == "apply_patch" else source)
            if tool == "web_search":  # The provider runs it, and no output follows.
                self.entries.settle(entry, result_of_item(payload))
        if call_id in self._early_outputs:
            self.add_output(self._early_outputs.pop(call_id))

    def add_output(self, payload: Payload) -> None:
        call_id = payload.call_id or ""
        waited_for, output = self._waited_for(call_id), text_of(payload.output)
        if call_id not in self._origins:
            self._early_outputs[call_id] = payload
        elif script := self._scripts.pop(call_id, None):
            self.scripts.add_output(script, output)
        elif process := self._polls.pop(call_id, None):
            result = result_of(output)
            if result.exit_code is not None or result.process:  # A poll that itself failed says nothing of the command.
                self.entries.settle(process, result)
            elif result.status == "failed":  # Nor did its keys reach the command.
                process.is_told_to_stop = False
        elif entry := self._by_id.get(call_id):
            result = result_of(output)
            if entry.call.category in ("read", "other") and not result.status:
                result = Result("ok", result.output, is_assumed=True)
            elif entry.call.category == "edit" and not result.status:
                result = Result("ok") if result.output.startswith("Success") else result._replace(is_assumed=True)
            self.entries.settle(entry, result)
        timesheet = self.entries.recorder.timesheet
        if waited_for:
            waited_for.result_bytes = (waited_for.result_bytes or 0) + size_of(output)
            timesheet.add_result(waited_for, self.entries.now, is_answer=waited_for.tool == "request_user_input")
        else:
            timesheet.add("tool", self.entries.now)

    def _waited_for(self, call_id: str) -> Call | None:
        """Returns the call that an output belongs to. A script's goes to the last call in it, or to what it polls."""
        if script := self._scripts.get(call_id):
            polled = (self.entries.processes.get(process) for process in script.polled)
            entry = script.entries[-1] if script.entries else next(polled, None)
        else:
            entry = self._polls.get(call_id) or self._by_id.get(call_id)
        return entry.call if entry else None

    def add_item(self, item: Payload, line: int, at: int | None) -> None:
        """Takes in the runtime's own account of a command, a patch or an MCP call."""
        item_id = item.call_id or item.id or f"{item.type}:{at}"
        entry = self._by_id.get(item_id) or self._entry_for(item, item_id, line, at)
        if entry is None:
            return
        if item.changes:
            entry.changes = recorded_changes(item.changes)
            if entry.call.status != "failed":
                entry.call.target = entry.changes[0].path[:MAX_PATH]
            if entry.call.status == "ok":
                self.entries.recorder.record_changes(entry.call, entry.changes)
        if entry.command and item.aggregated_output:
            entry.output = ""  # The item holds all of it.
        self.entries.settle(entry, result_of_item(item))

    def finish(self) -> None:
        dropped = {id(entry.call) for entry in self.scripts.never_ran if entry.call.provisional}
        self.entries.recorder.calls = [call for call in self.entries.recorder.calls if id(call) not in dropped]

    def _entry_for(self, item: Payload, item_id: str, line: int, at: int | None) -> Entry | None:
        """Returns the entry for an item under an id of its own, which is a call inside a script."""
        tool = tool_of_item(item)
        if tool is None or item_id in self._origins or item.source in ("user_shell", "unified_exec_interaction"):
            return None
        command = command_text(item.command)
        entry = self._by_id[item_id] = self.scripts.claim(tool, command) or self.entries.enter(item_id, tool, line, at)
        entry.call.call_id, entry.call.origin = item_id, self._origin(tool, at)
        if entry.text is None:
            self.entries.describe(entry, command or _input_of(item.invocation or item) or None, item.cwd)
        return entry

    def _origin(self, tool: str, at: int | None) -> int:
        """Returns a checksum that no other thread's call has. A fork's copies are skipped before they come here."""
        return crc32(f"{self.thread_id}{at}{tool}".encode())


def _input_of(payload: Payload) -> str:
    given = payload.input or payload.arguments or payload.action or ""
    return given if isinstance(given, str) else msgspec.json.encode(given).decode()


def _tool_of_call(payload: Payload) -> str:
    """Returns the tool's name. Newer versions give an MCP tool's server apart from it, as its namespace."""
    name = payload.name or payload.type.removesuffix("_call")
    if payload.namespace and payload.namespace.startswith("mcp__") and not name.startswith("mcp__"):
        return f"{payload.namespace.rstrip('_')}__{name.lstrip('_')}"
    return name
