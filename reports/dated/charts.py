"""The geometry of the report's charts, in percent of their box, so that any width fits and text keeps its size."""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from itertools import accumulate, groupby, pairwise
from math import ceil, floor, log10
from typing import NamedTuple

from agent_debrief.queries.results import Mark
from agent_debrief.reports import rate_words
from agent_debrief.reports.dated.contents import Segment
from agent_debrief.reports.dated.selection import TREND_WEEKS
from agent_debrief.reports.stats.metrics import Group, Metric, Rate

_OFF_SCALE = -1  # Just above the chart, whose heights run from 0 at the top to 100.
_DATE_LABELS = 4


class Point(NamedTuple):
    week: str
    rate: Rate
    x: float
    y: float
    top: float
    bottom: float
    is_cut: bool  # Whether its value is above the scale.

    @property
    def goes_on(self) -> bool:
        """Whether its interval reaches above the scale, or is unknown and so might."""
        return self.top < 0


class Trend(NamedTuple):
    points: list[Point]
    lines: list[tuple[Point, Point]]
    levels: list[tuple[float, str]]
    dates: list[tuple[float, str]]


class Span(NamedTuple):
    """A value within its interval, on a scale from zero."""

    low: float
    value: float
    high: float


class Block(NamedTuple):
    mark: str
    x: float
    width: float


def trend(metric: Metric, groups: Sequence[Group]) -> Trend | None:
    """A week without sessions is a gap, not a zero."""
    weeks = {date.fromisoformat(group.name): group.rates[metric.key] for group in groups if group.name}
    if not weeks:
        return None
    last = max(weeks)
    count = min((last - min(weeks)).days // 7 + 1, TREND_WEEKS)
    slots = {last - timedelta(weeks=back): round(100 * (count - back - 0.5) / count, 2) for back in range(count)}
    known = {week: rate for week, rate in weeks.items() if week in slots and rate.value is not None}
    if not known:
        return None
    top = _round_up(scale_of(list(known.values())))
    top = top if metric.is_money else min(top, 1)
    points = {}
    for week, rate in known.items():
        lower, y, upper = (100 - each for each in span(rate, top))
        if rate.high is None:
            upper, lower = _OFF_SCALE, 100
        elif rate.high > top:
            upper = _OFF_SCALE
        points[week] = Point(str(week), rate, slots[week], y, upper, lower, is_cut=(rate.value or 0) > top)
    lines = [(points[a], points[b]) for a, b in pairwise(points) if b - a == timedelta(weeks=1)]
    levels = [(100.0 - 50 * half, _level(metric, top * half / 2)) for half in range(3)]
    labelled = list(slots.items())[:: ceil(count / _DATE_LABELS)]
    return Trend(list(points.values()), lines, levels, [(x, f"{week:%b} {week.day}") for week, x in labelled])


def scale_of(rates: Sequence[Rate]) -> float:
    """Returns a scale's top that fits the rates with enough sessions. A thin one would flatten the others."""
    solid = [rate for rate in rates if not rate.is_thin] or rates
    largest = max((rate.value or 0 for rate in solid), default=0)
    widest = max((rate.high or 0 for rate in solid), default=0)
    typical = sorted(rate.value or 0 for rate in rates)[len(rates) * 3 // 4] if rates else 0
    return max(min(widest, 2 * largest) if largest else widest, largest, typical) or 1


def span(rate: Rate, top: float) -> Span:
    ends = (rate.value if end is None else end for end in (rate.low, rate.value, rate.high))
    return Span(*(round(100 * min((end or 0) / top, 1), 2) for end in ends))


def segments(calls: Iterable[Mark]) -> list[Segment]:
    return [Segment(*look, len(list(alike))) for look, alike in groupby(calls, lambda call: (call.mark, call.in_loop))]


def timeline(segments: Sequence[Segment]) -> list[Block]:
    """The loops' bands first and the rarest marks last, so that these are drawn on top."""
    total = sum(each.calls for each in segments)
    gap = 0.14 if total <= 120 else 0
    blocks = []
    for start, each in zip(accumulate((each.calls for each in segments), initial=0), segments, strict=False):
        pieces = [(each.mark, start + n + gap, 1 - 2 * gap) for n in range(each.calls)] if gap else []
        pieces = (pieces or [(each.mark, start, each.calls)]) + ([("loop", start, each.calls)] if each.in_loop else [])
        blocks += [Block(mark, round(100 * x / total, 3), round(100 * width / total, 3)) for mark, x, width in pieces]
    return sorted(blocks, key=lambda block: list(MARKS).index(block.mark))


# In the order of drawing: a mark's name, and its top and height in pixels. Shapes differ as well as colours.
MARKS = {
    "loop": ("in a loop", 0, 44),
    "other": ("other call", 20, 4),
    "edit": ("edit", 15, 14),
    "refused": ("refused", 9, 26),
    "failed": ("failed call", 20, 11),
    "green": ("green run", 4, 20),
    "red": ("red run", 20, 20),
}


def _round_up(number: float) -> float:
    power = 10.0 ** floor(log10(number))
    return next(step * power for step in (1, 2, 3, 4, 5, 6, 8, 10) if step * power >= number)


def _level(metric: Metric, number: float) -> str:
    return rate_words.amount(metric, number).removesuffix(".00") if metric.is_money else f"{100 * number:g}%"
