"""Chooses the periods that a report's headline is about, and the groups that it points to."""

from collections.abc import Iterable
from datetime import timedelta, tzinfo

import polars as pl

from agent_debrief.queries.dimensions import DIMENSIONS
from agent_debrief.reports.dated.contents import Lead
from agent_debrief.reports.stats import comparison
from agent_debrief.reports.stats.metrics import BASELINE_DAYS, RECENT_DAYS, Comparison
from agent_debrief.reports.stats.periods import Period, from_us

_WIDER_DAYS = (14, 28, 56, 91)


def widened(rows: pl.DataFrame, recent: Period, zone: str) -> tuple[Comparison | None, Period]:
    """Returns the shortest longer period that holds enough, with its comparison; or else none, and the recent period.

    The choice goes by the number of sessions, never by what they show, so it adds no false alarms.
    """
    for days in _WIDER_DAYS if recent.end else ():
        period = recent._replace(start=recent.end and recent.end - timedelta(days=days))
        result = comparison.by_period(rows, period, period.baseline(days * BASELINE_DAYS // RECENT_DAYS), zone)
        if result.has_verdict:
            return result, period
    return None, recent


def leads(rows: pl.DataFrame, breakdowns: Iterable[Comparison], period: Period, zone: tzinfo) -> list[Lead]:
    """Returns the groups that are worse than their peers, and had a session in the period. Versions come first."""
    found: list[Lead] = []
    started, (start, end) = pl.col("started_us"), period.bounds_us
    seen = set()  # A repository that is one project would otherwise be named twice.
    for each in sorted(breakdowns, key=lambda each: DIMENSIONS[each.by].order != "version"):
        worse = (group.name for group in each.newest_groups if group.judged("worse"))
        for name in () if DIMENSIONS[each.by].order == "time" else worse:
            own = rows.filter(pl.col(each.by) == name, started.is_between(0, end, closed="left"))
            first, last, _ = span = own.select(started.min().alias("first"), started.max(), pl.len()).row(0)
            if last is not None and last >= start and span not in seen:
                seen.add(span)
                found.append(Lead(each.by, str(name), from_us(first, zone), from_us(last, zone)))
    return found
