"""What moved the numbers between two reports: sessions that were added, grew, were removed or were judged anew."""

from datetime import date

import msgspec
import polars as pl

from agent_debrief.reports.dated.contents import CAUSES, Move, Movement, Rules
from agent_debrief.reports.stats.estimates import column, tidy
from agent_debrief.reports.stats.metrics import METRICS

_TOTALS = ("sessions", "tool_calls", "cost_usd")
_JUDGED = [name for metric in METRICS.values() for name in (metric.numerator, metric.denominator)]
_SUMMED = list(dict.fromkeys([*_TOTALS, *_JUDGED]))
_ACTIVITY = ["tool_calls", "tokens"]


def between(since: date, old_rules: Rules, before: pl.DataFrame, rules: Rules, after: pl.DataFrame) -> Movement:
    changed = [name for name, value in msgspec.structs.asdict(rules).items() if value != getattr(old_rules, name)]
    columns = [column(name) for name in dict.fromkeys(["session_id", *_SUMMED, *_ACTIVITY, "ended_us"])]
    old, new = (facts.with_columns(sessions=1).select(columns) for facts in (before, after))
    shifts = (
        new.join(old, on="session_id", how="full", suffix="_before")
        .group_by(_cause(changed).alias("cause"))
        .agg(pl.len(), *((pl.col(name).sum() - pl.col(f"{name}_before").sum()).alias(name) for name in _SUMMED))
    )
    nothing = dict.fromkeys(["len", *_SUMMED], 0)
    found = shifts.rows_by_key("cause", named=True, unique=True)
    shift = {cause: found.get(cause, nothing) for cause in CAUSES}
    start, end = ({name: _total(facts[name]) for name in _SUMMED} for facts in (old, new))

    figures = {name: _move(start[name], end[name], {c: shift[c][name] for c in CAUSES}) for name in _TOTALS}
    for key, metric in METRICS.items():
        y, x = metric.numerator, metric.denominator
        was, now = (metric.scale * (side[y] or 0) / size if (size := side[x]) else None for side in (start, end))
        # A cause moves a ratio by what it adds beyond the old rate. These parts add up exactly, in any order.
        parts = {c: (metric.scale * shift[c][y] - (was or 0) * shift[c][x]) / (end[x] or 1) for c in CAUSES}
        figures[key] = _move(was, now, parts)
    return Movement(since, changed, {cause: shift[cause]["len"] for cause in CAUSES}, figures)


def _cause(changed_rules: list[str]) -> pl.Expr:
    # Only a difference that the changed rules cannot explain shows that the session itself went on.
    evidence = ["ended_us"]
    evidence += _ACTIVITY if "reader_rules" not in changed_rules else []
    evidence += _JUDGED if not changed_rules else []
    return (
        pl.when(pl.col("sessions_before").is_null())
        .then(pl.lit("added"))
        .when(pl.col("sessions").is_null())
        .then(pl.lit("removed"))
        .when(_differs(evidence))
        .then(pl.lit("grew"))
        .when(_differs(_SUMMED))
        .then(pl.lit("rejudged"))
    )


def _differs(columns: list[str]) -> pl.Expr:
    # Costs are sums of floats, whose last digits depend on the order of adding.
    return pl.any_horizontal(
        ((pl.col(name) - pl.col(f"{name}_before")).abs() > 1e-7).fill_null(
            pl.col(name).is_null() != pl.col(f"{name}_before").is_null()
        )
        for name in columns
    )


def _total(values: pl.Series) -> float | None:
    total: float = values.to_frame().sum().item()
    return total if values.count() else None


def _move(before: float | None, after: float | None, parts: dict[str, float]) -> Move:
    if before is None or after is None:
        return Move(_tidied(before), _tidied(after), None, dict.fromkeys(parts))
    tidied = {cause: _tidied(part) for cause, part in parts.items()}
    return Move(_tidied(before), _tidied(after), _tidied(after - before), tidied)


def _tidied(number: float | None) -> float | None:
    return tidy(number) if isinstance(number, float) else number
