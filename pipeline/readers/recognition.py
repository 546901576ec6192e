"""Tells from a file's content which reader it is for, or else why none can read it."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib import import_module
from itertools import islice

from agent_debrief.pipeline.readers import PACKAGES
from agent_debrief.pipeline.readers.documents import BROKEN, Document, opened
from agent_debrief.pipeline.readers.jsonl import ANY, DAMAGED_END, DECODE_ERRORS, KEYS, Lines, decode_part
from agent_debrief.pipeline.readers.runtime import Runtime
from agent_debrief.pipeline.readers.sources import SNIFFED_BYTES, Source, UnreadableError

_SNIFFED_RECORDS = 200
_PRETTY_PRINTED = "a pretty-printed transcript; save it with one record per line, as `jq -c` does"
_NOT_JSON = "not a transcript of a known runtime, as it holds no JSON record"
# By the bytes that stand at an offset.
_CONTAINERS = {
    (0, b"PK\x03\x04"): "a zip archive; unpack it first",
    (257, b"ustar\0"): "a tar archive; unpack it first",
    (257, b"ustar  \0"): "a tar archive; unpack it first",
    (0, b"\xfd7zXZ\0"): "compressed with xz; unpack it first, or use gzip or zstd",
    (0, b"BZh"): "compressed with bzip2; unpack it first, or use gzip or zstd",
    (0, b"SQLite format 3\0"): "an SQLite database; only a runtime's own is read, and only from its own file",
}


@cache
def runtime_named(name: str) -> Runtime:
    """Returns a runtime's reader, which is imported when it is first needed. Any other name came from a trajectory."""
    runtime: Runtime = import_module(f"{PACKAGES.get(name, PACKAGES['atif'])}.reader").RUNTIME
    return runtime


def reader_for(source: Source) -> Runtime | None:
    """Returns the reader for a file, or None if it is some other program's JSON. Raises if it cannot be read."""
    is_named_lines = source.path.endswith((".jsonl", ".jsonl.zst"))
    file = Lines.of(source) if is_named_lines else opened(source)
    if not isinstance(file, Document):
        head = file.head()
        # First, since records can be salvaged from an archive that is not compressed.
        if reason := next((why for (offset, mark), why in _CONTAINERS.items() if head.startswith(mark, offset)), None):
            raise UnreadableError(reason)
        if runtime := _first_reader(_first_records(file)):
            return runtime
        if b'\0"\0' in head:
            raise UnreadableError("its encoding is neither UTF-8 nor UTF-16 with a byte-order mark")
        if any(why == DAMAGED_END for _, why in file.problems):
            raise UnreadableError(DAMAGED_END)
        if not (is_named_lines and isinstance(document := opened(source), Document)):
            _refuse_without_records(source, file)
            return None
        file = document
    try:
        records = list(_first_records(file))
    except UnreadableError:
        if _first_reader(_leading_objects(file)):
            raise UnreadableError(_PRETTY_PRINTED) from None
        raise
    runtime = _first_reader(records)
    if runtime and not runtime.reads_documents:
        raise UnreadableError(_PRETTY_PRINTED)
    return runtime


def _first_records(file: Lines) -> Iterator[dict[str, object]]:
    file.buffer_bytes = SNIFFED_BYTES  # The first record is most often enough.
    for _, fields in islice(file.records(KEYS), _SNIFFED_RECORDS):
        if isinstance(fields, dict):
            yield {**fields, "type": decode_part(ANY, fields.get("type", b"null"))}


def _first_reader(records: Iterable[dict[str, object]]) -> Runtime | None:
    readers = (each for record in records for each in map(runtime_named, PACKAGES) if each.recognises(record))
    return next(readers, None)


def _leading_objects(document: Document) -> Iterator[dict[str, object]]:
    """Yields the first objects of a file in which several follow each other."""
    text, position = document.content()[: 2**22].decode(errors="replace"), 0
    with suppress(*DECODE_ERRORS):
        for _ in range(_SNIFFED_RECORDS if text.startswith("{") else 0):
            record, position = json.JSONDecoder().raw_decode(text, text.index("{", position))
            yield record


def _refuse_without_records(source: Source, lines: Lines) -> None:
    """Raises for a file without one whole record, unless its first line may still be in the writing."""
    if next(_first_records(Lines.of(source)), None) is not None:
        return
    head = lines.head().strip()
    if lines.problems:
        raise UnreadableError(_NOT_JSON)
    if head.startswith(b"{") and not source.path.endswith(".jsonl") and not head.startswith(b"{}"):
        raise UnreadableError(BROKEN)
    if source.piped is not None and not head:
        raise UnreadableError("nothing came through the pipe")
