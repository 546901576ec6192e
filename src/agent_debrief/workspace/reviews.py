"""Saves reviews with their sessions' figures, and lists and sums up those that the filters cover."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime

import msgspec

from agent_debrief.core.errors import DebriefError
from agent_debrief.pipeline.reviews.cards import Measurements, RatedCard, Review
from agent_debrief.pipeline.reviews.ledger import Ledger, Saved
from agent_debrief.queries.database import Database
from agent_debrief.queries.questions.reviews import ReviewSummary, covered_ids, summarize
from agent_debrief.workspace import Workspace, sessions


def save(workspace: Workspace, rated: RatedCard, hint: str | None = None, token: str | None = None) -> Saved:
    """Saves a review with its session's figures as they are now. `hint` may be that session's file."""
    return Ledger(workspace.store).save(_measured(workspace, rated, hint, None), token)


def replace(workspace: Workspace, changed: Review, recorded_at: datetime) -> Saved:
    """Saves new answers in place of those given at that time. The old figures stay only if the session is gone."""
    return Ledger(workspace.store).replace(_measured(workspace, changed, None, changed.measurements), recorded_at)


def _measured(workspace: Workspace, rated: RatedCard, hint: str | None, measurements: Measurements | None) -> Review:
    if rated.session_id and not sessions.is_path(rated.session_id):
        with suppress(sessions.NoSuchSessionError):
            session = sessions.analyze(workspace.under([]), [rated.session_id], hint=hint).sessions[0].session
            rated = msgspec.structs.replace(rated, session_id=session.session_id)
            measurements = msgspec.convert(session, Measurements, from_attributes=True)
    return Review.of(rated, measurements)


def covered_in(database: Database, saved: list[Review], job_type: str | None = None) -> list[Review]:
    ids = covered_ids(database, job_type)
    return [review for review in saved if review.review_id in ids]


def covered(workspace: Workspace, job_type: str | None) -> list[Review]:
    """Returns the covered reviews, newest first."""
    ledger = Ledger(workspace.store)
    if not workspace.scope.is_narrowed and job_type is None:  # This works even if the store's tables are damaged.
        return ledger.reviews()
    if workspace.scope.is_narrowed:
        workspace.refresh()
    with workspace.open() as database:
        return covered_in(database, ledger.reviews(), job_type)


def named(workspace: Workspace, names: Iterable[str]) -> list[Review]:
    """Returns the review that each name stands for: its id, or else the start of that or of its session's."""
    reviews, found = Ledger(workspace.store).reviews(), {}
    for name in names:
        fitting = [each for each in reviews if each.review_id == name] or [
            each
            for each in reviews
            if name and (each.review_id.startswith(name) or (each.session_id or "").startswith(name))
        ]
        if not fitting:
            raise DebriefError(f"There is no review {name!r} in {workspace.store.ledger_path}.")
        if len(fitting) > 1:
            examples = " and ".join(each.review_id for each in fitting[:2])
            raise DebriefError(f"{len(fitting)} reviews fit {name!r}, such as {examples}: give more.")
        found[fitting[0].review_id] = fitting[0]
    return list(found.values())


def summary_of(workspace: Workspace, job_type: str | None) -> ReviewSummary:
    # A review holds its own figures. Only filters and trials need sessions, and trials are not worth a first ingest.
    if workspace.scope.is_narrowed:
        workspace.refresh()
    elif workspace.store.exists():
        try:
            workspace.refresh()
        except DebriefError as error:  # A root that has gone missing must not hide the reviews.
            workspace.listener.tell(f"The newest trials may be left out. {error}")
    return workspace._replace(ingests=False).ask(summarize, job_type)
