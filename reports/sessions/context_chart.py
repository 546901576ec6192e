"""The main agent's context, request by request, with its compactions and cache misses."""

from bisect import bisect
from typing import NamedTuple

from agent_debrief.core import words
from agent_debrief.queries.questions.story import EventRow, RequestRow, StoryRows
from agent_debrief.reports.render.axes import Axes


class ContextChart(NamedTuple):
    axes: Axes
    points: list[tuple[float, float]]
    compactions: list[tuple[EventRow, float]]
    misses: list[tuple[RequestRow, float, float]]


def context_chart(rows: StoryRows) -> ContextChart | None:
    """Each request has the same width, since a pause of a night would leave no room for the work."""
    if not (requests := [each for each in rows.requests if each.is_main])[1:]:
        return None
    times = [words.minute(each.requested_at).partition("-")[2] for each in requests]
    peak = max(each.context_tokens for each in requests)
    axes = Axes.reaching(peak, times, lambda tokens: words.compact(int(tokens)).replace(".0", ""))
    points = [(axes.x(slot), axes.y(each.context_tokens)) for slot, each in enumerate(requests)]
    places = [(each.path or "", each.line_number) for each in requests]
    compactions = [
        (each, axes.x(bisect(places, (each.path or "", each.line_number)) - 0.5))
        for each in rows.events
        if each.is_main and each.kind == "compaction"
    ]
    misses = [(each, *point) for each, point in zip(requests, points, strict=True) if each.cache_miss]
    return ContextChart(axes, points, compactions, misses)
