"""The parts of Pi's entries that matter."""

from typing import Any

from msgspec import Raw, Struct, field
from msgspec.json import Decoder

from agent_debrief.core.times import Stamp
from agent_debrief.pipeline.readers.jsonl import NULL
from agent_debrief.pipeline.readers.runtime import Count, Dollars
from agent_debrief.pipeline.readers.tokens import Tokens

IGNORED_TYPES = {"model_change", "thinking_level_change", "custom", "custom_message", "label", "session_info"}
IGNORED_ROLES = {"system", "custom", "hookMessage", "branchSummary", "compactionSummary"}


class Cost(Struct, gc=False):
    total: Dollars | None = None


class Usage(Struct, rename="camel", gc=False):
    input: Count = 0
    output: Count = 0
    cache_read: Count = 0
    cache_write: Count = 0
    cache_write_1h: Count = 0
    cost: Cost = field(default_factory=Cost)

    @property
    def tokens(self) -> Tokens:
        return Tokens(self.input, self.output, self.cache_read, self.cache_write)


class Block(Struct, gc=False):
    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    arguments: Any = None


class Message(Struct, rename="camel", gc=False):
    role: str = ""
    content: str | list[Block] = []
    model: str | None = None
    usage: Usage | None = None
    stop_reason: str | None = None
    error_message: str | None = None
    tool_call_id: str = ""
    is_error: bool = False
    details: Raw = NULL  # Any tool may put anything here.
    duration_ms: float | None = None

    @property
    def text(self) -> str:
        return (
            self.content
            if isinstance(self.content, str)
            else "\n".join(each.text for each in self.content if each.text)
        )


class Entry(Struct, rename="camel", gc=False):
    """The header, or any entry after it."""

    type: str
    id: str | None = None
    timestamp: Stamp = None
    cwd: str | None = None
    parent_session: str | None = None
    branched_from: str | None = None  # The same, in the first version of the format.
    message: Message | None = None
    model_id: str | None = None
    model: str | None = None
    usage: Usage | None = None
    from_hook: bool | None = None
    name: str | None = None


class EditDetails(Struct, gc=False):
    patch: str | None = None
    diff: str | None = None


ENTRY = Decoder(Entry, strict=False)
EDIT_DETAILS = Decoder(EditDetails)
