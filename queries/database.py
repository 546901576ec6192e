"""An in-memory DuckDB database over one snapshot of the store, or over transcripts that were just read."""

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import ExitStack
from functools import cache
from itertools import count
from typing import TYPE_CHECKING, Self, TypeVar

import duckdb
import msgspec
from duckdb import DuckDBPyConnection, Statement
from msgspec.structs import replace

from agent_debrief.core.errors import DebriefError
from agent_debrief.core.settings import Settings
from agent_debrief.pipeline.store.layout import Store
from agent_debrief.queries import catalog
from agent_debrief.queries.base import stored
from agent_debrief.queries.derived.cache import Cache
from agent_debrief.queries.dimensions import FILTERS
from agent_debrief.queries.scope import EVERYTHING, Scope
from agent_debrief.queries.variables import value_of

if TYPE_CHECKING:
    import polars as pl
    import pyarrow as pa

    from agent_debrief.pipeline.batches import Batch
    from agent_debrief.pipeline.reviews.cards import Review

T = TypeVar("T")

_FEW_ROWS = 5000  # With fewer, optimizing a query takes longer than running it.
_CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "temp_directory": "",  # Or else it spills into the working directory.
    "allocator_bulk_deallocation_flush_threshold": "16MB",  # Or else it holds on to much that it has freed.
    "asof_loop_join_threshold": 0,  # Or else a wrong guess of one side's size makes such a join quadratic.
}
_numbers = count(1)


