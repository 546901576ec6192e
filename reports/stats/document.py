"""A comparison as a document."""

from agent_debrief.core import words
from agent_debrief.queries.dimensions import DIMENSIONS
from agent_debrief.reports.render.document import (
    Document,
    Heading,
    Note,
    Paragraph,
    Span,
    Table,
    Text,
)
from agent_debrief.reports.sessions.listings import without_incomplete
from agent_debrief.reports.stats import text
from agent_debrief.reports.stats.metrics import COMPARED_METRICS, Comparison, Group
from agent_debrief.reports.stats.text import RateText

_LARGEST, _LARGEST_JUDGED = 10, 100  # How many groups are shown, besides those that are better or worse.
_DETAILS = ["Change's interval", "Counts"]


def document(comparison: Comparison) -> Document:
    names, groups = text.names(comparison), _shown(comparison)
    headers = [
        words.spaced(comparison.by).capitalize(),
        "Sessions",
        "Rate",
        "95% interval",
        "Change",
        "Verdict",
        *_DETAILS,
    ]
    yield Paragraph("" if comparison.by in DIMENSIONS else Span(text.summary(comparison), "strong"))
    for key in comparison.groups[0].rates:
        metric, left_out = (
            COMPARED_METRICS[key],
            sum(each.rates[key].sessions_with_incomplete_lines for each in comparison.groups),
        )
        yield Heading(metric.name)
        yield Paragraph(Span(f"{metric.meaning.capitalize()}{without_incomplete(left_out)}.", "quiet"))
        rows = [[names[group.name], *_cells(RateText(metric, group.rates[key]))] for group in groups]
        yield Table(headers, rows, names=["Verdict", *_DETAILS], spare=_DETAILS)
    if len(groups) < len(comparison.groups):
        yield Note(
            f"Shown are {len(groups):,} of {len(comparison.groups):,} groups: the largest, and those that are better or"
            " worse. --json gives all."
        )
    yield Note(
        f"{text.against(comparison.by)} {text.METHOD} For the opening context, half as many will do."
        f" Judged here: {words.counted(comparison.differences_judged, 'difference')}. Sessions are dated by their"
        f" start, in {comparison.timezone}. {comparison.caveat}"
    )


def _cells(each: RateText) -> list[Text]:
    return [
        f"{each.rate.sessions:,}",
        each.value,
        each.interval,
        each.change,
        each.verdict,
        each.change_interval,
        each.counts,
    ]


def _shown(comparison: Comparison) -> list[Group]:
    if comparison.by not in DIMENSIONS or DIMENSIONS[comparison.by].order != "size":
        return comparison.groups
    return [
        group
        for place, group in enumerate(comparison.groups)
        if group.stands_out or place < (_LARGEST_JUDGED if group.judged("no clear change") else _LARGEST)
    ]
