"""Checks by simulation that intervals hold, that alike samples are seldom flagged, and that regressions are found.

    python benchmarks/calibration.py [--trials N] [--store DIR]

Samples are drawn from a finite population, so the true rates are known exactly. They go through the same code as
`debrief compare`. With --store, that store's own sessions are one more population.
"""

import argparse
from collections.abc import Iterable, Iterator, Sequence
from random import Random

import polars as pl

from agent_debrief.core.intervals import wilson
from agent_debrief.core.settings import load_settings
from agent_debrief.pipeline.store.layout import Store
from agent_debrief.queries.database import Database
from agent_debrief.queries.questions.report import session_rows
from agent_debrief.reports.render import markdown
from agent_debrief.reports.render.document import Table
from agent_debrief.reports.stats import comparison
from agent_debrief.reports.stats.metrics import COMPARED_METRICS, METRICS, Comparison, Metric

# The log-scale spread of a session's calls and of its lines per call, and how alike sessions' failure rates are.
SHAPES = {"even": (0.5, 60), "skewed": (1.0, 15), "extreme": (1.3, 8)}
LAYOUTS = {
    "12 against 40": ("week", [40, 12]),
    "50 against 200": ("week", [200, 50]),
    "20 projects of 10 to 200": ("project", [10, 10, 12, 12, 15, 15, 20, 20, 30, 30] + [10, 15, 20, 50, 200] * 2),
    "26 weeks of 30": ("week", [30] * 26),
}
REGRESSIONS = {
    "loop_rate": ("5% to 20%", {"loops": 0.2}),
    "red_ending_rate": ("10% to 30%", {"reds": 0.3}),
    "failure_rate": ("5% to 15%", {"failures": 0.15}),
    "cost_per_100_lines": ("tripled", {"price": 0.15}),
    "opening_tokens": ("up by a quarter", {"opening": 25_000}),
    "cache_miss_share": ("5% to 20%", {"misses": 0.2}),
    "interruption_rate": ("5% to 15%", {"stops": 0.15}),
}


def population(
    shape: str,
    size: int = 5000,
    *,
    loops: float = 0.05,
    reds: float = 0.1,
    failures: float = 0.05,
    price: float = 0.05,
    opening: int = 20_000,
    misses: float = 0.05,
    stops: float = 0.05,
) -> pl.DataFrame:
    """Sessions of log-normal size, each with a failure rate of its own; three in ten cost money but change no line."""
    random, (spread, likeness) = Random(shape), SHAPES[shape]

    def session() -> dict[str, object]:
        calls = max(round(random.lognormvariate(3, spread)), 1)
        own_rate = random.betavariate(failures * likeness, (1 - failures) * likeness)
        has_verdict = random.random() < 0.7
        failed = sum(random.random() < own_rate for _ in range(calls))
        cost, turns = calls * price * random.lognormvariate(0, spread / 2), calls // 7 + 1
        own_stops = random.betavariate(stops * likeness, (1 - stops) * likeness)
        return {
            "repository": "shop",
            "has_calls": 1,
            "has_loop": int(random.random() < loops),
            "has_verdict": int(has_verdict),
            "ended_red": int(has_verdict and random.random() < reds),
            "finished_calls": calls,
            "failed_calls": failed,
            "explained_calls": calls,
            "friction_calls": sum(random.random() < 0.6 for _ in range(failed)),
            "has_opening": 1,
            "opening_tokens": round(opening * random.lognormvariate(0, spread / 3)),
            "cacheable_usd": cost,
            "cache_miss_usd": cost * random.betavariate(misses * 4, (1 - misses) * 4),
            "interruptible_turns": turns,
            "interruptions": sum(random.random() < own_stops for _ in range(turns)),
            "cost_usd": cost,
            "cost_source": "priced",
            "cost_is_lower_bound": False,
            "lines_are_incomplete": False,
            "costed_lines": 0 if random.random() < 0.3 else round(calls * random.lognormvariate(1, spread)) + 1,
        }

    return pl.DataFrame([session() for _ in range(size)])


def compared(
    by: str, groups: Sequence[tuple[pl.DataFrame, int]], random: Random, metrics: dict[str, Metric] = COMPARED_METRICS
) -> Comparison:
    """Draws a group of the given size from each population, and compares them."""
    samples = [
        source[random.choices(range(len(source)), k=size)].with_columns(pl.lit(f"{number:05}").alias(by))
        for number, (source, size) in enumerate(groups)
    ]
    return comparison.by_group(pl.concat(samples, rechunk=True), by, "UTC", metrics)


