"""A dated report, and the index of all dates, each as one HTML file that needs no script and no network."""

from collections.abc import Mapping
from typing import NamedTuple
from zlib import crc32

from agent_debrief.core import words
from agent_debrief.reports.dated import charts, details
from agent_debrief.reports.dated.contents import IndexEntry, Report
from agent_debrief.reports.dated.summary import Summary
from agent_debrief.reports.render.html import templates
from agent_debrief.reports.sessions import timeline
from agent_debrief.reports.sessions.listings import amounts
from agent_debrief.reports.stats import text
from agent_debrief.reports.stats.metrics import CAVEAT, METRICS, Comparison, Group
from agent_debrief.reports.stats.text import RateText

GENERATOR = '<meta name="generator" content="Debrief">'


class Breakdown(NamedTuple):
    """A comparison's groups, each with its short name and its rates."""

    by: str
    against: str
    shown: list[tuple[Group, str, list[RateText]]]
    folded: list[tuple[Group, str, list[RateText]]]
    scales: list[float]  # The top of each rate's scale.


class Page(Summary):
    """All that the templates draw a report from."""

    caveat, cost_caveat, method = CAVEAT, words.COST_CAVEAT, text.METHOD

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self.timelines = {key: timeline.blocks(segments) for key, segments in report.timelines.items()}
        self.breakdowns = {by: self._breakdown(comparison) for by, comparison in report.rates.by.items()}
        weeks = details.past_weeks(report)
        self.sessions_without_week = report.sessions - sum(each.sessions for each in weeks)
        self.spend_chart = charts.spend(report.outlay.by.get("week", []) if report.outlay else [], weeks)
        self.trends = [(each, charts.trend(each.metric, weeks)) for each in text.rates_of(report.rates.overall)]
        self.tools = [(row.tool, RateText(METRICS["failure_rate"], row.failure_rate)) for row in report.rates.tools]
        self.tools_shown = details.ROWS_SHOWN
        self.tool_scale = charts.scale_of([each.rate for _, each in self.tools[: self.tools_shown]])

    def anchor(self, by: str, name: str | None) -> str:
        """Returns the id of a group's row."""
        return f"{by}-{crc32(str(name).encode()):08x}"

    def _breakdown(self, comparison: Comparison) -> Breakdown:
        shown, names = details.shown_groups(self.report, comparison), text.names(comparison)
        rows = [(group, names[group.name], text.rates_of(group)) for group in comparison.groups]
        return Breakdown(
            comparison.by,
            text.against(comparison.by),
            [row for row in rows if row[0] in shown],
            [row for row in rows if row[0] not in shown],
            [charts.scale_of([group.rates[key] for group in shown]) for key in METRICS],
        )


def render(report: Report) -> str:
    parts = {
        part.__name__: list(part(report))
        for part in (details.movement, details.reviews, details.corpus, details.method)
    }
    return templates().get_template("report.html").render(page=Page(report), parts=parts, home=None)


def render_index(entries: Mapping[str, IndexEntry | None]) -> str:
    """By the name of each day's folder; None for a report that cannot be read."""
    rows = {day: _index_row(entry) for day, entry in entries.items() if entry}
    return templates().get_template("index.html").render(entries=entries, rows=rows, metrics=METRICS.values())


def _index_row(entry: IndexEntry) -> tuple[Group, str, list[RateText], str]:
    latest = entry.rates.headline.groups[1]
    return latest, text.headline(latest), text.rates_of(latest), amounts(entry.spend)[0]
