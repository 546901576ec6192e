"""Intervals with sessions as the unit. They need only the standard library, so that a page can show one cheaply."""

from functools import cache
from math import asin, exp, hypot, log, pi, sin, sqrt
from statistics import NormalDist
from typing import NamedTuple

Interval = tuple[float, float]

# A small sample of skewed sessions has usually missed the big ones, and so understates its own spread. These allow
# for one more session of the largest weight. They were set by simulation; benchmarks/calibration.py checks them.
_UNSEEN_SHARE_SPREAD = 1 / 16
_UNSEEN_RATIO_SPREAD = 1 / 2
_LEAST_SHARE_SPREAD = 1 / 6  # Dollars are lost in rare, large lumps, which a sample may not have met yet.
_UNSEEN_MEAN_SPREAD = 0.1**2  # Sessions that are all alike still allow for this relative variance in each.
_FEWEST_FOR_A_RATIO = 3
_WIDEST_LOG_RATIO = log(1000)


class Sums(NamedTuple):
    """All that an interval needs of a sample, in which each session adds `y` to a numerator and `x` to a denominator.

    They are plain sums, so those of "all other sessions" are a subtraction.
    """

    sessions: int
    weighted: int  # Sessions with an `x`.
    partial: int  # Sessions whose `y` lacks a price.
    y: float
    x: float
    yy: float
    xy: float
    xx: float
    xxxx: float
    bounded: int = 0  # Sessions whose `y` is only a lower bound, for that or another reason.
    incomplete: int = 0  # Sessions that are left out because their `x` is known to be too low.

    def times(self, weight: float) -> "Sums":
        """Returns the sums of the same sessions, each counted with this weight."""
        scaled = {name: getattr(self, name) * weight ** len(name) for name in ("y", "x", "yy", "xy", "xx", "xxxx")}
        return self._replace(**scaled)

    @property
    def ratio(self) -> float:
        return self.y / self.x

    @property
    def effective_sessions(self) -> float:
        """Kish's count: one giant and many small sessions are worth little more than one."""
        return self.x**2 / self.xx

    @property
    def variance(self) -> float:
        """Of the ratio, from the sessions' residuals."""
        residuals = max(self.yy - 2 * self.ratio * self.xy + self.ratio**2 * self.xx, 0)
        return residuals / self.x**2 * self.effective_sessions / max(self.effective_sessions - 1, 0.5)

    @property
    def leverage(self) -> float:
        """About the square of the largest session's weight."""
        return sqrt(max(self.xxxx, 0)) / self.x**2


@cache
def z_for(comparisons: int = 1) -> float:
    """The normal quantile at which this many intervals all hold with 95% confidence (Bonferroni)."""
    return NormalDist().inv_cdf(1 - 0.025 / comparisons)


def student(z: float, freedom: float) -> float:
    """Student's quantile for the same tail as `z` (Abramowitz and Stegun, 26.7.5)."""
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return sum(term / max(freedom, 1) ** power for power, term in enumerate(terms))


def wilson(successes: int, total: int) -> Interval | None:
    """Wilson's 95% score interval, or None if there was no trial."""
    return _score(successes / total, z_for() ** 2 / total) if total else None


def of_sessions(sums: Sums, z: float, *, in_far_tails: bool = False) -> Interval:
    """For a share of sessions."""
    return _share(sums.ratio, z**2 / sums.effective_sessions, in_far_tails)


def of_calls(sums: Sums, z: float, *, in_far_tails: bool = False, are_counted: bool = True) -> Interval:
    """For a share of calls: Wilson's interval at the number of independent calls that the sessions are worth.

    It also serves for a share of something that is not counted in pieces, such as dollars.
    """
    spread = sums.ratio * (1 - sums.ratio)
    least = 1 / sums.x if are_counted else _LEAST_SHARE_SPREAD / sums.effective_sessions
    per_call = max(sums.variance / spread if spread else 0, least) + _UNSEEN_SHARE_SPREAD * sums.leverage
    doubt = per_call * student(z, sums.effective_sessions - 1) ** 2
    # At worst, all calls of a session fail together.
    return _share(sums.ratio, min(doubt, z**2 / sums.effective_sessions), in_far_tails)


def of_ratio(sums: Sums, z: float) -> Interval | None:
    """For an amount per unit: Student's interval on the log scale. None if it would say nothing."""
    if sums.y <= 0:
        return None
    relative = sums.variance / sums.ratio**2 + _UNSEEN_RATIO_SPREAD * sums.leverage
    half = student(z, sums.effective_sessions - 1) * sqrt(relative)
    if sums.weighted < _FEWEST_FOR_A_RATIO or half > _WIDEST_LOG_RATIO:
        return None
    return sums.ratio / exp(half), sums.ratio * exp(half)


def of_mean(sums: Sums, z: float) -> Interval | None:
    """For an amount that every session has: Student's interval on the log scale. None if it would say nothing."""
    if sums.weighted < _FEWEST_FOR_A_RATIO or not sums.y:
        return None
    relative = sums.variance / sums.ratio**2 + _UNSEEN_MEAN_SPREAD / sums.effective_sessions
    half = min(student(z, sums.effective_sessions - 1) * sqrt(relative), _WIDEST_LOG_RATIO)
    return sums.ratio / exp(half), sums.ratio * exp(half)


def of_difference(first: float, around_first: Interval, second: float, around_second: Interval) -> Interval:
    """For `first - second`, keeping each side's skew (Newcombe's method, also known as MOVER)."""
    below = hypot(first - around_first[0], around_second[1] - second)
    above = hypot(around_first[1] - first, second - around_second[0])
    return first - second - below, first - second + above


def of_amounts(first: float, around_first: Interval, second: float, around_second: Interval) -> Interval:
    """For `first - second`, where both are positive and their intervals are even on the log scale.

    It is the interval of their ratio, applied to `second`. So it never says that `first` may be below zero.
    """
    half = hypot(log(around_first[1] / first), log(around_second[1] / second))
    return first / exp(half) - second, first * exp(half) - second


def _share(share: float, doubt: float, in_far_tails: bool) -> Interval:
    low, high = _score(share, doubt)
    if not in_far_tails:
        return low, high
    # Far out, Wilson's interval takes one or two rare events too seriously; the arcsine interval does not.
    angle, half = asin(sqrt(share)), sqrt(doubt) / 2
    return min(low, sin(max(angle - half, 0)) ** 2), max(high, sin(min(angle + half, pi / 2)) ** 2)


def _score(share: float, doubt: float) -> Interval:
    """`doubt` is the squared quantile over the sample's size."""
    centre, half = share + doubt / 2, sqrt(doubt * share * (1 - share) + doubt**2 / 4)
    return (0.0 if share == 0 else (centre - half) / (1 + doubt), 1.0 if share == 1 else (centre + half) / (1 + doubt))
