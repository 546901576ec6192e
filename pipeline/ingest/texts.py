"""Reads what transcripts say, for a person who asks to see it."""

from collections.abc import Collection
from pathlib import Path

from agent_debrief.core.settings import Settings
from agent_debrief.pipeline import ids
from agent_debrief.pipeline.ingest.discovery import discover
from agent_debrief.pipeline.ingest.series import joined
from agent_debrief.pipeline.readers.quotes import Quotes, quoting
from agent_debrief.pipeline.readers.registry import read_files
from agent_debrief.pipeline.readers.sources import file_at


def read_texts(addresses: Collection[str], settings: Settings, session_id: str) -> dict[str, Quotes]:
    """Returns the text of a session's transcripts at these stored paths, by id. What cannot be read is left out."""
    files = [Path(file) for file in dict.fromkeys(map(file_at, addresses)) if file]
    sources = joined(source for source in discover(files) if source.address in addresses)
    with quoting() as texts:
        for source in sorted(sources, key=lambda source: source.size):  # Of two copies, the larger is read last.
            read_files(source, settings)
    for read_id, text in list(texts.items()):  # A trial keeps its stored id when its job's folder is renamed.
        trial, slash, agent = read_id.partition("/")
        if trial != session_id and ids.trial_name(trial) == ids.trial_name(session_id):
            stored = texts.setdefault(session_id + slash + agent, text)
            stored.calls, stored.prompts = stored.calls | text.calls, stored.prompts | text.prompts
    return texts
