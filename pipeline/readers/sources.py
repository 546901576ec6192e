"""What a reader reads, and how a runtime finds it. Every run imports this, also one that reads nothing."""

import os
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote
from zlib import crc32

from agent_debrief.pipeline.readers import PACKAGES

JSON_LINES = r"(?!journal\.jsonl$).*\.jsonl(?:\.(?:zst|gz|xz|bz2))?"
SNIFFED_BYTES = 4096
KNOWN_UNREADABLE = "unreadable:"  # Opens the stamp of a source that cannot be read, and need not be tried again.


class UnreadableError(Exception):
    """A source cannot be read. The message says why, and quotes nothing from it."""

    def __init__(self, reason: str, about_session: str | None = None) -> None:
        super().__init__(reason)
        self.about_session = about_session  # Nothing is missed if this session is read from elsewhere.


class Source(NamedTuple):
    """One unit of reading: a file, a tree of files, or one session of a database."""

    path: str
    size: int = 0
    stamp: str = ""  # Differs whenever the content may. It is empty for a source that must be tried again.
    runtime: str | None = None  # Without one, the file's records tell who wrote it.
    key: str | None = None  # Which part of the file it is.
    error: str | None = None  # Why it cannot be read.
    appended: tuple[bytes, ...] = ()  # Records to read as if they stood at its end.
    sequels: tuple["Source", ...] = ()  # The files in which its transcript goes on, in order.
    is_guess: bool = False  # Whether it may well be another program's file, which is then no problem.
    piped: bytes | None = None  # Its content, if it came through a pipe.
    is_in_own_folder: bool = False  # Whether it lies in a runtime's own folder, where any record may be work.

    @property
    def files(self) -> list["Source"]:
        """This source and its sequels, each on its own. They share one stamp, since they are read together."""
        if not self.sequels:
            return [self]
        return [each._replace(stamp=self.stamp, runtime=None, sequels=()) for each in (self, *self.sequels)]

    @property
    def address(self) -> str:
        """The path by which the store knows it. A key is written like a file's name in a folder."""
        return self.path if self.key is None else os.path.join(self.path, quote(self.key, safe=""))


class Locator(NamedTuple):
    """How a runtime finds its sources. Each runtime's package has one, named `LOCATOR`."""

    default_roots: Callable[[], list[Path]] = list  # A format may have no folder of its own.
    file_names: str = JSON_LINES  # A pattern for the whole name of a file that may be the runtime's.
    # Given such a file, returns the sources in it, each with its runtime; None if the file is another program's.
    sources_in: Callable[[Source], list[Source] | None] | None = None
    # For a runtime that spreads a transcript over files: a pattern for their whole names. The group `id` is the same in
    # all, and `part` (which the first may lack) and then `time` put them in order.
    series: str | None = None
    # A pattern for the first bytes of a JSON file of any name that may be the runtime's.
    marks: bytes | None = None
    # For what a runtime prints: a pattern for a file's first bytes, whose group is the same in all runs of a session.
    run_id: bytes | None = None
    # Given a folder and the names in it, returns those that hold no transcript or are read with another.
    passes_over: Callable[[str, Collection[str]], Iterable[str]] | None = None


def stamp_of(*paths: str | os.PathLike[str]) -> str:
    """Returns a short stamp for files that a source is read with, and that need not exist."""
    states = []
    for path in paths:
        with suppress(OSError):
            info = os.stat(path)
            states.append((os.fspath(path), info.st_size, info.st_mtime_ns, info.st_ctime_ns))
    return f"{crc32(ascii(states).encode()):x}"


def locators() -> dict[str, Locator]:
    """Returns each format's locator, by the format's name."""
    return {name: import_module(package).LOCATOR for name, package in PACKAGES.items()}


def file_at(address: str) -> str | None:
    """Returns the file that holds the source at this address, or None if that file is gone."""
    if os.path.exists(address):
        return address
    return holder if os.path.isfile(holder := os.path.dirname(address)) else None


def failure_reason(error: Exception) -> str:
    """Returns why a source could not be read, without the error's own text, which may quote it.

    With DEBRIEF_TRACEBACK set, also prints the traceback of what may be a bug.
    """
    if isinstance(error, UnreadableError):
        return str(error)
    if isinstance(error, OSError):
        return f"cannot be read: {error.strerror}"
    if os.environ.get("DEBRIEF_TRACEBACK"):
        import traceback

        traceback.print_exception(error)
    return f"the reader failed with {type(error).__name__} (DEBRIEF_TRACEBACK=1 debrief analyze FILE shows where)"
