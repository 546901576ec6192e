"""OpenCode's SQLite database. It also holds logins, so only `session`, `message` and `part` are ever read."""

import errno
import os
import sqlite3
import struct
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from zlib import crc32

from agent_debrief.core.sqlite_address import sqlite_address
from agent_debrief.pipeline.readers.sources import Source

_MAGIC = b"SQLite format 3\0"
_TABLES = "SELECT count(*) FROM sqlite_master WHERE type = 'table' AND name IN ('session', 'message', 'part')"
# A session's own time of change stands still while a turn runs. The counts come from indexes, and only the last
# messages can still change, so this reads little of a large database.
_STATES = """
SELECT
    id,
    (SELECT count(*) FROM part WHERE session_id = session.id),
    (SELECT count(*) FROM message WHERE session_id = session.id),
    time_updated,
    (
        SELECT group_concat(
            time_updated || ':' || (SELECT total(time_updated) FROM part WHERE message_id = recent.id)
        )
        FROM (
            SELECT id, time_updated FROM message WHERE session_id = session.id
            ORDER BY time_created DESC, id DESC LIMIT 3
        ) AS recent
    )
FROM session
"""
_SESSION = """
SELECT CAST(json_object(
    'id', id, 'parentID', parent_id, 'directory', directory, 'title', title, 'version', version,
    'time', json_object('created', time_created)
) AS BLOB)
FROM session WHERE id = ?
"""
_MESSAGES = "SELECT id, CAST(data AS BLOB) FROM message WHERE session_id = ? ORDER BY time_created, id"
_PARTS = "SELECT message_id, CAST(data AS BLOB) FROM part WHERE session_id = ? ORDER BY id"
_DESCENDANTS = """
WITH RECURSIVE family (id) AS (
    SELECT id FROM session WHERE parent_id = ? UNION SELECT session.id FROM session JOIN family ON parent_id = family.id
)
SELECT id FROM family
"""


def sources_in(file: Source) -> list[Source]:
    """Returns a source for each session, or none if the file is no database of OpenCode's."""
    with open(file.path, "rb") as opened:
        if opened.read(len(_MAGIC)) != _MAGIC:
            return []
    with _connected(file.path) as connection:
        if connection.execute(_TABLES).fetchone() != (3,):
            return []
        states = connection.execute(_STATES).fetchall()
    bytes_per_part = file.size / max(sum(state[1] for state in states), 1)
    return [
        Source(file.path, int(state[1] * bytes_per_part), f"{state[1]}:{crc32(ascii(state).encode()):x}", key=state[0])
        for state in states
    ]


def session_in(path: str, session_id: str) -> tuple[bytes, list[tuple[str, bytes, list[bytes]]]]:
    """Returns a session's JSON, and for each message its id, its JSON and that of its parts."""
    parts: defaultdict[str, list[bytes]] = defaultdict(list)
    with _connected(path) as connection:
        connection.execute("BEGIN")  # All from one moment.
        [info] = connection.execute(_SESSION, [session_id]).fetchone() or [b"{}"]
        messages = connection.execute(_MESSAGES, [session_id]).fetchall()
        for message_id, data in connection.execute(_PARTS, [session_id]):
            parts[message_id].append(data)
    return info, [(message_id, data, parts[message_id]) for message_id, data in messages]


def descendants(path: str, session_id: str) -> list[str]:
    with _connected(path) as connection:
        return [child for (child,) in connection.execute(_DESCENDANTS, [session_id])]


@contextmanager
def _connected(path: str) -> Iterator[sqlite3.Connection]:
    """Opens the database without writing to it or creating a file beside it. Any failure is an OSError."""
    path = os.path.realpath(path)  # The log lies beside the file itself, and not beside a link to it.
    has_index = os.path.exists(f"{path}-shm")
    has_log = os.path.exists(f"{path}-wal") and (has_index or _holds_a_commit(f"{path}-wal"))
    # While OpenCode runs, its newest rows are in the log, which `immutable` would ignore. Without a log, an ordinary
    # reader would leave one behind. A log that was copied without its index gets one in memory.
    options = "mode=ro" if has_log else "immutable=1"
    if is_copy := has_log and not has_index:
        options += f"&vfs={'win32' if os.name == 'nt' else 'unix'}-none"
    try:
        with closing(sqlite3.connect(sqlite_address(Path(path), options), timeout=2, uri=True)) as connection:
            if is_copy:
                connection.execute("PRAGMA locking_mode = EXCLUSIVE")
            yield connection
    except sqlite3.Error as error:
        raise OSError(errno.EIO, f"SQLite says: {error}") from error


def _holds_a_commit(log: str) -> bool:
    """Returns whether SQLite would find a transaction in a log. If not, it would delete the log on closing."""
    with open(log, "rb") as file:
        header = file.read(32)
        if len(header) < 32 or header[:3] != b"\x37\x7f\x06":
            return False
        order, page_size = "<>"[header[3] & 1], min(int.from_bytes(header[8:12]), 2**16) // 8 * 8
        sums = _checksum(header[:24], order, (0, 0))
        while len(frame := file.read(24 + page_size)) == 24 + page_size and frame[8:16] == header[16:24]:
            sums = _checksum(frame[:8] + frame[24:], order, sums)
            if sums != struct.unpack(">II", frame[16:24]):
                break
            if any(frame[4:8]):  # Only the last frame of a transaction gives the database's size.
                return True
    return False


def _checksum(content: bytes, order: str, sums: tuple[int, int]) -> tuple[int, int]:
    """Continues the running checksum that SQLite's file format defines for a log."""
    first, second = sums
    for one, other in struct.iter_unpack(f"{order}II", content):
        first = (first + one + second) % 2**32
        second = (second + other + first) % 2**32
    return first, second
