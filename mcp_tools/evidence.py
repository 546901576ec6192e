"""Reads a transcript's text for the agent. It goes to a model's provider, so only from the caller's own work."""

import re
from collections.abc import Iterator
from datetime import datetime
from itertools import groupby, islice
from operator import attrgetter

from msgspec import Struct

from agent_debrief.core.errors import DebriefError
from agent_debrief.pipeline.ingest.texts import read_texts
from agent_debrief.pipeline.readers.quotes import Quotes, call_text
from agent_debrief.queries.database import Database
from agent_debrief.queries.questions import evidence, story
from agent_debrief.queries.questions.story import CallRow
from agent_debrief.reports.sessions import excerpts
from agent_debrief.workspace import fixing

_SESSIONS, _NEXT_CALLS, _ERROR_LINES, _CHARACTERS = 4, 4, 4, 400
# A refusal's result is the runtime's own text, with any words of the person at its end.
_FEEDBACK = re.compile(
    r"(?is)(?:user said|feedback|reason for the rejection):\s*(.+?)(?:\n\nNote: |<system-reminder>|\Z)"
)


class QuotedCall(Struct):
    tool: str
    status: str
    quoted_input: str


class Failure(Struct):
    session_id: str
    occurred_at: datetime | None
    call: QuotedCall
    quoted_error: list[str]
    next_calls: list[QuotedCall]


class Correction(Struct):
    session_id: str
    occurred_at: datetime | None
    refused_call: str | None  # Its tool; null if the person stopped the whole turn.
    quoted_words: str


def failures(database: Database, entry_id: str, repository: str, runtime: str) -> Iterator[Failure]:
    [(fix, _)] = fixing.entries(database, [entry_id], examples=1000)
    if fix.repository != repository:
        raise DebriefError(f"{entry_id} is of another repository than yours, whose text you are not given.")
    paths = evidence.paths_by_session(database, repository, runtime)
    examples = list(islice((each for each in fix.examples if each.session_id in paths), _SESSIONS))
    timeline = story.timeline(database.of_sessions([each.session_id for each in examples]))
    for example in examples:
        texts = read_texts(paths[example.session_id], database.settings, example.session_id)
        calls = [call for call in timeline if call.path == example.path and call.line_number >= example.line_number]
        on_line = [call for call in calls if call.line_number == example.line_number]
        stopped = [each for each in on_line if each.cause == fix.cause or each.status == "refused"]
        if call := next(iter(stopped or on_line), None):
            later = [each for each in calls[calls.index(call) + 1 :] if each.transcript_id == call.transcript_id]
            text = call_text(texts, *call.key)
            error = excerpts.deciding_lines(call, excerpts.shown_text(text.output, text.given), _ERROR_LINES)
            quoted, *following = (_quoted(each, texts) for each in (call, *later[:_NEXT_CALLS]))
            if text.given:
                yield Failure(example.session_id, call.called_at, quoted, error, following)


def corrections(database: Database, repository: str, runtime: str) -> Iterator[Correction]:
    """Yields what the person said after stopping or refusing the agent, newest first, and each text once."""
    said = {""}
    for session_id, same in groupby(evidence.stops(database, repository, runtime), attrgetter("session_id")):
        stops = list(same)
        texts = read_texts(stops[0].all_paths, database.settings, session_id)
        for stop in sorted(stops, key=lambda each: each.call_id is None):
            quotes = texts.get(stop.transcript_id, Quotes())
            result = call_text(texts, stop.transcript_id, stop.call_id or "", stop.origin or 0).output
            words = found[1] if (found := _FEEDBACK.search(result)) else quotes.prompts.get(stop.prompt_id or "", "")
            if not words.startswith("<command-") and (line := excerpts.one_line(words, _CHARACTERS)) not in said:
                said.add(line)
                yield Correction(session_id, stop.happened_at, stop.tool, line)


def _quoted(call: CallRow, texts: dict[str, Quotes]) -> QuotedCall:
    action = excerpts.action(call, call_text(texts, *call.key).given)
    return QuotedCall(call.tool, call.cause or call.status, excerpts.one_line(action, _CHARACTERS))
