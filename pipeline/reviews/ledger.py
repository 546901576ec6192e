"""The saved reviews. Any number of processes may share a ledger."""

import json
import sqlite3
from collections.abc import Iterable
from datetime import datetime
from typing import Literal, NamedTuple

import msgspec

from agent_debrief.core.errors import DebriefError
from agent_debrief.pipeline.reviews import links
from agent_debrief.pipeline.reviews.cards import Card, Review
from agent_debrief.pipeline.reviews.storage import transaction
from agent_debrief.pipeline.store.layout import Store

_REVIEW = msgspec.json.Decoder(Review)
_OF_SESSIONS = "session_id IN (SELECT value FROM json_each(?))"


class Saved(NamedTuple):
    status: Literal["recorded", "already_recorded"]
    review: Review  # As it was first saved.


class Ledger:
    def __init__(self, store: Store) -> None:
        self._store = store

    def reviews(self) -> list[Review]:
        """Returns all reviews, newest first."""
        with transaction(self._store) as ledger:
            return _select(ledger)

    def review(self, review_id: str) -> Review | None:
        with transaction(self._store) as ledger:
            return next(iter(_select(ledger, "review_id = ?", review_id)), None)

    def save(self, review: Review, token: str | None = None) -> Saved:
        """Saves the review and ends its links. Given a token, saves only if that link is still live."""
        with transaction(self._store, "create") as ledger:
            if token is not None:
                links.behind(ledger, token)
            return _insert(ledger, review)

    def replace(self, new: Review, recorded_at: datetime) -> Saved:
        """Puts a review in the place of the one with its id that was saved at that time. Raises if there is none."""
        with transaction(self._store, "change") as ledger:
            _standing(ledger, new.review_id, recorded_at)
            ledger.execute(
                "UPDATE reviews SET (session_id, recorded_at, body) = (?2, ?3, ?4) WHERE review_id = ?1", _row(new)
            )
            _close(ledger, new)
        return Saved("recorded", new)

    def save_all(self, reviews: Iterable[Review]) -> int:
        """Saves all the reviews or none. Returns how many were new."""
        with transaction(self._store, "create") as ledger:
            return sum(_insert(ledger, review).status == "recorded" for review in reviews)

    def skip(self, card: Card, token: str | None = None) -> None:
        with transaction(self._store, "create") as ledger:
            if token is not None:
                links.behind(ledger, token)
            if _select(ledger, "review_id = ?", card.review_id):
                raise links.ConflictError(f"The review {card.review_id!r} is already saved, so it cannot be skipped.")
            _close(ledger, card)

    def undo_skip(self, session_id: str) -> None:
        with transaction(self._store, "change") as ledger:
            _reopen(ledger, session_id)

    def withdraw(self, review_id: str, recorded_at: datetime | None, port: int) -> str | None:
        """Deletes a review; given a time, only the one saved then. For a caller's card, returns a new link's token."""
        with transaction(self._store, "change") as ledger:
            _delete(ledger, review := _standing(ledger, review_id, recorded_at))
        card = review.card()
        if card.session_id and card == Card.of_session(card.session_id, card.job_type):
            return None
        return links.Links(self._store).issue(links.Pending(card, None), port)

    def closed_sessions(self, *, unrated: bool = False) -> set[str]:
        """Returns the sessions that were reviewed or skipped; with `unrated`, only those that have no review now."""
        sql = "SELECT session_id FROM closed_sessions" + (" EXCEPT SELECT session_id FROM reviews" if unrated else "")
        with transaction(self._store) as ledger:
            return {session_id for [session_id] in ledger.execute(sql)}

    def delete(self, review_ids: Iterable[str]) -> int:
        """Deletes all these reviews or none. Their sessions wait for a review again."""
        review_ids = list(dict.fromkeys(review_ids))
        with transaction(self._store, "change") as ledger:
            saved = {review.review_id: review for review in _select(ledger)}
            for review_id in review_ids:
                if review_id not in saved:
                    raise DebriefError(f"There is no review {review_id!r} in {self._store.ledger_path}.")
                _delete(ledger, saved[review_id])
        return len(review_ids)

    def prune(self, before: datetime) -> int:
        """Deletes older reviews, and expired cards. Their sessions are not asked about again."""
        with transaction(self._store, "change") as ledger:
            links.drop_expired(ledger)
            return ledger.execute("DELETE FROM reviews WHERE recorded_at < ?", [before.timestamp()]).rowcount

    def of_sessions(self, session_ids: Iterable[str]) -> list[Review]:
        with transaction(self._store) as ledger:
            return _select(ledger, _OF_SESSIONS, json.dumps(list(session_ids)))

    def forget_sessions(self, session_ids: Iterable[str], *, delete_reviews: bool) -> None:
        """Removes every trace of these sessions. A review that is kept holds only what was said in it."""
        chosen = json.dumps(list(session_ids))
        with transaction(self._store, "change") as ledger:
            kept = [] if delete_reviews else _select(ledger, _OF_SESSIONS, chosen)
            for table in ("reviews", "cards", "closed_sessions", "used_links"):
                ledger.execute(f"DELETE FROM {table} WHERE {_OF_SESSIONS}", [chosen])
            for review in kept:
                _insert(ledger, review.unlinked())

    def health(self) -> str | None:
        """Returns why the ledger cannot be read, or None."""
        try:
            self.reviews()
        except DebriefError as error:
            return str(error)
        return None


def _select(ledger: sqlite3.Connection, condition: str = "1", *parameters: str) -> list[Review]:
    sql = f"SELECT body FROM reviews WHERE {condition} ORDER BY recorded_at DESC, review_id"
    return [_REVIEW.decode(body) for [body] in ledger.execute(sql, parameters)]


def _insert(ledger: sqlite3.Connection, review: Review) -> Saved:
    if earlier := _select(ledger, "review_id = ?", review.review_id):
        if not review.says_the_same_as(earlier[0]):
            raise links.ConflictError(f"A different review is already saved as {review.review_id!r}.")
        return Saved("already_recorded", earlier[0])
    ledger.execute("INSERT INTO reviews VALUES (?, ?, ?, ?)", _row(review))
    _close(ledger, review)
    return Saved("recorded", review)


def _row(review: Review) -> list[object]:
    return [review.review_id, review.session_id, review.recorded_at.timestamp(), msgspec.json.encode(review)]


def _standing(ledger: sqlite3.Connection, review_id: str, recorded_at: datetime | None) -> Review:
    found = _select(ledger, "review_id = ?", review_id)
    if not found or recorded_at not in (None, found[0].recorded_at):
        raise links.ConflictError(f"The review {review_id!r} was changed or withdrawn meanwhile.")
    return found[0]


def _delete(ledger: sqlite3.Connection, review: Review) -> None:
    ledger.execute("DELETE FROM reviews WHERE review_id = ?", [review.review_id])
    _reopen(ledger, review.session_id)


def _reopen(ledger: sqlite3.Connection, session_id: str | None) -> None:
    ledger.execute(
        "DELETE FROM closed_sessions WHERE session_id = :id"
        " AND NOT EXISTS (SELECT 1 FROM reviews WHERE session_id = :id)",
        {"id": session_id},
    )


def _close(ledger: sqlite3.Connection, card: Card) -> None:
    links.drop_expired(ledger)
    links.use_up(ledger, card.review_id)
    if card.session_id:
        ledger.execute("INSERT OR IGNORE INTO closed_sessions VALUES (?)", [card.session_id])
