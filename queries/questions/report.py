"""The rows of sessions that comparisons and dated reports work from, and what they add up to."""

from datetime import datetime
from typing import TYPE_CHECKING

from msgspec import Struct

from agent_debrief.core.settings import Settings
from agent_debrief.pipeline.sharing import Public, RuntimeName
from agent_debrief.queries.database import Database
from agent_debrief.queries.questions.analysis import ToolUse
from agent_debrief.queries.questions.cost import Spend
from agent_debrief.queries.scope import EVERYTHING

if TYPE_CHECKING:
    import polars as pl


class Amount(Struct, frozen=True):
    """Some keys of a row of `cost`."""

    key: str | None
    sessions: int
    cost_usd: float | None
    cost_per_100_lines: float | None
    cost_is_lower_bound: bool
    sessions_with_incomplete_lines: int | None = None


class LastWeek(Struct, frozen=True):
    """The sessions that started in the last seven days of those that a report covers."""

    sessions: int
    cost_usd: float | None
    cost_is_lower_bound: bool


class SessionSummary(Struct, frozen=True):
    """One session in a list."""

    session_id: str
    repository: str | None
    started_at: datetime | None
    cost_usd: float | None
    cost_is_lower_bound: bool | None
    active_seconds: float | None
    problem_kinds: list[str]
    warning_kinds: list[str]


class SpendBreakdown(Struct, frozen=True):
    """Where the money and the time went."""

    active_seconds: float | None  # The sum of the next three.
    model_seconds: float | None
    tool_seconds: float | None
    person_seconds: float | None
    cache_miss_usd: float | None
    by: dict[str, list[Amount]]  # By kind, model, project, repository and week; the most expensive first.
    flagged_sessions: list[SessionSummary]  # All that have a problem or a warning, the newest first.
    expensive_sessions: list[SessionSummary]
    last_week: LastWeek | None = None  # Null in a report of format 2.


class CorpusColumn(Struct, frozen=True):
    transcripts: int
    with_calls: int
    tool_calls: int
    finished_calls: int
    failed_calls: int
    refused_calls: int
    unknown_calls: int
    with_loop: int
    ended_green: int
    ended_red: int
    ended_unknown: int
    loops: int
    problems: int
    notes: int
    warnings: int | None = None


class Totals(Struct, frozen=True, kw_only=True):
    """What some sessions add up to."""

    sessions: int
    first_at: datetime | None
    last_at: datetime | None
    sessions_by_runtime: dict[RuntimeName, int]
    sessions_by_cost_source: dict[Public, int]
    problems_by_kind: dict[Public, int]
    warnings_by_kind: dict[Public, int] = {}
    top_level: CorpusColumn
    with_subagents: CorpusColumn
    spend: Spend
    failing_tools: list[ToolUse]


def session_rows(database: Database) -> "pl.DataFrame":
    return database.frame("FROM questions.session_rows")


def added_up(rows: "pl.DataFrame", zone: str) -> tuple[Totals, SpendBreakdown]:
    """Adds up the rows that a report keeps. It needs no store, so a report can be counted again without some."""
    with Database(Settings(timezone=zone), EVERYTHING, None) as database:
        database.connection.register("session_rows", rows.to_arrow())
        return database.ask("report_totals", Totals)[0], database.ask("report_spend", SpendBreakdown)[0]
