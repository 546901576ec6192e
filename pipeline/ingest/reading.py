"""The reading step: sources in, one Arrow batch out. It is the same in a worker, on a cluster and for `analyze`."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from agent_debrief.core.settings import Settings
from agent_debrief.pipeline.batches import Batch, to_batch, to_table
from agent_debrief.pipeline.merging import merge_by_id
from agent_debrief.pipeline.readers.registry import SourceRows, read_files
from agent_debrief.pipeline.readers.sources import Source
from agent_debrief.pipeline.schema import PATH_TABLES


class Chunk(NamedTuple):
    sources: list[Source]  # One that could not be opened has lost its stamp, so it is tried again.
    batch: Batch


def read_chunk(sources: Sequence[Source], settings: Settings) -> Chunk:
    """Reads the sources. The chunk lists each file of a series as a source of its own."""
    results = [rows for source in sources for rows in read_files(source, settings)]
    failed = {rows.address for rows in results if not rows.opened}
    files = (file for source in sources for file in source.files)
    return Chunk([file._replace(stamp="") if file.address in failed else file for file in files], batch_of(results))


def batch_of(results: Iterable[SourceRows]) -> Batch:
    """Returns the rows as one batch, with one reading for each transcript."""
    results = list(results)
    batch = to_batch(merge_by_id(reading for rows in results for reading in rows.readings))
    for name in ("files", *PATH_TABLES):
        batch[name] = to_table(name, [row for rows in results for row in getattr(rows, name)])
    return batch
