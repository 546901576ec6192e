"""The database beside Copilot CLI's sessions. It has the tokens of each request, also where the events lack them."""

import os
from bisect import bisect_left
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from agent_debrief.core.times import to_micros
from agent_debrief.pipeline.readers import sqlite_files
from agent_debrief.pipeline.readers.sources import Source, failure_reason, stamp_of

_TABLE = "assistant_usage_events"
# The others hold summaries of what the events say, and an index for searching them.
_KNOWN_TABLES = {
    *(_TABLE, "schema_version", "sessions", "turns", "checkpoints", "session_files", "session_refs"),
    *("forge_trajectory_events", "forge_skill_proposals", "dynamic_context_items"),
    *(f"search_index_{part}" for part in ("data", "idx", "content", "docsize", "config")),
}
_ROWS = f"""
SELECT
    created_at, id, session_id, model, initiator IS 'compaction', input_tokens, coalesce(output_tokens, 0),
    coalesce(cache_read_tokens, 0), coalesce(cache_write_tokens, 0)
FROM {_TABLE} WHERE session_id = ? AND input_tokens IS NOT NULL
"""
# A row is written as its response ends, just before the events about it.
_MOST_BEFORE_MICROS, _MOST_AFTER_MICROS = 60 * 10**6, 2 * 10**6


class Row(NamedTuple):
    at: int
    id: int
    session_id: str
    model: str
    is_compaction: bool
    whole_input: int
    output: int
    cache_read: int
    cache_write: int


class UsageRows:
    """The rows of some sessions that no event has claimed yet. No id joins the two, so time and output do."""

    def __init__(self, events_path: str, session_ids: list[str]) -> None:
        self._rows: list[Row] = []
        # Finding the session has made a problem of a database that cannot be read.
        with suppress(OSError):
            if (path := database_of(events_path)) and _summary(path)[0]:
                with sqlite_files.connected(path) as connection:
                    found = (row for each in session_ids for row in connection.execute(_ROWS, [each]))
                    self._rows = sorted(Row(to_micros(at) or 0, *rest) for at, *rest in found)

    def claim(self, at: int | None, output: int | None, is_compaction: bool = False) -> Row | None:
        """Takes out the row of the request that an event tells of."""
        if at is None:
            return None
        rows = self._rows[self._count_before(at - _MOST_BEFORE_MICROS) : self._count_before(at + _MOST_AFTER_MICROS)]
        fitting = (row for row in rows if row.is_compaction == is_compaction)
        if row := min(fitting, key=lambda row: (row.output != output, abs(row.at - at)), default=None):
            self._rows.remove(row)
        return row

    def take_before(self, at: int | None) -> list[Row]:
        """Takes out the rows before a time, or all that are left."""
        count = len(self._rows) if at is None else self._count_before(at)
        taken, self._rows = self._rows[:count], self._rows[count:]
        return taken

    def _count_before(self, at: int) -> int:
        return bisect_left(self._rows, at, key=lambda row: row.at)


def database_of(events_path: str) -> str | None:
    sessions = os.path.dirname(os.path.dirname(events_path))
    path = os.path.join(os.path.dirname(sessions), "session-store.db")
    return path if os.path.exists(path) else None


def with_usage(events: Source) -> list[Source]:
    """Returns a session's source, stamped with its rows in the database, and that database if it is a problem."""
    if not (path := database_of(events.path)):
        return [events]
    counts, problems = _summary(path)
    rows = counts.get(os.path.basename(os.path.dirname(events.path)), 0)
    return [events._replace(stamp=f"{events.stamp}+{rows}"), *problems]


def _summary(path: str) -> tuple[dict[str, int], list[Source]]:
    """Returns the number of rows by session, and the database as a source if it is a problem."""
    return _summary_at(path, stamp_of(path, f"{os.path.realpath(path)}-wal"))


@lru_cache(maxsize=4)
def _summary_at(path: str, _stamp: str) -> tuple[dict[str, int], list[Source]]:
    try:
        with sqlite_files.connected(path) as connection:
            problems = sqlite_files.unknown_rows(path, connection, _KNOWN_TABLES)
            if _TABLE not in sqlite_files.tables_in(connection):
                return {}, problems
            connection.execute(_ROWS, [""])  # It fails here, and so shows, if the columns have changed.
            return dict(connection.execute(f"SELECT session_id, count(*) FROM {_TABLE} GROUP BY 1")), problems
    except OSError as error:
        return {}, [Source(path, error=failure_reason(error))]