class Database:
    """Makes each table, view and macro when a query first needs it."""

    def __init__(self, settings: Settings, scope: Scope, store: Store | None, whole: "Database | None" = None) -> None:
        self.settings, self.scope, self.store, self.zone = settings, scope, store, settings.zone
        self.reviews: Sequence[Review] | None = None  # If so, these stand in for the ledger.
        self.rows: stored.StoredRows
        self._whole, self._held = whole, ExitStack()
        self._cache: Cache | None = None
        self._ready: set[str] = set()
        self._is_small = self._is_copied = False
        if whole:
            self._name, self.rows = f"part_{next(_numbers)}", whole.rows
            self.connection: DuckDBPyConnection = whole._held.enter_context(whole.connection.cursor())
            self.connection.execute(f"ATTACH ':memory:' AS {self._name}; USE {self._name}")
        else:
            self._name, self.connection = "memory", self._held.enter_context(duckdb.connect(config=_CONFIG))
            self.connection.execute(f"SET GLOBAL TimeZone = {stored.quoted(self.zone.key)}")
        schemas = "".join(f"CREATE SCHEMA {each};" for each in (*catalog.SCHEMAS, "cached"))
        self.connection.execute(f"SET enable_progress_bar = false; {schemas}")

    @classmethod
    def of_store(cls, store: Store, settings: Settings, scope: Scope = EVERYTHING, *, saves: bool = True) -> Self:
        """Returns a database over the store's last snapshot. Without `saves`, it only reads the cache."""
        database = cls(settings, scope, store)
        with ExitStack() as on_error:
            on_error.push(database._held)
            database._use(store.read_snapshot(lambda manifest: stored.of_snapshot(store, manifest, database._held)))
            if (manifest := database.rows.manifest) and manifest.parts:
                database._cache = Cache(database, store, manifest, database._held, saves)
            if scope.folder and (name := database.repository_at(scope.folder)):
                database.scope = replace(scope, filters={**scope.filters, "repository": name})
            database._check_filters()
            on_error.pop_all()
        return database

    @classmethod
    def of_batch(
        cls, batch: "Batch", settings: Settings, scope: Scope = EVERYTHING, store: Store | None = None
    ) -> Self:
        """Returns a database over these rows, in which forks keep their inherited history."""
        database = cls(settings, replace(scope, keeps_inherited=True), store)
        database._use(stored.of_batch(batch, store))
        return database

    def of_sessions(self, session_ids: Collection[str] | None, scope: Scope | None = None) -> "Database":
        """Returns a database with only these sessions, or with all, which works their tables out itself.

        Who owns a row, and what a repository is called, is still decided over all sessions. It closes with this one.
        """
        part = Database(self.settings, scope or self.scope, self.store, self)
        if session_ids is not None:
            part._is_copied = True
            ids = "SELECT transcript_id, session_id FROM base.transcripts WHERE session_id IN (FROM unnest(?::TEXT[]))"
            self._run(f"CREATE TABLE {part._name}.cached.ids AS {ids}", [list(session_ids)])
            part._plan_for(2 * part.column("SELECT count(*) FROM stored.calls", int)[0])
        return part

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._held.close()

    def fetch(self, sql: str, record: type[T], parameters: Iterable[object] = ()) -> list[T]:
        """Returns the rows of one of our own queries, as typed records."""
        result = self._run(sql, parameters)
        names = [column[0] for column in result.description]
        return [msgspec.convert(dict(zip(names, row, strict=True)), record) for row in result.fetchall()]

    def column(self, sql: str, kind: type[T], parameters: Iterable[object] = ()) -> list[T]:
        """Returns the values of a query's first column."""
        return [msgspec.convert(row[0], kind) for row in self._run(sql, parameters).fetchall()]

    def frame(self, sql: str) -> "pl.DataFrame":
        import polars as pl

        self.prepare(sql)
        return pl.DataFrame(self.connection.sql(sql))

    def ask(self, question: str, record: type[T], **variables: object) -> list[T]:
        """Returns the rows of a file in `questions/`."""
        for name, value in variables.items():
            self._set(name, value, "")
        rows = self.fetch(catalog.sql_of(f"questions.{question}"), record)
        self._ready -= variables.keys()  # They held for this question alone.
        return rows

    def recall(self, question: str, record: type[T]) -> list[T]:
        """Does what `ask` does, and keeps an answer about all sessions until the store changes."""
        if not self._cache or self.scope != EVERYTHING:
            return self.ask(question, record)
        return self.fetch(self._cache.rows_of(f"questions.{question}"), record)

    def repository_at(self, folder: str) -> str | None:
        """Returns the store's name for the repository that a folder of this machine is in."""
        from agent_debrief.pipeline.changes.places import root_of
        from agent_debrief.pipeline.readers.paths import project_of

        here, top = project_of(folder), project_of(str(root_of([folder]) or folder))
        return next(iter(self.column(catalog.sql_of("questions.repository_at"), str, [here, top])), None)

    def prepare(self, sql: str) -> None:
        """Makes all that one of our own queries uses."""
        for name in catalog.used_by(sql):
            if name not in self._ready:
                self._make(name)
                self._ready.add(name)
        for name in catalog.variables_in(sql):
            if name not in self._ready:
                self._set(name, *value_of(name, self.settings, self.scope))

    def query_of(self, name: str) -> str:
        """Returns the query that defines a relation, ready to be run."""
        self.prepare(sql := catalog.sql_of(name))
        return sql

    def address_of(self, name: str) -> str:
        """Makes a relation, and returns the name by which the databases of other sessions can read it."""
        self.prepare(name)
        return f"{self._name}.{name}"

    def _make(self, name: str) -> None:
        is_shared = name in catalog.STORED_TABLES or catalog.is_whole_store(name)
        if self._whole and is_shared and self._is_copied:
            key = "session_id" if name == "questions.places" else "transcript_id"
            rows = f"FROM {self._whole.address_of(name)} SEMI JOIN {self._name}.cached.ids USING ({key})"
            self._whole.connection.execute(f"CREATE TABLE {self._name}.{name} AS {rows}")
        elif self._whole and is_shared:
            self.connection.execute(f"CREATE VIEW {name} AS FROM {self._whole.address_of(name)}")
        elif self._cache and (catalog.is_whole_store(name) or catalog.is_per_session(name)):
            self.connection.execute(f"CREATE VIEW {name} AS {self._cache.rows_of(name)}")
        elif "." not in name:
            self._run(catalog.sql_of(name))
        elif sql := catalog.sql_of(name):
            # In a large store, the other relations are as large as the stored tables, or as cheap to work out again.
            is_kept = self._is_small or self._is_copied or is_shared or catalog.is_per_session(name)
            is_kept = is_kept and name != "rules.patterns"  # It only collects tables, and would double them.
            self._run(f"CREATE {'TABLE' if is_kept else 'VIEW'} {name} AS {sql}", uses=sql)
        elif isinstance(content := self._content_of(name), str):
            self.connection.execute(f"CREATE {'TABLE' if self._is_small else 'VIEW'} {name} AS {content}")
        else:
            self.connection.from_arrow(content).create(name)

    def _content_of(self, name: str) -> "str | pa.Table":
        if name in catalog.STORED_TABLES:
            return self.rows.tables[name.removeprefix("stored.")]()
        from agent_debrief.queries.base import lookups

        makers: dict[str, Callable[[], pa.Table]] = {
            "stored.rates": lambda: lookups.rates(self.rows.prices().rates),
            "stored.own_prices": lambda: lookups.own_prices(self.settings.prices),
            "stored.reviews": lambda: lookups.reviews(self._saved_reviews()),
            "questions.messages": lambda: lookups.messages(
                self.column("SELECT DISTINCT (kind, facts) FROM derived.findings", tuple[str, str])
            ),
        }
        return makers[name]()

    def _saved_reviews(self) -> Sequence["Review"]:
        from agent_debrief.pipeline.reviews.ledger import Ledger

        return Ledger(self.store).reviews() if self.store and self.reviews is None else self.reviews or ()

    def _run(self, sql: str, parameters: Iterable[object] = (), uses: str | None = None) -> DuckDBPyConnection:
        self.prepare(uses or sql)
        return self.connection.execute(_parsed(sql) if uses else sql, list(parameters))

    def _set(self, name: str, value: object, sql_type: str) -> None:
        self.connection.execute(f"SET VARIABLE {name} = ?{sql_type and f'::{sql_type}'}", [value])
        self._ready.add(name)

    def _use(self, rows: stored.StoredRows) -> None:
        self.rows = rows
        self._plan_for(rows.rows)
        if self._is_small:
            self.connection.execute("SET threads = 1")

    def _plan_for(self, rows: int) -> None:
        if rows < _FEW_ROWS:
            self._is_small = True
            self.connection.execute("PRAGMA disable_optimizer")

    def _check_filters(self) -> None:
        """Raises for a value that is neither among a filter's choices nor in the store."""
        for name, value in self.scope.filters.items():
            if (choices := FILTERS[name].choices) and value not in choices:
                known = dict.fromkeys([*choices, *self.column(f"SELECT DISTINCT {name} FROM stored.transcripts", str)])
                if value not in known:
                    raise DebriefError(f"The {name} {value!r} is not one of {', '.join(known)}.")


@cache
def _parsed(sql: str) -> Statement:
    """Parses a statement once in a process, which saves a server a fifth of an analysis."""
    return duckdb.extract_statements(sql)[0]
