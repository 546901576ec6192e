"""The process that the hook starts: it ingests, writes the day's report, and notes what is new for each repository."""

import os
import sys
from datetime import datetime

import msgspec

from agent_debrief.core import private_files, words
from agent_debrief.core.errors import DebriefError
from agent_debrief.mcp_tools.hook.history import FAILURE, NEWS, REQUEST, set_lock
from agent_debrief.pipeline.store.layout import Store
from agent_debrief.pipeline.store.locking import write_lock
from agent_debrief.workspace import Workspace

_NEWS_OF = {"worked": "a change worked", "no_effect": "a change did not help"}


def serve_requests(store: Store, lock: int) -> None:
    """Runs until no request is left. Looking again after the lock is free catches one that came just before."""
    while (store.path / REQUEST).exists() and set_lock(lock, is_held=True):
        (store.path / REQUEST).unlink(missing_ok=True)
        try:
            _run(Workspace.of(store.path))
            (store.path / FAILURE).unlink(missing_ok=True)
        except Exception as error:  # Only our own errors, and the system's, are sure not to quote a transcript.
            reason = error if isinstance(error, DebriefError | OSError) else f"A bug ({type(error).__name__})."
            private_files.replace(store.path / FAILURE, f"{words.minute(datetime.now().astimezone())}: {reason}")
        if not (store.path / REQUEST).exists():
            set_lock(lock, is_held=False)


def last_failure(store: Store) -> str | None:
    file = store.path / FAILURE
    return file.read_text(encoding="utf-8", errors="replace") if file.is_file() else None


def _run(workspace: Workspace) -> None:
    from agent_debrief.workspace import fixing, reporting

    workspace.ingest()
    workspace, store = workspace._replace(ingests=False), workspace.store
    with workspace.open() as database:
        folders, fixes = fixing.by_repository(database)
    lines = [
        {
            f"{each.id}-{each.verdict}": f"{_NEWS_OF[each.verdict]} ({words.plain(each.title)})"
            for each in found.applied
            if each.verdict in _NEWS_OF
        }
        | {str(fix.id): f"a new fix for this repository ({words.plain(fix.title)})" for fix in found.fixes}
        for found in fixes
    ]
    with write_lock(store):  # Or else this could bring back what `forget` has just removed.
        if database.rows.manifest and not store.has_forgotten_since(database.rows.manifest):
            private_files.make_folder(store.cache_path)
            private_files.replace(store.path / NEWS, msgspec.json.encode({"folders": folders, "lines": lines}))
    if not (store.reports_path / str(datetime.now(workspace.settings.zone).date()) / "report.json").exists():
        reporting.report(workspace, store.reports_path, anonymize=False, synthetic=False)


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(10)
    serve_requests(Store(sys.argv[1]), sys.stdin.fileno())
