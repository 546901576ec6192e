"""The parts of Codex's records that matter. A payload is decoded only once its type is known to be needed."""

from typing import Any

from msgspec import Raw, Struct
from msgspec.json import Decoder

from agent_debrief.core.times import Stamp
from agent_debrief.pipeline.readers.jsonl import NULL, decode_part
from agent_debrief.pipeline.readers.runtime import Count
from agent_debrief.pipeline.readers.tokens import Tokens

ENVELOPES = {"response_item", "event_msg"}  # The payload's own type says what these are.
IGNORED_TYPES = {
    *("world_state", "message", "reasoning", "additional_tools", "ghost_snapshot", "compaction"),
    *("agent_message", "agent_reasoning", "agent_reasoning_raw_content", "inter_agent_communication_metadata"),
    *("context_compacted", "thread_name_updated", "thread_rolled_back", "web_search_end", "sub_agent_activity"),
    *("entered_review_mode", "exited_review_mode", "dynamic_tool_call_request", "dynamic_tool_call_response"),
    *("collab_waiting_end", "collab_agent_spawn_end", "collab_agent_interaction_end", "collab_close_end"),
    *("collab_resume_end", "view_image_tool_call", "tool_search_call", "tool_search_output", "item_started"),
}


class Record(Struct, gc=False):
    type: str
    payload: Raw
    timestamp: Stamp = None
    ordinal: int | None = None


class Kind(Struct, gc=False):
    type: str = ""
    role: Any = None


class Usage(Struct, gc=False):
    input_tokens: Count = 0
    cached_input_tokens: Count = 0
    cache_write_input_tokens: Count = 0
    output_tokens: Count = 0

    @property
    def tokens(self) -> Tokens:
        return Tokens.with_cache(
            self.input_tokens, self.output_tokens, self.cached_input_tokens, self.cache_write_input_tokens
        )


class TokenInfo(Struct, gc=False):
    total_token_usage: Usage | None = None
    last_token_usage: Usage | None = None


class FileChange(Struct, gc=False):
    type: str = "update"
    content: str | None = None
    unified_diff: str | None = None


class Payload(Struct):
    """The fields of every payload that is read, and of the items in them."""

    type: str = ""
    id: str | None = None
    # A thread and its turns.
    timestamp: Stamp = None
    thread_id: str | None = None
    cwd: str | None = None
    cli_version: str | None = None
    source: Any = None
    git: Any = None
    reason: Any = None
    content: Raw = NULL
    parent_thread_id: str | None = None
    forked_from_id: str | None = None
    history_mode: str | None = None
    subagent_history_start_ordinal: int | None = None
    turn_id: str | None = None
    model: str | None = None
    service_tier: str | None = None
    approval_policy: Any = None
    sandbox_policy: Any = None
    thread_settings: "Payload | None" = None
    # Errors.
    error: Any = None
    message: Any = None
    codex_error_info: Any = None
    # Tokens.
    info: TokenInfo | None = None
    usage: Usage | None = None
    response_id: str | None = None
    # Calls.
    call_id: str | None = None
    name: str | None = None
    namespace: str | None = None
    tool: str | None = None
    server: str | None = None
    invocation: "Payload | None" = None
    arguments: Any = None
    input: str | None = None
    action: Any = None
    output: Raw = NULL
    item: "Payload | None" = None
    status: str | None = None
    success: bool | None = None
    result: Raw = NULL
    command: list[str] | str | None = None
    aggregated_output: str | None = None
    stderr: str | None = None
    exit_code: int | None = None
    changes: dict[str, FileChange] | None = None


class Arguments(Struct, gc=False):
    cmd: list[str] | str | None = None
    command: list[str] | str | None = None
    workdir: str | None = None
    input: str | None = None
    session_id: int | str | None = None
    chars: str | None = None
    cell_id: int | str | None = None


class _Text(Struct, gc=False):
    text: str | None = None
    content: str | None = None


RECORD = Decoder(Record)
KIND = Decoder(Kind)
PAYLOAD = Decoder(Payload, strict=False)
ARGUMENTS = Decoder(Arguments)
_TEXT: "Decoder[str | _Text | list[_Text] | None]" = Decoder(str | _Text | list[_Text] | None)


def text_of(output: Raw) -> str:
    """Returns the text of a tool's output, which may be a string or a list of parts."""
    value = decode_part(_TEXT, output)
    if isinstance(value, str):
        return value
    return "\n".join(part.text or part.content or "" for part in ([value] if isinstance(value, _Text) else value or ()))
