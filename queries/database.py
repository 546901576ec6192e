"""An in-memory DuckDB database over one snapshot of the store, or over transcripts that were just read."""

import glob
import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from typing import TYPE_CHECKING, Any, Self, TypeVar

import duckdb
import msgspec

from agent_debrief.pipeline import prices
from agent_debrief.pipeline.errors import DebriefError
from agent_debrief.pipeline.settings import Settings, parse_duration
from agent_debrief.pipeline.store.layout import Manifest, Part, Store
from agent_debrief.pipeline.tables import TABLES, fields
from agent_debrief.queries import catalog
from agent_debrief.queries.scope import EVERYTHING, Scope

if TYPE_CHECKING:
    import polars as pl

    from agent_debrief.pipeline.batches import Batch

T = TypeVar("T")

# One row per call or request: cheaper to work out on each use than to copy. All others are computed once.
_ROW_LEVEL = {"steps.own_calls", "steps.own_requests", "tool_calls", "requests"}
_WORTH_OPTIMIZING_ROWS = 5000  # With fewer, optimizing our queries takes longer than running them.
_UNFILTERED = {"steps.agents", "steps.copies"}
_LOADED = [name for name in TABLES if name != "forgotten"]
_PRICE_COLUMNS = dict.fromkeys(["input", "output", "cache_read", "cache_write", "cache_write_1h"], "DOUBLE")
_RATE_COLUMNS = {
    "model": "VARCHAR",
    "speed": "VARCHAR",
    "first_day": "DATE",
    "last_day": "DATE",
    "above_tokens": "BIGINT",
    "up_to_tokens": "BIGINT",
    **_PRICE_COLUMNS,
    "web_search": "DOUBLE",
}


