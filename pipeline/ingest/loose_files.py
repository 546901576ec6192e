"""Reads transcripts straight from their files, with their subagents', for questions that need no store."""

from collections.abc import Sequence
from pathlib import Path

from agent_debrief.core.settings import Settings
from agent_debrief.pipeline.batches import Batch
from agent_debrief.pipeline.ingest.discovery import discover
from agent_debrief.pipeline.ingest.reading import batch_of
from agent_debrief.pipeline.ingest.series import joined
from agent_debrief.pipeline.readers.registry import SourceRows, read_files, runtime_named
from agent_debrief.pipeline.readers.sources import Source


def read_loose(paths: Sequence[Path], settings: Settings, piped: Sequence[Source] = ()) -> Batch:
    """Returns the rows under these paths, and of what came through pipes."""
    sources = {source.path: source for source in piped}
    results: dict[str, SourceRows] = {}
    done: set[Source] = set()

    def read(more: Sequence[Path]) -> None:
        sources.update({each.address: each for each in discover(more) if each.address not in sources})
        for source in joined(sources.values()):
            if source not in done:  # A file is read again if it turns out to be part of a series.
                done.add(source)
                results.update((rows.address, rows) for rows in read_files(source, settings))

    read(paths)
    named = [(path, each.transcript) for path in paths if str(path) in results for each in results[str(path)].readings]
    read(
        [
            file
            for path, transcript in named
            if transcript.role == "main" and transcript.form is None
            for file in runtime_named(transcript.runtime).subagent_files(path, transcript.transcript_id)
        ]
    )
    sessions = {reading.transcript.transcript_id for rows in results.values() for reading in rows.readings}
    return batch_of(rows for rows in results.values() if rows.about_session not in sessions)
