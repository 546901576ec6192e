"""A session's story: its stored rows, with a little of its transcript's text. Only `show` and its page hold one."""

import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple, Self, TypeVar

from msgspec import Struct

from agent_debrief.core import words
from agent_debrief.core.errors import DebriefError
from agent_debrief.pipeline.readers import PACKAGES
from agent_debrief.pipeline.readers.paths import portable
from agent_debrief.pipeline.readers.quotes import CallText, Quotes, call_text
from agent_debrief.pipeline.readers.registry import runtime_named
from agent_debrief.queries.questions.analysis import Finding
from agent_debrief.queries.questions.sessions import Session
from agent_debrief.queries.questions.story import CallRow, EventRow, RequestRow, StoryRows, TurnRow
from agent_debrief.reports.sessions import excerpts

_FIRST_PROMPT_CHARACTERS, _PROMPT_CHARACTERS = 400, 120
_CALLS_AT_EACH_END = 2
_LINES_OF_EVIDENCE, _LINES_OF_A_PLACE, _LINES_OF_A_NEIGHBOUR = 5, 20, 2
_Row = CallRow | EventRow | RequestRow
_Placed = TypeVar("_Placed", EventRow, RequestRow)


class Spot(NamedTuple):
    """A line of one of a session's files: the main agent's, or the one whose path ends with `file`."""

    line: int
    file: str | None = None

    @classmethod
    def parse(cls, text: str) -> Self:
        file, _, line = text.rpartition(":")
        if not (line.isascii() and line.isdigit() and len(line) < 12 and int(line)):
            raise DebriefError(f"{text!r} is neither a line such as 116 nor a place such as agent-a1b2.jsonl:116.")
        return cls(int(line), file or None)


class QuotedCall(Struct, frozen=True):
    path: str | None
    line_number: int
    called_at: datetime | None
    tool: str
    status: str
    test_outcome: str | None
    cause: str | None
    approval_ms: int | None
    action: str
    output: list[str]
    whole_output: list[str]  # Only at a chosen place, and if it says more.

    @property
    def outcome(self) -> str:
        verdict = {"passed": "tests passed", "failed": "tests failed"}.get(self.test_outcome or "")
        status = "failed" if self.cause else "no result" if self.status == "unknown" else self.status
        cause = self.cause not in (None, "other", "test_failed") and words.spaced(self.cause)
        waited = self.approval_ms and f"after about {words.span(self.approval_ms / 1000)} of waiting for approval"
        # A linter's complaint stands beside the tests' verdict, and is not its reason.
        said = words.joined(", " if verdict and self.cause == "lint_failed" else ": ", verdict or status, cause)
        return words.joined(", ", said, (self.approval_ms or 0) >= 1000 and waited)

    @property
    def is_bad(self) -> bool:
        return bool(self.cause) or self.status in ("failed", "refused") or self.test_outcome == "failed"


class Turn(Struct, frozen=True):
    number: int
    line_number: int | None
    started_at: datetime | None
    prompt: str | None
    cost_usd: float | None
    seconds: float | None
    calls: int
    failures: int
    lines: int


class Evidence(Struct, frozen=True):
    finding: Finding
    calls: list[QuotedCall]  # The first and the last few.
    calls_left_out: int


class QuotedEvent(Struct, frozen=True):
    kind: str
    detail: str | None
    command: str  # That of a hook that failed.
    output: list[str]  # Its error; or else what was measured here.


class Place(Struct, frozen=True):
    """What stands at a line: a request, an event or calls; or else the nearest call. And the calls on either side."""

    path: str | None
    line_number: int
    turn: Turn | None
    request: RequestRow | None
    event: QuotedEvent | None
    before: QuotedCall | None
    call: QuotedCall | None  # Null at an event, and beside a request whose file has no call.
    other_calls: list[QuotedCall]  # One message may hold several. Those that went wrong come first.
    after: QuotedCall | None

    @property
    def calls(self) -> list[QuotedCall]:
        return [call for call in (self.before, self.call, *self.other_calls, self.after) if call]


