"""Reads JSON lines as they really are: compressed, cut short, glued together, or badly encoded."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from io import DEFAULT_BUFFER_SIZE, BufferedReader, BytesIO, FileIO
from itertools import chain
from typing import Any, Self, TypeVar

import msgspec
from msgspec import Raw
from msgspec.json import Decoder

from agent_debrief.pipeline.readers.sources import Source

T = TypeVar("T")

MAX_LINE_BYTES = 128 * 2**20
_MAX_REPAIRED_BYTES = 32 * 2**20  # The lenient parser holds several copies of a line.
_MAX_FALSE_STARTS = 32
_MAX_IGNORED_FIELDS = 8
_ESSENTIAL_FIELDS = {"type", "message", "content", "item"}
UNEXPECTED_SHAPE = "the record has an unexpected shape"
UNEXPECTED_TYPE = "ignored for an unexpected type"
DAMAGED_END = "the compressed file is cut short, or the rest of the file is damaged"
_BUFFER_BYTES = 2**18  # Also the size of a run of lines. A larger one is no faster.
_CODECS = {b"\x28\xb5": "zstd", b"\x1f\x8b": "gzip"}  # By a file's first two bytes.
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
# Besides `type`, a top-level record of JSON lines has one of these.
_TOP_LEVEL_KEYS = ("sessionId", "session_id", "payload", "parentId")
_OBJECT_START = re.compile(r'\{\s*"')
_FILLER = " \t\r\n\ufeff"
_lenient = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
DECODE_ERRORS = (ValueError, RecursionError)


class Lines:
    """The records of one file. Whatever cannot be read is noted in `problems`, with its line."""

    def __init__(self, path: str, appended: tuple[bytes, ...] = (), piped: bytes | None = None) -> None:
        self.path = path
        self._piped = piped
        self.appended = appended
        self.problems: list[tuple[int | None, str]] = []
        self.unknown_types: Counter[str | None] = Counter()  # The reader counts those that it does not know.
        self.buffer_bytes = _BUFFER_BYTES
        self.size_bytes = 0
        self.count = 0  # Of lines, once all are read.
        self.ends_in_a_record = False  # Whether its last line is cut, as while it is being written.

    @classmethod
    def of(cls, source: Source) -> Self:
        return cls(source.path, source.appended, source.piped)

    def head(self, size: int = 1024) -> bytes:
        """Returns the file's first bytes, as far as they can be read."""
        with self.open() as file, suppress(OSError):
            return file.read(size)
        return b""

    def usable(self, decoder: "Decoder[T]", needed: Collection[str] = ()) -> Iterator[tuple[int, T]]:
        """Yields each record with its number, without the fields of an unexpected type.

        If the `needed` types are given, a record of any other may have any shape. Then only its type is kept.
        """
        for number, record in self.records(decoder):
            if not isinstance(record, bytes):
                yield number, record
            elif needed and (kind := _type_of(record)) is not None and kind not in needed:
                yield number, decoder.decode(_encode({"type": kind}))
            elif repaired := self.decode_around(decoder, record, number):
                yield number, repaired

    def decode(self, decoder: "Decoder[T]", part: Raw | bytes, number: int) -> T | None:
        """Decodes a part of a record, without the fields of an unexpected type."""
        return decode_part(decoder, part) or self.decode_around(decoder, part, number)

    def records(self, decoder: "Decoder[T]") -> Iterator[tuple[int, T | bytes]]:
        """Yields each record with its line number. One that is JSON, but not of the decoder's type, comes as bytes."""
        return chain.from_iterable(self._runs(decoder))

    def decode_around(self, decoder: "Decoder[T]", record: Raw | bytes, number: int) -> T | None:
        """Decodes a record without the fields whose type is not the expected one, and notes them.

        None if nothing usable is left. A runtime that changes one field's type must not cost its users whole records.
        """
        value, ignored = decode_part(ANY, record), []
        for _ in range(_MAX_IGNORED_FIELDS):
            try:
                decoded = decoder.decode(_encode(value))
            except DECODE_ERRORS as error:
                place = re.search(r"at `\$([\w.\[\]]*\.\w+)`$", str(error))
                if not place or not _delete(value, re.findall(r"\w+", place[1])):
                    break
                ignored.append(place[1][1:])
            else:
                self.problems.append((number, f"{UNEXPECTED_TYPE}: {', '.join(ignored)}"))
                return decoded
        self.problems.append((number, UNEXPECTED_SHAPE))
        return None

    def _runs(self, decoder: "Decoder[T]") -> Iterator[Iterable[tuple[int, T | bytes]]]:
        """Yields the records in runs, since decoding and a reader's own work are slower when they take turns."""
        number = 0
        with self.open(self.buffer_bytes) as file:
            try:
                lines = [file.readline(MAX_LINE_BYTES)]  # Alone, since it is often all that a caller wants.
                while lines[0]:
                    if len(lines[0]) == MAX_LINE_BYTES and not lines[0].endswith(b"\n"):
                        lines[0] = b""
                        self._skip_line(file, number + 1)
                    else:
                        yield self._decode(decoder, lines, number + 1)
                    number += len(lines)
                    whole = file.peek().rfind(b"\n")  # Lines that end within the buffer cannot be too long.
                    lines = file.readlines(whole) if whole > 0 else [file.readline(MAX_LINE_BYTES)]
                self.size_bytes = file.tell()
            except OSError:
                self.problems.append((number + 1, DAMAGED_END))
        self.count = number
        yield enumerate((_typed(decoder, record) for record in self.appended), number + 1)

    def _decode(self, decoder: "Decoder[T]", lines: list[bytes], first: int) -> Iterable[tuple[int, T | bytes]]:
        try:
            return enumerate(list(map(decoder.decode, lines)), first)
        except DECODE_ERRORS:
            return self._decode_each(decoder, lines, first)

    def _decode_each(self, decoder: "Decoder[T]", lines: list[bytes], first: int) -> Iterator[tuple[int, T | bytes]]:
        for number, line in enumerate(lines, first):
            try:
                yield number, decoder.decode(line)
            except DECODE_ERRORS:
                yield from ((number, _typed(decoder, record)) for record in self._salvage(line, number))

    def open(self, buffer_bytes: int = DEFAULT_BUFFER_SIZE) -> BufferedReader:
        """Opens the file as plain UTF-8."""
        raw: Any = FileIO(self.path) if self._piped is None else BytesIO(self._piped)
        file: BufferedReader = BufferedReader(raw, buffer_bytes)
        if (start := file.peek(2)[:2]) in _CODECS or start in _UTF16_MARKS:
            from agent_debrief.pipeline.readers import streams

            if start in _CODECS:
                file = streams.decompressed(file, _CODECS[start])
            with suppress(OSError):  # Reading meets the damage again, and reports it.
                file = streams.from_utf16(file) if file.peek(2).startswith(_UTF16_MARKS) else file
        return file

    def _skip_line(self, file: BufferedReader, number: int) -> None:
        self.problems.append((number, f"the line is longer than {MAX_LINE_BYTES // 2**20} MiB"))
        while (rest := file.readline(_BUFFER_BYTES)) and not rest.endswith(b"\n"):
            pass

    def _salvage(self, line: bytes, number: int) -> list[bytes]:
        if len(line) > _MAX_REPAIRED_BYTES:
            records: list[bytes] = []
            reason: str | None = f"the line is irregular and longer than {_MAX_REPAIRED_BYTES // 2**20} MiB"
        else:
            records, reason = _whole_records(line.decode(errors="replace"))
        if reason and line.endswith(b"\n"):
            self.problems.append((number, reason))
        elif reason:
            self.ends_in_a_record = b"{" in line
        return records


