"""Finds the sources under some roots, following links, each file once."""

import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from importlib import import_module
from pathlib import Path

from agent_debrief.core.errors import DebriefError
from agent_debrief.core.settings import Settings
from agent_debrief.pipeline.ingest.finder import Finder
from agent_debrief.pipeline.readers import PACKAGES
from agent_debrief.pipeline.readers.sources import Locator, Source, failure_reason, file_at


def named_roots(roots: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """Returns the roots as absolute paths. Each must exist."""
    paths = [Path(os.path.expanduser(root)) for root in roots]
    for path in paths:
        if not os.path.exists(path):
            raise DebriefError(f"No such file or folder: {path}")
    return list(dict.fromkeys(path.resolve() for path in paths))


def runtime_roots() -> list[Path]:
    """Returns the runtimes' own folders, whether or not they exist."""
    return [root.resolve() for locator in _locators() for root in locator.default_roots()]


def default_roots(settings: Settings) -> list[Path]:
    return named_roots(settings.roots) if settings.roots else runtime_roots()


def refuse_writing_under(target: Path, settings: Settings, roots: Iterable[Path] = ()) -> None:
    """Raises if the target lies in a transcript folder. A root that holds the whole home folder is not one."""
    target, home = target.resolve(), Path.home().resolve()
    configured = (Path(root).expanduser().resolve() for root in settings.roots)
    for root in (*roots, *configured, *runtime_roots()):
        if target.is_relative_to(root) and not home.is_relative_to(root):
            raise DebriefError(f"Will not write to {target}, which is inside the transcript folder {root}.")


def discover(roots: Sequence[Path]) -> list[Source]:
    """Returns the sources under the roots. A file that is named directly counts whatever its name is.

    A root may also be the address of one source in a file, such as a session of a database.
    """
    finder = Finder(_locators())
    # Several files may lead to one source, as to a database that they share.
    found = list({source.address: source for source in _sources(roots, finder)}.values())
    for root in map(str, roots):
        if (holder := file_at(root)) not in (None, root):
            found += (source for source in _sources([Path(str(holder))], finder) if source.address == root)
    return found


def _sources(roots: Sequence[Path], finder: Finder) -> Iterator[Source]:
    named = set(map(str, roots))
    for file in _files(roots, finder):
        try:
            yield from finder.sources_in(file, is_named=file.path in named)
        except Exception as error:  # One file must not stop a nightly run.
            yield Source(file.path, error=failure_reason(error))


def _locators() -> list[Locator]:
    return [import_module(package).LOCATOR for package in PACKAGES.values()]


def _files(roots: Sequence[Path], finder: Finder) -> Iterator[Source]:
    names, own_folders = finder.names, tuple(os.path.join(root, "") for root in runtime_roots())

    def is_wanted(entry: os.DirEntry[str]) -> bool:
        return bool(names.fullmatch(entry.name)) or (os.path.isdir(entry) if entry.is_symlink() else entry.is_dir())

    seen: set[tuple[int, int | str]] = set()
    # Links come last, so that a file goes by its own name wherever that is under a root.
    pending, links = [str(root) for root in reversed(roots) if os.path.exists(root)], list[str]()
    while pending or links:
        path = (pending or links).pop()
        try:
            info = os.stat(path)
            identity = (info.st_dev, info.st_ino or os.path.realpath(path))
            if identity in seen:
                continue
            seen.add(identity)
            if stat.S_ISDIR(info.st_mode):
                with os.scandir(path) as entries:
                    wanted = {entry.name: entry for entry in entries if is_wanted(entry)}
                for name in sorted(finder.worth_reading(path, wanted), reverse=True):
                    (links if wanted[name].is_symlink() else pending).append(wanted[name].path)
            elif not stat.S_ISREG(info.st_mode):
                yield Source(path, error="not a regular file")
            elif _printable(path) != path:
                yield Source(_printable(path), error="its name is not valid Unicode")
            else:
                stamp = f"{info.st_size}:{info.st_mtime_ns}:{info.st_ctime_ns}:{info.st_ino}"
                yield Source(path, info.st_size, stamp, is_in_own_folder=path.startswith(own_folders))
        except OSError as error:
            yield Source(_printable(path), error=failure_reason(error))


def _printable(path: str) -> str:
    return path if path.isascii() else path.encode(errors="replace").decode()
