"""The parts of Gemini CLI's records that matter."""

from typing import Any

from msgspec import Raw, Struct, field
from msgspec.json import Decoder

from agent_debrief.core.times import Stamp
from agent_debrief.pipeline.readers.jsonl import NULL, decode_part
from agent_debrief.pipeline.readers.runtime import Count
from agent_debrief.pipeline.readers.tokens import Tokens


class Usage(Struct, gc=False):
    input: Count = 0
    output: Count = 0
    cached: Count = 0
    thoughts: Count = 0
    tool: Count = 0

    @property
    def tokens(self) -> Tokens:
        return Tokens.with_cache(self.input + self.tool, self.output + self.thoughts, self.cached)


class DiffStat(Struct, gc=False):
    model_added_lines: Count = 0
    model_removed_lines: Count = 0


class Display(Struct, rename="camel", gc=False):
    """What the person was shown of an edit."""

    diff_stat: DiffStat | None = None
    is_new_file: bool | None = None


class Response(Struct, gc=False):
    output: Any = None
    error: Any = None


class FunctionResponse(Struct, gc=False):
    response: Response | None = None


class Part(Struct, rename="camel", gc=False):
    text: str | None = None
    function_response: FunctionResponse | None = None


class ToolCall(Struct, rename="camel", gc=False):
    id: str = ""
    name: str = ""
    args: Any = None
    status: str | None = None
    timestamp: Stamp = None
    result: Raw = NULL
    result_display: Raw = NULL
    line: int = field(default=0, name="$line")  # Not in the file: where the call first stood.


class Record(Struct, rename="camel", gc=False):
    """A header, which in a document holds the messages; a message; or a change to either."""

    session_id: str | None = None
    project_hash: str | None = None
    start_time: Stamp = None
    kind: str | None = None
    summary: str | None = None
    directories: list[str] | None = None
    messages: list[Raw] = []
    id: str | None = None
    type: str | None = None
    timestamp: Stamp = None
    content: Raw = NULL
    display_content: Raw = NULL
    model: str | None = None
    tokens: Usage | None = None
    tool_calls: list[ToolCall] | None = None
    update: "Record | None" = field(default=None, name="$set")
    patch: Raw = field(default=NULL, name="$patch")
    rewind: Raw = field(default=NULL, name="$rewindTo")


RECORD = Decoder(Record, strict=False)
DISPLAY: "Decoder[Display | str]" = Decoder(Display | str)
_PARTS: "Decoder[str | Part | list[Part | str] | None]" = Decoder(str | Part | list[Part | str] | None)


def parts_of(content: Raw) -> list[Part]:
    """Returns the parts of a message or a result, which may also be one part or a string."""
    value = decode_part(_PARTS, content) or []
    return [Part(each) if isinstance(each, str) else each for each in (value if isinstance(value, list) else [value])]


def text_of(content: Raw) -> str:
    return "\n".join(part.text for part in parts_of(content) if part.text)
