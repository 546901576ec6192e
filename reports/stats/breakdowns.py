"""Compares a dimension's groups, with each group's cost as `debrief cost` gives it."""

import polars as pl
from msgspec.structs import replace

from agent_debrief.queries.dimensions import DIMENSIONS
from agent_debrief.reports.stats import comparison
from agent_debrief.reports.stats.metrics import METRICS, Comparison, Metric

_OF_A_SESSION = ["session_id", "cost_source", "lines_are_incomplete"]
_SPEND = ["cost_usd", "costed_lines", "cost_is_lower_bound"]


def by_dimension(facts: pl.DataFrame, by: str, zone: str, metrics: dict[str, Metric] = METRICS) -> Comparison:
    """A session belongs to one group. Only its spend and lines go to the week, or the model, that they fell to."""
    parts = (
        facts.select(*_OF_A_SESSION, pl.col("parts").alias("part"))
        .explode("part")
        .drop_nulls("part")
        .unnest("part")
        .group_by(list(dict.fromkeys([*_OF_A_SESSION, "repository", by])), maintain_order=True)
        .agg(
            cost_usd=pl.when(pl.col("cost_usd").count() > 0).then(pl.col("cost_usd").sum()),
            costed_lines=pl.col("costed_lines").sum(),
            cost_is_lower_bound=pl.col("is_lower_bound").any(),
        )
        .filter(pl.col("cost_usd").is_not_null() | (pl.col("costed_lines") > 0))
    )
    is_whole = pl.col("parts").is_null()  # As in the rows of a report of format 1.
    sessions = facts.with_columns(pl.when(is_whole).then(pl.col(name)).alias(name) for name in [*_SPEND, "cost_source"])
    result = comparison.by_group(pl.concat([sessions.drop("parts"), parts], how="diagonal_relaxed"), by, zone, metrics)
    sizes = dict(facts.group_by(by).len().iter_rows())
    groups = [replace(group, sessions=sizes.get(group.name, 0)) for group in result.groups]
    if DIMENSIONS[by].order == "size":
        groups.sort(key=lambda group: (group.name is None, -group.sessions, group.name))
    return replace(result, groups=groups)
