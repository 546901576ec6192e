"""Merges the work that a store of format 2 holds twice: once anonymized, and once as an ingest read it."""

from agent_debrief.pipeline.batches import to_batch, to_readings
from agent_debrief.pipeline.ids import is_plain_hash, plain_hash
from agent_debrief.pipeline.merging import merge_by_id
from agent_debrief.pipeline.schema import ID_COLUMNS, WORK_TABLES
from agent_debrief.pipeline.store.aliases import renamed
from agent_debrief.pipeline.store.transaction import Transaction


def merge(change: Transaction) -> None:
    transcripts = change.tables["transcripts"].read(["transcript_id", "merged"]).to_pydict()
    known = set(transcripts["transcript_id"])
    real_ids = {hashed: each for each in known if (hashed := plain_hash(each)) in known}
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
