"""Reads from a red run's output which tests failed, how many, and whether any ran at all."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from agent_debrief.pipeline.shell.outputs import ALL_RUNNERS, line_pattern, lines_of
from agent_debrief.pipeline.shell.runners import RUNNERS, Failures

MAX_NAMES = 50

_GROUPS = re.compile(r".* [>›] ")
# What reporters add to a name: a duration, a retry's number, a line's number or a rule to the edge of the screen.
_ADDITION = re.compile(r" (?:[(\[]\d[\d.]* ?m?[smh][)\]]|(?:in )?\d[\d.]*m?s|\((?:retry|line) [#x]?\d+\)|─+)$")


class Failed(NamedTuple):
    """The failures of one red run."""

    names: tuple[str, ...]  # Sorted, and at most `MAX_NAMES`.
    total: int | None
    started: bool | None


def failures_in(text: str, named: Iterable[str], is_whole: bool) -> Failed:
    """Returns the failures in a cleaned output. `named` are the line's runners; `is_whole` says that nothing cut it."""
    # Runners' ways to name a test overlap, so only those are tried that the command or the output points to.
    known = {name for name in named if name in RUNNERS and RUNNERS[name].failures}
    runners = tuple(
        name
        for name in RUNNERS
        if name in known
        or lines_of("failed", (name,)).search(text)
        or (not known and lines_of("red_lines", (name,)).search(text))
    )
    formats = [failures for name in runners if (failures := RUNNERS[name].failures)]
    names = _without_parents({name for failures in formats for name in names_in(text, failures)})
    count = sum(_count(text, failures) for failures in formats)
    if names or count:
        return Failed(tuple(sorted(names)[:MAX_NAMES]), count or (len(names) if is_whole else None), True)
    is_unbuilt = lines_of("unbuilt", runners if known else ALL_RUNNERS).search(text)
    return Failed((), None, False if is_unbuilt else None)


def names_in(text: str, failures: Failures) -> set[str]:
    """Returns the names of the failed tests, as one runner prints them."""
    names = {_name(".".join(filter(None, found.groups()))) for found in line_pattern(failures.names).finditer(text)}
    excused = [
        _name(line) for found in line_pattern(failures.excused).finditer(text) for line in found[0].split("\n") if line
    ]
    # A mark or a number of a few words may stand before an excused name.
    endings = {" ".join(words[start:]) for words in map(str.split, excused) for start in range(min(5, len(words)))}
    return names - endings - {""}


def _name(printed: str) -> str:
    name, removed = " ".join(printed.split()), 1
    while removed:
        name, removed = _ADDITION.subn("", name)
    return name[groups.end() if (groups := _GROUPS.match(name)) else 0 :].replace("::", ".")


def _without_parents(names: set[str]) -> set[str]:
    """Drops a test that is red only through a subtest. Another subtest next time is then progress."""
    return names - {name[: slash.start()] for name in names for slash in re.finditer("/", name)}


def _count(text: str, failures: Failures) -> int:
    matches = line_pattern(failures.counts).finditer(text)
    return sum(int(number) for found in matches for number in found.groups() if number and len(number) < 7)
