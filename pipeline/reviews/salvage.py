"""Copies the ledger: whole for a backup, or what is still intact of a damaged one."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import msgspec

from agent_debrief.core import private_files
from agent_debrief.core.errors import DamageError, DebriefError
from agent_debrief.core.sqlite_address import sqlite_address
from agent_debrief.pipeline.reviews.cards import Review
from agent_debrief.pipeline.reviews.ledger import Ledger
from agent_debrief.pipeline.reviews.storage import checksum_of, transaction
from agent_debrief.pipeline.store.layout import Store
from agent_debrief.pipeline.store.repair import move_aside

_PAGE_BYTES = 4096
_MOST_ROWS = 100_000  # As many row numbers are tried, where damage hides which are in use.
_FAILURES = (sqlite3.Error, UnicodeDecodeError)


class Salvaged(NamedTuple):
    kept: int
    lost: int | None  # None if the ledger no longer tells how many reviews it had.


def copy(store: Store, target: Store) -> int:
    """Copies the ledger as it is at one moment, if there is one. Returns the number of its reviews."""
    with transaction(store) as ledger:
        [reviews] = ledger.execute("SELECT count(*) FROM reviews").fetchone()
    if store.ledger_path.exists():  # As it is stored, so that the release that wrote it can still open it.
        with closing(sqlite3.connect(sqlite_address(store.ledger_path, "mode=rw"), uri=True)) as stored:
            private_files.replace(target.ledger_path, stored.serialize())
    if reviews:
        target.ledger_mark_path.touch(0o600)
    return int(reviews)


def repair(store: Store, aside: Path) -> Salvaged | None:
    """If the ledger is damaged, moves it into the folder `aside` and starts a new one with its intact reviews."""
    if not _is_damaged(store):
        return None
    with TemporaryDirectory(prefix=".", suffix=private_files.UNFINISHED_SUFFIX, dir=store.path) as folder:
        reviews, closed, had = _read_intact(store.ledger_path, Path(folder, "damaged.sqlite"))
        new = Store(folder)
        kept = Ledger(new).save_all(reviews)
        with transaction(new, "change") as ledger:
            ledger.executemany("INSERT OR IGNORE INTO closed_sessions VALUES (?)", closed)
        for file in store.path.glob(f"{store.ledger_path.name}*"):  # With its journal, which fits no other file.
            move_aside(file, aside)
        new.ledger_path.replace(store.ledger_path)
    return Salvaged(kept, None if had is None else max(had - kept, 0))


def _is_damaged(store: Store) -> bool:
    try:
        Ledger(store).reviews()
    except DamageError:
        return True
    except DebriefError:  # It is newer, or locked; `doctor` says which.
        pass
    return False


def _read_intact(path: Path, scratch: Path) -> tuple[list[Review], list[Any], int | None]:
    """Returns the intact reviews, the rows of closed sessions, and how many reviews there were."""
    content = path.read_bytes() if path.exists() else b""
    scratch.write_bytes(content + bytes(-len(content) % _PAGE_BYTES))
    with closing(sqlite3.connect(scratch)) as ledger:
        with suppress(*_FAILURES):
            ledger.execute("PRAGMA writable_schema = ON")  # SQLite then reads a file that is cut short.
        checksums = dict(_rows(ledger, "checksums", "review_id, checksum"))
        reviews = []
        for review_id, *row in _rows(ledger, "reviews", "review_id, session_id, recorded_at, body"):
            with suppress(msgspec.DecodeError, TypeError, UnicodeDecodeError):
                review = msgspec.json.decode(row[-1], type=Review)
                if checksums.get(review.review_id, checksums.get(review_id, checksum_of(*row))) == checksum_of(*row):
                    reviews.append(review)
        counts = []
        for table in ("reviews", "reviews NOT INDEXED", "checksums"):
            with suppress(*_FAILURES):
                counts += ledger.execute(f"SELECT count(*) FROM {table}").fetchone()
        return reviews, _rows(ledger, "closed_sessions", "session_id"), max(counts, default=None)


def _rows(ledger: sqlite3.Connection, table: str, columns: str) -> list[Any]:
    """Returns the rows that can be read. One by one if need be, so that a bad page costs only its own."""
    with suppress(*_FAILURES):
        return ledger.execute(f"SELECT {columns} FROM {table}").fetchall()
    try:
        ledger.execute(f"SELECT {columns} FROM {table} LIMIT 0")
    except _FAILURES:  # The table itself is gone.
        return []
    rows = []
    for number in range(1, _MOST_ROWS):
        with suppress(*_FAILURES):
            rows += ledger.execute(f"SELECT {columns} FROM {table} WHERE rowid = ?", [number]).fetchall()
    return rows
