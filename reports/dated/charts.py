"""The report's charts of the weeks: the spend, and each rate."""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from itertools import pairwise
from typing import NamedTuple

from agent_debrief.core import words
from agent_debrief.queries.questions.report import Amount
from agent_debrief.reports.render.axes import Axes
from agent_debrief.reports.stats.metrics import Group, Metric, Rate
from agent_debrief.reports.stats.text import RateText

_OFF_SCALE = -1  # Just above the chart, whose heights run from 0 at the top to 100.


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
    axes: Axes
    points: list[Point]
    lines: list[tuple[Point, Point]]


class SpendChart(NamedTuple):
    axes: Axes
    bars: list[tuple[float, float, str]]  # The middle and the top of each, and what it says.


def spend(amounts: Sequence[Amount], groups: Sequence[Group]) -> SpendChart | None:
    """Returns a bar for each of the groups' weeks that cost something."""
    slots = _slots(groups)
    if not (spent := {each.key: each for each in amounts if each.key in slots and (each.cost_usd or 0) > 0}):
        return None
    axes, bars = Axes.reaching(max(each.cost_usd or 0 for each in spent.values()), _labels(slots), _dollars), []
    for week, slot in slots.items():
        if each := spent.get(week):
            cost = words.dollars(each.cost_usd, lower_bound=each.cost_is_lower_bound)
            bars.append((axes.x(slot), axes.y(each.cost_usd or 0), f"Week of {week}: {cost}"))
    return SpendChart(axes, bars)


def trend(metric: Metric, groups: Sequence[Group]) -> Trend | None:
    """A week without sessions is a gap, not a zero."""
    known = {each.name or "": rate for each in groups if (rate := each.rates[metric.key]).value is not None}
    if not known:
        return None
    slots, top = _slots(groups), scale_of(list(known.values()))
    spell = _dollars if metric.is_money else lambda share: f"{100 * share:g}%"
    axes = Axes.reaching(top if metric.is_money else min(top, 1), _labels(slots), spell)
    points, top = {}, axes.top
    for week, rate in known.items():
        lower, y, upper = (100 - each for each in RateText(metric, rate).bar(top))
        if rate.high is None:
            upper, lower = _OFF_SCALE, 100
        elif rate.high > top:
            upper = _OFF_SCALE
        slot = slots[week]
        points[slot] = Point(week, RateText(metric, rate), axes.x(slot), y, upper, lower, (rate.value or 0) > top)
    return Trend(axes, list(points.values()), [(points[a], points[b]) for a, b in pairwise(points) if b == a + 1])


def scale_of(rates: Sequence[Rate]) -> float:
    """Returns a scale's top that fits the rates with enough sessions. A thin one would flatten the others."""
    solid = [rate for rate in rates if not rate.is_thin] or rates
    largest = max((rate.value or 0 for rate in solid), default=0)
    widest = max((rate.high or 0 for rate in solid), default=0)
    typical = sorted(rate.value or 0 for rate in rates)[len(rates) * 3 // 4] if rates else 0
    return max(min(widest, 2 * largest) if largest else widest, largest, typical) or 1


def _slots(groups: Sequence[Group]) -> dict[str, int]:
    """Numbers every week from the first group's to the last one's."""
    weeks = [date.fromisoformat(group.name or "") for group in groups]
    count = (max(weeks) - min(weeks)).days // 7 + 1 if weeks else 0
    return {str(weeks[0] + timedelta(weeks=slot)): slot for slot in range(count)}


def _labels(weeks: Iterable[str]) -> list[str]:
    return [f"{week.day} {week:%b %Y}" for week in map(date.fromisoformat, weeks)]


def _dollars(amount: float) -> str:
    return words.dollars(amount).removesuffix(".00")
