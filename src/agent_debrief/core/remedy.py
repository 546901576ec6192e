"""A change to one of a person's files, which `debrief apply` can make as it stands."""

from typing import Any, Literal

from msgspec import Struct


class Remedy(Struct, frozen=True, omit_defaults=True):
    kind: Literal["instruction", "setting"]
    file: str
    text: str | None = None  # The line, for an instruction.
    key: str | None = None  # Dotted, as in TOML, for a setting.
    value: Any = None  # A list is added to the one that is there.
    more: "tuple[Remedy, ...]" = ()  # For other runtimes that met the trouble, and read other files.
