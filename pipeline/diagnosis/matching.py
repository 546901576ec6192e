"""Finds the table's errors in a text.

Trying every pattern on every output would take longer than reading the transcripts. So a pattern is compiled and
tried only if the text holds all the plain words that the pattern does.
"""

import re
import string
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from agent_debrief.pipeline.causes import ErrorPattern
from agent_debrief.pipeline.diagnosis.table import ERROR_PATTERNS
from agent_debrief.pipeline.shell.outputs import without_colours

_SHORTHANDS = {
    "<name>": r"(?P<name>[^\s'\"`,;()]{1,200}?)(?=[.:]?(?:[\s'\"`,;()]|$))",
    "<path>": r"(?P<name>[^\s'\"`]{1,400}?)(?=[.:]?(?:[\s'\"`]|$))",
    "<file>": r"(?P<name>[^\n'\"`]{1,400}?)(?::(?=[\s'\"]|\\n|$)|(?=['\"`])|$)",
    "<word>": r"(?P<word>[^\s']{1,400})",
    "<who>": r"(?:[^\s:]{1,200}+:(?>(?: line \d+:| ?\d+:)?) ){1,4}?",
    "<q>": r"['\"`]?",
}
_SHORTHAND = re.compile(r"(?<!\?P)<[a-z]+>")
# Task runners, containers and pytest put a label before each line.
_LABEL = re.compile(
    r"\n(?:\[(?:[\w-]++:[\w:-]++|lint|build|test|check)\] |[\w@/.-]++[: ](?:lint|build|test|typecheck)[\w:-]*: "
    r"|#\d++ [\d.]++ |E {3,}|\u2009|<tool_use_error>)"
)
_WARNING = re.compile(r"(?i)(?!\w*grep:).{0,40}?(?<![\w/-])warn(?:ing)?\b(?![./-])")
_LETTERS = bytes(ord(letter.lower() if letter in string.ascii_letters else " ") for letter in map(chr, range(256)))

_ESCAPE_OR_CLASS = re.compile(r"\\.|\[[^\]]*\]")
_GROUP = re.compile(r"\([^()]*\)")
_UNCERTAIN = re.compile(r"<[a-z]+>|\b[A-Za-z]++(?=\?|\(\?:[A-Za-z]|\\[wS])")


class Hit(NamedTuple):
    error: ErrorPattern
    line: str
    name: str | None  # What the pattern captured as the subject.
    word: str | None  # What it captured as a word of the command.


class _Pattern(NamedTuple):
    rank: int
    text: str
    error: ErrorPattern
    words: frozenset[bytes]


def cleaned(output: str) -> str:
    """Returns an output without its colours and line labels."""
    output = without_colours(output).replace("‘", "'").replace("’", "'")
    return _LABEL.sub("\n", "\n" + output.removesuffix("</tool_use_error>"))


def hits_in(
    text: str, wanted: Callable[[ErrorPattern], bool] | None = None, *, as_proof: bool = False
) -> Iterator[Hit]:
    """Yields the wanted errors in a cleaned text, in the table's order; `as_proof`, only those that prove a failure.

    A warning is no error, except from a linter.
    """
    index, words = _index(as_proof), set(_words(text))
    for pattern in sorted(each for word in index.keys() & words for each in index[word] if each.words <= words):
        if wanted and not wanted(pattern.error):
            continue
        for match in _compiled(pattern.text).finditer(text):
            end = text.find("\n", match.start() + 1)
            line = text[match.start() : end if end >= 0 else None].strip()
            if pattern.error.cause == "lint_failed" or not _WARNING.match(line):
                groups = match.groupdict()
                yield Hit(pattern.error, line, groups.get("name"), groups.get("word"))


def plain_words(pattern: str, sample: str) -> frozenset[bytes]:
    """Returns the words that stand outside a pattern's groups, and that its sample shows to be whole words."""
    text, count = _ESCAPE_OR_CLASS.sub(" ", _UNCERTAIN.sub(" ", pattern)), 1
    while count:
        text, count = _GROUP.subn(" ", text)
    return frozenset(_words(text)).intersection(_words(sample))


def _words(text: str) -> list[bytes]:
    return text.encode(errors="replace").translate(_LETTERS).split()


@cache
def _patterns() -> list[_Pattern]:
    rows = ((error, text, sample) for error in ERROR_PATTERNS for text, sample in error.samples.items())
    return [_Pattern(rank, text, error, plain_words(text, sample)) for rank, (error, text, sample) in enumerate(rows)]


@cache
def _index(as_proof: bool) -> dict[bytes, list[_Pattern]]:
    """Returns the patterns by their longest plain word."""
    index: dict[bytes, list[_Pattern]] = {}
    for pattern in _patterns():
        if not (as_proof and pattern.text.startswith(".*")):
            index.setdefault(max(pattern.words, key=len), []).append(pattern)
    return index


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    expanded = _SHORTHAND.sub(lambda match: _SHORTHANDS[match[0]], pattern)
    return re.compile(rf"\n[ \t]*+{expanded}", re.IGNORECASE | re.MULTILINE | re.ASCII)
