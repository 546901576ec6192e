"""The parts of OpenCode's objects that matter. They are the same in the database, the tree and an export."""

from typing import Any

from msgspec import Raw, Struct, field
from msgspec.json import Decoder

from agent_debrief.core.times import Stamp
from agent_debrief.pipeline.readers.jsonl import NULL
from agent_debrief.pipeline.readers.runtime import Count, Dollars

IGNORED_PARTS = {"step-start", "step-finish", "reasoning", "patch", "snapshot", "retry", "agent"}


class Times(Struct, gc=False):
    created: Stamp = None
    completed: Stamp = None
    start: Stamp = None
    end: Stamp = None


class Info(Struct, gc=False):
    id: str | None = None
    parentID: str | None = None
    directory: str | None = None
    title: str | None = None
    version: str | None = None
    time: Times = field(default_factory=Times)


class Cache(Struct, gc=False):
    read: Count = 0
    write: Count = 0


class Usage(Struct, gc=False):
    input: Count = 0
    output: Count = 0
    reasoning: Count = 0
    total: Count | None = None
    cache: Cache = field(default_factory=Cache)


class ErrorDetails(Struct, gc=False):
    message: str = ""
    statusCode: int | None = None


class Error(Struct, gc=False):
    name: str = ""
    data: ErrorDetails = field(default_factory=ErrorDetails)


class Message(Struct, gc=False):
    role: str
    id: str | None = None
    time: Times = field(default_factory=Times)
    modelID: str | None = None
    tokens: Usage | None = None
    cost: Dollars | None = None
    error: Error | None = None
    summary: Raw = NULL  # True for the response that compacts the context.


class FileDiff(Struct, gc=False):
    file: str | None = None
    filePath: str | None = None
    type: str | None = None
    status: str | None = None
    additions: Count = 0
    deletions: Count = 0


class Metadata(Struct, gc=False):
    exit: int | None = None
    exists: bool | None = None
    sessionId: str | None = None
    sessionID: str | None = None
    filediff: FileDiff | None = None
    files: list[FileDiff] = []


class State(Struct, gc=False):
    status: str = ""
    input: Any = None
    output: str | None = None
    error: str | None = None
    metadata: Raw = NULL  # Any tool may put anything here.
    time: Times = field(default_factory=Times)
    error_type: str | None = None  # Only version 2 has one.


class Part(Struct, gc=False):
    type: str
    text: str | None = None
    prompt: str | None = None  # Of a command that the person ran as a subtask.
    synthetic: bool | None = None
    ignored: bool | None = None
    tool: str = ""
    callID: str | None = None
    state: State | None = None
    tokens: Usage | None = None  # These two are those of a step that has finished.
    cost: Dollars | None = None


class Exported(Struct, gc=False):
    info: Raw
    parts: list[Raw] = []


class Export(Struct, gc=False):
    info: Raw
    messages: list[Raw]


INFO = Decoder(Info, strict=False)
MESSAGE = Decoder(Message, strict=False)
PART = Decoder(Part, strict=False)
METADATA = Decoder(Metadata)
EXPORT = Decoder(Export)
EXPORTED = Decoder(Exported)
