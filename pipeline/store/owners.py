"""Whose rows a part holds. The manifest keeps this, so that a repair can say who lost what."""

import struct
from collections import Counter
from collections.abc import Iterable
from zlib import crc32

import pyarrow as pa

from agent_debrief.pipeline.store.layout import Part

_ENTRY = struct.Struct("<II")


def short_hash(transcript_id: str) -> int:
    return crc32(transcript_id.encode())


def packed(table: pa.Table) -> bytes:
    """Returns the number of rows of each transcript, in eight bytes apiece, since every command reads the manifest."""
    ids = table["transcript_id"].to_pylist() if "transcript_id" in table.column_names else ()
    return b"".join(_ENTRY.pack(short_hash(each), rows) for each, rows in Counter(ids).items())


def may_hold(part: Part, transcript_ids: Iterable[str]) -> bool:
    """Returns whether the part's listed owners include one of these transcripts, or one with the same short hash."""
    return not rows_by_owner([part]).keys().isdisjoint(map(short_hash, transcript_ids))


def rows_by_owner(parts: Iterable[Part]) -> Counter[int]:
    """Returns the rows in these parts, by the short hash of their transcript's id."""
    counts: Counter[int] = Counter()
    for part in parts:
        for owner, rows in _ENTRY.iter_unpack(part.owners):
            counts[owner] += rows
    return counts
