"""Removes sessions for good: from the ledger, the reports and the store."""

from collections.abc import Callable, Sequence
from time import monotonic

from agent_debrief.core.errors import DebriefError
from agent_debrief.core.words import counted
from agent_debrief.pipeline.anonymizer import Anonymizer
from agent_debrief.pipeline.reviews.ledger import Ledger
from agent_debrief.pipeline.store import damaged_files
from agent_debrief.pipeline.store import forgetting as stored
from agent_debrief.pipeline.store.transaction import transaction
from agent_debrief.queries.questions import maintenance, sessions
from agent_debrief.queries.questions.report import session_rows
from agent_debrief.queries.questions.sessions import Session
from agent_debrief.queries.scope import parse_moment
from agent_debrief.reports.dated import forgetting as reported
from agent_debrief.workspace import Workspace
from agent_debrief.workspace.sessions import stored_place

_QUIET_SECONDS = 2


def choose(workspace: Workspace, ids: Sequence[str], older_than: str | None) -> list[Session]:
    """Returns the covered sessions that have one of these ids, if any are given, and ended before that moment."""
    before = None if older_than is None else parse_moment(older_than, workspace.settings.zone)
    workspace.refresh(wait=True)  # What is not in the store yet would otherwise arrive with the next ingest.
    with workspace.open() as database:
        named = {stored_place(database, prefix).session_id for prefix in ids}
        found = [each for each in sessions.listed(database) if not ids or each.session_id in named]
    return [each for each in found if before is None or (each.ended_at is not None and each.ended_at < before)]


def forget(workspace: Workspace, session_ids: Sequence[str], *, delete_reviews: bool) -> None:
    """Removes these sessions. The store goes last: if this is cut short, they can still be named to try again."""
    store, tell, progress = workspace.store, workspace.listener.tell, _Progress(workspace.listener.tell)
    try:
        with transaction(store, workspace.say_waiting) as change, workspace.under([]).open(saves=False) as database:
            reported.refuse_newer_reports(store.reports_path)
            owned = maintenance.owned_by(database, session_ids)
            ids = {*session_ids, *owned.transcript_ids}
            stored.forget(change, ids, owned.rows)
            change.write_parts()  # This needs the most room, so a full disk shows before anything is gone.
            reviews = len(Ledger(store).of_sessions(session_ids))
            Ledger(store).forget_sessions(session_ids, delete_reviews=delete_reviews)
            if reviews:
                progress.reviews = f"{'deleted' if delete_reviews else 'unlinked'} {counted(reviews, 'review')}"
            forgotten = reported.Forgotten(session_ids, owned.projects, Anonymizer(change.manifest.salt))
            rows = session_rows(database.of_sessions([]))
            reported.forget_sessions(store.reports_path, forgotten, rows, progress.after_report)
            deleted = damaged_files.delete_tables(store) + damaged_files.delete_mentions(store, ids)
    except DebriefError as error:
        raise DebriefError(f"{error} {progress.so_far()}") from error
    except KeyboardInterrupt:
        tell(progress.so_far())
        raise
    if deleted:
        tell(f"Deleted {counted(deleted, 'damaged file')} in {store.damaged_path} that may have held these sessions.")


class _Progress:
    """Knows what a `forget` has done so far, and says so while it takes long."""

    def __init__(self, tell: Callable[[str], None]) -> None:
        self.reviews: str | None = None
        self._tell, self._reports, self._told_at = tell, 0, monotonic()

    def after_report(self, step: reported.ReportOutcome) -> None:
        self._reports += step.is_changed
        if step.is_deleted_as_damaged:
            self._tell(f"Deleted the report in {step.day}: it is damaged, and held a forgotten session.")
        if monotonic() - self._told_at >= _QUIET_SECONDS:
            self._tell(f"Went through {step.number:,} of {counted(step.total, 'report')}.")
            self._told_at = monotonic()

    def so_far(self) -> str:
        reports = f"rewritten {counted(self._reports, 'report')}" if self._reports else None
        done = [each for each in (self.reviews, reports) if each]
        had = f", but `forget` had already {' and '.join(done)}" if done else ""
        return f"The sessions are still in the store{had}. Run it again to finish."
