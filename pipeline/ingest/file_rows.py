"""Keeps the store's account of its files: which were read, in what state, and which are gone."""

from typing import TYPE_CHECKING

from agent_debrief.pipeline.batches import to_rows, to_table
from agent_debrief.pipeline.readers.sources import file_at
from agent_debrief.pipeline.schema import PATH_TABLES
from agent_debrief.pipeline.store.aliases import renamed
from agent_debrief.pipeline.store.transaction import Transaction
from agent_debrief.pipeline.store.upsert import Upsert

if TYPE_CHECKING:
    from agent_debrief.pipeline.ingest.reading import Chunk


def record_files(change: Transaction, chunks: list["Chunk"], gone: list[str], upsert: Upsert) -> set[str]:
    """Notes what was read from where, and what is gone. Returns the paths that hold only forgotten work."""
    stamps = change.manifest.stamps
    for path in gone:
        del stamps[path]
    read = {source.address: source.stamp for chunk in chunks for source in chunk.sources}
    stamps.update(read)
    paths = [*read, *gone]
    for name in PATH_TABLES:
        change.tables[name].take("path", paths)
        for chunk in chunks:
            change.tables[name].append(chunk.batch[name])
    earlier = to_rows("files", change.tables["files"].take("path", paths))
    for file in earlier:
        file.present = file_at(file.path) == file.path or file.path in read
    new_ids, forgotten = upsert.final_ids(), upsert.dropped
    fresh = [file for chunk in chunks for file in to_rows("files", renamed("files", chunk.batch["files"], new_ids))]
    starts = {(file.path, file.transcript_id): file.lines_before for file in earlier if file.lines_before is not None}
    for file in fresh:  # A file keeps its place when earlier ones are deleted, as its rows do.
        if moved := upsert.moved_lines.get(file.transcript_id):
            file.lines_before = (file.lines_before or 0) + moved
        if (start := starts.get((file.path, file.transcript_id))) is not None:
            file.lines_before = max(start, file.lines_before or 0)
    files = {
        (file.path, file.transcript_id): file for file in (*earlier, *fresh) if file.transcript_id not in forgotten
    }
    change.tables["files"].append(to_table("files", list(files.values())))
    return {file.path for file in fresh} - {path for path, _ in files}