class Story(Struct, frozen=True):
    session: Session
    title: str | None
    first_prompt: str | None
    branches: list[str]
    files_changed: list[str]  # The most often changed first.
    resume_command: str | None
    turns: list[Turn]
    findings: list[Evidence]
    at: Place | None
    missing_text: str | None  # Why some or all of the transcript's text is not shown.


def story_of(rows: StoryRows, texts: Mapping[str, Quotes] | None, spot: Spot | None = None) -> Story:
    """Returns the story. `texts` is None if the settings forbid reading them."""
    quoter, session = _Quoter(rows, texts or {}), rows.analysis.session
    main = quoter.main
    prompts = (main.prompts.get(turn.prompt_id or "") for turn in rows.turns)
    first_prompt = quoter.plan_prompt or next(filter(None, prompts), None)
    return Story(
        session,
        excerpts.one_line(main.title) if main.title else quoter.plan,
        first_prompt and excerpts.one_line(first_prompt, _FIRST_PROMPT_CHARACTERS),
        list(dict.fromkeys(branch for turn in rows.turns for branch in turn.branches)),
        quoter.files_changed(),
        _resume_command(session, main.folder),
        list(map(quoter.turn, rows.turns)),
        list(map(quoter.evidence, rows.analysis.findings, rows.evidence)),
        quoter.place(spot) if spot else None,
        _why_missing(rows, texts),
    )


class _Quoter:
    def __init__(self, rows: StoryRows, texts: Mapping[str, Quotes]) -> None:
        self._rows, self._texts = rows, texts
        self.main = texts.get(rows.analysis.session_id) or Quotes()
        is_own = self.main.plan and not rows.analysis.session.inherited_calls  # A fork holds its parent's too.
        self.plan = excerpts.heading_of(self.main.plan or "") if is_own else None
        self.plan_prompt = self.plan and f"Implement the approved plan: {self.plan}"

    def turn(self, row: TurnRow) -> Turn:
        text = self.main.prompts.get(row.prompt_id or "") if row.number else self.plan_prompt
        figures = {name: getattr(row, name) for name in Turn.__struct_fields__ if name != "prompt"}
        return Turn(**figures, prompt=text and excerpts.one_line(text, _PROMPT_CHARACTERS))

    def evidence(self, finding: Finding, calls: Sequence[CallRow]) -> Evidence:
        shown = [*calls[:_CALLS_AT_EACH_END], *calls[_CALLS_AT_EACH_END:][-_CALLS_AT_EACH_END:]]
        return Evidence(finding, [self._quoted(call, _LINES_OF_EVIDENCE) for call in shown], len(calls) - len(shown))

    def place(self, spot: Spot) -> Place:
        calls = [call for call in self._rows.calls if self._is_in(call, spot.file)]
        request, event = self._at(spot, self._rows.requests), self._at(spot, self._rows.events)
        nearest = min(calls, key=lambda call: abs(call.line_number - spot.line), default=None)
        if not (row := event or request or nearest):
            where = "its main agent's file" if spot.file is None else f"a file whose path ends with {spot.file}"
            raise DebriefError(f"The session has no call of its own in {where}.")
        line = nearest.line_number if nearest and not event else spot.line
        here = [self._quoted(call, _LINES_OF_A_PLACE, is_whole=True) for call in calls if call.line_number == line]
        here.sort(key=lambda call: not call.is_bad)
        before = next((call for call in reversed(calls) if call.line_number < line), None)
        after = next((call for call in calls if call.line_number > line), None)
        turns = [turn for turn in self._rows.turns if (turn.number or self.plan) and _has_begun(turn, row)]
        return Place(
            row.path,
            spot.line,
            self.turn(turns[-1]) if turns else None,
            request,
            self._quoted_event(event) if event else None,
            self._quoted(before, _LINES_OF_A_NEIGHBOUR) if before else None,
            here[0] if here else None,
            here[1:],
            self._quoted(after, _LINES_OF_A_NEIGHBOUR) if after else None,
        )

    def files_changed(self) -> list[str]:
        folder = self.main.folder or self._rows.analysis.session.project
        prefix = portable(folder).rstrip("/") + "/" if folder else ""
        paths = Counter(
            portable(path).removeprefix(prefix)
            for call in self._rows.calls
            if call.lines
            for path in call_text(self._texts, *call.key).changed_paths
            or ([call.target or ""] if call.category == "edit" else [])
            if path
        )
        return [path for path, _ in paths.most_common()]

    def _at(self, spot: Spot, rows: Sequence[_Placed]) -> _Placed | None:
        return next((row for row in rows if row.line_number == spot.line and self._is_in(row, spot.file)), None)

    def _is_in(self, row: _Row, file: str | None) -> bool:
        if file is None:
            return row.is_main and row.path == self._rows.analysis.session.path
        return portable(row.path or "").endswith(portable(file))

    def _quoted(self, call: CallRow, lines: int, is_whole: bool = False) -> QuotedCall:
        text = call_text(self._texts, *call.key)
        stored = {name: getattr(call, name) for name in QuotedCall.__struct_fields__ if hasattr(call, name)}
        # What a file holds is no evidence of how the work went, and may be anything.
        is_evidence = call.status != "ok" or call.category == "shell"
        shown = excerpts.shown_text(text.output, text.given if call.category == "shell" else "") if is_evidence else ""
        output, whole = excerpts.deciding_lines(call, shown, lines), excerpts.all_lines(shown) if is_whole else []
        action = excerpts.action(call, text.given)
        return QuotedCall(**stored, action=action, output=output, whole_output=[] if whole == output else whole)

    def _quoted_event(self, event: EventRow) -> QuotedEvent:
        if event.amount is not None:
            here = (
                each for each in self._rows.events if (each.path, each.line_number) == (event.path, event.line_number)
            )
            return QuotedEvent(event.kind, event.detail, "", list(map(_measured, here)))
        text = self._texts.get(event.transcript_id, Quotes()).hooks.get(event.event_id, CallText())
        output = excerpts.all_lines(excerpts.shown_text(text.output, text.given))
        return QuotedEvent(event.kind, event.detail, excerpts.one_line(text.given or event.subject or ""), output)


