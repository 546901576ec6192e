"""A call with its text, and the parts of a command that cures are made of."""

import posixpath
import re
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct

from agent_debrief.pipeline.readers.paths import portable
from agent_debrief.pipeline.schema import Call
from agent_debrief.pipeline.shell import effects, vouching
from agent_debrief.pipeline.shell.classify import Command
from agent_debrief.pipeline.shell.launchers import peel
from agent_debrief.pipeline.shell.statuses import own_status
from agent_debrief.pipeline.shell.syntax import SimpleCommand, parse

Words = tuple[str, ...]

_MOST_STEPS, _MOST_WORDS = 12, 60


class Step(Struct, frozen=True):
    words: Words
    folder: str  # Relative to the session's own, if it is within that.


class Attempt(Struct, gc=False):
    call: Call
    given: Any = None  # A tool's input, as JSON or decoded.
    command: Command | None = None
    directory: str | None = None
    output: str = ""
    exit_code: int | None = None

    def steps(self, cwd: str | None) -> tuple[list[Step], list[Step]]:
        """Returns its simple commands, and those of them whose failure would have shown."""
        steps, every, sure, folder = parse(self.text)[:_MOST_STEPS], [], [], relative(self.directory or "", cwd)
        for index, step in enumerate(steps):
            if 0 < len(step.words) <= _MOST_WORDS:
                every.append(Step(tuple(step.words), folder))
                may_hide = "/dev/null" in self.text or "||" in self.text or step.then in "?&"
                if not may_hide or own_status(steps, index, self.output, self.exit_code) == 0:
                    sure.append(every[-1])
                if step.words[0] == "cd":
                    folder = relative(posixpath.join(folder, step.words[-1]), cwd)
        return every, sure

    @property
    def text(self) -> str:
        return self.command.text if self.command else ""

    def confirmed_words(self) -> set[str]:
        return vouching.confirmed_words(self.command, self.output, self.exit_code) if self.command else set()

    def arguments(self) -> dict[str, Any]:
        with suppress(ValueError, TypeError, RecursionError):
            return self.given if isinstance(self.given, dict) else msgspec.json.decode(self.given, type=dict)
        return {}


def relative(path: str, cwd: str | None) -> str:
    """Returns a path from the session's folder, which itself is empty. A path outside it stays as it is."""
    inside = f"{posixpath.normpath(portable(path))}/".removeprefix(f"{portable(cwd or '.').rstrip('/')}/")
    return "" if inside == "./" else inside.removesuffix("/")


def launched(words: Words) -> SimpleCommand:
    return SimpleCommand(peel(list(words)), [])


def works(words: Words) -> bool:
    return not effects.changes_nothing([launched(words)])


def program_in(words: Words) -> int:
    """Returns the index of the program, after any variables and launchers."""
    index = min(len(words) - len(peel(list(words))), len(words) - 1)
    following = "".join(words[index + 1 : index + 2])
    is_script = words[index] in ("bash", "sh") and following.endswith(".sh")
    return index + (is_script or (words[index], following) == ("uv", "pip"))


def head_of(words: Words) -> Words:
    """Returns a command up to its subcommand, its task or its script."""
    end = program_in(words) + 2
    return words[: end + (words[end - 1 : end] == ("run",))]


def without_files(words: Words) -> Words:
    """Returns a command without the files that it was given, since those differ from day to day."""
    start = program_in(words) + 1
    rest = (word for word in words[start:] if word == "./..." or not re.search(r"^[^-].*(?:\.\w+$|/)", word))
    return (*words[:start], *rest)


def hunk(old: Words, new: Words) -> tuple[int, Words, Words]:
    """Returns where two commands first differ, and the words of each between their common start and end."""
    start = len(posixpath.commonprefix([old, new]))
    end = len(posixpath.commonprefix([old[start:][::-1], new[start:][::-1]]))
    return start, old[start : len(old) - end], new[start : len(new) - end]
