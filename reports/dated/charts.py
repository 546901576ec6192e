"""The geometry of the report's charts, in percent of their box, so that any width fits and text keeps its size."""

from collections.abc import Sequence
from datetime import date, timedelta
from itertools import pairwise
from math import ceil, floor, log10
from typing import NamedTuple

from agent_debrief.reports.stats.metrics import Group, Metric, Rate
from agent_debrief.reports.stats.text import RateText, amount

TREND_WEEKS = 26
_OFF_SCALE = -1  # Just above the chart, whose heights run from 0 at the top to 100.
_DATE_LABELS = 4


class Point(NamedTuple):
    week: str
    text: RateText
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
        lower, y, upper = (100 - each for each in RateText(metric, rate).bar(top))
        if rate.high is None:
            upper, lower = _OFF_SCALE, 100
        elif rate.high > top:
            upper = _OFF_SCALE
        points[week] = Point(
            str(week), RateText(metric, rate), slots[week], y, upper, lower, is_cut=(rate.value or 0) > top
        )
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


def _round_up(number: float) -> float:
    power = 10.0 ** floor(log10(number))
    return next(step * power for step in (1, 2, 3, 4, 5, 6, 8, 10) if step * power >= number)


def _level(metric: Metric, number: float) -> str:
    return amount(metric, number).removesuffix(".00") if metric.is_money else f"{100 * number:g}%"
