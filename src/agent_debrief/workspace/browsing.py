"""Gives each page the store as it is now. What takes long to work out is kept until the store changes."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any, NamedTuple, TypeVar

from agent_debrief.pipeline.changes.journal import Journal
from agent_debrief.queries.database import Database
from agent_debrief.queries.questions.fixes import Recurrences, recurrences
from agent_debrief.queries.variables import MOST_EXAMPLES
from agent_debrief.reports.dated.page import Page
from agent_debrief.reports.fixes.listing import Fixes, filtered
from agent_debrief.workspace import Workspace, fixing, missing_work, reporting

T = TypeVar("T")


class Snapshot(NamedTuple):
    database: Database
    notices: list[str]
    kept: dict[str, Any]

    @property
    def recurring(self) -> Recurrences:
        return self._once("recurring", lambda: recurrences(self.database, MOST_EXAMPLES))

    def fixes(self, repository: str | None) -> Fixes:
        """Returns the fixes of one repository, or of all."""
        if not repository:
            return self._fixes()
        rows = [row for row in self.recurring.rows if row.repository == repository]
        found = fixing.fixes(self.database, None, self.recurring._replace(rows=rows))
        return filtered(found, lambda entry: entry.repository == repository)

    @property
    def page(self) -> Page:
        return self._once(
            "page", lambda: Page(reporting.build(self.database, self._fixes(), with_reviews=False).report)
        )

    def _fixes(self) -> Fixes:
        return self._once("fixes", lambda: fixing.fixes(self.database, None, self.recurring))

    def _once(self, name: str, make: Callable[[], T]) -> T:
        value: T = self.kept[name] if name in self.kept else self.kept.setdefault(name, make())
        return value


class Browser:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._lock = workspace, threading.Lock()
        self._state: object = None
        self._kept: dict[str, Any] = {}

    @contextmanager
    def snapshot(self) -> Iterator[Snapshot]:
        """Reads what is new, and opens the store for one thread at a time."""
        with self._lock:
            why_stale = self._workspace.catch_up()
            with self._workspace.open() as database:
                changes = [(each, each.is_in_place()) for each in Journal(self._workspace.store).entries().values()]
                state = database.rows.manifest or object(), datetime.now(database.zone).date(), changes
                if state != self._state:
                    self._state, self._kept = state, {}
                yield Snapshot(database, list(filter(None, [why_stale, missing_work(database)])), self._kept)
