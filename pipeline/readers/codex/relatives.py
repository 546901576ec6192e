"""Finds the rollouts that belong with one: its thread's other files, and its subagents'."""

import re
from collections.abc import Iterator
from pathlib import Path

from agent_debrief.pipeline.readers.codex import ROLLOUT_FOLDERS, ROLLOUT_NAME
from agent_debrief.pipeline.readers.codex.rollout_format import PAYLOAD, RECORD, Payload
from agent_debrief.pipeline.readers.jsonl import Lines, decode_part

_NAME = re.compile(ROLLOUT_NAME)
_DAY = slice(len("rollout-2026-01-01"))


def related_files(path: Path, session_id: str) -> Iterator[Path]:
    """Yields the files of a thread and of its descendants. Rollouts lie by date, so they may be in any folder."""
    found = [file for folder in _trees_around(path) for file in folder.rglob("*.jsonl*")]
    found = found or list(path.parent.glob("*.jsonl*"))
    own = [file for file in found if (name := _NAME.fullmatch(file.name)) and name["id"] == session_id]
    yield from own
    if path.name.startswith("rollout-"):  # The name holds the starting time, and no child starts before its parent.
        day = min(file.name[_DAY] for file in (path, *own))
        found = [file for file in found if not file.name.startswith("rollout-") or file.name[_DAY] >= day]
    headers = {file: header for file in found if (header := header_of(str(file)))}
    family = {session_id}
    while children := [file for file, header in headers.items() if parent_of(header) in family]:
        family |= {headers.pop(file).id or "" for file in children}
        yield from children


def _trees_around(path: Path) -> list[Path]:
    """Returns Codex's folders around a rollout, or else the folder of its year, if it was copied with that."""
    if home := next((folder.parent for folder in path.parents if folder.name in ROLLOUT_FOLDERS), None):
        return [home / name for name in ROLLOUT_FOLDERS]
    return [path.parents[2]] if re.fullmatch(r"\d{4}/\d\d/\d\d", "/".join(path.parts[-4:-1])) else []


def header_of(path: str) -> Payload | None:
    """Returns the header that a rollout opens with, or None if it has none or cannot be read."""
    try:
        _, record = next(Lines(path).records(RECORD), (0, b""))
    except OSError:
        return None
    return None if isinstance(record, bytes) or record.type != "session_meta" else decode_part(PAYLOAD, record.payload)


def parent_of(header: Payload) -> str | None:
    """Returns the id of the thread that started this one, if it is a subagent."""
    if not isinstance(header.source, dict) or "subagent" not in header.source:
        return None
    spawn = header.source["subagent"]
    while isinstance(spawn, dict) and "parent_thread_id" not in spawn:
        spawn = next(iter(spawn.values()), None)
    parent = header.parent_thread_id or (spawn["parent_thread_id"] if isinstance(spawn, dict) else None)
    return parent if isinstance(parent, str) and parent != header.id else None
