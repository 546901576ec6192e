"""Follows an agent's next few calls after each failure, and notes on the failed call what worked."""

import msgspec

from agent_debrief.pipeline.cures import Shape, shapes
from agent_debrief.pipeline.cures.attempts import Attempt
from agent_debrief.pipeline.diagnosis.table import BY_NAME, CAUSES
from agent_debrief.pipeline.schema import Call
from agent_debrief.pipeline.shell.vouching import Files

_WINDOW = 8  # Calls, of which most only look around.
_OWN_FAULTS = ("test_failed", "build_failed", "lint_failed")  # A command that finds these has run.


class Watch:
    """Holds a call's text only until the next call starts, unless it is a failure or comes soon after one."""

    def __init__(self) -> None:
        self._running: dict[int, Attempt] = {}
        self._finished: list[Attempt] = []
        self._open: list[tuple[Attempt, list[Attempt]]] = []
        self._closed: list[tuple[Attempt, list[Attempt]]] = []

    def start(self, call: Call) -> None:
        if self._finished:
            self._open += [(each, []) for each in self._finished if _shapes_for(each.call)]
            self._finished.clear()
        attempt = self._running[id(call)] = Attempt(call)
        for _, later in self._open:
            later.append(attempt)
        while self._open and len(self._open[0][1]) >= _WINDOW:
            self._closed.append(self._open.pop(0))

    def attempt(self, call: Call) -> Attempt:
        """Returns the place for a call's text. A command in the background may give more of it long after."""
        if attempt := self._running.get(id(call)):
            return attempt
        return next((each for each in self._finished if each.call is call), None) or Attempt(call)

    def saw_output(self, call: Call, output: str) -> None:
        attempt = self.attempt(call)
        attempt.output = output
        self._running.pop(id(call), None)
        if not (self._finished and self._finished[-1] is attempt):
            self._finished.append(attempt)

    def saw_prompt(self) -> None:
        """The person may have fixed it, so what works from here on shows nothing."""
        self._closed += self._open
        self._open, self._finished = [], []

    def finish(self, files: Files, cwd: str | None) -> None:
        for failed, later in self._closed + self._open:
            call = failed.call
            if not call.cure and (found := shapes.find(failed, _worked(call, later), _shapes_for(call), files, cwd)):
                call.cure, call.cure_context = msgspec.json.encode(found[0]).decode(), found[1]


def _shapes_for(call: Call) -> tuple[Shape, ...]:
    """Returns the shapes of cure that can explain why a failure like this one stopped."""
    if call.refused_by in ("hook", "rule"):
        return () if call.sign else CAUSES["refused"].cured_by
    if not call.cause:
        return ()
    error = BY_NAME.get(call.sign or "")
    return (error and error.cured_by) or CAUSES[call.cause].cured_by


def _worked(failed: Call, later: list[Attempt]) -> list[Attempt]:
    """Returns the calls that got past the failure, from when the agent could have seen it up to its next edit."""
    found = []
    for attempt in later:
        call = attempt.call
        if failed.origin and call.origin == failed.origin:
            continue
        if call.category == "edit" and call.status == "ok" and failed.category != "edit":
            break
        has_run = call.cause in _OWN_FAULTS and failed.cause not in ("lint_failed", "other")
        if has_run or (call.status == "ok" and call.cause is None):
            found.append(attempt)
        if call.lacks_lines:  # The command wrote text of the agent's own into a file.
            break
    return found
