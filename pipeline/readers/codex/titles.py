"""Finds a thread's title, which Codex keeps in an index in its home, not in the rollout."""

from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from msgspec.json import Decoder

from agent_debrief.pipeline.readers.codex import ROLLOUT_FOLDERS
from agent_debrief.pipeline.readers.jsonl import Lines


class _Entry(Struct):
    id: str
    thread_name: str


def title_of(rollout: str, thread_id: str) -> str | None:
    title = None
    for folder in Path(rollout).parents:
        if folder.name in ROLLOUT_FOLDERS:
            with suppress(OSError):
                for _, entry in Lines(str(folder.with_name("session_index.jsonl"))).records(Decoder(_Entry)):
                    if isinstance(entry, _Entry) and entry.id == thread_id:
                        title = entry.thread_name
            break
    return title