class Database:
    """Views and steps are worked out when a query first needs them."""

    def __init__(self, settings: Settings, scope: Scope, store: Store | None, *, keep_inherited: bool = False) -> None:
        self.settings, self.scope, self.store, self.zone = settings, scope, store, settings.zone
        self.prices = prices.PriceList()
        self._models: Iterable[prices.Model] | None = None  # Those that still have to be priced.
        # Nothing is downloaded, and nothing spills into the working directory.
        self.connection = duckdb.connect(
            config={"autoinstall_known_extensions": False, "autoload_known_extensions": False, "temp_directory": ""}
        )
        self._ready: set[str] = set()
        self.connection.execute("CREATE SCHEMA stored; CREATE SCHEMA steps; SET enable_progress_bar = false")
        self.connection.execute("SET TimeZone = ?", [self.zone.key])
        window = parse_duration(settings.loop_window) // timedelta(microseconds=1) if settings.loop_window else None
        self._set(
            keep_inherited=(keep_inherited, "BOOLEAN"),
            separator=(os.sep, "VARCHAR"),
            roots=([os.path.join(root, "") for root in scope.roots], "VARCHAR[]"),
            since=(scope.since, "TIMESTAMPTZ"),
            until=(scope.until, "TIMESTAMPTZ"),
            project=(scope.project, "VARCHAR"),
            runtime=(scope.runtime, "VARCHAR"),
            session_ids=(None, "VARCHAR[]"),
            loop_threshold=(settings.loop_threshold, "BIGINT"),
            loop_window_us=(window, "BIGINT"),
            failure_rate=(settings.failure_rate, "DOUBLE"),
            failure_rate_min_calls=(settings.failure_rate_min_calls, "BIGINT"),
        )

    @classmethod
    def of_store(cls, store: Store, settings: Settings, scope: Scope = EVERYTHING) -> Self:
        database = cls(settings, scope, store)
        store.read_snapshot(lambda manifest: database._load(store, manifest))
        return database

    @classmethod
    def of_batch(
        cls, batch: "Batch", settings: Settings, scope: Scope = EVERYTHING, store: Store | None = None
    ) -> Self:
        """Forks keep their inherited history here. The store, if there is one, only saves looking up prices."""
        from agent_debrief.pipeline.batches import models_in

        database = cls(settings, scope, store, keep_inherited=True)
        database._plan_for(sum(map(len, batch.values())))
        for name in _LOADED:
            database.connection.from_arrow(batch[name]).create(f"stored.{name}")
        database._models = models_in(batch)
        return database

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.close()

    def fetch(self, sql: str, record: type[T], parameters: Iterable[object] = ()) -> list[T]:
        """The rows of one of our own queries, as typed records."""
        self.prepare(catalog.sources_of(sql))
        result = self.connection.execute(sql, list(parameters))
        names = [column[0] for column in result.description]
        return [msgspec.convert(dict(zip(names, row, strict=True)), record) for row in result.fetchall()]

    def column(self, sql: str, kind: type[T], parameters: Iterable[object] = ()) -> list[T]:
        """The values of a query's first column."""
        self.prepare(catalog.sources_of(sql))
        return [msgspec.convert(row[0], kind) for row in self.connection.execute(sql, list(parameters)).fetchall()]

    def frame(self, sql: str) -> "pl.DataFrame":
        import polars as pl

        self.prepare(catalog.sources_of(sql))
        return pl.DataFrame(self.connection.sql(sql))

    def ask(self, question: str, record: type[T], **variables: object) -> list[T]:
        for name, value in variables.items():
            self.connection.execute(f"SET VARIABLE {name} = ?", [value])
        return self.fetch(catalog.question(question), record)

    def restrict(self, session_ids: Iterable[str]) -> None:
        """From now on, covers only these sessions."""
        self._set(session_ids=(list(session_ids), "VARCHAR[]"))
        for name in (self._ready & catalog.relations().keys()) - _UNFILTERED:
            self.connection.execute(f"DROP {_kind(name)} {name}")
            self._ready.remove(name)

    def prepare(self, names: Iterable[str]) -> None:
        for name in names:
            if name in self._ready:
                continue
            self._ready.add(name)
            if sql := catalog.relations().get(name):
                self.prepare(catalog.sources_of(sql))
                self.connection.execute(f"CREATE {_kind(name)} {name} AS {sql}")
            elif name == "stored.rates":
                self._load_records(name, self._price_list().rates, _RATE_COLUMNS)
            elif name == "stored.reviews":
                from agent_debrief.queries import review_rows

                self._load_records(name, review_rows.read(self.store), review_rows.COLUMNS)
            elif name == "stored.own_prices":
                given = [
                    {"model": model, **msgspec.structs.asdict(price)} for model, price in self.settings.prices.items()
                ]
                self._load_records(name, given, {"model": "VARCHAR", **_PRICE_COLUMNS})

    def _price_list(self) -> prices.PriceList:
        if self._models is not None:
            with suppress(DebriefError):
                if self.store and (found := self.store.manifest_text()):
                    self.prices = msgspec.json.decode(found[1], type=Manifest).prices
            self.prices = prices.covering(self.prices, self._models)
        return self.prices

    def _plan_for(self, rows: int) -> None:
        if rows < _WORTH_OPTIMIZING_ROWS:
            self.connection.execute("PRAGMA disable_optimizer")

    def _set(self, **variables: tuple[object, str]) -> None:
        for name, (value, sql_type) in variables.items():
            self.connection.execute(f"SET VARIABLE {name} = ?::{sql_type}", [value])

    def _load(self, store: Store, manifest: Manifest) -> None:
        self.prices = manifest.prices
        self._plan_for(sum(part.rows for parts in manifest.tables.values() for part in parts))
        with ThreadPoolExecutor(2) as pool:  # One table loads no faster on two cores, but two tables do.
            for loaded in [
                pool.submit(self._load_table, store, name, manifest.tables.get(name, [])) for name in _LOADED
            ]:
                loaded.result()

    def _load_table(self, store: Store, name: str, parts: list[Part]) -> None:
        create = f"CREATE OR REPLACE TABLE stored.{name}"
        # A path is a glob pattern to DuckDB, and a folder named `a=7` would become a column.
        files = [glob.escape(str(store.parts_path / part.file)) for part in parts]
        try:
            with self.connection.cursor() as cursor:
                if files:
                    cursor.execute(f"{create} AS FROM read_parquet(?, hive_partitioning = false)", [files])
                else:
                    cursor.execute(f"{create} ({', '.join(f'{each.name} {each.sql_type}' for each in fields(name))})")
        except duckdb.Error as error:
            raise store.damaged(f"a file of the table {name} cannot be read") from error

    def _load_records(self, name: str, records: Iterable[Any], columns: dict[str, str]) -> None:
        arguments = [msgspec.json.encode(value).decode() for value in (records, [columns])]
        self.connection.execute(f"CREATE TABLE {name} AS SELECT unnest(from_json(?, ?), max_depth := 2)", arguments)


def _kind(name: str) -> str:
    return "VIEW" if name in _ROW_LEVEL else "TABLE"
