"""The files in which versions before 1.2 keep a session: one for itself, one for each message and one for each part."""

import os
from collections.abc import Iterator
from pathlib import Path

from agent_debrief.pipeline.readers.sources import Source, stamp_of

_BYTES_PER_MESSAGE = 8000  # An estimate, for sharing out the work.


def holds(path: str) -> bool:
    """Returns whether a file is that of a session in a tree."""
    folders = path.split(os.sep)[-4:-1]
    return len(folders) == 3 and folders[1] == "session" and os.path.isdir(os.path.join(_storage(path), "message"))


def source_of(file: Source) -> Source:
    """Returns the session as a source. Only its last messages can still change, so only they are looked at."""
    messages = _files_of(file.path, "message", file.path)
    recent = [each for message in messages[-2:] for each in (message, *_files_of(file.path, "part", message))]
    stamp = f"{file.stamp}+{len(messages)}+{stamp_of(*recent)}"
    return file._replace(size=file.size + len(messages) * _BYTES_PER_MESSAGE, stamp=stamp)


def messages_of(path: str) -> Iterator[tuple[str, bytes, list[bytes]]]:
    """Yields the id of each message, its JSON and that of its parts."""
    for message in _files_of(path, "message", path):
        data, *parts = (Path(each).read_bytes() for each in (message, *_files_of(path, "part", message)))
        yield _id_of(message), data, parts


def _files_of(session: str, kind: str, owner: str) -> list[str]:
    """Returns the files of a session's messages or of a message's parts, whose names rise with time."""
    folder = os.path.join(_storage(session), kind, _id_of(owner))
    try:
        return [folder + os.sep + name for name in sorted(os.listdir(folder)) if name.endswith(".json")]
    except FileNotFoundError:
        return []


def _storage(path: str) -> str:
    return os.path.dirname(os.path.dirname(os.path.dirname(path)))


def _id_of(path: str) -> str:
    return os.path.basename(path).removesuffix(".json")
