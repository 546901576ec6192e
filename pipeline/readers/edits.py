"""Counts the lines that an edit changed."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

MAX_PATH = 1024
_MAX_DIFFED_LINES = 2000  # difflib is quadratic.


class Change(NamedTuple):
    """What happened to one file."""

    path: str
    added: int = 0
    removed: int = 0
    created: bool = False
    lacks_lines: bool = False  # The file was replaced or deleted, and nothing shows what it held.


def count_lines(text: str) -> int:
    return text.count("\n") + (bool(text) and not text.endswith("\n"))


def count_marked(lines: Iterable[str]) -> tuple[int, int]:
    """Lines added and removed, among the lines of a diff's hunks."""
    marks = [line[:1] for line in lines]
    return marks.count("+"), marks.count("-")


def count_unified(diff: str) -> tuple[int, int]:
    """Returns how many lines a unified diff adds and removes. After the first hunk starts, `+++i;` is no header."""
    hunks = diff[diff.find("\n@@") + 1 :] if diff.startswith(("--- ", "diff ", "Index: ")) else diff
    return count_marked(hunks.split("\n"))


def count_replacement(old: str, new: str) -> tuple[int, int]:
    """Lines added and removed when `old` becomes `new`. The lines that they share are only context."""
    before, after = (text.removesuffix("\n").split("\n") if text else [] for text in (old, new))
    if len(before) + len(after) > _MAX_DIFFED_LINES:
        kept = (Counter(before) & Counter(after)).total()
    else:
        from difflib import SequenceMatcher

        kept = sum(block.size for block in SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks())
    return len(after) - kept, len(before) - kept