def coverage(source: pl.DataFrame, size: int, trials: int) -> dict[str, float]:
    """How often each interval holds the true rate; and for contrast, one that takes calls for independent."""
    truth = (
        comparison.by_group(source.with_columns(week=pl.lit("all")), "week", "UTC", COMPARED_METRICS).groups[0].rates
    )
    groups = compared("week", [(source, size)] * trials, Random(size)).groups
    held = {
        key: [rate.low <= truth[key].value <= rate.high for each in groups if (rate := each.rates[key]).low is not None]
        for key in COMPARED_METRICS
    }
    failures = (group.rates["failure_rate"] for group in groups)
    naive = filter(None, (wilson(rate.numerator, rate.denominator) for rate in failures))
    held["by_calls"] = [low <= truth["failure_rate"].value <= high for low, high in naive]
    return {key: sum(hits) / max(len(hits), 1) for key, hits in held.items()}


def false_alarms(source: pl.DataFrame, layout: str, trials: int) -> float:
    """The share of comparisons with any better or worse in them, when all groups come from one population."""
    random, (by, sizes) = Random(layout), LAYOUTS[layout]
    return _flagged([compared(by, [(source, size) for size in sizes], random) for _ in range(trials)])


def confounded(shape: str, trials: int) -> list[float]:
    """False alarms between two equal models, of which one is mostly used in a harder repository.

    Returns their share within repositories, as `compare` works, and with the repositories pooled.
    """
    random, worse = Random(shape), {name: value for _, change in REGRESSIONS.values() for name, value in change.items()}
    easy, hard = population(shape), population(shape, **worse).with_columns(repository=pl.lit("hard"))
    cells = [("a", easy, 100), ("a", hard, 15), ("b", easy, 15), ("b", hard, 60)]
    samples = [
        pl.concat(
            source[random.choices(range(len(source)), k=size)].with_columns(model=pl.lit(model))
            for model, source, size in cells
        )
        for _ in range(trials)
    ]
    return [
        _flagged(
            [
                comparison.by_group(each.with_columns(repository=where), "model", "UTC", COMPARED_METRICS)
                for each in samples
            ]
        )
        for where in (pl.col("repository"), pl.lit("one"))
    ]


def _flagged(results: Sequence[Comparison]) -> float:
    return sum(any(group.stands_out for group in each.groups) for each in results) / len(results)


def power(before: pl.DataFrame, after: pl.DataFrame, key: str, size: int, trials: int) -> float:
    """How often `size` sessions are found worse than four times as many, by the gate or else by `compare`."""
    random, metrics = Random(key), METRICS if key in METRICS else COMPARED_METRICS
    results = (compared("week", [(before, 4 * size), (after, size)], random, metrics) for _ in range(trials))
    return sum(metrics[key] in result.groups[1].judged("worse") for result in results) / trials


def tables(populations: dict[str, pl.DataFrame], trials: int) -> Iterator[str]:
    yield _table(
        ["Coverage", *(metric.name for metric in COMPARED_METRICS.values()), "Failure rate, calls as the unit"],
        (
            [f"{name}, {size} sessions", *(f"{share:.1%}" for share in coverage(source, size, 4 * trials).values())]
            for name, source in populations.items()
            for size in (15, 200)
        ),
    )
    yield _table(
        ["False alarms", *LAYOUTS],
        (
            [name, *(f"{false_alarms(source, layout, trials):.1%}" for layout in LAYOUTS)]
            for name, source in populations.items()
        ),
    )
    yield _table(
        ["False alarms between equal models", "within repositories", "pooled"],
        ([shape, *(f"{share:.1%}" for share in confounded(shape, trials))] for shape in SHAPES),
    )
    cases = [(shape, size) for shape in ("even", "skewed") for size in (50, 200)]
    yield _table(
        ["Regressions found", *(f"{shape}, {size} against {4 * size}" for shape, size in cases)],
        (
            [
                f"{COMPARED_METRICS[key].name}, {change}",
                *(f"{power(populations[s], population(s, **worse), key, n, trials // 5):.0%}" for s, n in cases),
            ]
            for key, (change, worse) in REGRESSIONS.items()
        ),
    )


def _table(headers: list[str], rows: Iterable[list[str]]) -> str:
    return markdown.render([Table(headers, list(rows))]).decode()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--trials", type=int, default=1000, help="comparisons for each false-alarm figure")
    parser.add_argument("--store", help="also draw from this store's sessions")
    arguments = parser.parse_args()
    populations = {shape: population(shape) for shape in SHAPES}
    if arguments.store:
        with Database.of_store(Store(arguments.store), load_settings()) as database:
            populations["real"] = session_rows(database)
    for table in tables(populations, max(arguments.trials, 5)):
        print(table, end="\n\n", flush=True)


if __name__ == "__main__":
    main()
