"""Pairs the rows that two readings of one transcript hold under different keys.

A key differs where one reading is anonymized, where the reading rules changed, or where a trial's folder was renamed.
"""

from collections import defaultdict
from collections.abc import Hashable
from typing import Any

from agent_debrief.pipeline import ids
from agent_debrief.pipeline.schema import KEYS, Reading


def unify_keys(first: Reading, second: Reading) -> None:
    """Gives each such pair one key: that of the first reading, unless only the second has the real id."""
    is_trajectory, renamed = first.transcript.form == "atif", dict[str, str]()
    for table, key in KEYS.items():
        own, other = ({key.of(row): row for row in getattr(reading, table)} for reading in (first, second))
        if not (column := key.id_column) or other.keys() <= own.keys():
            continue
        unpaired: defaultdict[Hashable, list[Any]] = defaultdict(list)
        for row in (row for each, row in own.items() if each not in other):
            unpaired[_place(row, is_trajectory)].append(row)
        for row in (row for each, row in other.items() if each not in own):
            twins = unpaired[_place(row, is_trajectory)]
            for twin in twins:
                pair = getattr(twin, column), getattr(row, column)
                if is_trajectory or _may_be_one(*pair):
                    twins.remove(twin)
                    renamed.update(dict.fromkeys(pair, best := ids.preferred(*pair)))
                    setattr(twin, column, best)
                    for name in {column, "origin", "reuses_id"}.intersection(row.__struct_fields__):
                        setattr(row, name, getattr(twin, name))
                    break
    for rollup in (*first.rollups, *second.rollups):
        rollup.last_request_id = renamed.get(rollup.last_request_id or "", rollup.last_request_id)


def _may_be_one(first: str, second: str) -> bool:
    """Returns whether two ids may name one row. A reader puts a prefix before an id that is not unique."""
    return ids.is_stand_in(first) or ids.is_stand_in(second) or f":{first}".endswith(f":{second}")


def _place(row: Any, is_trajectory: bool) -> Hashable:
    """Returns where a row stands, in terms that no change of its id touches."""
    if is_trajectory:
        return int(row.line_number)
    name = next(name for name in ("called_at", "requested_at", "ordered_at") if hasattr(row, name))
    return getattr(row, name) or (row.line_number, getattr(row, "origin", 0))
