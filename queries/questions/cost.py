"""What was spent, by a dimension."""

from collections.abc import Iterable

from msgspec import Struct

from agent_debrief.pipeline.sharing import Private, Public
from agent_debrief.queries.database import Database
from agent_debrief.queries.dimensions import DIMENSIONS

COST_SORTS = ("cost", "key", "lines", "sessions")


class Spend(Struct, frozen=True):
    key: Private | None
    sessions: int
    requests: int
    unpriced_requests: int
    input_tokens: int
    output_tokens: int
    cache_read_tokens: int
    cache_write_tokens: int
    lines: int
    cost_usd: float | None
    cost_per_100_lines: float | None
    cost_is_lower_bound: bool | None = None
    sessions_with_incomplete_lines: int | None = None  # They are left out of the cost per 100 lines.


class CostReport(Struct, frozen=True):
    by: str
    timezone: Public
    rows: list[Spend]
    total: Spend  # Also of the rows that a limit left out.
    rows_left_out: int


def spend_by(database: Database, by: str, sort: str | None = None, limit: int | None = None) -> CostReport:
    """Returns the spend of the covered period by a dimension: by default in time order, or the most expensive first."""
    is_dated = is_timeline(by, sort)
    *rows, total = database.ask("cost", Spend, group_by=by, sort="key" if is_dated else sort or "cost")
    kept = {row.key for row in (latest_first(rows) if is_dated else rows)[:limit]}
    return CostReport(by, database.zone.key, [row for row in rows if row.key in kept], total, len(rows) - len(kept))


def is_timeline(by: str, sort: str | None) -> bool:
    return sort is None and DIMENSIONS[by].order == "time"


def latest_first(dated: Iterable[Spend]) -> list[Spend]:
    """Returns the spend of days, weeks or months in the order in which a limit keeps it. What has no date is last."""
    return sorted(dated, key=lambda row: row.key or "", reverse=True)
