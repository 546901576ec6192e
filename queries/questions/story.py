"""The stored rows that a session's story stands on."""

from datetime import datetime
from typing import NamedTuple

from msgspec import Struct

from agent_debrief.queries.database import Database
from agent_debrief.queries.questions.analysis import Analysis, analyses
from agent_debrief.queries.questions.spending import CacheMiss

CallKey = tuple[str, str, int]  # Its transcript, its id and its origin.
_EVIDENCE = """
    SELECT ((kind, message, occurred_at), [(place.transcript_id, place.call_id, place.origin) FOR place IN places])
    FROM derived.finding_spans JOIN questions.messages USING (kind, facts)
"""


class CallRow(Struct, frozen=True):
    session_id: str
    mark: str  # On a timeline: green, red, failed, refused, edit or other.
    in_loop: bool
    transcript_id: str
    call_id: str
    origin: int
    is_main: bool
    path: str | None
    line_number: int
    called_at: datetime | None
    tool: str
    category: str
    status: str
    test_outcome: str | None
    cause: str | None
    error_pattern: str | None
    target: str | None
    command: str | None
    lines: int
    approval_ms: int | None

    @property
    def key(self) -> CallKey:
        return self.transcript_id, self.call_id, self.origin


class RequestRow(Struct, frozen=True):
    path: str | None
    line_number: int
    is_main: bool
    requested_at: datetime | None
    context_tokens: int
    cost_usd: float | None
    cache_miss: CacheMiss | None


class EventRow(Struct, frozen=True):
    transcript_id: str
    event_id: str
    is_main: bool
    path: str | None
    line_number: int
    happened_at: datetime | None
    kind: str
    detail: str | None
    subject: str | None
    amount: int | None


class TurnRow(Struct, frozen=True):
    number: int
    prompt_id: str | None
    path: str | None
    line_number: int | None
    started_at: datetime | None
    cost_usd: float | None
    seconds: float | None  # Those of the model and its tools.
    calls: int
    failures: int  # Calls that failed, or whose tests did.
    lines: int
    branches: list[str]


class StoryRows(NamedTuple):
    analysis: Analysis
    calls: list[CallRow]
    requests: list[RequestRow]
    events: list[EventRow]
    turns: list[TurnRow]
    evidence: list[list[CallRow]]  # For each of the findings.
    paths: list[str]  # The files of all its agents.


def timeline(database: Database) -> list[CallRow]:
    return database.ask("timeline", CallRow)


def story_rows(database: Database) -> StoryRows | None:
    """Returns the rows of a database's one session, or None if the filters leave it out."""
    if not (found := analyses(database)):
        return None
    calls = {call.key: call for call in timeline(database)}
    shown = database.column(_EVIDENCE, tuple[tuple[str, str, datetime | None], list[CallKey]])
    evidence = {finding: [calls[key] for key in keys if key in calls] for finding, keys in shown}
    return StoryRows(
        found[0],
        list(calls.values()),
        database.ask("story_requests", RequestRow),
        database.ask("story_events", EventRow),
        database.ask("turns", TurnRow),
        [evidence[each.kind, each.message, each.occurred_at] for each in found[0].findings],
        database.column("SELECT DISTINCT unnest(all_paths) FROM questions.places ORDER BY 1", str),
    )
