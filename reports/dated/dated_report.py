"""Builds a day's report, with the rows of sessions that it was counted from."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime
from hashlib import blake2b
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import msgspec
import polars as pl
from msgspec.structs import asdict, replace

from agent_debrief import __version__
from agent_debrief.core import versions
from agent_debrief.pipeline.store.layout import usual_path
from agent_debrief.queries import answers, catalog, report_rows
from agent_debrief.queries.database import Database
from agent_debrief.queries.dimensions import COMPARED
from agent_debrief.queries.results import Analysis
from agent_debrief.reports import rate_words, review_summary
from agent_debrief.reports.dated import headline
from agent_debrief.reports.dated.charts import segments
from agent_debrief.reports.dated.contents import Coverage, Rates, Report, ReportMetadata, Rules, Segment, ToolRate
from agent_debrief.reports.fixes import Fixes
from agent_debrief.reports.stats import breakdowns, comparison, estimates
from agent_debrief.reports.stats.intervals import Sums
from agent_debrief.reports.stats.metrics import METRICS


class ReportWithRows(NamedTuple):
    report: Report
    facts: pl.DataFrame  # One row per session.
    reviewed: list[str]  # The ids of the sessions behind the review section, some of which may have no row.


def build(database: Database, *, synthetic: bool = False, with_reviews: bool = True) -> ReportWithRows:
    """Returns the day's report, without its fixes. What moved its numbers is left for the archive."""
    rows, zone, scope = session_rows(database), database.zone, database.scope
    today = datetime.now(zone).date()
    with ThreadPoolExecutor(1) as pool:  # The statistics need no database, which meanwhile works out the rest.
        figures = pool.submit(_figures, rows, today, zone.key)
        database.prepare(["findings", "steps.recurrences"])
        worst = answers.worst_sessions(database, recent=comparison.recent_period(rows, today, zone).start)
        timelines = _timelines(database, worst)
    has_ledger = with_reviews and database.store is not None and database.store.ledger_path.exists()
    reviewed = database.column("SELECT coalesce(session_id, '') FROM reviews ORDER BY 1", str) if has_ledger else []
    reviewed += review_summary.trial_ids(database)
    report = Report(
        **figures.result(),
        timezone=zone.key,
        worst_sessions=worst,
        ingest_problems=database.column("SELECT count(*) FROM ingest_problems", int)[0],
        edition=ReportMetadata(
            today,
            __version__,
            synthetic,
            Coverage.of(scope),
            _rules(database),
            versions.REPORT_FORMAT,
            str(database.store.path) if database.store and database.store.path != usual_path() else None,
        ),
        fixes=None,
        movement=None,
        timelines=timelines,
        reviews=review_summary.summarize(database) if reviewed else None,
    )
    return ReportWithRows(report, rows, list(filter(None, reviewed)))


def session_rows(database: Database) -> pl.DataFrame:
    """Returns a row for each session, with all that it adds to a report's totals and rates."""
    shares = database.frame(catalog.question("session_shares"))
    return comparison.session_facts(database).join(shares, on="session_id", maintain_order="left")


def recounted(report: Report, rows: pl.DataFrame) -> Report:
    """Returns the report with the totals and rates of these session rows."""
    return replace(report, **_figures(rows, report.edition.date, report.timezone))


def with_fixes(counted: ReportWithRows, fixes: Fixes) -> ReportWithRows:
    return counted._replace(report=replace(counted.report, fixes=fixes))


def _figures(rows: pl.DataFrame, day: date, zone: str) -> dict[str, Any]:
    recent = comparison.recent_period(rows, day, ZoneInfo(zone))
    groupings = [by for by, dimension in COMPARED.items() if not dimension.is_optional or rows[by].n_unique() > 1]
    by = {name: breakdowns.by_dimension(rows, name, zone) for name in groupings}
    narrow = comparison.by_period(rows, recent, recent.baseline(), zone)
    widened, period = (None, recent) if rate_words.has_verdict(narrow) else headline.widened(rows, recent, zone)
    leads = headline.leads(rows, by.values(), period, ZoneInfo(zone))
    rates = Rates(
        comparison.overall(rows), narrow, by, _tool_rates(rows), leads, widened, period.days if widened else None
    )
    totals, outlay = report_rows.added_up(rows, zone)
    return {**asdict(totals), "rates": rates, "outlay": outlay}


def _tool_rates(facts: pl.DataFrame) -> list[ToolRate]:
    metric = METRICS["failure_rate"]
    tools = facts.select(pl.col("tools").explode().drop_nulls()).unnest("tools")
    summed = tools.group_by("tool").agg(estimates.sums_of(metric))
    found = [ToolRate(tool, estimates.rate(metric, Sums(**sums))) for tool, sums in summed.iter_rows()]
    return sorted(found, key=lambda row: (-(row.failure_rate.numerator or 0), -row.failure_rate.denominator, row.tool))


def _timelines(database: Database, chosen: Sequence[Analysis]) -> dict[str, list[Segment]]:
    marks = answers.timelines(database, [each.session_id for each in chosen])
    return {each.session_id: segments(mark for mark in marks if mark.session_id == each.session_id) for each in chosen}


def _rules(database: Database) -> Rules:
    settings = database.settings
    own = msgspec.json.encode([settings.prices, settings.test_commands], order="sorted")
    return Rules(
        reader_rules=versions.READER_RULES,
        query_rules=versions.QUERY_RULES,
        prices=database.price_list().version or None,
        loop_threshold=settings.loop_threshold,
        loop_window=settings.loop_window,
        own_settings=blake2b(own, digest_size=3).hexdigest() if settings.prices or settings.test_commands else None,
    )
