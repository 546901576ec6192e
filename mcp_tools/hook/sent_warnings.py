"""Remembers which warnings were sent, so that each is sent once, however many hooks run at once.

It holds only hashes, and lies in the user's cache folder, since two installations may name different stores.
"""

import hashlib
import sqlite3
import time
from contextlib import closing, suppress

import platformdirs

from agent_debrief.core.private_files import make_folder
from agent_debrief.queries.questions.streaks import OpenStreak

_KEPT_SECONDS = 30 * 24 * 60 * 60
_WAIT_SECONDS = 5


def claim_unsent(transcript: str, streaks: list[OpenStreak]) -> list[OpenStreak]:
    """Returns the streaks to warn about now. If nothing can be remembered, that is only the most severe one."""
    path = platformdirs.user_cache_path("debrief", appauthor=False) / "warnings.sqlite"
    try:
        make_folder(path.parent)
        with closing(sqlite3.connect(path, timeout=_WAIT_SECONDS, isolation_level=None)) as memory:
            memory.execute("PRAGMA synchronous = OFF")
            memory.execute("BEGIN IMMEDIATE")
            memory.execute("CREATE TABLE IF NOT EXISTS told (call BLOB, kind TEXT, at REAL, PRIMARY KEY (call, kind))")
            memory.execute("DELETE FROM told WHERE at < ?", [time.time() - _KEPT_SECONDS])
            unsent = _claim(memory, transcript, streaks)
            memory.execute("COMMIT")
            return unsent
    except (OSError, sqlite3.Error) as error:
        if type(error) is sqlite3.DatabaseError:  # The file is damaged.
            with suppress(OSError):
                path.unlink()
        return [streak for streak in streaks if streak.is_current][:1]


def _claim(memory: sqlite3.Connection, transcript: str, streaks: list[OpenStreak]) -> list[OpenStreak]:
    def calls_of(streak: OpenStreak) -> list[bytes]:
        texts = (f"{transcript}\n{call_id}".encode(errors="replace") for call_id in streak.call_ids)
        return [hashlib.blake2b(text, digest_size=12).digest() for text in texts]

    def kinds_sent(streak: OpenStreak) -> list[set[str]]:
        sql = "SELECT kind FROM told WHERE call = ?"
        return [{kind for [kind] in memory.execute(sql, [call])} for call in calls_of(streak)]

    def remember(streak: OpenStreak) -> None:
        rows = [(call, streak.kind, time.time()) for call in calls_of(streak)]
        memory.executemany("INSERT OR REPLACE INTO told VALUES (?, ?, ?)", rows)

    for streak in streaks:
        if any(streak.kind in kinds for kinds in kinds_sent(streak)):  # It goes on.
            remember(streak)
    unsent = []
    for streak in streaks:
        # As among findings, one span gives one warning, even if two rules fit it.
        if streak.is_current and 2 * sum(map(bool, kinds_sent(streak))) < len(streak.call_ids):
            remember(streak)
            unsent.append(streak)
    return unsent
