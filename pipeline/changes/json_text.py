"""Changes one value in a JSON text, and keeps every other character. The text must be valid."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from agent_debrief.pipeline.changes.drafts import line_ending

Key = Sequence[str | int]

_SPACE = re.compile(r"[\s\ufeff]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    name: str | int
    start: int
    value_start: int
    end: int


def replaced(text: str, key: Key, value: Any) -> str:
    member = _member(text, key)
    return text[: member.value_start] + _written(text, member.start, value) + text[member.end :]


def added(text: str, key: Key, name: str | None, value: Any) -> str:
    """Adds a member at the end of the object at `key`; or without a name, an item at the end of the list."""
    start = _start_of(text, key)
    members, close = _members(text, start)
    label = "" if name is None else f"{json.dumps(name, ensure_ascii=False)}: "
    if not members:
        outer = _line_start(text, start)
        inner = outer + _unit(text)
        return text[: start + 1] + inner + label + _dumped(text, value, inner) + outer + text[close:]
    last = members[-1]
    space = text[len(text[: last.start].rstrip()) : last.start]
    return f"{text[: last.end]},{space}{label}{_written(text, last.start, value)}{text[last.end :]}"


def removed(text: str, key: Key) -> str:
    start = _start_of(text, key[:-1])
    members, close = _members(text, start)
    index = members.index(member := _member(text, key))
    if index:
        return text[: members[index - 1].end] + text[member.end :]
    return text[: member.start] + text[members[1].start :] if members[1:] else text[: start + 1] + text[close:]


def _start_of(text: str, key: Key) -> int:
    return _member(text, key).value_start if key else _after_space(text, 0)


def _member(text: str, key: Key) -> _Member:
    return [each for each in _members(text, _start_of(text, key[:-1]))[0] if each.name == key[-1]][-1]


def _members(text: str, start: int) -> tuple[list[_Member], int]:
    """Returns the members of the object or the list that opens at `start`, and where it closes."""
    members, position = list[_Member](), _after_space(text, start + 1)
    while text[position] not in "]}":
        name, value_start = len(members), position
        if text[start] == "{":
            name, end = _DECODER.raw_decode(text, position)
            value_start = _after_space(text, _after_space(text, end) + 1)
        members.append(_Member(name, position, value_start, _DECODER.raw_decode(text, value_start)[1]))
        position = _after_space(text, members[-1].end)
        position = _after_space(text, position + (text[position] == ","))
    return members, position


def _after_space(text: str, position: int) -> int:
    return found.end() if (found := _SPACE.match(text, position)) else position


def _written(text: str, member_start: int, value: Any) -> str:
    """Returns a value over several lines if its neighbour opens a line, and else on one."""
    line = _line_start(text, member_start)
    return _dumped(text, value, line) if text[:member_start].endswith(line) else json.dumps(value, ensure_ascii=False)


def _dumped(text: str, value: Any, line_start: str) -> str:
    return json.dumps(value, ensure_ascii=False, indent=_unit(text)).replace("\n", line_start)


def _line_start(text: str, position: int) -> str:
    """Returns the line ending and the indentation before the line that holds a position."""
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line_ending(text) + line[: len(line) - len(line.lstrip(" \t"))]


def _unit(text: str) -> str:
    return found[1] if (found := re.search(r'\n([ \t]+)"', text)) else "  "