def _whole_records(text: str) -> tuple[list[bytes], str | None]:
    """Returns the whole records in a line, as clean JSON, and what is wrong with the rest."""
    records: list[bytes] = []
    reason, position, false_starts = None, 0, 0
    while false_starts < _MAX_FALSE_STARTS and (start := _OBJECT_START.search(text, position)):
        if text[position : start.start()].strip(_FILLER):
            reason = "not valid JSON"
        try:
            value, position = _lenient.raw_decode(text, start.start())
            # After a cut, only a top-level record will do: nested objects look much alike.
            if not reason or ("type" in value and any(key in value for key in _TOP_LEVEL_KEYS)):
                records.append(_encode(value))
        except RecursionError:
            return records, "the JSON is nested too deeply"
        except ValueError:
            reason, position, false_starts = "not valid JSON", start.end(), false_starts + 1
    if reason or text[position:].strip(_FILLER):
        return records, "part of the line is not valid JSON" if records else "not a JSON record"
    return records, None


def _delete(value: Any, keys: list[str]) -> bool:
    if keys[-1] in _ESSENTIAL_FIELDS:
        return False
    try:
        for key in keys[:-1]:
            value = value[int(key) if isinstance(value, list) else key]
        del value[keys[-1]]
    except (LookupError, TypeError, ValueError):
        return False
    return True


def _encode(value: object) -> bytes:
    # Lone surrogates become "?": they would break Arrow and every output.
    return json.dumps(value, ensure_ascii=False).encode(errors="replace")


def _typed(decoder: "Decoder[T]", record: bytes) -> T | bytes:
    try:
        return decoder.decode(record)
    except DECODE_ERRORS:
        return record


def decode_part(decoder: "Decoder[T]", part: Raw | bytes | str) -> T | None:
    """Decodes a raw field, or JSON held in a string. Returns None if it is not of the decoder's type."""
    try:
        return decoder.decode(part)
    except (msgspec.ValidationError, RecursionError):
        return None
    except ValueError:
        try:
            text = part if isinstance(part, str) else bytes(part).decode(errors="replace")
            return decoder.decode(_encode(_lenient.decode(text)))
        except DECODE_ERRORS:
            return None


def _type_of(record: bytes) -> str | None:
    """Returns the `type` of a record whose shape is otherwise unknown."""
    value = decode_part(ANY, record)
    return kind if isinstance(value, dict) and isinstance(kind := value.get("type"), str) else None


def canonical(part: Raw | str) -> bytes | str:
    """Returns a form that is the same for equal JSON values, whatever their key order and spacing."""
    value = decode_part(ANY, part)
    try:
        if value is None:
            return part if isinstance(part, str) else ""
        return msgspec.json.encode(value, order="sorted")
    except RecursionError:
        return part if isinstance(part, str) else bytes(part)


NULL = Raw(b"null")
KEYS = Decoder(dict[str, Raw])
ANY: "Decoder[Any]" = Decoder()
