"""What a person had applied or dismissed, so that it can be judged and taken back. Each entry is a file, and a copy."""

from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from datetime import datetime
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from agent_debrief.core import private_files
from agent_debrief.core.errors import DamageError, DebriefError
from agent_debrief.pipeline.changes.drafts import Drafts
from agent_debrief.pipeline.changes.edits import Edit
from agent_debrief.pipeline.store import checksums
from agent_debrief.pipeline.store.layout import Store

FORMAT = 1


class Trouble(Struct, frozen=True):
    """What a change was made against, and which sessions could meet it."""

    title: str
    repository: str | None
    home: str | None  # As in `questions/homes.sql`.
    folder: str | None
    cause: str
    subject: str | None
    runtimes: list[str]
    labels: list[str]
    activities: list[str]
    least_size: float = 0  # A later session that has it smaller than this does not count as having met it.


class Change(Struct, frozen=True):
    id: str
    at: datetime
    trouble: Trouble | None = None  # None for the set-up of a client.
    edits: list[Edit] = []
    is_dismissed: bool = False
    is_pending: bool = False  # Its files may not be written yet.
    format: int = FORMAT

    def is_in_place(self, test: Callable[..., bool] = all) -> bool:
        """Returns whether its edits are still in their files. One that cannot be read does not have them."""
        with suppress(DebriefError):
            return test(edit.place(Drafts()) for edit in self.edits)
        return False


class Journal:
    def __init__(self, store: Store) -> None:
        self._store, self._folder = store, store.journal_path

    def entries(self) -> dict[str, Change]:
        """Returns the entries by id, oldest first. A change that was stopped before its first write is none."""
        found = (self._read(self._folder / f"{name}.json") for name in self._names())
        kept = (each for each in found if not each.is_pending or each.is_in_place(any))
        return {each.id: each for each in sorted(kept, key=lambda each: each.at)}

    def commit(self, change: Change, drafts: Drafts) -> None:
        """Writes the files. The entry goes first, so that no edit is ever without one."""
        with self._locked():
            drafts.check()
            if drafts.changed:
                self._write(replace(change, is_pending=True))
                drafts.write()
            self._write(change)

    def remove(self, change: Change, drafts: Drafts) -> None:
        """Writes the files, and then drops the entry."""
        with self._locked():
            drafts.write()
            for ending in ("copy", "json"):
                (self._folder / f"{change.id}.{ending}").unlink(missing_ok=True)

    def copy_to(self, other: Store) -> None:
        for change in self.entries().values():
            Journal(other)._write(change)

    def repair(self, move_aside: Callable[[Path], None]) -> list[str]:
        """Puts each damaged entry back from its copy, if that is whole. Returns the damaged files."""
        damaged = []
        for name in self._names():
            whole = []
            for file in (self._folder / f"{name}.{ending}" for ending in ("json", "copy")):
                try:
                    whole.append(self._read(file))
                except DamageError:
                    damaged.append(file.relative_to(self._store.path).as_posix())
                    move_aside(file)
            if len(whole) == 1:
                self._write(whole[0])
        return damaged

    def _names(self) -> list[str]:
        return sorted({file.stem for pattern in ("[!.]*.json", "[!.]*.copy") for file in self._folder.glob(pattern)})

    def _read(self, file: Path) -> Change:
        name = file.relative_to(self._store.path).as_posix()
        try:
            content = file.read_bytes()
        except OSError as error:
            raise self._store.unreadable(name, error) from error
        if not checksums.matches_checksum(content):
            raise self._store.damaged(f"{name} does not match its checksum")
        if msgspec.json.decode(content)["format"] > FORMAT:
            raise DebriefError(f"{file} was written by a newer Debrief: upgrade Debrief.")
        return msgspec.json.decode(content, type=Change)

    def _write(self, change: Change) -> None:
        private_files.make_folder(self._folder)
        content = checksums.with_checksum(msgspec.json.encode(change))
        for ending in ("json", "copy"):
            private_files.replace(self._folder / f"{change.id}.{ending}", content)

    def _locked(self) -> AbstractContextManager[object]:
        from filelock import FileLock

        self._store.create_folder()
        private_files.make_folder(self._folder)
        return FileLock(self._folder / ".lock", mode=0o600)
