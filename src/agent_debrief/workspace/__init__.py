"""The use cases. Commands, the Python API, the MCP tools and the pages each hand one of them a `Workspace`.

This module keeps the store up to date and opens it. Each module beside it holds one group of use cases, so that a
command imports only what it needs.
"""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Concatenate, NamedTuple, ParamSpec, Self, TypeVar

from msgspec.structs import replace

from agent_debrief.core.errors import BusyError, UnwritableError
from agent_debrief.core.settings import Settings, load_settings
from agent_debrief.pipeline.ingest import incremental
from agent_debrief.pipeline.ingest.discovery import default_roots, named_roots
from agent_debrief.pipeline.store.layout import Store
from agent_debrief.queries.scope import EVERYTHING, Scope

if TYPE_CHECKING:
    from agent_debrief.pipeline.store.command_rules import KeptNames
    from agent_debrief.queries.database import Database

P = ParamSpec("P")
T = TypeVar("T")
Place = str | os.PathLike[str]
BUSY = "Another ingest is running; this shows the store as it was before."


def _ignore(*_: object) -> None:
    pass


class Listener(NamedTuple):
    """Where warnings and progress go. By default, nowhere."""

    tell: Callable[[str], None] = _ignore
    # Gives, for the length of an ingest, a function that takes the bytes read and their total.
    progress: Callable[[], AbstractContextManager[Callable[[int, int], None]]] = lambda: nullcontext(_ignore)


class Workspace(NamedTuple):
    """A store, the settings, and the sessions that are covered."""

    store: Store
    settings: Settings
    scope: Scope = EVERYTHING
    ingests: bool = True  # If not, the store is used as it is.
    listener: Listener = Listener()

    @classmethod
    def of(
        cls,
        store: Place | None = None,
        roots: Place | Iterable[Place] = (),
        *,
        tz: str | None = None,
        loop_threshold: int | None = None,
        loop_window: str | None = None,
        **filters: str | date | None,
    ) -> Self:
        """Returns the workspace that the shared options ask for. The settings file supplies what they leave out."""
        settings = load_settings().overridden(timezone=tz, loop_threshold=loop_threshold, loop_window=loop_window)
        folders = named_roots([roots] if isinstance(roots, str | os.PathLike) else roots)
        return cls(Store(store), settings, Scope.parse(folders, settings, **filters))

    @property
    def folders(self) -> Sequence[Path]:
        """Where transcripts are looked for."""
        return self.scope.roots or default_roots(self.settings)

    @property
    def store_flags(self) -> list[str]:
        """What a command that is suggested to the person needs, in order to use this store."""
        return (
            []
            if self.store.path == Store().path
            else ["--store", str(self.store.path), *["--no-ingest"] * (not self.ingests)]
        )

    def under(self, roots: Iterable[Path]) -> Self:
        """Returns this workspace for all the sessions under other roots; with none, for the whole store."""
        return self._replace(scope=Scope(roots=tuple(roots)))

    def ingest(
        self, *, workers: int | None = None, scheduler: str | None = None, rebuild: bool = False, wait: bool = True
    ) -> incremental.IngestResult:
        """Reads what is new under the roots. Without `wait`, raises BusyError if another writer has the store."""

        def on_busy() -> None:
            if not wait:
                raise BusyError
            self.say_waiting()

        with self.listener.progress() as on_progress:
            result = incremental.ingest(
                self.store,
                self.settings,
                self.scope.roots,
                workers=workers,
                scheduler=scheduler,
                rebuild=rebuild,
                on_progress=on_progress,
                on_busy=on_busy,
                on_stricter_rules=self.redact_reports,
            )
        if result.problems:
            self.listener.tell(f"Files or lines skipped: {result.problems:,}; see `debrief doctor`.")
        return result

    def refresh(self, *, wait: bool = False) -> None:
        """Ingests what is new, unless told not to. Tells the listener if the store had to stay as it was."""
        if reason := self.catch_up(wait=wait):
            self.listener.tell(reason)

    def catch_up(self, *, wait: bool = False) -> str | None:
        """Ingests what is new, unless told not to. Without `wait` it may give up, and then returns why."""
        try:
            if self.ingests:
                self.ingest(wait=wait)
        except BusyError:
            return BUSY
        except UnwritableError as error:
            if not self.store.exists():
                raise
            if wait:
                raise UnwritableError(f"{error} With --no-ingest, it is used as it is.") from error
            return f"{error} This shows it as it is, without the newest work."
        return None

    def redact_reports(self, kept: "KeptNames") -> None:
        """Takes out of the store's earlier reports the names that the store no longer keeps."""
        from agent_debrief.workspace.redacting import redact_reports

        redact_reports(self, kept)

    def say_waiting(self) -> None:
        self.listener.tell(f"Waiting for another writer to finish with {self.store.path}.")

    @property
    def has_usual_rules(self) -> bool:
        """Whether no flag changes how the settings judge a session."""
        return replace(self.settings, timezone=None) == replace(load_settings(), timezone=None)

    def open(self, *, saves: bool = True) -> "Database":
        """Returns a database of the covered sessions, as they are stored now. Without `saves`, it writes nothing."""
        from agent_debrief.queries.database import Database

        return Database.of_store(self.store, self.settings, self.scope, saves=saves and self.has_usual_rules)

    def ask(self, question: Callable[Concatenate["Database", P], T], *arguments: P.args, **options: P.kwargs) -> T:
        """Reads what is new, and returns a question's answer. Tells the listener if some work is missing from it."""
        self.refresh()
        with self.open() as database:
            self.warn_of_missing_work(database)
            return question(database, *arguments, **options)

    def warn_of_missing_work(self, database: "Database") -> None:
        if warning := missing_work(database):
            self.listener.tell(warning)


def missing_work(database: "Database") -> str | None:
    """Returns a warning if some source under the roots could not be read."""
    from agent_debrief.queries.questions.maintenance import unread_sources

    if not (count := unread_sources(database)):
        return None
    sources = "1 transcript or database" if count == 1 else f"{count:,} transcripts or databases"
    return f"These figures may be too low: {sources} could not be read in full. See `debrief doctor`."
