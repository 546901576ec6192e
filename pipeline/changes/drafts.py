"""A person's file, as it was read and as it is to be. Nothing else in Debrief writes to such a file."""

import difflib
import json
import os
import stat
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from agent_debrief.core import private_files
from agent_debrief.core.errors import DebriefError

_MAY_GAIN_SECRETS = (".claude.json", "config.toml")


def line_ending(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


class Draft:
    def __init__(self, path: str | Path) -> None:
        self.path, self.target = Path(path), Path(os.path.realpath(path))  # A link stays a link.
        self._read = self._content()
        try:
            self.before = None if self._read is None else self._read.decode()
        except UnicodeDecodeError as error:
            raise self.refusal("it is not saved as UTF-8") from error
        self.text = self.before  # None if there is to be no file.

    def refusal(self, reason: str) -> DebriefError:
        return DebriefError(f"Left {self.path} alone, since {reason}.")

    def data(self) -> dict[str, Any]:
        """Returns the settings that the text holds now."""
        text = (self.text or "").removeprefix("\ufeff")
        try:
            found = tomllib.loads(text) if self.path.suffix == ".toml" else json.loads(text.strip() or "{}")
        except (ValueError, RecursionError) as error:
            raise self.refusal(f"it cannot be parsed: {error}") from error
        if not isinstance(found, dict):
            raise self.refusal("it cannot be parsed: it holds no object")
        return found

    @property
    def is_changed(self) -> bool:
        return self.text != self.before

    def diff(self) -> Iterator[str]:
        """Yields the changed lines. Those around them are left out of settings, where they may hold secrets."""
        old, new = ((text or "").splitlines() for text in (self.before, self.text))
        old_name, new_name = ("(no file)" if text is None else str(self.path) for text in (self.before, self.text))
        return difflib.unified_diff(old, new, old_name, new_name, n=2 * (self.path.suffix == ".md"), lineterm="")

    def check(self) -> None:
        """Raises unless the file may be written, and is still as it was read."""
        if self.target.suffix not in (self.path.suffix, ".mdc") and self.target.name != ".cursorrules":
            raise self.refusal(f"it is a link to another kind of file, {self.target}")
        if self._content() != self._read:
            raise self.refusal("it has changed since it was read: run this again")
        if self._read is not None and not (os.access(self.target, os.W_OK) and self.target.stat().st_mode & 0o222):
            raise self.refusal("it is read-only")

    def write(self) -> None:
        if self.text is None:
            self.target.unlink()
            if self.target.parent.name == ".claude":
                with suppress(OSError):  # A client's folder that held nothing else was made for it.
                    self.target.parent.rmdir()
        elif self._read is None:
            self.target.parent.mkdir(parents=True, exist_ok=True)
            private_files.replace(self.target, self.text, 0o600 if self.path.name in _MAY_GAIN_SECRETS else 0o666)
        elif (status := self.target.stat()).st_nlink > 1:  # Replacing it would part it from its other names.
            self.target.write_bytes(self.text.encode())
        else:
            private_files.replace(self.target, self.text, stat.S_IMODE(status.st_mode))
            self.target.chmod(stat.S_IMODE(status.st_mode))  # The umask may have narrowed it.
            with suppress(OSError, AttributeError):
                os.chown(self.target, status.st_uid, status.st_gid)

    def _content(self) -> bytes | None:
        if os.path.exists(self.target) and not self.target.is_file():
            raise self.refusal("it is no regular file")
        try:
            return self.target.read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise self.refusal(f"it cannot be read: {error.strerror}") from error


class Drafts(dict[str, Draft]):
    """Gives one draft for each file, by any of its names."""

    def of(self, path: str | Path) -> Draft:
        real = os.path.realpath(path)
        return self[real] if real in self else self.setdefault(real, Draft(path))

    @property
    def changed(self) -> list[Draft]:
        return [draft for draft in self.values() if draft.is_changed]

    def check(self) -> None:
        for draft in self.changed:
            draft.check()

    def write(self) -> bool:
        """Writes all files, unless one of them must not be. Returns whether any changed."""
        self.check()
        for draft in self.changed:
            draft.write()
        return bool(self.changed)
