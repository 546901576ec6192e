"""Decides which entries of a folder are looked at, and which sources a file holds, without reading it through."""

import os
import re
from collections.abc import Collection

from agent_debrief.pipeline.readers.sources import SNIFFED_BYTES, Locator, Source

# Files that are transcripts only now and then. Logins, and the notes beside subagents' files, are not even opened.
_MAYBE = r"(?!.*(?:\.meta|auth|creds|credentials)\.json$).*\.(?:(?:nd)?json(?:\.gz|\.zst)?|zip)"
_DATABASE = r".*\.(?:db|sqlite3?)"
_TRANSCRIPT_IN_ARCHIVE = re.compile(r"\.jsonl|(?:^|/)(?:trajectory|session-|ses_)[^/]*\.json|opencode[^/]*\.db$")
_NOT_PLAIN = rb"\A(?:\x1f\x8b|\x28\xb5|\xff\xfe|\xfe\xff)"  # Only a reader can look into compressed text or UTF-16.


class Finder:
    """All runtimes' ways of finding their sources, as one."""

    def __init__(self, locators: Collection[Locator]) -> None:
        names = dict.fromkeys(each.file_names for each in locators)  # In order, so that the usual ones are tried first.
        self.names = re.compile("|".join([*names, _MAYBE, _DATABASE]), re.DOTALL)
        self._plain = re.compile("|".join({each.file_names for each in locators if not each.sources_in}), re.DOTALL)
        self._finders = [(re.compile(each.file_names), each.sources_in) for each in locators if each.sources_in]
        claimable = "|".join(pattern.pattern for pattern, _ in self._finders)
        self._only_plain = re.compile(rf"(?!(?:{claimable})\Z)(?s:{self._plain.pattern})")
        self._marks = re.compile(b"|".join([_NOT_PLAIN, *(each.marks for each in locators if each.marks)]))
        self._narrowings = [each.passes_over for each in locators if each.passes_over]

    def worth_reading(self, folder: str, names: Collection[str]) -> set[str]:
        """Returns the names in a folder that no runtime passes over."""
        return set(names).difference(*[passes_over(folder, names) for passes_over in self._narrowings])

    def sources_in(self, file: Source, is_named: bool) -> list[Source]:
        """Returns the sources in a file. One that a person named is never passed over."""
        name = file.path.rpartition(os.sep)[2]
        if self._only_plain.fullmatch(name):
            return [file]
        is_plain = bool(self._plain.fullmatch(name))
        if file.error:
            return [file] if is_plain or is_named or not re.fullmatch(_MAYBE, name) else []
        claims = [find for pattern, find in self._finders if pattern.fullmatch(name) or (is_named and not is_plain)]
        guess = file._replace(is_guess=not (is_named or file.is_in_own_folder))
        if claimed := [sources for find in claims if (sources := find(guess)) is not None]:
            return [source for sources in claimed for source in sources]
        if re.fullmatch(_DATABASE, name) and not is_named:
            return _unknown_database(file.path) if file.is_in_own_folder else []
        # A file that no runtime finds anything in may still be JSON lines of another.
        if is_plain or is_named:
            return [file]
        if name.endswith(".zip"):
            return [file] if _holds_transcripts(file.path) else []
        return [file._replace(is_guess=True)] if re.fullmatch(_MAYBE, name) and self._is_marked(file.path) else []

    def _is_marked(self, path: str) -> bool:
        with open(path, "rb", buffering=0) as file:
            return bool(self._marks.search(file.read(SNIFFED_BYTES)))


def _unknown_database(path: str) -> list[Source]:
    from agent_debrief.pipeline.readers import sqlite_files

    if not sqlite_files.is_database(path):
        return []
    with sqlite_files.connected(path) as connection:
        return sqlite_files.unknown_rows(path, connection, set())


def _holds_transcripts(path: str) -> bool:
    """Returns whether a zip archive may hold transcripts. One that is cut short has lost its list of files."""
    import zipfile

    try:
        with zipfile.ZipFile(path) as archive:
            return any(map(_TRANSCRIPT_IN_ARCHIVE.search, archive.namelist()))
    except zipfile.BadZipFile:
        return True
