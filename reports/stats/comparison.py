"""Sets groups of sessions, or two periods, against each other."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime, time
from itertools import pairwise
from typing import NamedTuple
from zoneinfo import ZoneInfo

import polars as pl

from agent_debrief.core.errors import DebriefError
from agent_debrief.core.intervals import Sums
from agent_debrief.queries.dimensions import DIMENSIONS
from agent_debrief.reports.stats import estimates
from agent_debrief.reports.stats.metrics import COMPARED_METRICS, METRICS, Comparison, Group, Metric
from agent_debrief.reports.stats.periods import Period, from_us, to_us


class _Sample(NamedTuple):
    name: str | None
    sessions: int
    sums: dict[str, Sums]  # By metric.


class _Pair(NamedTuple):
    sample: _Sample
    against: str | None = None  # The baseline's name.
    sides: dict[str, tuple[Sums, Sums]] | None = None  # By metric, what is compared of the sample and of its baseline.


_Metrics = dict[str, Metric]
_Strata = dict[str | None, _Sample]  # One group's sessions, by repository.


def overall(facts: pl.DataFrame) -> Group:
    return _judged("all", "", [_Pair(_sample("all sessions", facts, METRICS))]).groups[0]


def by_group(facts: pl.DataFrame, by: str, zone: str, metrics: _Metrics = METRICS) -> Comparison:
    """Compares a dimension's groups: a week or a version with the one before it, any other with all the rest."""
    dimension, samples = DIMENSIONS[by], _samples(facts, pl.col(by), metrics)
    known = [sample for sample in samples if sample.name is not None]
    stratum = pl.col("repository") if dimension.is_within_repositories else pl.lit(None, pl.String)
    facts = facts.filter(pl.col(by).is_not_null()).with_columns(stratum=stratum)
    strata = _strata(facts, by, metrics)
    pairs = []
    if dimension.order == "size":
        everything = {each.name: each for each in _samples(facts, pl.col("stratum"), metrics)}
        for sample in sorted(known, key=lambda sample: (-sample.sessions, sample.name)):
            own = strata[sample.name]
            others = {name: _without(everything[name], part) for name, part in own.items()}
            pairs.append(_Pair(sample, "the rest", _sides(own, others, metrics)) if len(known) > 1 else _Pair(sample))
    else:
        known.sort(key=lambda sample: _natural_order(str(sample.name)))
        pairs += map(_Pair, known[:1])
        for old, new in pairwise(known):
            sides = _sides(strata[new.name], strata[old.name], metrics)
            follows = dimension.order == "time" or _runtime(old) == _runtime(new)
            pairs.append(_Pair(new, old.name, sides) if follows else _Pair(new))
    return _judged(by, zone, pairs + [_Pair(sample) for sample in samples if sample.name is None])


def by_period(
    facts: pl.DataFrame, period: Period, against: Period, zone: str, metrics: _Metrics = METRICS
) -> Comparison:
    """Compares a period with its baseline. The baseline is the first of the two groups."""
    if period.overlaps(against):
        raise DebriefError(f"The periods overlap ({period.name}; {against.name}), and a session can be in only one.")
    old, new = (
        _sample(each.name, facts.filter(pl.col("started_us").is_between(*each.bounds_us, closed="left")), metrics)
        for each in (against, period)
    )
    return _judged("period", zone, [_Pair(old), _Pair(new, old.name, _sides({None: new}, {None: old}, metrics))])


def recent_period(facts: pl.DataFrame, today: date, zone: ZoneInfo) -> Period:
    """Returns the days up to the newest session, so that the answer does not depend on when it is asked for."""
    started, tonight = pl.col("started_us"), datetime.combine(today, time.max, zone)
    # One transcript from a wrong clock must not move the period into the future.
    newest = facts.select(started.filter(started.is_between(0, to_us(tonight))).max()).item()
    return Period.recent(tonight if newest is None else from_us(newest, zone))


