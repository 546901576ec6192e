"""The questions that commands, reports, pages and tools ask of a database."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

import msgspec

from agent_debrief.core.errors import DebriefError
from agent_debrief.queries.database import Database
from agent_debrief.queries.dimensions import DIMENSIONS
from agent_debrief.queries.results import (
    Analysis,
    CostReport,
    Extent,
    Finding,
    IngestProblem,
    Loop,
    Mark,
    Session,
    Spend,
    ToolUse,
)
from agent_debrief.queries.spending import Spending

_WORST_SESSIONS = 5
_CHOSEN = "session_id IN (SELECT unnest(?::VARCHAR[]))"


def sessions(
    database: Database,
    *,
    include_subagents: bool = False,
    finding: str | None = None,
    sort: str = "recent",
    limit: int | None = None,
) -> list[Session]:
    """Returns sessions, newest or largest first. With subagents, each row is one agent's own work, so they add up."""
    return database.ask(
        "sessions", Session, include_subagents=include_subagents, finding=finding, sort=sort, most=limit
    )


def newest_session_ids(database: Database, limit: int) -> list[str]:
    """Returns ids in the order of `sessions`, without working out any figure."""
    sql = "SELECT session_id FROM steps.scoped_transcripts GROUP BY 1 ORDER BY max(ended_at) DESC NULLS LAST, 1 LIMIT ?"
    return database.column(sql, str, [limit])


def extent(database: Database) -> Extent:
    """Returns how many sessions are covered, when the first started and when the last ended."""
    sql = "SELECT count(DISTINCT session_id) AS sessions, min(started_at) AS first_at, max(ended_at) AS last_at"
    [row] = database.fetch(f"{sql} FROM steps.scoped_transcripts", Extent)
    return row


def sessions_by_detail(database: Database) -> tuple[int, int]:
    """Returns how many sessions have causes, and how many were read before those were recorded."""
    sql = """
        SELECT (count(*) FILTER (has_causes), count(*) FILTER (NOT has_causes))
        FROM (SELECT bool_and(is_detailed) AS has_causes FROM steps.scoped_transcripts GROUP BY session_id)
    """
    return database.column(sql, tuple[int, int])[0]


def loops(database: Database, kinds: Sequence[str], limit: int | None = None) -> list[Loop]:
    """Returns the loops of these kinds, in that order, and then the longest first."""
    return database.fetch(
        """
        FROM loops WHERE list_contains($1, kind)
        ORDER BY list_position($1, kind), count DESC, started_at DESC, transcript_id, line_number LIMIT $2
        """,
        Loop,
        [list(kinds), limit],
    )


def cost(database: Database, by: str, sort: str | None = None, limit: int | None = None) -> CostReport:
    """Returns the spend of the covered period by a dimension: by default in time order, or the most expensive first."""
    is_dated = is_timeline(by, sort)
    *rows, total = database.ask("cost", Spend, group_by=by, sort="key" if is_dated else sort or "cost")
    kept = {row.key for row in (latest_first(rows) if is_dated else rows)[:limit]}
    return CostReport(by, database.zone.key, [row for row in rows if row.key in kept], total, len(rows) - len(kept))


def is_timeline(by: str, sort: str | None) -> bool:
    return sort is None and DIMENSIONS[by].order == "time"


def latest_first(dated: Iterable[Spend]) -> list[Spend]:
    """Returns the spend of days, weeks or months in the order in which a limit keeps it. What has no date is last."""
    return sorted(dated, key=lambda row: row.key or "", reverse=True)


def unread_sources(database: Database) -> int:
    return database.column("SELECT count(DISTINCT path) FROM ingest_problems WHERE is_unread", int)[0]


def ingest_problems(database: Database) -> list[IngestProblem]:
    return database.fetch("FROM ingest_problems", IngestProblem)


def timelines(database: Database, session_ids: Iterable[str]) -> list[Mark]:
    return database.ask("timeline", Mark, chosen=list(session_ids))


def analyses(database: Database, chosen: Sequence[Session]) -> list[Analysis]:
    ids = [session.session_id for session in chosen]
    findings: defaultdict[str, list[Finding]] = defaultdict(list)
    for finding in database.fetch(f"FROM findings WHERE {_CHOSEN} ORDER BY rowid", Finding, [ids]):
        findings[finding.session_id].append(finding)
    repeats: defaultdict[str, list[Loop]] = defaultdict(list)
    for loop in database.fetch(f"FROM loops WHERE {_CHOSEN} ORDER BY rowid", Loop, [ids]):
        repeats[loop.session_id].append(loop)
    used: defaultdict[str, list[ToolUse]] = defaultdict(list)
    for row in database.ask("tools", dict[str, Any], chosen=ids):
        used[row["session_id"]].append(msgspec.convert(row, ToolUse))
    spent = {
        row["session_id"]: msgspec.convert(row, Spending)
        for row in database.ask("spending", dict[str, Any], chosen=ids)
    }
    return [
        Analysis(key, findings[key], repeats[key], used[key], each, spent[key])
        for key, each in zip(ids, chosen, strict=True)
    ]


def resolve_session(database: Database, prefix: str) -> str:
    """Returns the one session whose id starts with the prefix. A subagent's id stands for its session."""
    found = database.column(
        """
        SELECT session_id FROM steps.agents WHERE starts_with(session_id, $1) OR transcript_id = $1
        GROUP BY session_id ORDER BY session_id <> $1, session_id
        """,
        str,
        [prefix],
    )
    if not found or not prefix:
        where = f" in the store at {database.store.path}" if database.store else ""
        raise DebriefError(f"{prefix!r} is neither a file nor the id of a session{where}.")
    if len(found) > 1 and found[0] != prefix:
        raise DebriefError(
            f"{len(found)} sessions start with {prefix!r}, such as {found[0]} and {found[1]}: give more."
        )
    return found[0]


def worst_sessions(database: Database, recent: datetime | None) -> list[Analysis]:
    """Returns a few sessions with problems or warnings, by severity and then by cost.

    Those since `recent` come first, or every night's report would show the same ones.
    """
    troubled = database.fetch(
        """
        FROM steps.totals_with_findings WHERE is_session AND problems + warnings > 0
        ORDER BY coalesce(ended_at >= ?, false) DESC, problems > 0 DESC, cost_usd DESC NULLS LAST, session_id
        LIMIT ?
        """,
        Session,
        [recent, _WORST_SESSIONS],
    )
    return analyses(database, troubled)
