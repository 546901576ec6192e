"""Chooses which of a report's groups, weeks, tools and findings are shown. Its JSON has them all."""

from agent_debrief.queries.dimensions import DIMENSIONS
from agent_debrief.queries.results import Analysis, Finding
from agent_debrief.reports import rate_words
from agent_debrief.reports.dated.contents import Report, ToolRate
from agent_debrief.reports.stats.metrics import Comparison, Group

TREND_WEEKS = 26
ROWS_SHOWN = 8
_FINDINGS_SHOWN = 3


def breakdowns(report: Report) -> list[Comparison]:
    """Returns the report's comparisons of groups, other than those over time."""
    return [comparison for by, comparison in report.rates.by.items() if DIMENSIONS[by].order != "time"]


def groups(comparison: Comparison) -> list[Group]:
    """Returns the largest groups, each runtime's newest version, and any other group that stands out."""
    largest = sorted(comparison.groups, key=lambda group: -group.sessions)[:ROWS_SHOWN]
    largest += rate_words.newest_groups(comparison) if DIMENSIONS[comparison.by].order == "version" else []
    names = {group.name for group in largest}
    return [group for group in comparison.groups if group.name in names or group.stands_out]


def weeks(report: Report) -> list[Group]:
    """Returns the last half year's, without any that a wrong clock put in the future."""
    past = [week for week in report.rates.by["week"].groups if week.name and week.name <= str(report.edition.date)]
    return past[-TREND_WEEKS:]


def tools(report: Report) -> list[ToolRate]:
    return report.rates.tools[:ROWS_SHOWN]


def problems(analysis: Analysis) -> tuple[list[Finding], int]:
    """Returns the first few problems and warnings, and how many more there are."""
    found = [each for each in analysis.findings if each.severity != "note"]
    return found[:_FINDINGS_SHOWN], len(found[_FINDINGS_SHOWN:])
