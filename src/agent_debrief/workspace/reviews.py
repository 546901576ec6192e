"""Lists and sums up the reviews that the filters cover."""

from collections.abc import Iterable

from agent_debrief.core.errors import DebriefError
from agent_debrief.pipeline.reviews.cards import Review
from agent_debrief.pipeline.reviews.ledger import Ledger
from agent_debrief.queries import review_lists
from agent_debrief.reports.review_summary import ReviewSummary, summarize
from agent_debrief.workspace import Workspace


def covered(workspace: Workspace, job_type: str | None) -> list[Review]:
    """Returns the covered reviews, newest first."""
    ledger = Ledger(workspace.store)
    if not workspace.scope.is_narrowed and job_type is None:  # This works even if the store's tables are damaged.
        return ledger.reviews()
    if workspace.scope.is_narrowed:
        workspace.refresh()
    with workspace.open() as database:
        return review_lists.covered(database, ledger, review_lists.job_type_as_saved(database, job_type))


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
    with workspace.open_for_figures() as database:
        return summarize(database, review_lists.job_type_as_saved(database, job_type))
