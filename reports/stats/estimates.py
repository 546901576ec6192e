"""From rows of sessions to rates, differences and verdicts."""

import polars as pl

from agent_debrief.core import intervals
from agent_debrief.core.intervals import Interval, Sums
from agent_debrief.reports.stats.metrics import Difference, Metric, Rate, Verdict

NO_SESSIONS = Sums(0, 0, 0, 0, 0, 0, 0, 0, 0)
_IS_INCOMPLETE = pl.col("lines_are_incomplete").fill_null(False)  # It is null in the rows of older reports.
_MOST_PARTIAL = 0.1  # Beyond this share of partly priced sessions, a missing price would pass for a saving.


def column(name: str) -> pl.Expr:
    """Returns one side of a rate. The cost that is set against lines is that of sessions whose lines are complete."""
    if name == "costed_usd":
        return pl.when(~_IS_INCOMPLETE).then(pl.col("cost_usd")).alias(name)
    return pl.col(name)


def sums_of(metric: Metric) -> pl.Expr:
    """Aggregates a group's sessions into the fields of `Sums`."""
    y, x = (column(name).cast(pl.Float64).fill_null(0) for name in (metric.numerator, metric.denominator))
    counts = column(metric.numerator).is_not_null() if metric.is_money else x > 0
    is_partial = (pl.col("cost_source") == "partial") & ~_IS_INCOMPLETE
    is_left_out = _IS_INCOMPLETE & pl.col("cost_usd").is_not_null()
    flags = (is_partial, is_partial | (pl.col("cost_is_lower_bound") & counts), is_left_out)
    partial, bounded, incomplete = (flag.sum() if metric.is_money else pl.lit(0) for flag in flags)
    terms = (counts, x > 0, y, x, y * y, x * y, x * x, x**4)
    sessions, weighted, *powers = (term.sum() for term in terms)
    fields = zip(Sums._fields, (sessions, weighted, partial, *powers, bounded, incomplete), strict=True)
    return pl.struct(total.alias(name) for name, total in fields).alias(metric.key)


def rate(metric: Metric, sums: Sums, difference: Difference | None = None) -> Rate:
    around = _interval(metric, sums, intervals.z_for()) if sums.x else None
    return Rate(
        value_of(metric, sums),
        *_scaled(metric, around),
        numerator=(tidy(sums.y) if sums.sessions else None) if metric.unit in ("lines", "dollars") else int(sums.y),
        denominator=tidy(sums.x) if metric.unit == "dollars" else int(sums.x),
        sessions=sums.sessions,
        is_lower_bound=sums.bounded > 0,
        difference=difference,
        sessions_with_incomplete_lines=sums.incomplete,
    )


def value_of(metric: Metric, sums: Sums) -> float | None:
    return tidy(metric.scale * sums.ratio) if sums.x and sums.y >= 0 else None


def can_judge(metric: Metric, *sides: Sums) -> bool:
    return all(
        sums.weighted >= metric.fewest_sessions and sums.partial <= _MOST_PARTIAL * sums.sessions for sums in sides
    )


def difference(metric: Metric, sums: Sums, baseline: Sums, comparisons: int) -> Difference:
    """Returns one of `comparisons` differences that are judged together."""
    around = None
    if can_judge(metric, sums, baseline):
        z = intervals.z_for(comparisons)
        own, other = (_interval(metric, side, z, in_far_tails=True) for side in (sums, baseline))
        combined = intervals.of_amounts if metric.unit in ("lines", "openings") else intervals.of_difference
        around = combined(sums.ratio, own, baseline.ratio, other) if own and other else None
    value = tidy(metric.scale * (sums.ratio - baseline.ratio)) if sums.x and baseline.x else None
    return Difference(value_of(metric, baseline), value, *_scaled(metric, around), verdict=_verdict(around))


def tidy(number: float) -> float:
    """Drops a number's last digits, which depend on the order in which threads added it up."""
    return float(f"{round(number, 12):.10g}") + 0.0


def _verdict(around: Interval | None) -> Verdict:
    if around is None:
        return "too little data"
    return "worse" if around[0] > 0 else "better" if around[1] < 0 else "no clear change"


def _interval(metric: Metric, sums: Sums, z: float, *, in_far_tails: bool = False) -> Interval | None:
    if metric.is_money:
        return intervals.of_ratio(sums, z)
    if metric.unit == "openings":
        return intervals.of_mean(sums, z)
    if metric.unit == "sessions":
        return intervals.of_sessions(sums, z, in_far_tails=in_far_tails)
    return intervals.of_calls(sums, z, in_far_tails=in_far_tails, are_counted=metric.unit != "dollars")


def _scaled(metric: Metric, around: Interval | None) -> tuple[float | None, float | None]:
    return (tidy(metric.scale * around[0]), tidy(metric.scale * around[1])) if around else (None, None)
