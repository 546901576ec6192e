"""Removes work from the store for good. Hashes of its ids stay, so that no ingest, import or fork brings it back."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

import pyarrow as pa

from agent_debrief.pipeline.batches import Batch, matching_rows, split, to_rows, to_table
from agent_debrief.pipeline.digests import digest
from agent_debrief.pipeline.ids import plain_hash
from agent_debrief.pipeline.schema import ID_COLUMNS, KEYS, PATH_TABLES, WORK_TABLES, Forgotten, Transcript
from agent_debrief.pipeline.store.transaction import Transaction


def forget(change: Transaction, transcript_ids: Collection[str], own_rows: Iterable[tuple[str, int]]) -> None:
    """Removes these transcripts. `own_rows` are the id and origin of each row that they own, and did not inherit."""
    digests = {*map(digest, transcript_ids), *(digest(*row) for row in own_rows)}
    change.tables["forgotten"].append(to_table("forgotten", [Forgotten(each) for each in sorted(digests)]))
    remember(change, matching_rows(change.tables["transcripts"].read(), "transcript_id", transcript_ids), digests)
    remove_rows(change, digests)


def remember(change: Transaction, transcripts: pa.Table, digests: set[int]) -> None:
    """Adds what these forgotten transcripts are known by to the store's list, and to `digests`."""
    new = {mark for row in to_rows("transcripts", transcripts) for mark in _marks(row)} - digests
    change.tables["forgotten"].append(to_table("forgotten", [Forgotten(each) for each in sorted(new)]))
    digests |= new


def _marks(row: Transcript) -> set[int]:
    """Returns the hashes by which a transcript is known, also when it is anonymized or its folder is renamed."""
    marks = {digest(row.transcript_id), digest(plain_hash(row.transcript_id))}
    return marks if row.fingerprint is None else {*marks, digest(row.fingerprint, row.size_bytes, row.reward)}


def remove_rows(change: Transaction, digests: set[int]) -> None:
    """Removes all work whose ids have these hashes."""
    stored = {name: change.tables[name].read() for name in WORK_TABLES}
    kept, dropped = without_forgotten(stored, digests)
    for name, table in kept.items():
        change.tables[name].clear()
        change.tables[name].append(table)
    paths = set(change.tables["files"].take("transcript_id", dropped)["path"].to_pylist())
    forget_paths(change, paths - set(change.tables["files"].read(["path"])["path"].to_pylist()))


def forget_paths(change: Transaction, paths: Collection[str]) -> None:
    """Removes every mention of these paths, since a path names a project and a session."""
    for name in PATH_TABLES:
        change.tables[name].take("path", paths)
    for path in paths:
        if stamp := change.manifest.stamps.pop(path, None):
            change.manifest.forgotten_stamps.add(digest(path, stamp))


def without_forgotten(batch: Batch, digests: set[int]) -> tuple[Batch, set[str]]:
    """Returns the batch less all forgotten work, and the ids of the transcripts of which nothing is left."""
    if not digests:
        return batch, set()
    batch = dict(batch)
    transcripts = to_rows("transcripts", batch["transcripts"])
    dropped = {row.transcript_id for row in transcripts if {*_marks(row), digest(row.parent_id)} & digests}
    dropped |= {row.transcript_id for row in transcripts if row.parent_id in dropped}
    forks: set[str] = set()
    with_own_rows: set[str] = set()
    keep = {name: [digest(*key) not in digests for key in _keys(name, batch[name])] for name in ID_COLUMNS}
    keep["calls"] = _calls_to_keep(batch, keep, digests)
    for name, table in ((name, batch[name]) for name in ID_COLUMNS):
        for owner, kept in zip(table["transcript_id"].to_pylist(), keep[name], strict=True):
            (with_own_rows if kept else forks).add(owner)
        batch[name] = table.filter(pa.array(keep[name], pa.bool_()))
    dropped |= forks - with_own_rows
    # A fork's row that has no id may be inherited too: its rollup starts from its parent's total.
    for name in KEYS.keys() - ID_COLUMNS.keys():
        batch[name] = split(batch[name], "transcript_id", forks)[1]
    return {name: split(table, "transcript_id", dropped)[1] for name, table in batch.items()}, dropped


def _keys(name: str, table: pa.Table) -> Iterator[tuple[str, int]]:
    origins = table["origin"].to_pylist() if "origin" in table.column_names else [0] * len(table)
    return zip(table[ID_COLUMNS[name]].to_pylist(), origins, strict=True)


def _calls_to_keep(batch: Batch, keep: dict[str, list[bool]], digests: set[int]) -> list[bool]:
    """Returns whether each call stays, given which rows their own keys would keep.

    A call that was forgotten without an origin left only its id, which unrelated calls may have too. One with that id
    goes only if the request that made it goes too.
    """
    requests: defaultdict[str, list[tuple[int, bool]]] = defaultdict(list)
    for owner, line, kept in sorted(zip(*_places(batch["requests"]), keep["requests"], strict=True)):
        requests[owner].append((line, kept))

    def is_kept(key: tuple[str, int], owner: str, line: int, is_key_kept: bool) -> bool:
        earlier = bisect_right(requests[owner], (line, True))
        is_copied = earlier and not requests[owner][earlier - 1][1]
        return (is_key_kept or not key[1]) and not (is_copied and digest(key[0], 0) in digests)

    return list(map(is_kept, _keys("calls", batch["calls"]), *_places(batch["calls"]), keep["calls"]))


def _places(table: pa.Table) -> tuple[list[str], list[int]]:
    return table["transcript_id"].to_pylist(), table["line_number"].to_pylist()
