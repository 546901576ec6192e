"""Makes the day's report, and decides where it may be written."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from datetime import datetime
from hashlib import blake2b
from pathlib import Path

import msgspec
from msgspec.structs import replace

from agent_debrief import __version__
from agent_debrief.core import versions
from agent_debrief.core.errors import DebriefError
from agent_debrief.pipeline.ingest.discovery import refuse_writing_under
from agent_debrief.pipeline.reviews.ledger import Ledger
from agent_debrief.pipeline.store.layout import Manifest, usual_path
from agent_debrief.pipeline.store.locking import write_lock
from agent_debrief.queries.database import Database
from agent_debrief.queries.questions import maintenance, reviews, sessions, story
from agent_debrief.queries.questions.analysis import analyses
from agent_debrief.queries.questions.fixes import recurrences
from agent_debrief.queries.questions.report import session_rows
from agent_debrief.reports.dated import archive
from agent_debrief.reports.dated.contents import Coverage, Report, ReportMetadata, Rules
from agent_debrief.reports.dated.counting import ReportWithRows, figures
from agent_debrief.reports.fixes.listing import Fixes, listed
from agent_debrief.reports.sessions.timeline import segments
from agent_debrief.reports.stats.comparison import recent_period
from agent_debrief.workspace import Workspace, fixing


def report(workspace: Workspace, folder: Path | None, *, anonymize: bool, synthetic: bool) -> Report:
    """Returns the day's report. If there is a folder and any session, also writes it there."""
    workspace.refresh(wait=True)
    manifest = workspace.store.manifest()
    with workspace.open() as database:
        workspace.warn_of_missing_work(database)
        if fault := Ledger(workspace.store).health():
            workspace.listener.tell(f"{fault} The reviews are left out.")
            database.reviews = []
        recurring = recurrences(database)
        counted = build(database, None if anonymize else fixing.fixes(database, None, recurring), synthetic=synthetic)
    if anonymize:
        from agent_debrief.pipeline.anonymizer import Anonymizer
        from agent_debrief.reports.dated.anonymizing import anonymized

        counted = anonymized(counted, anonymizer := Anonymizer(manifest.salt))
        shared = listed(recurring._replace(rows=[anonymizer.record(row) for row in recurring.rows]))
        counted = counted._replace(report=replace(counted.report, fixes=shared))
    if not (counted.report.sessions and folder):
        return counted.report
    with _guard_against_forget(workspace, folder, manifest):
        return archive.publish(folder, counted)


def build(
    database: Database, fixes: Fixes | None, *, synthetic: bool = False, with_reviews: bool = True
) -> ReportWithRows:
    """Returns the day's report. What moved its numbers is left for the archive."""
    rows, zone, store = session_rows(database), database.zone, database.store
    today = datetime.now(zone).date()
    worst = sessions.worst_ids(database, recent_period(rows, today, zone).start)
    calls = story.timeline(chosen := database.of_sessions(worst))
    reviewed = reviews.reviewed_sessions(database) if with_reviews else []
    place = str(store.path) if store and store.path != usual_path() else None
    report = Report(
        **figures(rows, today, zone.key),
        timezone=zone.key,
        worst_sessions=sorted(analyses(chosen), key=lambda each: worst.index(each.session_id)),
        ingest_problems=len(maintenance.ingest_problems(database)),
        edition=ReportMetadata(
            today, __version__, synthetic, Coverage.of(database.scope), _rules(database), versions.REPORT_FORMAT, place
        ),
        fixes=fixes,
        movement=None,
        timelines={key: segments(call for call in calls if call.session_id == key) for key in worst},
        reviews=reviews.summarize(database) if reviewed else None,
    )
    return ReportWithRows(report, rows, list(filter(None, reviewed)))


def default_folder(workspace: Workspace, *, anonymize: bool) -> Path | None:
    """Returns the store's own folder of reports, if this run may write there."""
    return workspace.store.reports_path / ("anonymized" if anonymize else "") if _is_whole(workspace) else None


def named_folder(workspace: Workspace, out: str, *, anonymize: bool, synthetic: bool) -> Path:
    """Returns the folder that the user named. Raises if this run must not write there."""
    if not out:
        raise DebriefError("--out needs a folder's name.")
    folder = Path(os.path.expanduser(out)).resolve()
    if folder.exists() and not folder.is_dir():
        raise DebriefError(f"--out needs a folder, and {folder} is a file.")
    refuse_writing_under(folder, workspace.settings, workspace.scope.roots)
    if synthetic and folder.is_relative_to(workspace.store.path.resolve()):
        raise DebriefError(f"The demo writes nothing into the store at {workspace.store.path}.")
    if folder == workspace.store.reports_path.resolve() and (anonymize or not _is_whole(workspace)):
        raise DebriefError(f"{folder} is for the nightly report of the whole store: give --out another folder.")
    return folder


def _is_whole(workspace: Workspace) -> bool:
    """Returns whether the run covers and judges what the nightly one does."""
    return workspace.has_usual_rules and not workspace.scope.is_narrowed


def _rules(database: Database) -> Rules:
    settings = database.settings
    own = msgspec.json.encode([settings.prices, settings.test_commands], order="sorted")
    return Rules(
        reader_rules=versions.READER_RULES,
        query_rules=versions.QUERY_RULES,
        prices=database.rows.prices().version or None,
        loop_threshold=settings.loop_threshold,
        loop_window=settings.loop_window,
        own_settings=blake2b(own, digest_size=3).hexdigest() if settings.prices or settings.test_commands else None,
    )


@contextmanager
def _guard_against_forget(workspace: Workspace, folder: Path, read: Manifest) -> Iterator[None]:
    """Raises if `forget` has run since the store was read, since the report would bring those sessions back."""
    store = workspace.store
    is_in_store = folder.resolve().is_relative_to(store.path.resolve())
    with write_lock(store, workspace.say_waiting) if is_in_store else nullcontext():
        if store.has_forgotten_since(read):
            raise DebriefError("Sessions were forgotten while this report was made: run it again.")
        yield
