"""What happened in single sessions. A record's fields are keys of the JSON outputs, typed by how they are shared."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Struct

from agent_debrief.pipeline.sharing import (
    Id,
    Instead,
    Private,
    Public,
    Tool,
)
from agent_debrief.queries.database import Database
from agent_debrief.queries.questions import sessions
from agent_debrief.queries.questions.maintenance import IngestProblem
from agent_debrief.queries.questions.sessions import Session
from agent_debrief.queries.questions.spending import Spending

LOOP_KINDS = ("stuck", "failing", "redundant", "iterating")
_TOOLS = """
    SELECT *, failed_calls / nullif(finished_calls, 0) AS failure_rate FROM derived.tool_counts
    ORDER BY failed_calls DESC, calls DESC, tool
"""


class Finding(Struct, frozen=True):
    session_id: Id
    kind: Public
    severity: Public
    message: Annotated[str, Instead("summary")]
    path: Private | None
    line_number: int
    occurred_at: datetime | None
    subject: Private | None = None
    summary: Public | None = None  # This and the next are null only in a report of format 1.
    last_line: int | None = None
    cost_usd: float | None = None
    seconds: float | None = None


class Loop(Struct, frozen=True):
    session_id: Id
    transcript_id: Id
    kind: Public
    tool: Tool
    signature: Annotated[str, Instead("tool")]
    count: int
    failures: int
    all_failed: bool
    path: Private | None
    line_number: int
    last_line: int
    started_at: datetime | None
    ended_at: datetime | None
    stuck_call_id: Private | None


class ToolUse(Struct, frozen=True):
    tool: Tool
    calls: int
    finished_calls: int
    failed_calls: int
    refused_calls: int
    failure_rate: float | None


class Analysis(Struct, frozen=True):
    """What happened in one session, the findings first."""

    session_id: Id
    findings: list[Finding]
    loops: list[Loop]
    tools: list[ToolUse]
    session: Session
    spending: Spending | None = None  # Null only in a report of format 1.


class Gate(Struct, frozen=True):
    """Whether a CI job may go on. The statuses stand for the exit codes 0, 1 and 2."""

    status: Literal["passed", "failed", "undecided"]
    explanation: str | None = None


class Analyses(Struct, frozen=True):
    sessions: list[Analysis]
    ingest_problems: list[IngestProblem]
    gate: Gate | None = None

    @property
    def unread_first(self) -> list[IngestProblem]:
        return sorted(self.ingest_problems, key=lambda each: not each.is_unread)


def loops(database: Database, kinds: Sequence[str], limit: int | None = None) -> list[Loop] | None:
    """Returns the loops of these kinds, in that order, and then the longest first; None if no session is covered."""
    if not sessions.extent(database).sessions:
        return None
    return database.fetch(
        """
        FROM main.loops WHERE list_contains($1, kind)
        ORDER BY list_position($1, kind), count DESC, started_at DESC, transcript_id, line_number LIMIT $2
        """,
        Loop,
        [list(kinds), limit],
    )


def analyses(database: Database) -> list[Analysis]:
    """Returns one for each covered session, newest first. It is meant for a database of a few."""
    found = sessions.listed(database)
    findings, repeats, tools, spending = (
        _by_session(database.fetch(sql, dict[str, Any]))
        for sql in ("FROM main.findings", "FROM main.loops", _TOOLS, "FROM questions.spending")
    )
    return [
        Analysis(
            each.session_id,
            msgspec.convert(findings[each.session_id], list[Finding]),
            msgspec.convert(repeats[each.session_id], list[Loop]),
            msgspec.convert(tools[each.session_id], list[ToolUse]),
            each,
            msgspec.convert(spending[each.session_id][0], Spending),
        )
        for each in found
    ]


def _by_session(rows: list[dict[str, Any]]) -> dict[str, list[dict[str, Any]]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row["session_id"]].append(row)
    return grouped
