"""Turns the messages of OpenCode 2 into those of version 1, so that one reader follows both."""

import re
from typing import Any

from msgspec import Raw, Struct, field
from msgspec.json import Decoder

from agent_debrief.core.times import Stamp
from agent_debrief.pipeline.readers.jsonl import NULL, Lines
from agent_debrief.pipeline.readers.opencode.database import Stored
from agent_debrief.pipeline.readers.opencode.session_format import (
    Error,
    ErrorDetails,
    Message,
    Part,
    State,
    Times,
    Usage,
)
from agent_debrief.pipeline.readers.runtime import Dollars

IGNORED_KINDS = {"idle", "system", "synthetic", "shell", "skill", "agent-switched", "model-switched"}
_EXIT_NOTE = re.compile(r"Exited with code -?\d+")


class _Error(Struct, gc=False):
    type: str = ""
    message: str = ""
    status: int | None = None


class _Text(Struct, gc=False):
    text: str = ""


class _State(Struct, gc=False):
    status: str = ""
    input: Any = None
    content: list[_Text] = []
    error: _Error | None = None
    metadata: Raw = NULL


class _CallTimes(Struct, gc=False):
    created: Stamp = None
    ran: Stamp = None
    completed: Stamp = None


class _Content(Struct, gc=False):
    type: str
    id: str | None = None
    name: str = ""
    state: _State | None = None
    time: _CallTimes = field(default_factory=_CallTimes)


class _Model(Struct, gc=False):
    id: str | None = None


class _Message(Struct, gc=False):
    time: Times = field(default_factory=Times)
    text: str | None = None
    model: _Model = field(default_factory=_Model)
    content: list[Raw] = []
    tokens: Usage | None = None
    cost: Dollars | None = None
    error: _Error | None = None
    status: str | None = None


_MESSAGE, _CONTENT = Decoder(_Message, strict=False), Decoder(_Content, strict=False)


def converted(stored: Stored, file: Lines, number: int) -> tuple[Message, list[Part]] | None:
    """Returns a message with its parts, or None if it holds no work."""
    if stored.kind in IGNORED_KINDS or not (given := file.decode(_MESSAGE, stored.data, number)):
        return None
    if stored.kind not in ("assistant", "compaction"):
        return Message(stored.kind or "", time=given.time), [Part("text", given.text)]
    message = Message("assistant", None, given.time, given.model.id, given.tokens, given.cost)
    if usage := given.tokens:  # A total shows that reasoning is beside the output, whichever version began the session.
        usage.total = usage.input + usage.output + usage.reasoning + usage.cache.read + usage.cache.write
    if error := given.error:
        name = "MessageAbortedError" if error.type == "aborted" else error.type
        message.error = Error(name, ErrorDetails(error.message, error.status))
    if stored.kind == "compaction" and given.status in ("completed", None):
        message.summary = Raw(b"true")
    contents = (file.decode(_CONTENT, each, number) for each in stored.parts or given.content)
    return message, [_part(each) for each in contents if each]


def _part(content: _Content) -> Part:
    if not (state := content.state) or content.type != "tool":
        return Part(content.type)
    output = "\n".join(each.text for each in state.content if not _EXIT_NOTE.fullmatch(each.text))
    times = Times(start=content.time.ran or content.time.created, end=content.time.completed)
    error = state.error or _Error()
    own = State(state.status, state.input, output, error.message, state.metadata, times, error.type)
    return Part("tool", tool=content.name, callID=content.id, state=own)
