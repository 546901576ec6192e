"""Says where an agent's time went. Each gap between its records goes to whatever ended it."""

from typing import Literal, NamedTuple

from agent_debrief.pipeline.schema import Call, Request

Party = Literal["model", "tool", "person"]

_LONGEST_GAP_MS = 30 * 60 * 1000  # A longer pause goes to nobody.


class Wait(NamedTuple):
    """The time that went to a call."""

    milliseconds: int
    until_ms: int
    request: Request | None  # The row that it is kept on.


class Timesheet:
    """Gives each gap to the model, a tool or the person.

    The times are kept on the latest request, so that they count once however many files hold it.
    """

    def __init__(self, requests: list[Request]) -> None:
        self._requests = requests
        self._earlier_requests = 0  # Those of earlier files.
        self._clock: int | None = None
        self._unbooked: dict[Party, int] = {}  # What passed before the first request.

    def add(self, party: Party, at: int | None) -> None:
        """Takes in a record that this party wrote."""
        self._book(party, self._gap(at))

    def add_result(self, call: Call, at: int | None, *, is_answer: bool = False) -> int:
        """Takes in a call's result, once its status is set. `is_answer` says that the tool asks the person.

        Returns the milliseconds that went to the tool.
        """
        gap = self._gap(at)
        if is_answer or call.refused_by == "person":
            self._book("person", gap)
            return 0
        call.waited_ms = (call.waited_ms or 0) + gap
        self._book("tool", gap)
        return gap

    def last_wait(self, milliseconds: int) -> Wait:
        return Wait(milliseconds, (self._clock or 0) // 1000, self._requests[-1] if self._requests else None)

    def give_to_person(self, call: Call, wait: Wait, milliseconds: int) -> None:
        """Takes in that a part of a call's time was a wait for its approval."""
        call.approval_ms, call.waited_ms = milliseconds, wait.milliseconds - milliseconds or None
        if (row := wait.request) and row.tool_ms:
            row.tool_ms, row.person_ms = row.tool_ms - milliseconds, (row.person_ms or 0) + milliseconds

    def add_approval(self, call: Call | None, at: int | None) -> None:
        """Takes in the person's answer to a request for approval, where the runtime records it."""
        gap = self._gap(at)
        if call and gap:
            call.approval_ms = (call.approval_ms or 0) + gap
        self._book("person", gap)

    def begin_file(self) -> None:
        """Keeps the time from here on off earlier files' requests, as when this file is read without them."""
        self.finish()
        self._unbooked.clear()
        self._earlier_requests = len(self._requests)

    def finish(self) -> None:
        self._book("model", 0)

    def _gap(self, at: int | None) -> int:
        before = self._clock
        if at is None or (before is not None and at <= before):
            return 0
        self._clock = at
        gap = 0 if before is None else at // 1000 - before // 1000
        return gap if gap <= _LONGEST_GAP_MS else 0

    def _book(self, party: Party, gap: int) -> None:
        early = self._unbooked
        if len(self._requests) <= self._earlier_requests or self._clock is None:
            early[party] = early.get(party, 0) + gap
            return
        row = self._requests[-1]
        if row.model_ms is None or row.tool_ms is None or row.person_ms is None:
            row.model_ms = early.pop("model", 0)
            row.tool_ms = early.pop("tool", 0)
            row.person_ms = early.pop("person", 0)
        if party == "model":
            row.model_ms += gap
        elif party == "tool":
            row.tool_ms += gap
        else:
            row.person_ms += gap
