"""Makes one of several readings of a transcript: a stored one and a fresh one, copies of a file, or bundles.

Rows pair up by their table's key, and each column merges by its own rule. No row is lost.
"""

from collections.abc import Iterable
from functools import cache
from itertools import count
from typing import Any

from agent_debrief.pipeline.columns import Field, Merge, With
from agent_debrief.pipeline.forms import drop_running_calls, fuller, keep_fuller_counts
from agent_debrief.pipeline.line_order import align_lines, last_line, move_down, rows_by_key
from agent_debrief.pipeline.readers.sources import locators
from agent_debrief.pipeline.row_keys import unify_keys
from agent_debrief.pipeline.schema import KEYS, Call, Reading, own_fields

# Each reading numbers its actions, files and tests in its own way. The calls that two readings share translate them.
_NUMBERED = {"action": int, "edited_files": str, "failed_tests": str}
_HOW_UNKNOWN = {None: 2, "unknown": 1}


def merge_by_id(readings: Iterable[Reading]) -> list[Reading]:
    """Returns one reading for each transcript. The order of the given ones does not matter."""
    merged: dict[str, Reading] = {}
    for reading in sorted(readings, key=lambda reading: (_authority(reading), _detail(reading)), reverse=True):
        key = reading.transcript.transcript_id
        merged[key] = _merge(merged[key], reading) if key in merged else reading
    return list(merged.values())


def update(stored: Reading, fresh: Reading, reread: bool) -> Reading:
    """Returns what to store. `reread` says that the fresh reading was just made, under the current settings."""
    if not reread:
        return merge_by_id([stored, fresh])[0]
    if kept := fuller(fresh, stored):
        return kept
    drop_running_calls(stored, fresh)
    old, new = stored.transcript, fresh.transcript
    if new.form == "output" and new.first_at is None and rows_by_key(stored).keys().isdisjoint(rows_by_key(fresh)):
        # Another run, whose earlier files are gone. Without times, only its coming later tells the order.
        move_down(rows_by_key(fresh).values(), last_line(rows_by_key(stored).values()))
        return _merge(fresh, stored)
    lost_nothing = new.size_bytes >= old.size_bytes and new.bad_lines <= old.bad_lines and new.first_at == old.first_at
    if new.rules != old.rules and lost_nothing and not old.merged:
        new.remote = new.remote or old.remote  # The folder that showed it may be gone.
        new.reward = old.reward if new.reward is None else new.reward
        return fresh  # Rows that only the old rules gave were wrong.
    return _merge(fresh, stored) if _authority(fresh) >= _authority(stored) else _merge(stored, fresh)


def _authority(reading: Reading) -> tuple[int, int]:
    return reading.transcript.rules, reading.transcript.size_bytes


def _detail(reading: Reading) -> tuple[bool, int, int, str]:
    """Orders readings of one size: the one that no export has stripped goes first."""
    project = reading.transcript.project or ""
    commands = sum(call.command is not None for call in reading.calls)
    return "/" in project, commands, len(reading.calls), project


def _merge(first: Reading, second: Reading) -> Reading:
    """Adds the second reading to the first, which is the more trusted one."""
    if kept := fuller(first, second):
        return kept
    locator = locators().get(first.transcript.runtime)
    if first.transcript.form == "output" or (locator and locator.series):
        align_lines(first, second)
    # The larger reading is not always the later one: a file that it was read from may be gone.
    is_second_later = (second.transcript.ended_at or 0) > (first.transcript.ended_at or 0)
    _drop_outdated_guesses(*((first, second) if is_second_later else (second, first)))
    keep_fuller_counts(first, second)
    unify_keys(first, second)
    _align_numbers(first, second)
    _merge_row(first.transcript, second.transcript, _leaders_first("transcripts"))
    for table, key in KEYS.items():
        rows = getattr(first, table)
        known = {key.of(row): row for row in rows}
        for row in getattr(second, table):
            if (twin := known.get(key.of(row))) is None:
                rows.append(row)
                first.transcript.merged = True
            elif twin != row:
                _merge_row(twin, row, _leaders_first(table))
    return first


@cache
def _leaders_first(table: str) -> list[Field]:
    """Returns the table's columns, each after the one that it merges with."""
    columns = {column.name: column for column in own_fields(table)}

    def depth(column: Field) -> int:
        return 1 + depth(columns[column.merge.column]) if isinstance(column.merge, With) else 0

    return sorted(columns.values(), key=depth)


def _merge_row(first: Any, second: Any, columns: Iterable[Field]) -> None:
    taken: set[str] = set()
    agreed: set[str] = set()
    for column in columns:
        own, other = getattr(first, column.name), getattr(second, column.name)
        if isinstance(column.merge, With):
            leader = column.merge.column
            takes = leader in taken or (leader in agreed and own == "unknown" and other is not None)
        else:
            takes = own != other and _prefers_second(column.merge, own, other)
        if takes:
            setattr(first, column.name, other)
            taken.add(column.name)
        elif own == other:
            agreed.add(column.name)


def _prefers_second(rule: Merge, first: Any, second: Any) -> bool:
    if rule is Merge.FIRST:
        return False
    if rule is Merge.KNOWN:
        return _HOW_UNKNOWN.get(second, 0) < _HOW_UNKNOWN.get(first, 0)
    if first is None or second is None:
        return (second if rule is Merge.LEAST_OR_NULL else first) is None
    return bool(second > first if rule is Merge.GREATEST else second < first)


def _drop_outdated_guesses(earlier: Reading, later: Reading) -> None:
    """Drops the earlier reading's guesses at what a script ran, where the later one read that script and lacks them."""
    if not any(call.provisional for call in earlier.calls):
        return
    known = rows_by_key(later)
    places = {(call.line_number, call.called_at) for call in later.calls}
    is_whole = later.transcript.bad_lines <= earlier.transcript.bad_lines
    outdated, has_read_here = set(), False
    for key, row in sorted(rows_by_key(earlier).items(), key=lambda each: each[1].line_number):
        if key in known or not (isinstance(row, Call) and row.provisional):
            has_read_here = is_whole and key in known
        elif has_read_here or (row.line_number, row.called_at) in places:
            outdated.add(id(row))
    earlier.calls = [call for call in earlier.calls if id(call) not in outdated]


def _align_numbers(first: Reading, second: Reading) -> None:
    """Gives the second reading's calls the first's numbers for actions, files and tests."""
    key_of = KEYS["calls"].of
    twins = {key_of(call): call for call in first.calls}
    for column, kind in _NUMBERED.items():
        numbered = [(call, numbers) for call in second.calls if (numbers := _numbers(call, column))]
        translated: dict[int, int] = {}
        # A call with one number translates it for certain, so those have the last word.
        for call, numbers in sorted(numbered, key=lambda each: -len(each[1])):
            if (twin := twins.get(key_of(call))) and len(known := _numbers(twin, column)) == len(numbers):
                translated.update(zip(numbers, known, strict=True))
        unused = count(max((each for call in first.calls for each in _numbers(call, column)), default=0) + 1)
        for call, numbers in numbered:
            own = (translated.get(each) or translated.setdefault(each, next(unused)) for each in numbers)
            setattr(call, column, kind(",".join(map(str, own))))


def _numbers(call: Call, column: str) -> list[int]:
    value = getattr(call, column)  # A bundle may hold any text here.
    return [int(each) for each in str(value).split(",") if each.isdecimal() and len(each) < 19] if value else []
