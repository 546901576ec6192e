"""Reads JSON documents, which unlike JSON lines are spread over many lines and can only be decoded whole."""

import re
from collections.abc import Iterator
from typing import TypeVar

from msgspec import Raw
from msgspec.json import Decoder

from agent_debrief.pipeline.readers.jsonl import DAMAGED_END, KEYS, Lines, decode_part
from agent_debrief.pipeline.readers.sources import Source, UnreadableError

T = TypeVar("T")

MAX_DOCUMENT_BYTES = 2**30
BROKEN = "the JSON document is cut short or damaged"
_SPREAD = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*\{|\{[ \t]*\r?\n\s*")')
_ELEMENTS = Decoder(list[Raw])


class Document(Lines):
    """The records of a document: the object that it is, or those of its array, numbered from 1."""

    def content(self) -> bytes:
        with self.open() as file:
            blocks, self.size_bytes = [], 0
            try:
                while block := file.read(2**20):
                    blocks.append(block)
                    self.size_bytes += len(block)
                    if self.size_bytes > MAX_DOCUMENT_BYTES:
                        raise UnreadableError(f"the JSON document is larger than {MAX_DOCUMENT_BYTES // 2**20:,} MiB")
            except OSError as error:
                raise UnreadableError(DAMAGED_END) from error
        return b"".join(blocks).removeprefix(b"\xef\xbb\xbf").strip()

    def records(self, decoder: "Decoder[T]") -> Iterator[tuple[int, T | bytes]]:
        content = self.content()
        if content.startswith(b"["):
            if (elements := decode_part(_ELEMENTS, content)) is None:
                raise UnreadableError(BROKEN)
            for number, element in enumerate(elements, 1):
                yield number, decode_part(decoder, element) or bytes(element)
        elif (record := decode_part(decoder, content)) is not None:
            yield 1, record
        elif decode_part(KEYS, content) is None:
            raise UnreadableError(BROKEN)
        else:
            yield 1, content


def opened(source: Source) -> Lines:
    """Returns the records of a source, whether it is a document or JSON lines."""
    lines = Lines.of(source)
    return Document.of(source) if _SPREAD.match(lines.head()) else lines
