"""Puts in order the runs of one session that were printed to several files, and numbers their lines on."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple
from zlib import crc32

from agent_debrief.pipeline.line_order import last_line, move_down, real_times, rows_by_key
from agent_debrief.pipeline.readers.runtime import UNKNOWN_ORDER
from agent_debrief.pipeline.readers.tokens import Tokens
from agent_debrief.pipeline.schema import ID_COLUMNS, Problem, Reading

if TYPE_CHECKING:
    from agent_debrief.pipeline.readers.registry import SourceRows


class _Run(NamedTuple):
    source: "SourceRows"
    readings: list[Reading]  # The main agent's comes first.
    rows: list[Any]


def number_on(sources: Iterable["SourceRows"]) -> None:
    sessions: defaultdict[str, list[_Run]] = defaultdict(list)
    for source in sources:
        agents: defaultdict[str, list[Reading]] = defaultdict(list)
        for reading in (each for each in source.readings if each.transcript.form == "output"):
            agents[reading.transcript.parent_id or reading.transcript.transcript_id].append(reading)
        for session_id, readings in agents.items():
            if rows := [row for reading in readings for row in rows_by_key(reading).values()]:
                sessions[session_id].append(_Run(source, readings, rows))
    for runs in sessions.values():
        _number_on(runs)


def _number_on(runs: list[_Run]) -> None:
    copies: list[list[_Run]] = []
    for run in sorted(runs, key=lambda run: -len(run.rows)):
        if same := next((each for each in copies if _is_start_of(run, each[0])), None):
            same.append(run)
        else:
            copies.append([run])
    if len(copies) == 1:
        return
    distinct = [same[0] for same in copies]
    order, lines_before = _order_of(distinct), 0
    clock, earlier = distinct[0].readings[0].transcript.first_at or 0, Counter[object]()
    for place in order or range(len(distinct)):
        same = copies[place]
        keys = list(rows_by_key(same[0].readings[0]))
        for run in same:
            move_down(run.rows, lines_before)
            if _is_untimed(run):
                _set_apart(run, earlier, clock)
            own = {reading.transcript.transcript_id for reading in run.readings}
            for file in (each for each in run.source.files if each.transcript_id in own):
                file.lines_before = lines_before
            if order is None:
                main = run.readings[0].transcript
                main.unrecorded = ",".join(filter(None, ["order", main.unrecorded]))
                run.source.problems.append(Problem(run.source.address, None, UNKNOWN_ORDER, is_unread=True))
        lines_before = last_line(same[0].rows)
        clock = max((getattr(row, "ordered_at", 0) for row in same[0].rows), default=clock)
        earlier.update(keys)


def _is_start_of(run: _Run, longer: _Run) -> bool:
    """Returns whether a run's file is a copy of another's, whole or in part. Two runs may also just begin alike."""
    own, other = rows_by_key(run.readings[0]), rows_by_key(longer.readings[0])
    if not _is_untimed(run):
        return next(iter(own), None) in other
    totals = [Tokens.of(each.readings[0].requests) for each in (run, longer)]
    has_own_rows = any(key not in other and not getattr(row, "provisional", False) for key, row in own.items())
    return not has_own_rows and (not any(totals[0]) or totals[0] == totals[1])


def _is_untimed(run: _Run) -> bool:
    """Returns whether a run's records have neither times nor ids of their own."""
    return "time" in (run.readings[0].transcript.unrecorded or "")


def _set_apart(run: _Run, earlier: Counter[object], clock: int) -> None:
    """Gives new keys to the rows that an earlier run has too. A run without tokens goes right after that one."""
    reading = run.readings[0]
    for key, row in rows_by_key(reading).items():
        if earlier[key] and key[0] == "calls":
            row.origin = crc32(bytes(earlier[key]), row.origin)
        elif earlier[key] and key[0] != "requests":
            setattr(row, ID_COLUMNS[key[0]], f"{key[1]}:{earlier[key]}")
    ordered = [row for row in run.rows if hasattr(row, "ordered_at")]
    if not reading.requests:
        for number, row in enumerate(sorted(ordered, key=lambda row: row.ordered_at), 1):
            row.ordered_at = clock + number


def _order_of(runs: list[_Run]) -> list[int] | None:
    """Returns the places of the runs from the first to the last, or None if that is not known."""

    def by(measure: Callable[[_Run], float | None]) -> list[int] | None:
        values = {value: place for place, run in enumerate(runs) if (value := measure(run))}
        return [values[each] for each in sorted(values)] if len(values) == len(runs) else None

    if order := by(_first_time) or by(_opening_context):
        return order
    # Only some versions count the cost on through a resume, and copying a file may change its time.
    by_cost = by(lambda run: max((each.total_usd for each in run.readings[0].rollups), default=None))
    by_file = by(lambda run: os.path.getmtime(run.source.address) if os.path.exists(run.source.address) else None)
    return None if by_cost and by_file and by_cost != by_file else by_cost or by_file


def _first_time(run: _Run) -> int | None:
    return None if _is_untimed(run) else min(real_times(run.rows), default=None)


def _opening_context(run: _Run) -> int | None:
    """Returns the size of the first context, which grows from run to run unless a compaction cuts it."""
    main = run.readings[0]
    if not main.requests or any(event.kind in ("compaction", "clearing") for event in main.events):
        return None
    return main.requests[0].input_tokens + main.requests[0].cache_read_tokens + main.requests[0].cache_write_tokens
