"""Finds the sources under some roots, following links, each file once."""

import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from agent_debrief.core.errors import DebriefError
from agent_debrief.core.settings import Settings
from agent_debrief.pipeline.ingest.finder import Finder
from agent_debrief.pipeline.readers.sources import Source, failure_reason, file_at, locators


def named_roots(roots: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """Returns the roots as absolute paths. Each must exist."""
    paths = [Path(os.path.expanduser(root)) for root in roots]
    for path in paths:
        if not os.path.exists(path):
            raise DebriefError(f"No such file or folder: {path}")
    return list(dict.fromkeys(path.resolve() for path in paths))


def runtime_roots() -> list[Path]:
    """Returns the runtimes' own folders, whether or not they exist."""
    return [root.resolve() for locator in locators().values() for root in locator.default_roots()]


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
    finder = Finder(locators().values())
    found = list(_sources(roots, finder).values())
    for root in map(str, roots):
        if (holder := file_at(root)) and holder != root and (source := _sources([Path(holder)], finder).get(root)):
            found.append(source)
    return found


def _sources(roots: Sequence[Path], finder: Finder) -> dict[str, Source]:
    """Returns the sources by address. Several files may lead to one source, as to a database that they share."""
    named, found = set(map(str, roots)), {}
    for file in _files(roots, finder):
        try:
            for source in finder.sources_in(file, file.path in named):
                found[source.address] = source
        except Exception as error:  # One file must not stop a nightly run.
            found[file.path] = Source(file.path, error=failure_reason(error))
    return found


def _files(roots: Sequence[Path], finder: Finder) -> Iterator[Source]:
    names, own_folders = finder.names, tuple(os.path.join(root, "") for root in runtime_roots())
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
                    wanted = {each.name: each for each in entries if names.fullmatch(each.name) or _is_folder(each)}
                for name in sorted(finder.worth_reading(path, wanted), reverse=True):
                    (links if wanted[name].is_symlink() else pending).append(wanted[name].path)
            elif not stat.S_ISREG(info.st_mode):
                yield Source(path, error="not a regular file")
            elif not path.isascii() and _printable(path) != path:
                yield Source(_printable(path), error="its name is not valid Unicode")
            else:
                stamp = f"{info.st_size}:{info.st_mtime_ns}:{info.st_ctime_ns}:{info.st_ino}"
                yield Source(path, info.st_size, stamp, is_in_own_folder=path.startswith(own_folders))
        except OSError as error:
            yield Source(_printable(path), error=failure_reason(error))


def _is_folder(entry: os.DirEntry[str]) -> bool:
    return os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()


def _printable(path: str) -> str:
    return path.encode(errors="replace").decode()