def _samples(facts: pl.DataFrame, name: pl.Expr, metrics: _Metrics) -> list[_Sample]:
    summed = facts.group_by(name.alias("name")).agg(pl.len(), *map(estimates.sums_of, metrics.values()))
    return [
        _Sample(row["name"], row["len"], {key: Sums(**row[key]) for key in metrics})
        for row in summed.iter_rows(named=True)
    ]


def _sample(name: str | None, facts: pl.DataFrame, metrics: _Metrics) -> _Sample:
    if facts.is_empty():
        return _Sample(name, 0, dict.fromkeys(metrics, estimates.NO_SESSIONS))
    return _samples(facts.with_columns(everything=True), pl.col("everything"), metrics)[0]._replace(name=name)


def _strata(facts: pl.DataFrame, by: str, metrics: _Metrics) -> dict[str | None, _Strata]:
    """Returns each group's sessions by stratum, leaving out the strata in which no two groups meet."""
    shared = facts.filter(pl.col(by).n_unique().over("stratum") > 1)
    summed = shared.group_by(by, "stratum").agg(pl.len(), *map(estimates.sums_of, metrics.values())).sort("stratum")
    strata: dict[str | None, _Strata] = defaultdict(dict)
    for row in summed.iter_rows(named=True):
        strata[row[by]][row["stratum"]] = _Sample(
            row["stratum"], row["len"], {key: Sums(**row[key]) for key in metrics}
        )
    return strata


def _without(whole: _Sample, part: _Sample) -> _Sample:
    sums = {
        key: Sums._make(max(total - own, 0) for total, own in zip(whole.sums[key], part.sums[key], strict=True))
        for key in part.sums
    }
    return _Sample(whole.name, whole.sessions - part.sessions, sums)


def _sides(new: _Strata, old: _Strata, metrics: _Metrics) -> dict[str, tuple[Sums, Sums]]:
    """Returns both sides over the strata that they share, weighted so that each has the same mix of them."""
    sides = {}
    for key in metrics:
        shared = [(new[name].sums[key], old[name].sums[key]) for name in new if name in old]
        # Mantel and Haenszel's weights: a stratum tells most where both sides have much of it.
        weighted = [(a, b, a.x * b.x / (a.x + b.x)) for a, b in shared if a.weighted and b.weighted]
        if len(shared) == 1:
            sides[key] = shared[0]
        else:
            sides[key] = _mixed([(a, w) for a, _, w in weighted]), _mixed([(b, w) for _, b, w in weighted])
    return sides


def _mixed(parts: list[tuple[Sums, float]]) -> Sums:
    """Adds up samples, so that each takes its weight's share of their unchanged total size."""
    size, total = sum(sums.x for sums, _ in parts), sum(weight for _, weight in parts)
    scaled = (sums.times(weight / total * size / sums.x) for sums, weight in parts)
    return Sums._make(map(sum, zip(estimates.NO_SESSIONS, *scaled, strict=True)))


def _judged(by: str, zone: str, pairs: Sequence[_Pair]) -> Comparison:
    sides = [(COMPARED_METRICS[key], both) for pair in pairs for key, both in (pair.sides or {}).items()]
    count = sum(estimates.can_judge(metric, *both) for metric, both in sides)
    groups = []
    for sample, against, own_sides in pairs:
        rates = {}
        for key, sums in sample.sums.items():
            metric = COMPARED_METRICS[key]
            difference = estimates.difference(metric, *own_sides[key], count) if own_sides else None
            rates[key] = estimates.rate(metric, sums, difference)
        groups.append(Group(sample.name, sample.sessions, against, rates))
    return Comparison(by, zone, count, groups)


def _runtime(version: _Sample) -> str:
    return str(version.name).partition(" ")[0]


def _natural_order(name: str) -> tuple[list[str], str]:
    """Returns a key by which 2.1.9 comes before 2.1.10, and 0.5.0-alpha.1 before 0.5.0."""
    padded = re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)
    runtime, _, version = padded.partition(" ")
    release, _, preview = version.partition("-")
    return [runtime, release, preview or "~"], name