def _measured(event: EventRow) -> str:
    amount = event.amount or 0
    if event.kind == "hook_run":
        return f"{event.subject or 'a hook'}: {amount / 1000:.1f} s"
    return (
        f"{(event.subject or 'of no plugin or server').replace(':', ' ')}: about {words.counted(amount // 4, 'token')}"
    )


def _has_begun(turn: TurnRow, row: _Row) -> bool:
    if row.is_main and row.path == turn.path:
        return (turn.line_number or 0) <= row.line_number
    moment = getattr(row, {CallRow: "called_at", EventRow: "happened_at", RequestRow: "requested_at"}[type(row)])
    return bool(turn.started_at and moment and turn.started_at <= moment)


def _resume_command(session: Session, folder: str | None) -> str | None:
    """Returns a line for a POSIX shell. The folder is known only while the transcript is there to resume."""
    program = runtime_named(session.runtime).resume if session.runtime in PACKAGES else ()
    if not (program and folder) or session.session_id.startswith("-"):
        return None
    return f"{shlex.join(['cd', folder])} && {shlex.join([*program, session.session_id])}"


def _why_missing(rows: StoryRows, texts: Mapping[str, Quotes] | None) -> str | None:
    if texts is None:
        return "The setting `show_text` is off, so this stands on the stored rows alone."
    if not rows.paths:
        return "This session was imported without its transcript, so this stands on the stored rows alone."
    agents = {rows.analysis.session_id, *(call.transcript_id for call in rows.calls)}
    if agents.isdisjoint(texts):
        return "The transcript is gone or cannot be read, so this stands on the stored rows alone."
    if not agents <= texts.keys():
        return "Some of its agents' files are gone or cannot be read; their calls stand on the stored rows alone."
    return None
