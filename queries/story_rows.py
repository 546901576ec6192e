"""The stored rows that a session's story stands on."""

from datetime import datetime
from typing import NamedTuple

from msgspec import Struct

from agent_debrief.queries import answers
from agent_debrief.queries.database import Database
from agent_debrief.queries.results import Analysis, Mark, Session
from agent_debrief.queries.spending import CacheMiss

CallKey = tuple[str, str, int]  # Its transcript, its id and its origin.


class CallRow(Mark, frozen=True):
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
    sign: str | None
    target: str | None
    command: str | None
    lines: int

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


class _FindingCalls(Struct):
    kind: str
    message: str
    occurred_at: datetime | None
    calls: list[CallKey]


class StoryRows(NamedTuple):
    analysis: Analysis
    calls: list[CallRow]
    requests: list[RequestRow]
    turns: list[TurnRow]
    evidence: list[list[CallRow]]  # For each of the findings.
    paths: list[str]  # The files of all its agents.


def story_rows(database: Database, session_id: str) -> StoryRows | None:
    """Returns the rows of one session, or None if the database does not cover it."""
    sql = "FROM steps.totals_with_findings WHERE is_session AND session_id = ?"
    if not (sessions := database.fetch(sql, Session, [session_id])):
        return None
    [analysis] = answers.analyses(database, sessions)
    calls = {call.key: call for call in database.ask("timeline", CallRow, chosen=[session_id])}
    found = database.ask("finding_calls", _FindingCalls, story_id=session_id) if analysis.findings else []
    shown = {(each.kind, each.message, each.occurred_at): [calls[key] for key in each.calls] for each in found}
    paths = database.column(
        "SELECT DISTINCT path FROM stored.files SEMI JOIN (FROM steps.scoped_transcripts WHERE session_id = ?)"
        " USING (transcript_id) ORDER BY path",
        str,
        [session_id],
    )
    return StoryRows(
        analysis,
        list(calls.values()),
        database.ask("story_requests", RequestRow, story_id=session_id),
        database.ask("turns", TurnRow, story_id=session_id),
        [shown.get((each.kind, each.message, each.occurred_at), []) for each in analysis.findings],
        paths,
    )
