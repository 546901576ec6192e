"""JSON and CSV."""

import csv
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import BinaryIO, TextIO

import msgspec

from agent_debrief.core.words import plain

_ENCODER = msgspec.json.Encoder(enc_hook=str, decimal_format="number")
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def to_json(value: object) -> bytes:
    return msgspec.json.format(_ENCODER.encode(value), indent=2) + b"\n"


def write_json_rows(out: BinaryIO, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """One array, with an object on each line."""
    separator = b"[\n"
    for row in rows:
        out.write(separator + _ENCODER.encode(dict(zip(columns, row, strict=True))))
        separator = b",\n"
    out.write(b"[]\n" if separator == b"[\n" else b"\n]\n")


def write_csv(out: TextIO, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(map(_cell, columns))
    writer.writerows(map(_cell, row) for row in rows)


def as_text(value: object) -> str:
    """A value of any SQL type, spelled as JSON would spell it but without quotes."""
    value = msgspec.to_builtins(value, enc_hook=str, builtin_types=[Decimal])
    return plain(value if isinstance(value, str) else _ENCODER.encode(value).decode())


def _cell(value: object) -> str:
    text = "" if value is None else as_text(value)
    # A spreadsheet would run it as a formula.
    return f"'{text}" if isinstance(value, str) and text.lstrip().startswith(_FORMULA_STARTS) else text
