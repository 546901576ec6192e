"""Gives each page the store as it is now. What takes long to work out is kept until the store changes."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any, NamedTuple, TypeVar

from agent_debrief.queries.database import Database
from agent_debrief.queries.questions.fixes import recurrences
from agent_debrief.queries.questions.sessions import names_of
from agent_debrief.reports.dated.page import Page
from agent_debrief.reports.fixes.document import FixesText
from agent_debrief.reports.fixes.listing import Fixes, listed
from agent_debrief.workspace import Workspace, missing_work, reporting

T = TypeVar("T")
_ALL_EXAMPLES = 10**9


class Snapshot(NamedTuple):
    database: Database
    notices: list[str]
    kept: dict[str, Any]

    @property
    def fixes(self) -> FixesText:
        return FixesText(self._fixes(), repositories=names_of(self.database, "repository"))

    @property
    def page(self) -> Page:
        return self._once(
            "page", lambda: Page(reporting.build(self.database, self._fixes(), with_reviews=False).report)
        )

    def _fixes(self) -> Fixes:
        return self._once("fixes", lambda: listed(recurrences(self.database, _ALL_EXAMPLES)))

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
                state = database.rows.manifest or object(), datetime.now(database.zone).date()
                if state != self._state:
                    self._state, self._kept = state, {}
                yield Snapshot(database, list(filter(None, [why_stale, missing_work(database)])), self._kept)
