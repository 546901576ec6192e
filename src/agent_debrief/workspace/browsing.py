"""Keeps one snapshot of the store open, and caches what is computed from it, so that pages come quickly."""

import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from functools import cached_property

from agent_debrief.queries import answers
from agent_debrief.reports.dated import dated_report
from agent_debrief.reports.dated.contents import Report
from agent_debrief.reports.fixes import Fixes, find_fixes
from agent_debrief.workspace import Workspace, missing_work

# Each new snapshot takes seconds in a store this large, and an agent at work would cause one for every page.
_MANY_SESSIONS, _PAUSE_SECONDS = 500, 60
_ALL_EXAMPLES = 10**9


class Snapshot:
    def __init__(self, workspace: Workspace, held: ExitStack) -> None:
        self.database = held.enter_context(workspace.open())
        self.why_stale: str | None = None  # Set while what is new cannot be read into the store.
        self.missing_work = missing_work(self.database)

    @cached_property
    def is_large(self) -> bool:
        return len(answers.newest_session_ids(self.database, _MANY_SESSIONS)) == _MANY_SESSIONS

    @cached_property
    def fixes(self) -> Fixes:
        return find_fixes(self.database, examples=_ALL_EXAMPLES)

    @cached_property
    def report(self) -> Report:
        return dated_report.with_fixes(dated_report.build(self.database, with_reviews=False), self.fixes).report


class Browser:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._lock, self._held = workspace, threading.Lock(), ExitStack()
        self._snapshot: Snapshot | None = None
        self._state: object = None
        self._refreshed_at = 0.0

    @contextmanager
    def snapshot(self) -> Iterator[Snapshot]:
        """Reads what is new, and lends the snapshot to one thread at a time."""
        workspace, path = self._workspace, self._workspace.store.manifest_path
        with self._lock:
            why_stale, is_recent = None, time.monotonic() - self._refreshed_at < _PAUSE_SECONDS
            if not (is_recent and self._snapshot and self._snapshot.is_large):
                why_stale, self._refreshed_at = workspace.catch_up(), time.monotonic()
            state = path.read_bytes() if path.exists() else None, datetime.now(workspace.settings.zone).date()
            if self._snapshot is None or state != self._state:
                self._snapshot = None
                self._held.close()
                self._snapshot, self._state = Snapshot(workspace, self._held), state
            self._snapshot.why_stale = why_stale
            yield self._snapshot
