"""Reads a runtime's SQLite database while the runtime may be writing it, and leaves no trace beside it."""

import errno
import os
import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from agent_debrief.core.sqlite_address import sqlite_address
from agent_debrief.pipeline.readers.sources import KNOWN_UNREADABLE, Source

_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0 AND name NOT LIKE 'sqlite%' ORDER BY 1"


def is_database(path: str) -> bool:
    with open(path, "rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def tables_in(connection: sqlite3.Connection) -> list[str]:
    return [name for (name,) in connection.execute(_TABLES)]


def unknown_rows(path: str, connection: sqlite3.Connection, known: set[str]) -> list[Source]:
    """Returns the database as an unreadable source if a table that is not known holds rows. No row is read."""
    unknown = (name.replace('"', '""') for name in tables_in(connection) if name not in known)
    if not (filled := [name for name in unknown if connection.execute(f'SELECT 1 FROM "{name}" LIMIT 1').fetchone()]):
        return []
    reason = (
        f"it has rows in tables that Debrief does not know, so its format may have changed: {', '.join(filled[:5])}"
    )
    return [Source(path, stamp=KNOWN_UNREADABLE + ",".join(filled), error=reason)]


@contextmanager
def connected(path: str) -> Iterator[sqlite3.Connection]:
    """Opens the database without writing to it or creating a file beside it. Any failure is an OSError."""
    path = os.path.realpath(path)  # The log lies beside the file itself, and not beside a link to it.
    has_index = os.path.exists(f"{path}-shm")
    has_log = os.path.exists(f"{path}-wal") and (has_index or _holds_a_commit(f"{path}-wal"))
    # While its owner runs, its newest rows are in the log, which `immutable` would ignore. Without a log, an ordinary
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
