"""Tells which part of a call's time was a wait for the person: from the record of it, or else from its length."""

import re
from typing import NamedTuple

from agent_debrief.pipeline.readers.paths import portable
from agent_debrief.pipeline.readers.timesheet import Timesheet, Wait
from agent_debrief.pipeline.schema import Call
from agent_debrief.pipeline.shell.classify import Command
from agent_debrief.pipeline.shell.commands import CommandSet

# These are over sooner. Where one took longer, and no hook accounts for that, someone was asked.
LONGEST_FILE_TOOL_MS, _LONGEST_QUICK_COMMAND_MS = 5000, 20_000
_SAME_DELAY_MS, _FEWEST_ALIKE = 400, 3
_NEEDS_NO_RULE = {
    "cd pwd ls cat head wc echo sort jq diff which true": "",
    "sed": "-n",
    "tail": r"(?!.*(?<!\S)-\w*[fF]).*",
    "grep": r"(?!.*(?<!\S)(?:-\w*[rR]|--recursive)).*",
    "git": "status|diff|log|show|branch",
}
_LOOKS = CommandSet(_NEEDS_NO_RULE)
_QUICK = CommandSet(
    {
        **_NEEDS_NO_RULE,
        "printf sed awk uniq cut tr mkdir touch chmod mv test [ gofmt basename dirname file stat": "",
        "rm": _NEEDS_NO_RULE["grep"],
        "git": _NEEDS_NO_RULE["git"] + "|add|rev-parse|stash|restore|mv|rm",
    }
)
_ASKS_ANYWAY = re.compile(r"\$|`|\bgit -C |\bcd .*\bgit ", re.DOTALL)
_ALWAYS_ASKS = re.compile(r"(?:^|/)\.(?:claude|git|vscode|idea|husky)/")  # Also where edits are accepted.


class _Candidate(NamedTuple):
    call: Call
    wait: Wait
    is_recorded: bool
    least_ms: int | None  # None for a call that may take any time by itself.
    could_be_accepted: bool


class Approvals:
    def __init__(self, timesheet: Timesheet) -> None:
        self.mode = "default"  # Old versions record none.
        self.started_at: dict[str | None, int | None] = {}  # By call: when it began to run, after hooks and approval.
        self.hook_ms: dict[tuple[str | None, str], int] = {}  # By call and event. The hooks of one run side by side.
        self._timesheet = timesheet
        self._candidates: list[_Candidate] = []

    def add(self, call: Call, wait: Wait, is_recorded: bool, subject: Command | str | None, folder: str) -> None:
        """Takes in a call that may have been approved. `subject` is its command, or a file tool's path."""
        least, may_ask, is_inside = None, False, False
        if isinstance(subject, Command):
            steps = [step for step in subject.steps if step.words or step.outputs]
            if steps and all(step in _QUICK for step in steps):
                is_free = all(step in _LOOKS and not step.outputs for step in steps)
                is_inside = all(_is_inside(word, folder) for step in steps for word in step.words)
                least = _LONGEST_QUICK_COMMAND_MS
                may_ask = not (is_free and is_inside) or bool(_ASKS_ANYWAY.search(subject.text))
        elif subject:
            least, is_inside = LONGEST_FILE_TOOL_MS, _is_inside(subject, folder)
            may_ask = not is_inside or (call.category == "edit" and self.mode in ("plan", "default"))
        if is_recorded or (may_ask and self.mode not in ("dontAsk", "bypassPermissions")):
            path = portable(call.target or "").removeprefix(portable(folder))
            is_plain = (
                call.category == "edit" and is_inside and self.mode == "default" and not _ALWAYS_ASKS.search(path)
            )
            self._candidates.append(_Candidate(call, wait, is_recorded, least, is_plain))

    def finish(self) -> None:
        waits = [(each, wait) for each in self._candidates if (wait := self._waited(each)) > 0]
        inferred = [wait for each, wait in waits if not each.is_recorded]
        # No person takes the same time again and again: that is a hook which leaves no record.
        middle = sorted(inferred)[len(inferred) // 2] if inferred else 0
        alike = [wait for wait in inferred if abs(wait - middle) <= _SAME_DELAY_MS]
        constant = set(alike) if len(alike) >= max(_FEWEST_ALIKE, len(inferred) / 2) else set()
        for each, wait in waits:
            if each.is_recorded or wait not in constant:
                self._timesheet.give_to_person(each.call, each.wait, wait)
                each.call.asked_to_edit = each.could_be_accepted or None

    def _waited(self, candidate: _Candidate) -> int:
        call, (whole, until, _), is_recorded, least, _ = candidate
        before, after = (self.hook_ms.get((call.call_id, event), 0) for event in ("PreToolUse", "PostToolUse"))
        if (started_at := self.started_at.get(call.call_id)) and is_recorded:
            return whole - max(until - started_at // 1000, 0) - before
        wait = whole - before - after
        return wait if least is not None and (is_recorded or wait > least) else 0


def _is_inside(path: str, folder: str) -> bool:
    path = portable(path)
    if path.startswith("/") or path[1:2] == ":":
        return f"{path}/".startswith(f"{portable(folder).rstrip('/')}/") or path == "/dev/null"
    return not path.startswith(("~", ".."))
