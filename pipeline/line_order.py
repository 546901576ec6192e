"""Gives two readings one order of lines, where a transcript lies in several files and each saw only some of them.

Lines are numbered on through a transcript's files. So the same row has a lower number in a reading that lacks a file.
"""

from bisect import bisect_right
from collections.abc import Iterable
from typing import Any

from agent_debrief.pipeline.schema import ID_COLUMNS, KEYS, Reading

TICKS_PER_LINE = 1000  # A printed run without times orders its rows on a clock that follows its lines.
_FIRST_REAL_TIME = 365 * 86_400 * 10**6


def align_lines(first: Reading, second: Reading) -> None:
    """Moves rows down, so that the rows which both readings hold have one number, and later rows a higher one."""
    own, other = rows_by_key(first), rows_by_key(second)
    # A total of tokens has one id in all runs of a thread, but stands at another line in each.
    shared = {key for key in own if key in other and key[0] in ID_COLUMNS and not getattr(own[key], "is_total", None)}
    if sum(own[key].line_number - other[key].line_number for key in shared) < 0:
        own, other = other, own
    if moves := sorted((other[key].line_number, own[key].line_number - other[key].line_number) for key in shared):
        lines = [line for line, _ in moves]
        for key, row in other.items():  # A row that only this reading holds moves with the shared row before it.
            move = moves[max(bisect_right(lines, row.line_number) - 1, 0)][1]
            move_down([row], own[key].line_number - row.line_number if key in shared else move)
    last_shared = max((own[key].line_number for key in shared), default=0)
    ends = [[row for row in rows.values() if row.line_number > last_shared] for rows in (own, other)]
    _put_after(*ends)
    _put_after(*reversed(ends))


def rows_by_key(reading: Reading) -> dict[tuple[str, object], Any]:
    """Returns the rows of all tables, each under its table and its key."""
    return {(table, key.of(row)): row for table, key in KEYS.items() for row in getattr(reading, table)}


def move_down(rows: Iterable[Any], lines: int) -> None:
    for row in rows:
        row.line_number = max(row.line_number + lines, 1)
        if getattr(row, "ordered_at", _FIRST_REAL_TIME) < _FIRST_REAL_TIME:
            row.ordered_at += lines * TICKS_PER_LINE


def last_line(rows: Iterable[Any]) -> int:
    # Reading rules 2 put the total of a printed run after all lines.
    return max((row.line_number for row in rows if row.line_number < 2**40), default=0)


def real_times(rows: Iterable[Any]) -> list[int]:
    times = (getattr(row, "ordered_at", None) or getattr(row, "requested_at", None) for row in rows)
    return [at for at in times if at and at >= _FIRST_REAL_TIME]


def _put_after(earlier: list[Any], later: list[Any]) -> None:
    """Numbers the `later` rows on from the `earlier` ones, if all of them did happen later."""
    before, after = real_times(earlier), real_times(later)
    if before and after and max(before) < min(after):
        move_down(later, max(last_line(earlier) + 1 - min(row.line_number for row in later), 0))
