"""An `exec` script is not a call. The calls in its text are entered as provisional; the item that the runtime writes
for each, maybe much later, then claims one and gives it its id and its result."""

import re

from msgspec import Struct

from agent_debrief.pipeline.readers.codex.entries import CATEGORIES, Entries, Entry
from agent_debrief.pipeline.readers.codex.results import Result, refusal_in, result_of
from agent_debrief.pipeline.readers.codex.scripts import inner_calls

_PATCH_FAILED = "apply_patch verification failed"
_SCRIPTS_OWN_ERROR = re.compile(r"(?:Uncaught )?(?:Reference|Type|Syntax|Range)Error\b")
_MAX_UNCLAIMED = 200


class Script(Struct):
    entries: list[Entry] = []
    conditional: list[Entry] = []
    polled: list[str] = []


class ScriptCalls:
    def __init__(self, entries: Entries) -> None:
        self.has_items = False  # Whether the history writes an item for every command and patch.
        self.cells: dict[str, Script] = {}  # Scripts that were still running, by the id that `wait` gives.
        self.never_ran: list[Entry] = []  # Unless an item still claims them.
        self._entries = entries
        self._unclaimed: list[Entry] = []

    def start(self, call_id: str, source: str, line: int, at: int | None, origin: int) -> Script:
        script = Script()
        for index, inner in enumerate(inner_calls(source)):
            if inner.tool == "write_stdin":
                script.polled.append(inner.text or "")
                continue
            entry = self._entries.enter(f"{call_id}/{index}", inner.tool, line, at, origin)
            entry.call.provisional = True
            text = inner.text if entry.call.category in ("shell", "edit") else inner.source
            self._entries.describe(entry, text, inner.workdir)
            script.entries.append(entry)
            script.conditional += [entry] * inner.is_conditional
        self._unclaimed = [*self._unclaimed, *script.entries][-_MAX_UNCLAIMED:]
        return script

    def add_output(self, script: Script, text: str) -> None:
        header, _, body = text.partition("Output:\n")
        if header.startswith("Script running"):
            self.cells[header.split("\n")[0].rpartition(" ")[2]] = script
            return
        completed, alone = header.startswith("Script completed"), len(script.entries) + len(script.polled) == 1
        inner = result_of(body.strip()) if alone else Result(None)
        # What a script prints is its own choice, so it never makes a command ok.
        shown = inner if inner.exit_code else Result(None, inner.output, None, inner.process)
        if alone and script.polled and (process := self._entries.processes.get(script.polled[0])):
            self._entries.settle(process, shown)
        waiting = [entry for entry in script.entries if entry.call.provisional]
        culprit, fault = self._fault(waiting, header, body, alone)
        is_reached = completed or culprit is not None
        for entry in waiting:
            category = entry.call.category
            if entry is culprit:
                self._entries.settle(entry, fault)
                self._unclaimed = [other for other in self._unclaimed if other is not entry or fault.status != "failed"]
                is_reached = completed
            elif self.has_items and (not is_reached or entry in script.conditional):
                self.never_ran.append(entry)
            elif category == "shell":
                self._entries.settle(entry, shown)
            elif is_reached and entry not in script.conditional and not (self.has_items and category == "edit"):
                self._entries.settle(entry, Result("ok"))

    def _fault(self, waiting: list[Entry], header: str, body: str, alone: bool) -> tuple[Entry | None, Result]:
        """The call that went wrong, if the script's output shows one, and how."""
        if _PATCH_FAILED in body and (patches := [entry for entry in waiting if entry.call.category == "edit"]):
            return patches[0], Result("failed")  # Also where the script caught the error.
        reason = body.rpartition("Script error:")[2].strip()
        if header.startswith("Script completed") or _SCRIPTS_OWN_ERROR.match(reason) or not (self.has_items or alone):
            return None, Result(None)
        acting = [entry for entry in waiting if entry.call.category in ("shell", "edit")] or waiting
        stopped = "aborted" in header or header.startswith("Script terminated")
        return next(iter(acting), None), Result("interrupted") if stopped else refusal_in(reason) or Result("failed")

    def claim(self, tool: str, command: str | None) -> Entry | None:
        """The provisional call that an item is the account of."""
        category = CATEGORIES.get(tool, "other")
        alike = [
            entry
            for entry in self._unclaimed
            if entry.call.category == category and (category != "other" or entry.call.tool == tool)
        ]
        fitting = [entry for entry in alike if entry.text == command]
        fitting = fitting or [entry for entry in alike if entry.text is None or category != "shell"]
        if not fitting:
            return None
        # Of the latest script that fits, the first call.
        claimed = next(entry for entry in fitting if entry.call.line_number == fitting[-1].call.line_number)
        self._unclaimed.remove(claimed)
        claimed.call.provisional = False
        return claimed
