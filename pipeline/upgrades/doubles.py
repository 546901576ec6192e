"""Puts right the work that a store of format 2 holds twice, or in the wrong transcript."""

import os
from collections.abc import Set

import pyarrow as pa

from agent_debrief.pipeline.batches import matching_rows, to_batch, to_readings, to_rows
from agent_debrief.pipeline.ids import is_plain_hash, plain_hash, trial_name
from agent_debrief.pipeline.merging import merge_by_id
from agent_debrief.pipeline.schema import ID_COLUMNS, WORK_TABLES
from agent_debrief.pipeline.store.aliases import renamed
from agent_debrief.pipeline.store.transaction import Transaction


def merge(change: Transaction) -> None:
    """Merges what is there both anonymized and by name, and the trials of a job whose folder was renamed."""
    transcripts = change.tables["transcripts"].read(["transcript_id", "merged"]).to_pydict()
    known = set(transcripts["transcript_id"])
    real_ids = {hashed: each for each in known if (hashed := plain_hash(each)) in known}
    real_ids |= _renamed_trials(change)
    merged = (each for each, is_merged in zip(*transcripts.values(), strict=True) if is_merged)
    chosen = {*merged, *real_ids, *real_ids.values()}
    readings = to_readings({name: change.tables[name].take("transcript_id", chosen) for name in WORK_TABLES})
    for reading in readings:
        reading.transcript.transcript_id = real_ids.get(key := reading.transcript.transcript_id, key)
        for table, column in ID_COLUMNS.items():
            rows = getattr(reading, table)
            hashes = {plain_hash(each) for row in rows if not is_plain_hash(each := getattr(row, column))}
            rows[:] = [row for row in rows if getattr(row, column) not in hashes]
    for name, table in to_batch(merge_by_id(readings)).items():
        change.tables[name].append(table)
    if real_ids:
        change.tables["transcripts"].rewrite(lambda table: renamed("transcripts", table, real_ids))


def _renamed_trials(change: Transaction) -> dict[str, str]:
    """Returns, for each trial whose files are gone, the id of an equal one that has a file."""
    files = to_rows("files", change.tables["files"].read())
    present = {file.transcript_id for file in files if file.form == "atif" and os.path.exists(file.path)}
    trials = to_rows("transcripts", matching_rows(change.tables["transcripts"].read(), "form", ["atif"]))
    likeness = {
        row.transcript_id: (trial_name(row.transcript_id), row.first_at, row.size_bytes, row.reward) for row in trials
    }
    kept = {like: key for key, like in likeness.items() if key in present}
    return {key: kept[like] for key, like in likeness.items() if key not in present and like in kept}


def take_from_parents(change: Transaction, added: Set[str]) -> None:
    """Takes the rows of new subagents out of their parents. Reading rules 2 put some of Gemini CLI's there."""
    if not (ids := {each for each in added if "/" in each and each.partition("/")[0] not in added}):
        return
    new = to_rows("transcripts", matching_rows(change.tables["transcripts"].read(), "transcript_id", ids))
    if not (parents := {row.transcript_id: row.parent_id or "" for row in new if row.runtime == "gemini-cli"}):
        return
    family = {*parents, *parents.values()}
    for name, column in {**ID_COLUMNS, "files": "path"}.items():
        table = change.tables[name].take("transcript_id", family)
        keys = list(zip(table["transcript_id"].to_pylist(), table[column].to_pylist(), strict=True))
        moved = {(parents[owner], key) for owner, key in keys if owner in parents}
        # A subagent's id ends in that of its brief, which counted as a prompt.
        moved |= {(parent, owner.partition("/")[2]) for owner, parent in parents.items()}
        change.tables[name].append(table.filter(pa.array([key not in moved for key in keys], pa.bool_())))
