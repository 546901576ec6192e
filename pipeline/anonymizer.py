"""Removes private names from bundles and reports, as each column and field declares in `sharing.py`."""

import re
from functools import cache
from hashlib import blake2b
from typing import Annotated, Any, TypeVar, get_args, get_origin, get_type_hints

from msgspec import Struct

from agent_debrief.pipeline import ids
from agent_debrief.pipeline.prices import bare_name
from agent_debrief.pipeline.readers import PACKAGES, PUBLIC_RUNTIMES
from agent_debrief.pipeline.readers.registry import runtime_named
from agent_debrief.pipeline.sharing import Instead, Share

R = TypeVar("R", bound=Struct)

# Anything else may be a private name: a fine-tuned model, a cloud account's ARN, a company's own tool.
_PUBLIC_MODEL = re.compile(r"(?:claude|gpt|codex|gemini|o\d)(?:[-.](?:\d+[a-z]?|{}))*(?:\[\d+[km]\])?".format(
    "opus|sonnet|haiku|fable|mythos|codex|mini|nano|max|pro|chat|flash|latest|sol|luna|terra|astra"
))  # fmt: skip
_RELEASE = re.compile(r"\d+(?:\.\d+)*(?:-(?:alpha|beta|rc)[.\d]*)?")


class Anonymizer:
    """Its pseudonyms stay the same for one store, and cannot be reversed without that store's salt."""

    def __init__(self, salt: str) -> None:
        self._key = salt.encode()[:64]

    def text(self, value: str, share: Share) -> str | None:
        """Returns what may be shared of one value."""
        match share:
            case Share.PUBLIC:
                return value
            case Share.PRIVATE | Share.COMMAND:
                return None
            case Share.ID if ids.is_nameless(value) or ids.is_pseudonym(value):
                return value
            case Share.VERSION:
                runtime, _, rest = value.partition(" ")
                if _RELEASE.match(rest) and not _RELEASE.match(runtime):  # A runtime's name may come first.
                    return f"{self.text(runtime, Share.RUNTIME)} {self.text(rest, share)}"
                return release[0] if (release := _RELEASE.match(value)) else None
            case Share.RUNTIME if value in PUBLIC_RUNTIMES:
                return value
            case Share.MODEL if public := next(filter(_PUBLIC_MODEL.fullmatch, [value, bare_name(value)]), None):
                return public
            case Share.TOOL if any(value in runtime_named(name).tools for name in PACKAGES):
                return value
            case Share.PRINTED_NAME:
                return " ".join(str(self.text(name, Share.NAME)) for name in value.split(" "))
            case Share.LABEL if value == "local":
                return value
        # The first three bytes are hashed apart, so that a pseudonym begins with the short one of bundle format 1.
        digits = "".join(blake2b(value.encode(), key=self._key, digest_size=size).hexdigest() for size in (3, 5))
        return f"{share.name.lower().replace('_', '-')}-{digits}"

    def record(self, record: R) -> R:
        """Returns a copy that may be shared. Raises for any text whose field does not say how it is shared."""
        hints, name = _hints(type(record)), type(record).__name__
        stand_ins = {field: marks[0].field for field in hints if (marks := _marks(hints[field], Instead))}
        shared = {
            field: self._value(getattr(record, field), hint, f"{name}.{field}")
            for field, hint in hints.items()
            if field not in stand_ins
        }
        return type(record)(**shared, **{field: shared[other] for field, other in stand_ins.items()})

    def _value(self, value: Any, hint: Any, where: str) -> Any:
        own = hint.__metadata__ if get_origin(hint) is Annotated else ()
        if Share.PUBLIC in own or Share.PRIVATE in own:  # These two may also mark a whole list or record.
            return value if Share.PUBLIC in own else None
        if isinstance(value, Struct):
            return self.record(value)
        if isinstance(value, list | tuple):
            return type(value)(self._value(each, get_args(hint)[0], where) for each in value)
        if isinstance(value, dict):
            keys, values = get_args(hint)
            return {self._value(key, keys, where): self._value(each, values, where) for key, each in value.items()}
        if isinstance(value, str):
            if not (shares := _marks(hint, Share)):
                raise TypeError(f"{where} is text, so it needs a type from sharing.py instead of str.")
            return self.text(value, shares[0])
        return value


@cache
def _hints(record: type[Struct]) -> dict[str, Any]:
    hints = get_type_hints(record, include_extras=True)
    return {field: hints[field] for field in record.__struct_fields__}


def _marks(hint: Any, kind: type[Any]) -> list[Any]:
    """Returns the marks of one kind on a type, also where the type is optional."""
    return [
        mark for each in (hint, *get_args(hint)) for mark in getattr(each, "__metadata__", ()) if type(mark) is kind
    ]
