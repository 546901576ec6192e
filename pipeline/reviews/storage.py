"""The ledger's SQLite file: its schema, and transactions on it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Literal
from zlib import crc32

import msgspec

from agent_debrief.core import private_files
from agent_debrief.core.errors import DamageError, DebriefError
from agent_debrief.core.sqlite_address import sqlite_address
from agent_debrief.pipeline.store.layout import Store

_WAIT_SECONDS = 15
_FIRST_SCHEMA = (
    "CREATE TABLE reviews (review_id TEXT PRIMARY KEY, session_id TEXT, recorded_at REAL NOT NULL, body BLOB NOT NULL)",
    """CREATE TABLE cards (
        review_id TEXT PRIMARY KEY, session_id TEXT, transcript_path TEXT, expires_at REAL NOT NULL, body BLOB NOT NULL
    )""",
    """CREATE TABLE links (
        token_hash BLOB PRIMARY KEY, review_id TEXT NOT NULL REFERENCES cards ON DELETE CASCADE, port INTEGER NOT NULL
    )""",
    # Sessions that were reviewed or skipped, and are not asked about again.
    "CREATE TABLE closed_sessions (session_id TEXT PRIMARY KEY)",
    "CREATE TABLE server (port INTEGER, secret BLOB NOT NULL)",
    "INSERT INTO server VALUES (NULL, randomblob(32))",
)
_SECOND_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS checksums (review_id TEXT PRIMARY KEY, checksum INTEGER NOT NULL)",
    # The row of a skip names no review.
    """CREATE TABLE IF NOT EXISTS used_links (
        token_hash BLOB PRIMARY KEY, review_id TEXT REFERENCES reviews ON DELETE CASCADE, expires_at REAL NOT NULL
    )""",
)
# What was skipped may be rated later, through another link or on its session's page.
_THIRD_SCHEMA = (
    "ALTER TABLE used_links ADD COLUMN skipped_id TEXT",
    "ALTER TABLE used_links ADD COLUMN session_id TEXT",
)
_SCHEMAS = (_FIRST_SCHEMA, _SECOND_SCHEMA, _THIRD_SCHEMA)  # Each builds on the one before.
_KEEP_CHECKSUMS = (
    "DELETE FROM checksums WHERE review_id NOT IN (SELECT review_id FROM reviews)",
    """INSERT OR REPLACE INTO checksums
    SELECT review_id, checksum_of(session_id, recorded_at, body) FROM reviews EXCEPT SELECT * FROM checksums""",
)
# SQLITE_ERROR is what our own statements get from a schema that is no longer ours.
_DAMAGE_CODES = {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR}


@contextmanager
def transaction(
    store: Store, mode: Literal["read", "change", "create"] = "read", *, verifies: bool = True
) -> Iterator[sqlite3.Connection]:
    """Commits if the block ends well. Only `create` makes a ledger: to the others, a missing one looks empty.

    A write upgrades an older ledger. A read upgrades a copy in memory.
    """
    path, held_reviews = store.ledger_path, store.ledger_mark_path.exists()
    if mode == "create" and not held_reviews and not path.exists():
        store.create_folder()
        with suppress(FileExistsError), private_files.create(path):
            pass
    try:
        # A file without a byte is a ledger that another process is just making.
        with _begun(sqlite_address(path, "mode=rw") if path.exists() else ":memory:", mode) as connection:
            version = _version_of(connection, store)
            if held_reviews and not version:
                raise _damaged(store, "it is empty" if path.exists() else "it is missing")
            if version < len(_SCHEMAS) and mode != "create" and not (version and mode == "change"):
                with _begun(":memory:", mode, connection.serialize() if version else None) as stand_in:
                    yield _upgraded(stand_in, version, store if verifies else None)
                return
            yield _upgraded(connection, version, store if verifies else None)
            _commit(connection, store)
    except (sqlite3.Error, msgspec.DecodeError, UnicodeDecodeError) as error:
        if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF in _DAMAGE_CODES:
            raise _damaged(store, str(error)) from error
        raise DebriefError(f"Cannot use the review ledger at {path}: {error}.") from error


def checksum_of(session_id: object, recorded_at: object, body: object) -> int:
    """Returns the checksum of a row of `reviews`. SQLite itself checks only a file's structure."""
    return crc32(body if isinstance(body, bytes) else b"", crc32(f"{session_id} {recorded_at}".encode()))


def _verify(connection: sqlite3.Connection, store: Store) -> None:
    [verdict] = connection.execute("PRAGMA integrity_check(1)").fetchone()
    if verdict != "ok":
        raise _damaged(store, " ".join(verdict.split()))
    differs = "checksum IS NOT checksum_of(session_id, recorded_at, body)"
    if connection.execute(f"SELECT 1 FROM reviews JOIN checksums USING (review_id) WHERE {differs}").fetchone():
        raise _damaged(store, "a review does not match its checksum")


def _commit(connection: sqlite3.Connection, store: Store) -> None:
    is_changed = connection.total_changes > 0
    for statement in _KEEP_CHECKSUMS if is_changed else ():
        connection.execute(statement)
    holds_reviews = is_changed and connection.execute("SELECT 1 FROM reviews").fetchone()
    connection.execute("COMMIT")
    if holds_reviews:
        with suppress(OSError):  # The review is saved all the same.
            store.ledger_mark_path.touch(0o600)


def _damaged(store: Store, reason: str) -> DamageError:
    return DamageError(
        f"Cannot use the review ledger at {store.ledger_path}, which is damaged ({reason}); "
        "`debrief doctor --repair` keeps all that is intact."
    )


@contextmanager
def _begun(address: str, mode: str, content: bytes | None = None) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(address, timeout=_WAIT_SECONDS, isolation_level=None, uri=True)) as connection:
        if content:
            connection.deserialize(content)
        # With these, and the default rollback journal, what is deleted leaves the file at once.
        connection.execute("PRAGMA secure_delete = ON")
        connection.execute("PRAGMA foreign_keys = ON")
        connection.create_function("checksum_of", 3, checksum_of, deterministic=True)
        connection.execute("BEGIN" if mode == "read" else "BEGIN IMMEDIATE")
        yield connection


def _version_of(connection: sqlite3.Connection, store: Store) -> int:
    [version] = connection.execute("PRAGMA user_version").fetchone()
    if version > len(_SCHEMAS):
        raise DebriefError(
            f"The review ledger at {store.ledger_path} has schema {version}, which is newer than this Debrief: "
            "upgrade Debrief."
        )
    if version < 1 and connection.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise _damaged(store, "it is a database, but not a review ledger")
    return max(int(version), 0)


def _upgraded(connection: sqlite3.Connection, version: int, to_verify: Store | None) -> sqlite3.Connection:
    for number, statements in enumerate(_SCHEMAS[version:], version + 1):
        for statement in (*statements, f"PRAGMA user_version = {number}"):
            connection.execute(statement)
    if to_verify:
        _verify(connection, to_verify)
    return connection
