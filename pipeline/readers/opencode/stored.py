"""A message as it comes from the database, the tree or an export, before it is decoded."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Raw


class Stored(NamedTuple):
    data: Raw | bytes
    parts: Sequence[Raw | bytes]
    id: str | None = None  # An export has it in the data.
    kind: str | None = None  # Only version 2 has one.
    created: int = 0
