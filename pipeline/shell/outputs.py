"""Prepares a command's output for the patterns that read it."""

import re
from functools import cache, lru_cache

from agent_debrief.pipeline.shell.runners import RUNNERS

ALL_RUNNERS = tuple(RUNNERS)

_COLOUR = re.compile(r"\x1b\[[0-9;?]*[ -/]*[@-~]")
_LONGEST_LINE = 500  # Some patterns take time that grows with the square of a line's length.
_LONG_LINE = re.compile(rf"(\n.{{{_LONGEST_LINE}}}).+")
# Monorepo tools, containers and `grep -n` put a label before each line. `Go test: 3 passed` has none.
_LABEL = re.compile(
    r"\n(?:[\w@/.-]++(?::|(?<!\nGo)(?<!\ncargo) )(?:test|e2e)[\w:-]*: |\[[\w:-]*test[\w:-]*\] "
    r"|(?:[\w.-]++(?<=\d)|\[[^\]\n]++\]) ++\| |\d++:(?!\d))"
)


def without_colours(output: str) -> str:
    """Returns the output without a terminal's control sequences, and with plain newlines."""
    if "\x1b" in output:
        output = _COLOUR.sub("", output)
    return output.replace("\r\n", "\n").replace("\r", "\n") if "\r" in output else output


@lru_cache(maxsize=1)  # Several rules ask for the same output in turn.
def cleaned(output: str) -> str:
    """Returns the output without colours, labels and the ends of long lines, and with a newline before every line."""
    output = without_colours(output)
    return _LABEL.sub("\n", _LONG_LINE.sub(r"\1", "\n" + output) if len(output) > _LONGEST_LINE else "\n" + output)


@cache
def line_pattern(pattern: str) -> re.Pattern[str]:
    """Compiles a pattern to match from a line's start in cleaned output. The newline lets the search skip along."""
    return re.compile(rf"\n[ \t]*+(?:{pattern})" if pattern else r"\A(?!)", re.MULTILINE)


@cache
def lines_of(column: str, runners: tuple[str, ...] = ALL_RUNNERS) -> re.Pattern[str]:
    """Returns one pattern for a column of the runners' table."""
    return line_pattern("|".join(pattern for name in runners if (pattern := getattr(RUNNERS[name], column))))
