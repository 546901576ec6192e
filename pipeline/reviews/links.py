"""Cards that wait for a person, the links to them, and where those links are served."""

import hashlib
import secrets
import sqlite3
from time import time
from typing import NamedTuple

import msgspec

from agent_debrief.core.errors import DebriefError
from agent_debrief.pipeline.reviews.cards import Card, Review
from agent_debrief.pipeline.reviews.storage import transaction
from agent_debrief.pipeline.store.layout import Store

LIFETIME_SECONDS = 24 * 60 * 60
_WHY_UNKNOWN = "its review was withdrawn or deleted, or the link is over a day old or incomplete"


class DeadLinkError(DebriefError):
    def __init__(self, *, is_used: bool = False, review: Review | None = None) -> None:
        outcome = "its review is already saved" if review else "it was used to skip the review"
        super().__init__(f"This link has ended: {outcome if is_used else _WHY_UNKNOWN}.")
        self.is_used, self.review = is_used, review


class ConflictError(DebriefError):
    """The ledger holds another answer than the caller expected."""


class Pending(NamedTuple):
    card: Card
    transcript_path: str | None  # The process that serves the link may not know the requester's roots.


class Links:
    def __init__(self, store: Store) -> None:
        self._store = store

    def issue(self, pending: Pending, port: int) -> str:
        """Returns a new token. The id's earlier links now show this card, and last as long as the new one."""
        card, token = pending.card, secrets.token_urlsafe(24)
        with transaction(self._store, "create") as ledger:
            if ledger.execute("SELECT 1 FROM reviews WHERE review_id = ?", [card.review_id]).fetchone():
                raise ConflictError(f"The review {card.review_id!r} is already saved, and cannot be changed.")
            drop_expired(ledger)
            ledger.execute(
                """
                INSERT INTO cards VALUES (?, ?, ?, ?, ?) ON CONFLICT (review_id) DO UPDATE SET
                    session_id = excluded.session_id, transcript_path = excluded.transcript_path,
                    expires_at = excluded.expires_at, body = excluded.body
                """,
                [
                    card.review_id,
                    card.session_id,
                    pending.transcript_path,
                    time() + LIFETIME_SECONDS,
                    msgspec.json.encode(card),
                ],
            )
            ledger.execute("INSERT INTO links VALUES (?, ?, ?)", [_hashed(token), card.review_id, port])
        return token

    def follow(self, token: str) -> Pending:
        with transaction(self._store) as ledger:
            return behind(ledger, token)

    def ports(self) -> set[int]:
        """Returns the ports that unexpired links use."""
        # Servers ask several times a second, and no review is read.
        with transaction(self._store, verifies=False) as ledger:
            rows = ledger.execute("SELECT port FROM links JOIN cards USING (review_id) WHERE expires_at > ?", [time()])
            return {port for [port] in rows}

    def server(self) -> tuple[int | None, bytes]:
        """Returns the port for new links, and the secret by which this store's servers know each other."""
        with transaction(self._store) as ledger:
            port, secret = ledger.execute("SELECT port, secret FROM server").fetchone()
        return port, secret

    def remember_port(self, port: int) -> None:
        with transaction(self._store, "create") as ledger:
            ledger.execute("UPDATE server SET port = ?", [port])


def behind(ledger: sqlite3.Connection, token: str) -> Pending:
    row = ledger.execute(
        "SELECT body, transcript_path FROM cards JOIN links USING (review_id) WHERE token_hash = ? AND expires_at > ?",
        [_hashed(token), time()],
    ).fetchone()
    if row is None:
        raise _why_dead(ledger, token)
    return Pending(msgspec.json.decode(row[0], type=Card), row[1])


def use_up(ledger: sqlite3.Connection, review_id: str) -> None:
    """Ends the links to a card, and remembers for a day that they were used."""
    ledger.execute("DELETE FROM used_links WHERE expires_at <= ?", [time()])
    ledger.execute(
        """
        INSERT INTO used_links
        SELECT token_hash, reviews.review_id, ?, iif(reviews.review_id IS NULL, links.review_id, NULL), cards.session_id
        FROM links JOIN cards USING (review_id) LEFT JOIN reviews USING (review_id) WHERE links.review_id = ?
        """,
        [time() + LIFETIME_SECONDS, review_id],
    )
    ledger.execute("DELETE FROM cards WHERE review_id = ?", [review_id])


def _why_dead(ledger: sqlite3.Connection, token: str) -> DeadLinkError:
    sql = """
        SELECT body FROM used_links AS link
        LEFT JOIN reviews ON reviews.review_id IN (link.review_id, skipped_id) OR reviews.session_id = link.session_id
        WHERE token_hash = ? AND expires_at > ?
        ORDER BY reviews.review_id = coalesce(link.review_id, skipped_id) DESC, recorded_at DESC
    """
    used = ledger.execute(sql, [_hashed(token), time()]).fetchone()
    return DeadLinkError(is_used=bool(used), review=used and used[0] and msgspec.json.decode(used[0], type=Review))


def drop_expired(ledger: sqlite3.Connection) -> None:
    ledger.execute("DELETE FROM cards WHERE expires_at <= ?", [time()])


def _hashed(token: str) -> bytes:
    return hashlib.sha256(token.encode(errors="replace")).digest()
