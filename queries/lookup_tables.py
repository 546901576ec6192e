"""The small tables in the schema `stored` that do not come from Parquet: prices and reviews."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import msgspec
from duckdb import DuckDBPyConnection
from msgspec.structs import asdict

from agent_debrief.core.settings import Price, Settings
from agent_debrief.pipeline.prices import PriceList
from agent_debrief.pipeline.store.layout import Store
from agent_debrief.queries import engine

_ROWS_AT_ONCE = 250
_PRICE_COLUMNS = dict.fromkeys(Price.__struct_fields__, "DOUBLE")
_RATE_COLUMNS = {
    "model": "VARCHAR",
    "speed": "VARCHAR",
    "first_day": "DATE",
    "last_day": "DATE",
    "above_tokens": "BIGINT",
    "up_to_tokens": "BIGINT",
    **_PRICE_COLUMNS,
    "web_search": "DOUBLE",
    "regional_factor": "DOUBLE",
}


class _Lookup(NamedTuple):
    rows: Sequence[object]
    columns: dict[str, str]  # The SQL type of each.


def create(
    connection: DuckDBPyConnection,
    name: str,
    settings: Settings,
    store: Store | None,
    price_list: Callable[[], PriceList],
) -> None:
    rows, columns = _named(name, settings, store, price_list)
    # DuckDB takes a hundred times the size of a JSON value to unnest it, so the rows go in a few at a time.
    for start in range(0, len(rows) or 1, _ROWS_AT_ONCE):
        target = f"INSERT INTO {name}" if start else f"CREATE TABLE {name} AS"
        arguments = [msgspec.json.encode(value).decode() for value in (rows[start : start + _ROWS_AT_ONCE], [columns])]
        engine.run(connection, f"{target} SELECT unnest(from_json(?, ?), max_depth := 2)", arguments)


def _named(name: str, settings: Settings, store: Store | None, price_list: Callable[[], PriceList]) -> _Lookup:
    match name:
        case "stored.rates":
            return _Lookup(price_list().rates, _RATE_COLUMNS)
        case "stored.own_prices":
            given = [{"model": model, **asdict(price)} for model, price in settings.prices.items()]
            return _Lookup(given, {"model": "VARCHAR", **_PRICE_COLUMNS})
        case "stored.reviews":
            from agent_debrief.queries import review_rows

            return _Lookup(review_rows.read(store), review_rows.COLUMNS)
    raise LookupError(f"There is no view, step or stored table named {name}.")
