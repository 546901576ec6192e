"""Counts a report's totals and rates from its rows of sessions. It needs no store, so it can be done again."""

from datetime import date
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import polars as pl
from msgspec.structs import asdict, replace

from agent_debrief.core.intervals import Sums
from agent_debrief.queries.dimensions import COMPARED
from agent_debrief.queries.questions.report import added_up
from agent_debrief.reports.dated import headline
from agent_debrief.reports.dated.contents import Rates, Report, ToolRate
from agent_debrief.reports.stats import breakdowns, comparison, estimates
from agent_debrief.reports.stats.metrics import METRICS


class ReportWithRows(NamedTuple):
    report: Report
    facts: pl.DataFrame  # One row per session.
    reviewed: list[str]  # The ids of the sessions behind the review section, some of which may have no row.


def recounted(report: Report, rows: pl.DataFrame) -> Report:
    """Returns the report with the totals and rates of these session rows."""
    return replace(report, **figures(rows, report.edition.date, report.timezone))


def figures(rows: pl.DataFrame, day: date, zone: str) -> dict[str, Any]:
    """Returns the fields of a report that follow from its rows."""
    recent = comparison.recent_period(rows, day, ZoneInfo(zone))
    groupings = [by for by, dimension in COMPARED.items() if not dimension.is_optional or rows[by].n_unique() > 1]
    by = {name: breakdowns.by_dimension(rows, name, zone) for name in groupings}
    narrow = comparison.by_period(rows, recent, recent.baseline(), zone)
    widened, period = (None, recent) if narrow.has_verdict else headline.widened(rows, recent, zone)
    leads = headline.leads(rows, by.values(), period, ZoneInfo(zone))
    rates = Rates(
        comparison.overall(rows), narrow, by, _tool_rates(rows), leads, widened, period.days if widened else None
    )
    totals, breakdown = added_up(rows, zone)
    return {**asdict(totals), "rates": rates, "outlay": breakdown}


def _tool_rates(facts: pl.DataFrame) -> list[ToolRate]:
    metric = METRICS["failure_rate"]
    tools = facts.select(pl.col("tools").explode().drop_nulls()).unnest("tools")
    summed = tools.group_by("tool").agg(estimates.sums_of(metric))
    found = [ToolRate(tool, estimates.rate(metric, Sums(**sums))) for tool, sums in summed.iter_rows()]
    return sorted(found, key=lambda row: (-(row.failure_rate.numerator or 0), -row.failure_rate.denominator, row.tool))
