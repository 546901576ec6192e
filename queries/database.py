"""An in-memory DuckDB database over one snapshot of the store, or over transcripts that were just read."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress
from datetime import timedelta
from typing import TYPE_CHECKING, Self, TypeVar

import duckdb
import msgspec
from duckdb import DuckDBPyConnection

from agent_debrief.core.errors import DebriefError
from agent_debrief.core.settings import Settings, parse_duration
from agent_debrief.core.versions import FIRST_VOUCHING_RULES
from agent_debrief.pipeline import prices
from agent_debrief.pipeline.schema import TABLES
from agent_debrief.pipeline.store import checksums
from agent_debrief.pipeline.store.layout import Manifest, Store
from agent_debrief.queries import catalog, engine, lookup_tables, parquet_scans
from agent_debrief.queries.dimensions import FILTERS
from agent_debrief.queries.scope import EVERYTHING, Scope

if TYPE_CHECKING:
    import polars as pl

    from agent_debrief.pipeline.batches import Batch

T = TypeVar("T")

# These are large, and cheap to work out. In a large store, doing so on each use halves time and memory.
_NOT_MATERIALIZED = {
    *("steps.own_calls", "steps.own_requests", "steps.spend_and_lines", "steps.spend_by_kind", "steps.test_events"),
    *("tool_calls", "requests"),
}
_FEW_ROWS = 5000  # With fewer, optimizing a query and sharing it among threads take longer than running it.
_FEW_TRANSCRIPTS = 200  # The rows of these fit in memory, and are then read from the store only once.
_UNRESTRICTED = {"steps.agents", "steps.duplicate_rows", "steps.completed_calls", "steps.scoped_transcripts"}


def _repository_rules(settings: Settings) -> list[dict[str, str]]:
    if not settings.repositories:
        return []
    from agent_debrief.pipeline.readers.paths import portable

    rules = ((portable(os.path.expanduser(pattern)), name) for pattern, name in settings.repositories.items())
    return [{"pattern": pattern.rstrip("/"), "name": name} for pattern, name in rules]


class Database:
    """Works out each view and step when a query first needs it."""

    def __init__(self, settings: Settings, scope: Scope, store: Store | None, **config: int) -> None:
        self.settings, self.scope, self.store, self.zone = settings, scope, store, settings.zone
        self.price_list: Callable[[], prices.PriceList] = prices.PriceList
        self._held = ExitStack()
        self.connection = self._held.enter_context(engine.connect(self.zone.key, **config))
        # Planning takes much of a step's time and only one core, so two steps are worked out at once.
        self._connections = [self.connection]
        if config.get("threads") != 1:
            self._connections.append(self._held.enter_context(self.connection.cursor()))
        self._scans: dict[str, str] = {}  # The stored tables that are read from their files on each use.
        self._views = _NOT_MATERIALIZED  # All other views and steps are computed once, into tables.
        self._ready: set[str] = set()
        self.connection.execute("CREATE SCHEMA stored; CREATE SCHEMA steps")
        window = parse_duration(settings.loop_window) // timedelta(microseconds=1) if settings.loop_window else None
        self._set(
            keep_inherited=(False, "BOOLEAN"),
            separator=(os.sep, "VARCHAR"),
            roots=([os.path.join(root, "") for root in scope.roots], "VARCHAR[]"),
            since=(scope.since, "TIMESTAMPTZ"),
            until=(scope.until, "TIMESTAMPTZ"),
            filters=(
                [{"name": name, "value": value} for name, value in scope.filters.items()],
                "STRUCT(name VARCHAR, value VARCHAR)[]",
            ),
            repositories=(_repository_rules(settings), "STRUCT(pattern VARCHAR, name VARCHAR)[]"),
            session_ids=(None, "VARCHAR[]"),
            loop_threshold=(settings.loop_threshold, "BIGINT"),
            loop_window_us=(window, "BIGINT"),
            failure_rate=(settings.failure_rate, "DOUBLE"),
            failure_rate_min_calls=(settings.failure_rate_min_calls, "BIGINT"),
        )

    @classmethod
    def of_store(cls, store: Store, settings: Settings, scope: Scope = EVERYTHING) -> Self:
        """Returns a database over the store's last snapshot, which later writes do not change."""
        database = cls(settings, scope, store)
        with ExitStack() as on_error:
            on_error.push(database._held)
            store.read_snapshot(lambda manifest: database._load(store, manifest))
            database._check_filters()
            on_error.pop_all()
        return database

    @classmethod
    def of_batch(
        cls, batch: "Batch", settings: Settings, scope: Scope = EVERYTHING, store: Store | None = None
    ) -> Self:
        """Returns a database over these rows, in which forks keep their inherited history.

        The store, if there is one, only saves loading the price data.
        """
        from agent_debrief.pipeline.batches import models_in

        def price_list() -> prices.PriceList:
            known = prices.PriceList()
            with suppress(DebriefError):
                known = store.manifest().prices if store else known
            return prices.covering(known, models_in(batch))

        database = cls(settings, scope, store, threads=1, async_threads=0)
        database.price_list = price_list
        database._set(keep_inherited=(True, "BOOLEAN"))
        database._plan_for(sum(map(len, batch.values())))
        database._copy_in(batch)
        return database

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._held.close()

    def fetch(self, sql: str, record: type[T], parameters: Iterable[object] = ()) -> list[T]:
        """Returns the rows of one of our own queries, as typed records."""
        self.prepare(catalog.sources_of(sql))
        return engine.records(engine.run(self.connection, sql, parameters), record)

    def column(self, sql: str, kind: type[T], parameters: Iterable[object] = ()) -> list[T]:
        """Returns the values of a query's first column."""
        self.prepare(catalog.sources_of(sql))
        return [msgspec.convert(row[0], kind) for row in engine.run(self.connection, sql, parameters).fetchall()]

    def frame(self, sql: str) -> "pl.DataFrame":
        import polars as pl

        self.prepare(catalog.sources_of(sql))
        return pl.DataFrame(self.connection.sql(sql))

    def ask(self, question: str, record: type[T], **variables: object) -> list[T]:
        """Returns the rows of a file in `questions/`."""
        for name, value in variables.items():
            engine.run(self.connection, f"SET VARIABLE {name} = ?", [value])
        return self.fetch(catalog.question(question), record)

    def restrict(self, session_ids: Iterable[str], repository: str | None = None) -> None:
        """From now on, covers only those of its sessions that have these ids.

        `repository` names theirs, for files that are read without the other sessions that would tell it.
        """
        self.prepare(["steps.scoped_transcripts"])
        self._set(session_ids=(list(session_ids), "VARCHAR[]"))
        self._drop(catalog.relations().keys() - _UNRESTRICTED)
        self.connection.execute(
            "DELETE FROM steps.scoped_transcripts WHERE session_id NOT IN (SELECT unnest(getvariable('session_ids')))"
        )
        if repository:
            engine.run(self.connection, "UPDATE steps.scoped_transcripts SET repository = ?", [repository])
        if self.column("SELECT count(*) FROM steps.scoped_transcripts", int)[0] <= _FEW_TRANSCRIPTS:
            self._views = set()

    def reload_reviews(self) -> None:
        """From now on, answers from the ledger as it is now."""
        self._drop({"reviews", "stored.reviews"})

    def prepare(self, names: Iterable[str]) -> None:
        """Creates these views, steps, macros and stored tables, and all that they use."""
        needs, pending = dict[str, list[str]](), list(names)
        while pending:
            if (name := pending.pop()) not in self._ready and name not in needs:
                sources = catalog.sources_of(catalog.relations().get(name, ""))
                needs[name] = [source for source in sources if source not in self._ready]
                pending += needs[name]
        engine.in_order(needs, self._make, self._connections)

    def do_without_reviews(self) -> None:
        """From now on, answers as if the ledger were empty."""
        self._ready.add("stored.reviews")
        lookup_tables.create(self.connection, "stored.reviews", self.settings, None, self.price_list)

    def hold_in_memory(self, names: Sequence[str]) -> None:
        """Prepares these views, steps and stored tables so that using them reads no file."""
        for name in names:
            if name in self._views:
                self.hold_in_memory(catalog.sources_of(catalog.relations()[name]))
            elif scan := self._scans.get(name):
                drop = f"DROP VIEW {name};" if name in self._ready else ""
                self.connection.execute(f"{drop} CREATE OR REPLACE TABLE {name} AS {scan}")
                self._ready.add(name)
                del self._scans[name]
        self.prepare(names)

    def _make(self, connection: DuckDBPyConnection, name: str) -> None:
        if sql := catalog.relations().get(name):
            engine.run(connection, f"CREATE {self._kind(name)} {name} AS {sql}")
        elif name in self._scans:
            connection.execute(f"CREATE VIEW {name} AS {self._scans[name]}")
        elif name in catalog.MACROS:
            engine.run(connection, f"CREATE MACRO {name}{catalog.MACROS[name]}")
        elif name not in catalog.STORED_TABLES:
            lookup_tables.create(connection, name, self.settings, self.store, self.price_list)
        self._ready.add(name)

    def _drop(self, names: set[str]) -> None:
        for name in self._ready & names:
            self.connection.execute(f"DROP {self._kind(name)} {name}")
            self._ready.remove(name)

    def _check_filters(self) -> None:
        """Raises for a value that is neither among a filter's choices nor in the store."""
        for name, value in self.scope.filters.items():
            if (choices := FILTERS[name].choices) and value not in choices:
                known = dict.fromkeys([*choices, *self.column(f"SELECT DISTINCT {name} FROM stored.transcripts", str)])
                if value not in known:
                    raise DebriefError(f"The {name} {value!r} is not one of {', '.join(known)}.")

    def _plan_for(self, rows: int) -> None:
        if rows < _FEW_ROWS:
            self.connection.execute("SET threads = 1")
            for connection in self._connections:
                connection.execute("PRAGMA disable_optimizer")
            self._views = set()

    def _kind(self, name: str) -> str:
        return "VIEW" if name in self._views else "TABLE"

    def _set(self, **variables: tuple[object, str]) -> None:
        for name, (value, sql_type) in variables.items():
            for connection in self._connections:
                engine.run(connection, f"SET VARIABLE {name} = ?::{sql_type}", [value])

    def _copy_in(self, batch: "Batch") -> None:
        for name, table in batch.items():
            self.connection.from_arrow(table).create(f"stored.{name}")

    def _load(self, store: Store, manifest: Manifest) -> None:
        self.price_list = lambda: manifest.prices
        self._plan_for(sum(part.rows for part in manifest.parts))
        self._ready.clear()
        # Parts of format 1 have only Parquet's own checksums, which Arrow verifies and DuckDB does not.
        is_old = not all(checksums.names_checksum(part.file) for part in manifest.parts)
        if is_old or (manifest.parts and manifest.command_rules < FIRST_VOUCHING_RULES):
            from agent_debrief.pipeline.store.command_rules import corrector
            from agent_debrief.pipeline.store.snapshot import tables_of

            tables = tables_of(store, manifest, TABLES)
            correct = corrector([tables["transcripts"]])
            self._copy_in({name: correct(name, table) for name, table in tables.items()})
            return
        self._scans = parquet_scans.of_snapshot(store, manifest, self._held)
        if not parquet_scans.outlast_writers():
            try:
                self.hold_in_memory(catalog.STORED_TABLES)
            except duckdb.Error as error:
                raise store.damaged("one of its files cannot be read") from error
