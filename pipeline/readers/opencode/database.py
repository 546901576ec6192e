"""OpenCode's SQLite database. It also holds logins, so only the tables of sessions, messages and parts are ever read.

Version 2 has tables of its own. An upgrade copies each session into them, and either version may then go on with it.
"""

import heapq
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple
from zlib import crc32

from msgspec import Raw

from agent_debrief.pipeline.readers import sqlite_files
from agent_debrief.pipeline.readers.sources import Source

_OLD_TABLES, _NEW_TABLES = {"session", "message", "part"}, {"session_v2", "session_message"}
# The others hold no work, or repeat what those hold.
_KNOWN_TABLES = {
    *(*_OLD_TABLES, *_NEW_TABLES, "session_part", "session_entry", "session_input", "session_inbox", "session_share"),
    *("session_context_epoch", "account", "account_state", "control_account", "credential", "event", "event_sequence"),
    *("job", "kv", "permission", "project", "project_directory", "schedule", "blob", "blob_ref", "instruction_blob"),
    *("instruction_entry", "instruction_state", "workspace", "worktree", "todo", "migration", "data_migration"),
    "__drizzle_migrations",
}
# A session's own time of change stands still while a turn runs. The counts come from indexes, and only the last
# messages can still change, so this reads little of a large database.
_STATES = """
SELECT
    id,
    (SELECT count(*) FROM {messages} WHERE session_id = own.id)
        + (SELECT count(*) FROM {parts} WHERE session_id = own.id),
    time_updated,
    (
        SELECT group_concat(
            time_updated || ':' || (SELECT total(time_updated) FROM {parts} WHERE message_id = recent.id)
        )
        FROM (
            SELECT id, time_updated FROM {messages} WHERE session_id = own.id
            ORDER BY time_created DESC, id DESC LIMIT 3
        ) AS recent
    )
FROM {sessions} AS own
"""
_SESSION = """
SELECT CAST(json_object(
    'id', id, 'parentID', parent_id, 'directory', directory, 'title', title, 'version', version,
    'time', json_object('created', time_created)
) AS BLOB)
FROM {sessions} WHERE id = ?
"""
_MESSAGES = """
SELECT CAST(data AS BLOB), id, {kind}, time_created FROM {messages} WHERE session_id = ? ORDER BY {message_order}
"""
_PARTS = "SELECT message_id, CAST(data AS BLOB) FROM {parts} WHERE session_id = ? ORDER BY {part_order}"
_NO_PARTS = "(SELECT '' AS message_id, '' AS session_id, 0 AS ordinal, 0 AS time_updated, '' AS data WHERE 0)"


class Stored(NamedTuple):
    """A message as it comes from the database, the tree or an export, before it is decoded."""

    data: Raw | bytes
    parts: Sequence[Raw | bytes]
    id: str | None = None  # An export has it in the data.
    kind: str | None = None  # Only version 2 has one.
    created: int = 0


class _Generation(NamedTuple):
    """What the queries above say for one version's tables."""

    sessions: str
    messages: str
    parts: str
    kind: str
    message_order: str
    part_order: str

    def rows(self, connection: sqlite3.Connection, query: str, *values: str) -> list[Any]:
        return connection.execute(query.format(**self._asdict()), values).fetchall()


def sources_in(file: Source) -> list[Source] | None:
    """Returns a source for each session, or None if the file is no database of OpenCode's."""
    if not sqlite_files.is_database(file.path):
        return None
    states: defaultdict[str, list[Any]] = defaultdict(list)
    with sqlite_files.connected(file.path) as connection:
        if not (generations := _generations(connection)):
            return None
        for state in (row for generation in generations for row in generation.rows(connection, _STATES)):
            states[state[0]].append(state)
        unknown = sqlite_files.unknown_rows(file.path, connection, _KNOWN_TABLES)
    rows = {key: sum(state[1] for state in each) for key, each in states.items()}
    bytes_per_row = file.size / max(sum(rows.values()), 1)
    return unknown + [
        Source(file.path, int(count * bytes_per_row), f"{count}:{crc32(ascii(states[key]).encode()):x}", key=key)
        for key, count in rows.items()
    ]


def session_in(path: str, session_id: str) -> tuple[bytes, list[Stored]]:
    """Returns a session's JSON, and its messages from both versions' tables, each once."""
    info, messages = b"{}", list[Stored]()
    with sqlite_files.connected(path) as connection:
        connection.execute("BEGIN")  # All from one moment.
        for generation in _generations(connection):
            [(info,)] = generation.rows(connection, _SESSION, session_id) or [(info,)]
            parts: defaultdict[str, list[bytes]] = defaultdict(list)
            for message_id, data in generation.rows(connection, _PARTS, session_id):
                parts[message_id].append(data)
            rows = generation.rows(connection, _MESSAGES, session_id)
            messages = _joined(messages, [Stored(data, parts[key], key, kind, at) for data, key, kind, at in rows])
    return info, messages


def descendants(path: str, session_id: str) -> list[str]:
    with sqlite_files.connected(path) as connection:
        query = "SELECT id, parent_id FROM {sessions} WHERE parent_id IS NOT NULL"
        parents = dict(row for generation in _generations(connection) for row in generation.rows(connection, query))
    family = [session_id]
    for member in family:
        family += [child for child, parent in parents.items() if parent == member and child not in family]
    return family[1:]


def _generations(connection: sqlite3.Connection) -> list[_Generation]:
    tables, found = set(sqlite_files.tables_in(connection)), []
    if tables >= _OLD_TABLES:
        found.append(_Generation("session", "message", "part", "NULL", "time_created, id", "id"))
    if tables >= _NEW_TABLES:
        parts = "session_part" if "session_part" in tables else _NO_PARTS
        found.append(_Generation("session_v2", "session_message", parts, "type", "seq", "ordinal"))
    return found


def _joined(old: list[Stored], new: list[Stored]) -> list[Stored]:
    """Returns the messages of both in order. The originals tell more than the upgrade's copies, which are left out."""
    originals = {message.id for message in old}
    copies = max((number for number, message in enumerate(new, 1) if message.id in originals), default=0)
    return list(heapq.merge(old, new[copies:], key=lambda message: message.created))
