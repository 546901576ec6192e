"""Keeps tables in the store's `cache` folder, and works out only the rows of the sessions that have changed since.

A file's name says which table it holds, how that was defined, which snapshot it is of, and its checksum. A file that
is missing, damaged or differently defined is as good as none, and where none can be written the rows stay in memory.
"""

import os
from contextlib import ExitStack, suppress
from hashlib import blake2b
from itertools import count
from typing import TYPE_CHECKING

import duckdb
import msgspec

from agent_debrief.core import private_files
from agent_debrief.core.errors import DebriefError
from agent_debrief.pipeline.store.checksums import checksum
from agent_debrief.pipeline.store.layout import Manifest, Store
from agent_debrief.queries import catalog
from agent_debrief.queries.base.stored import lasting_path, quoted, scan
from agent_debrief.queries.scope import EVERYTHING, Scope
from agent_debrief.queries.variables import value_of

if TYPE_CHECKING:
    from agent_debrief.queries.database import Database

_MOST_COPIED = 1_000  # With more sessions to work out, copying their rows takes more memory than it saves time.


class Cache:
    def __init__(self, database: "Database", store: Store, manifest: Manifest, held: ExitStack, saves: bool) -> None:
        self._database, self._store, self._manifest, self._held, self._saves = database, store, manifest, held, saves
        self._snapshot, self._numbers = _digest([part.file for part in manifest.parts]), count()
        self._workers: list[tuple[set[str] | None, Database]] = []  # With the sessions that each has; None for all.

    def rows_of(self, name: str) -> str:
        """Returns a query for a table's current rows. It brings the cache up to date if it must."""
        stem = f"{name}-{self._definition(name)}"
        rows, snapshot = self._load(stem)
        if snapshot != self._snapshot:
            renewed = self._renewed(name, rows) if catalog.is_per_session(name) else self._database.query_of(name)
            rows = self._in_memory(renewed)
            with suppress(OSError, duckdb.IOException, DebriefError):
                self._save(name, stem, rows)
        if not catalog.is_per_session(name):
            return rows
        rows = f"SELECT * EXCLUDE (session_key) {rows} WHERE session_id IS NOT NULL"
        return self._cut_at_period(rows) if name == "derived.spend" else rows

    def _definition(self, name: str) -> str:
        """Returns a hash of a table's SQL, and of the prices and the settings that it reads."""
        used, settings = sorted(catalog.closure_of(name)), self._database.settings
        texts = list(map(catalog.sql_of, used))
        values = [value_of(each, settings, EVERYTHING) for text in texts for each in catalog.variables_in(text)]
        prices = [self._manifest.prices.rates, settings.prices] if "stored.rates" in used else []
        zone = None if catalog.is_per_session(name) else self._database.zone.key
        return _digest([duckdb.__version__, texts, values, prices, zone])

    def _renewed(self, name: str, old: str) -> str:
        """Returns a query for the old rows whose session's key is the same, and for new rows of all other sessions.

        A session without a row gets one that holds only its key, to show that it was worked out.
        """
        changed = f"FROM base.session_keys ANTI JOIN ({old or 'SELECT 0::UBIGINT AS session_key'}) USING (session_key)"
        kept = f"FROM ({old}) SEMI JOIN base.session_keys USING (session_key)"
        if not (ids := set(self._database.column(f"SELECT session_id {changed}", str))) and old:
            return kept
        fresh = self._worker_for(ids).address_of(name)
        new = f"SELECT fresh.*, session_key FROM ({changed}) AS changed LEFT JOIN {fresh} AS fresh USING (session_id)"
        return f"{kept} UNION ALL {new}" if old else new

    def _worker_for(self, ids: set[str]) -> "Database":
        """Returns a database that has these sessions. One serves many tables, and keeps what they have in common."""
        for held, worker in self._workers:
            if held is None or ids <= held:
                return worker
        wanted = ids if len(ids) <= _MOST_COPIED else None
        self._workers.append((wanted, self._database.of_sessions(wanted, EVERYTHING)))
        return self._workers[-1][1]

    def _cut_at_period(self, rows: str) -> str:
        """Spend is kept by the quarter of an hour. If the period begins or ends within a row, its session is redone."""
        database, scope = self._database, self._database.scope
        if not (scope.since or scope.until):
            return rows
        cuts = " OR ".join(f"(happened_at < ${each} AND last_charged_at >= ${each})" for each in (1, 2))
        if not (
            ids := database.column(f"SELECT session_id FROM ({rows}) WHERE {cuts}", str, [scope.since, scope.until])
        ):
            return rows
        fresh = database.of_sessions(ids, Scope(since=scope.since, until=scope.until)).address_of("derived.spend")
        return f"FROM ({rows}) ANTI JOIN {fresh} USING (session_id) UNION ALL FROM {fresh}"

    def _load(self, stem: str) -> tuple[str, str | None]:
        """Returns a query for a table's cached rows, and the snapshot that they are of; or nothing."""
        with suppress(OSError, duckdb.Error):
            for path in self._store.cache_path.glob(f"{stem}-*-*.parquet"):
                snapshot, named = path.stem.split("-")[-2:]
                file = self._held.enter_context(path.open("rb", buffering=0))
                if named != checksum(file.read()):
                    continue
                lasting = lasting_path(file)
                return scan(lasting) if lasting else self._in_memory(scan(path)), snapshot
        return "", None

    def _in_memory(self, rows: str) -> str:
        table = f"cached.table_{next(self._numbers)}"
        self._database.connection.execute(f"CREATE TABLE {table} AS {rows}")
        return f"FROM {table}"

    def _save(self, name: str, stem: str, rows: str) -> None:
        if not self._saves:
            return
        from agent_debrief.pipeline.store import cache_folder

        folder = self._store.cache_path
        with cache_folder.lock(self._store, blocking=False):  # If it is held, its Timeout is an OSError.
            if self._store.manifest().tables != self._manifest.tables:  # Some of the rows may have been forgotten.
                return
            for old in folder.glob(f"{name}-*"):
                old.unlink()
            (draft := folder / f"{name}-{private_files.UNFINISHED_SUFFIX}").touch(0o600)
            self._database.connection.execute(
                f"COPY ({rows}) TO {quoted(str(draft))} (FORMAT parquet, USE_TMP_FILE false, ROW_GROUP_SIZE 32768)"
            )
            os.replace(draft, folder / f"{stem}-{self._snapshot}-{checksum(draft.read_bytes())}.parquet")


def _digest(value: object) -> str:
    return blake2b(msgspec.json.encode(value, order="sorted"), digest_size=8).hexdigest()
