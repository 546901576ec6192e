"""Adds up the rows of sessions that a report keeps, so that it can be counted again without the store."""

from datetime import datetime
from typing import TYPE_CHECKING

from msgspec import Struct

from agent_debrief.queries import catalog, engine
from agent_debrief.queries.results import Totals

if TYPE_CHECKING:
    import polars as pl


class Amount(Struct, frozen=True):
    """Some keys of a row of `cost`."""

    key: str | None
    sessions: int
    cost_usd: float | None
    cost_per_100_lines: float | None
    cost_is_lower_bound: bool
    sessions_with_incomplete_lines: int | None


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
    by: dict[str, list[Amount]]  # By kind, model, project and repository; the most expensive first.
    flagged_sessions: list[SessionSummary]  # All that have a problem or a warning, the newest first.
    expensive_sessions: list[SessionSummary]
    last_week: LastWeek | None  # Null in a report of format 2.


def added_up(session_rows: "pl.DataFrame", zone: str) -> tuple[Totals, SpendBreakdown]:
    with engine.connect(zone, threads=1) as connection:
        connection.register("session_rows", session_rows.to_arrow())
        [totals] = engine.records(engine.run(connection, catalog.question("report_totals")), Totals)
        [outlay] = engine.records(engine.run(connection, catalog.question("report_spend")), SpendBreakdown)
    return totals, outlay
