"""A session's story: its stored rows, with a little of its transcript's text. Only `show` and its page hold one."""

import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple, Self

from msgspec import Struct

from agent_debrief.core import words
from agent_debrief.core.errors import DebriefError
from agent_debrief.pipeline.readers import PACKAGES
from agent_debrief.pipeline.readers.paths import portable
from agent_debrief.pipeline.readers.quotes import CallText, Quotes
from agent_debrief.pipeline.readers.registry import runtime_named
from agent_debrief.queries.questions.analysis import Finding
from agent_debrief.queries.questions.sessions import Session
from agent_debrief.queries.questions.story import CallRow, RequestRow, StoryRows, TurnRow
from agent_debrief.reports.sessions import excerpts

_FIRST_PROMPT_CHARACTERS, _PROMPT_CHARACTERS = 400, 120
_CALLS_AT_EACH_END = 2
_LINES_OF_EVIDENCE, _LINES_OF_A_PLACE, _LINES_OF_A_NEIGHBOUR = 5, 20, 2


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
    action: str
    output: list[str]

    @property
    def outcome(self) -> str:
        verdict = {"passed": "tests passed", "failed": "tests failed"}.get(self.test_outcome or "")
        status = "failed" if self.cause else "no result" if self.status == "unknown" else self.status
        return words.joined(
            ": ", verdict or status, self.cause not in (None, "other", "test_failed") and words.spaced(self.cause)
        )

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


class Place(Struct, frozen=True):
    """The request that starts at a line, if one does, and the nearest call between its neighbours."""

    path: str | None
    line_number: int
    turn: Turn | None
    request: RequestRow | None
    before: QuotedCall | None
    call: QuotedCall | None  # Null only beside a request whose file has no call.
    after: QuotedCall | None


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
    first_prompt = next(filter(None, prompts), None)
    return Story(
        session,
        main.title and excerpts.one_line(main.title),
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

    def turn(self, row: TurnRow) -> Turn:
        text = self.main.prompts.get(row.prompt_id or "")
        figures = {name: getattr(row, name) for name in Turn.__struct_fields__ if name != "prompt"}
        return Turn(**figures, prompt=text and excerpts.one_line(text, _PROMPT_CHARACTERS))

    def evidence(self, finding: Finding, calls: Sequence[CallRow]) -> Evidence:
        shown = [*calls[:_CALLS_AT_EACH_END], *calls[_CALLS_AT_EACH_END:][-_CALLS_AT_EACH_END:]]
        return Evidence(finding, [self._quoted(call, _LINES_OF_EVIDENCE) for call in shown], len(calls) - len(shown))

    def place(self, spot: Spot) -> Place:
        calls = [call for call in self._rows.calls if self._is_in(call, spot.file)]
        requests = (each for each in self._rows.requests if self._is_in(each, spot.file))
        request = next((each for each in requests if each.line_number == spot.line), None)
        if not (calls or request):
            where = "its main agent's file" if spot.file is None else f"a file whose path ends with {spot.file}"
            raise DebriefError(f"The session has no call of its own in {where}.")
        index = min(range(len(calls)), key=lambda at: abs(calls[at].line_number - spot.line), default=0)
        before, call, after = (
            self._quoted(calls[at], _LINES_OF_A_PLACE if at == index else _LINES_OF_A_NEIGHBOUR)
            if 0 <= at < len(calls)
            else None
            for at in (index - 1, index, index + 1)
        )
        row = request or calls[index]
        turns = [turn for turn in self._rows.turns if turn.number and _has_begun(turn, row)]
        return Place(row.path, spot.line, self.turn(turns[-1]) if turns else None, request, before, call, after)

    def files_changed(self) -> list[str]:
        folder = self.main.folder or self._rows.analysis.session.project
        prefix = portable(folder).rstrip("/") + "/" if folder else ""
        paths = Counter(
            portable(path).removeprefix(prefix)
            for call in self._rows.calls
            if call.lines
            for path in self._text_of(call).changed_paths or ([call.target or ""] if call.category == "edit" else [])
            if path
        )
        return [path for path, _ in paths.most_common()]

    def _is_in(self, row: CallRow | RequestRow, file: str | None) -> bool:
        if file is None:
            return row.is_main and row.path == self._rows.analysis.session.path
        return portable(row.path or "").endswith(portable(file))

    def _text_of(self, call: CallRow) -> CallText:
        quotes = self._texts.get(call.transcript_id)
        return (quotes and quotes.calls.get((call.call_id, call.origin))) or CallText()

    def _quoted(self, call: CallRow, lines: int) -> QuotedCall:
        text = self._text_of(call)
        stored = {name: getattr(call, name) for name in QuotedCall.__struct_fields__ if hasattr(call, name)}
        # What a file holds is no evidence of how the work went, and may be anything.
        is_evidence = call.status != "ok" or call.category == "shell"
        output = excerpts.deciding_lines(call, text.given, text.output, lines) if is_evidence else []
        return QuotedCall(**stored, action=excerpts.action(call, text.given), output=output)


def _has_begun(turn: TurnRow, row: CallRow | RequestRow) -> bool:
    if row.is_main and row.path == turn.path:
        return (turn.line_number or 0) <= row.line_number
    moment = row.called_at if isinstance(row, CallRow) else row.requested_at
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
