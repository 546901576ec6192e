"""Puts in order the runs of one session that were printed to several files, and numbers their lines on."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from agent_debrief.pipeline.line_order import last_line, move_down, real_times, rows_by_key
from agent_debrief.pipeline.readers.runtime import UNKNOWN_ORDER
from agent_debrief.pipeline.schema import Problem, Reading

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
    copies: defaultdict[object, list[_Run]] = defaultdict(list)
    for run in sorted(runs, key=lambda run: -len(run.rows)):
        copies[next(iter(rows_by_key(run.readings[0])), run.source.address)].append(run)
    if len(copies) == 1:
        return
    distinct = [same[0] for same in copies.values()]
    order, lines_before = _order_of(distinct), 0
    for place in order or range(len(distinct)):
        same = list(copies.values())[place]
        for run in same:
            move_down(run.rows, lines_before)
            own = {reading.transcript.transcript_id for reading in run.readings}
            for file in (each for each in run.source.files if each.transcript_id in own):
                file.lines_before = lines_before
            if order is None:
                main = run.readings[0].transcript
                main.unrecorded = ",".join(filter(None, ["order", main.unrecorded]))
                run.source.problems.append(Problem(run.source.address, None, UNKNOWN_ORDER, is_unread=True))
        lines_before = last_line(same[0].rows)


def _order_of(runs: list[_Run]) -> list[int] | None:
    """Returns the places of the runs from the first to the last, or None if that cannot be told."""

    def by(measure: Callable[[_Run], float | None]) -> list[int] | None:
        values = {value: place for place, run in enumerate(runs) if (value := measure(run))}
        return [values[each] for each in sorted(values)] if len(values) == len(runs) else None

    if order := by(lambda run: min(real_times(run.rows), default=None)) or by(_opening_context):
        return order
    # Only some versions count the cost on through a resume, and copying a file may change its time.
    by_cost = by(lambda run: max((each.total_usd for each in run.readings[0].rollups), default=None))
    by_file = by(lambda run: os.path.getmtime(run.source.address) if os.path.exists(run.source.address) else None)
    return None if by_cost and by_file and by_cost != by_file else by_cost or by_file


def _opening_context(run: _Run) -> int | None:
    """Returns the size of the first context, which grows from run to run unless a compaction cuts it."""
    main = run.readings[0]
    if not main.requests or any(event.kind in ("compaction", "clearing") for event in main.events):
        return None
    return main.requests[0].input_tokens + main.requests[0].cache_read_tokens + main.requests[0].cache_write_tokens
