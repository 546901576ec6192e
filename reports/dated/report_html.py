"""A dated report, and the index of all dates, each as one HTML file that needs no script and no network."""

from collections.abc import Mapping

from agent_debrief.reports.dated.contents import IndexEntry, Report
from agent_debrief.reports.html import templates

GENERATOR = '<meta name="generator" content="Debrief">'


def render(report: Report) -> str:
    return templates().get_template("report.html").render(report=report, home=None)


def render_index(entries: Mapping[str, IndexEntry | None]) -> str:
    """By the name of each day's folder; None for a report that cannot be read."""
    return templates().get_template("index.html").render(entries=entries)


def compile_templates() -> None:
    """Compiles every template now, so that rendering need not."""
    for name in templates().list_templates():
        templates().get_template(name)
