"""Made-up reviews of made-up sessions, in which a problem makes a finished job less likely."""

from datetime import UTC, datetime, timedelta
from random import Random

import msgspec

from agent_debrief.core.settings import Settings
from agent_debrief.pipeline.reviews.cards import GAP_REASONS, Measurements, RatedCard, Ratings, Review
from agent_debrief.pipeline.reviews.ledger import Ledger
from agent_debrief.pipeline.store.layout import Store
from agent_debrief.queries.database import Database
from agent_debrief.queries.questions.sessions import Session, listed

_STILL_WAITING = 8
_JOBS = [
    (
        "bug_fix",
        "Stop refunds from being counted twice",
        "Made the refund handler idempotent",
        "Each refund is booked once",
    ),
    (
        "bug_fix",
        "Fix the rounding of tax on invoices",
        "Moved the sums to decimal arithmetic",
        "Totals match to the cent",
    ),
    (
        "feature",
        "Let customers export their orders",
        "Added a paged CSV export",
        "Orders download from the account page",
    ),
    (
        "feature",
        "Retry webhooks that time out",
        "Added a retry queue with backoff",
        "Failed deliveries are tried five times",
    ),
    (
        "refactor",
        "Split the search module by source",
        "Moved each source behind one interface",
        "Same results, half the code",
    ),
    ("tests", "Cover the quota limits", "Added cases at and around each limit", "Every limit has a test"),
]


def write_reviews(store: Store, settings: Settings) -> None:
    """Reviews some of the store's sessions, and leaves the newest waiting."""
    with Database.of_store(store, settings) as database:
        sessions = listed(database)[_STILL_WAITING:]
    drawn = ((session, Random(session.session_id)) for session in sessions)
    Ledger(store).save_all(
        _review(session, random) for session, random in drawn if random.random() < (0.7 if session.problems else 0.3)
    )


def _review(session: Session, random: Random) -> Review:
    job_type, task, action, result = random.choice(_JOBS)
    is_done = random.random() < (0.2 if session.ended_green is False else 0.55 if session.problems else 0.9)
    rated = RatedCard(
        review_id=f"demo-{session.session_id[-8:]}",
        job_type=job_type,
        task=task,
        action=action,
        result=result,
        verification="self_reported",
        context={"runtime": session.runtime, "model": session.model},
        session_id=session.session_id,
        completion="yes" if is_done else "no",
        ratings=Ratings(*(random.randint(3, 5) if is_done else random.randint(1, 3) for _ in range(4))),
        gap_reasons=[] if is_done else [random.choice(GAP_REASONS)],
    )
    measurements = msgspec.convert(session, Measurements, from_attributes=True)
    return Review.of(rated, measurements, (session.ended_at or datetime.now(UTC)) + timedelta(minutes=5))
