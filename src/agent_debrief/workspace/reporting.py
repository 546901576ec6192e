"""Makes the day's report, and decides where it may be written."""

import os
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from pathlib import Path

from agent_debrief.core.errors import DebriefError
from agent_debrief.core.settings import load_settings
from agent_debrief.pipeline.ingest.discovery import refuse_writing_under
from agent_debrief.pipeline.store.layout import Manifest
from agent_debrief.pipeline.store.locking import write_lock
from agent_debrief.reports.dated.contents import Report
from agent_debrief.reports.fixes import find_fixes
from agent_debrief.workspace import Workspace


def report(workspace: Workspace, folder: Path | None, *, anonymize: bool, synthetic: bool) -> Report:
    """Returns the day's report. If there is a folder and any session, also writes it there."""
    workspace.refresh(wait=True)
    manifest = workspace.store.manifest()
    with _loading_renderers() as loaded, workspace.open_for_figures() as database:
        try:
            database.prepare(["stored.reviews"])
        except DebriefError as error:
            workspace.listener.tell(f"{error} The reviews are left out.")
            database.do_without_reviews()
        database.prepare(["steps.totals_with_findings", "steps.cache_misses"])
        loaded.result()
        from agent_debrief.reports.dated import archive, dated_report

        counted, anonymizer = dated_report.build(database, synthetic=synthetic), None
        if anonymize:
            from agent_debrief.pipeline.anonymizer import Anonymizer
            from agent_debrief.reports.dated.anonymizing import anonymized

            counted = anonymized(counted, anonymizer := Anonymizer(manifest.salt))
        counted = dated_report.with_fixes(counted, find_fixes(database, anonymizer=anonymizer))
    if not (counted.report.sessions and folder):
        return counted.report
    with _guard_against_forget(workspace, folder, manifest):
        return archive.publish(folder, counted)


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
    own, usual = workspace.settings, load_settings()
    has_usual_rules = (own.loop_threshold, own.loop_window) == (usual.loop_threshold, usual.loop_window)
    return has_usual_rules and not workspace.scope.is_narrowed


@contextmanager
def _loading_renderers() -> Iterator[Future[None]]:
    """Loads Polars and the templates on a thread. That takes half a second, which fits into the wait for DuckDB."""
    import agent_debrief.queries.database  # noqa: F401 - both threads need it.

    def load() -> None:
        from agent_debrief.reports.dated import archive, report_html  # noqa: F401

        report_html.compile_templates()

    with ThreadPoolExecutor(1) as pool:
        yield pool.submit(load)


@contextmanager
def _guard_against_forget(workspace: Workspace, folder: Path, read: Manifest) -> Iterator[None]:
    """Raises if `forget` has run since the store was read, since the report would bring those sessions back."""
    store = workspace.store
    is_in_store = folder.resolve().is_relative_to(store.path.resolve())
    with write_lock(store, workspace.say_waiting) if is_in_store else nullcontext():
        if store.manifest().tables.get("forgotten") != read.tables.get("forgotten"):
            raise DebriefError("Sessions were forgotten while this report was made: run it again.")
        yield
