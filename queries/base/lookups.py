"""The small tables that are made in Python: prices, reviews, and the findings' messages."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import msgspec
import pyarrow as pa
from msgspec.structs import asdict

from agent_debrief.core.settings import Price
from agent_debrief.pipeline.prices import Rate
from agent_debrief.queries.rules import finding_rules

if TYPE_CHECKING:
    from agent_debrief.pipeline.reviews.cards import Review

_PRICES = dict.fromkeys(Price.__struct_fields__, pa.float64())
_RATES = {
    **dict.fromkeys(["model", "speed"], pa.string()),
    **dict.fromkeys(["first_day", "last_day"], pa.date32()),
    **dict.fromkeys(["above_tokens", "up_to_tokens"], pa.int64()),
    **dict.fromkeys([*_PRICES, "web_search", "regional_factor"], pa.float64()),
}
_REVIEWS = {
    **dict.fromkeys(["review_id", "session_id", "job_type", "task", "action", "result", "verification"], pa.string()),
    **dict.fromkeys(["completion", "runtime", "model", "project", "cost_source"], pa.string()),
    **dict.fromkeys(["context", "resources"], pa.map_(pa.string(), pa.string())),
    **dict.fromkeys(["gap_reasons", "problem_kinds", "warning_kinds", "note_kinds"], pa.list_(pa.string())),
    **dict.fromkeys(["overall", "quality", "speed", "resource_efficiency", "problem_loops", "human_turns"], pa.int64()),
    **dict.fromkeys(["tool_calls", "finished_calls", "failed_calls", "test_runs"], pa.int64()),
    **dict.fromkeys(["lines_added", "lines_removed"], pa.int64()),
    **dict.fromkeys(["ended_green", "cost_is_lower_bound"], pa.bool_()),
    "recorded_at": pa.timestamp("us", "UTC"),
    "cost_usd": pa.float64(),
}


def rates(rows: Iterable[Rate]) -> pa.Table:
    return _table(map(asdict, rows), _RATES)


def own_prices(prices: Mapping[str, Price]) -> pa.Table:
    return _table(
        ({"model": model, **asdict(each)} for model, each in prices.items()), {"model": pa.string(), **_PRICES}
    )


def reviews(saved: Iterable["Review"]) -> pa.Table:
    rows = [
        asdict(each) | asdict(each.ratings) | (asdict(each.measurements) if each.measurements else {}) for each in saved
    ]
    for row in rows:  # A claim may be a number.
        row.update({name: {key: str(value) for key, value in row[name].items()} for name in ("context", "resources")})
    return _table(rows, _REVIEWS)


def messages(findings: Iterable[tuple[str, str]]) -> pa.Table:
    """Returns what each rule says of each set of its values, with the subject and without."""
    rows = []
    for kind, facts in findings:
        word, values = finding_rules()[kind].message, msgspec.json.decode(facts)
        rows.append(
            {"kind": kind, "facts": facts, "message": word(**values), "summary": word(**values | {"subject": None})}
        )
    return _table(rows, dict.fromkeys(["kind", "facts", "message", "summary"], pa.string()))


def _table(rows: Iterable[dict[str, Any]], columns: dict[str, pa.DataType]) -> pa.Table:
    return pa.Table.from_pylist(list(rows), pa.schema(columns))
