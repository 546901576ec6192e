"""Fetches a session's objects from the database, the tree or an export, and decodes them."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Raw

from agent_debrief.core.settings import Settings
from agent_debrief.pipeline.readers.documents import opened
from agent_debrief.pipeline.readers.jsonl import Lines
from agent_debrief.pipeline.readers.opencode import NAME, database, tools, tree, version_2
from agent_debrief.pipeline.readers.opencode.database import Stored
from agent_debrief.pipeline.readers.opencode.session import Session
from agent_debrief.pipeline.readers.opencode.session_format import EXPORT, EXPORTED, INFO, MESSAGE, PART, Message, Part
from agent_debrief.pipeline.readers.runtime import Contents, Runtime
from agent_debrief.pipeline.readers.sources import Source, UnreadableError

_PARENT = re.compile(rb'"parentID"\s*:\s*"(ses_\w+)"')
_OWN_ID = re.compile(rb'"id"\s*:\s*"(ses_\w+)"')


def recognises(record: dict[str, object]) -> bool:
    info = record.get("info")
    return "messages" in record and isinstance(info, Raw) and bool(_OWN_ID.search(info))


def subagent_files(path: Path, session_id: str) -> Iterator[Path]:
    if path.parent.is_file():
        yield from (path.parent / child for child in database.descendants(str(path.parent), session_id))
        return
    parents = {}
    for sibling in path.parent.glob("*.json"):
        with suppress(OSError):
            head = Lines(str(sibling)).head()
            if (own := _OWN_ID.search(head)) and (parent := _PARENT.search(head)):
                parents[sibling] = own[1].decode(), parent[1].decode()
    family = {session_id}
    while children := [file for file, (_, parent_id) in parents.items() if parent_id in family]:
        family |= {parents.pop(file)[0] for file in children}
        yield from children


def read(source: Source, settings: Settings) -> Contents:
    file = Lines.of(source) if source.runtime else opened(source)
    header, messages = _fetch(source, file)
    info = file.decode(INFO, header, 1)
    if info is None or not (session_id := info.id or source.key):
        raise UnreadableError("the session's own record is damaged")
    session, size_bytes = Session(session_id, info, settings), 0
    for number, stored in enumerate(messages, 1):
        size_bytes += len(stored.data) + sum(map(len, stored.parts))
        if decoded := (version_2.converted if stored.kind else _decoded)(stored, file, number):
            session.add(stored.id or decoded[0].id or f"{session_id}:{number}", *decoded, number)
    return Contents(session.readings(), session.unknown, file.problems, size_bytes)


def _decoded(stored: Stored, file: Lines, number: int) -> tuple[Message, list[Part]] | None:
    message = file.decode(MESSAGE, stored.data, number)
    return (message, [part for each in stored.parts if (part := file.decode(PART, each, number))]) if message else None


def _fetch(source: Source, file: Lines) -> tuple[Raw | bytes, Iterable[Stored]]:
    if source.key:
        return database.session_in(source.path, source.key)
    if source.runtime:
        return Path(source.path).read_bytes(), (
            Stored(data, parts, key) for key, data, parts in tree.messages_of(source.path)
        )
    exports = [export for _, export in file.usable(EXPORT)]
    if len(exports) != 1:
        raise UnreadableError("it does not hold exactly one export of OpenCode's; save each to a file of its own")
    messages = (file.decode(EXPORTED, each, number) for number, each in enumerate(exports[0].messages, 1))
    return exports[0].info, (Stored(each.info, each.parts) for each in messages if each)


RUNTIME = Runtime(
    NAME,
    tools.TOOLSET.categories,
    read,
    recognises,
    subagent_files,
    resume=("opencode", "--session"),
    reads_documents=True,
)
