"""The parts of Claude Code's records that matter. Bulky fields stay `Raw` until a rule needs them."""

from typing import Any

from msgspec import Raw, Struct
from msgspec.json import Decoder

from agent_debrief.core.times import Stamp
from agent_debrief.pipeline.readers.jsonl import NULL, decode_part
from agent_debrief.pipeline.readers.runtime import Count, Dollars

READ_TYPES = {"user", "assistant", "attachment", "queue-operation", "permission-mode", "cost-state"}
# Few of these matter, so one of an unexpected shape is no problem.
NOTE_TYPES = {"system", "call-started", "pr-link", "ai-title", "custom-title"}
# `progress` and `api-request-blob` hold copies of tool blocks, which must not count.
IGNORED_TYPES = {
    *("progress", "summary", "file-history-snapshot", "file-history-delta", "last-prompt", "mode"),
    *("tag", "agent-name", "agent-color", "agent-setting", "bridge-session"),
    *("api-request", "api-request-blob", "api-request-route", "api-request-shape", "declined-call"),
    *("atis-latch", "tools-used", "worktree-state", "content-replacement", "attribution-snapshot"),
}


class CacheWrites(Struct, gc=False):
    ephemeral_1h_input_tokens: Count | None = None


class ServerToolUse(Struct, gc=False):
    web_search_requests: Count | None = None


class Usage(Struct, gc=False):
    input_tokens: Count | None = None
    output_tokens: Count | None = None
    cache_read_input_tokens: Count | None = None
    cache_creation_input_tokens: Count | None = None
    cache_creation: CacheWrites | None = None
    server_tool_use: ServerToolUse | None = None
    speed: str | None = None
    service_tier: str | None = None
    inference_geo: str | None = None
    iterations: Raw = NULL
    type: str | None = None  # Of an iteration.
    model: str | None = None  # Of an iteration.


class Block(Struct, gc=False):
    type: str = ""
    id: str | None = None
    name: str | None = None
    input: Raw = NULL
    text: Raw = NULL
    thinking: Raw = NULL
    tool_use_id: str | None = None
    content: Raw = NULL
    is_error: bool | None = None


class Message(Struct, gc=False):
    content: str | list[Block]
    id: str | None = None
    model: str | None = None
    usage: Usage | None = None
    stop_reason: str | None = None
    diagnostics: Raw = NULL


class Origin(Struct, gc=False):
    kind: str | None = None


class Attachment(Struct, rename="camel", gc=False):
    type: str = ""
    command_mode: str | None = None
    prompt: Raw = NULL
    origin: Origin | None = None
    is_meta: bool | None = None
    hook_event: str | None = None
    hook_name: Raw = NULL
    toolUseID: str | None = None
    command: Raw = NULL
    exit_code: Any = None
    timed_out: Any = None
    stderr: Raw = NULL
    content: Raw = NULL
    blocking_error: Raw = NULL
    duration_ms: Any = None
    files: Raw = NULL
    added_names: Raw = NULL
    added_types: Raw = NULL
    added_lines: Raw = NULL
    added_blocks: Raw = NULL


class HookRun(Struct, rename="camel", gc=False):
    command: str = ""
    duration_ms: Any = None


class LoadedFile(Struct, gc=False):
    content: str = ""


class _MissReason(Struct, gc=False):
    type: str


class Diagnostics(Struct, gc=False):
    cache_miss_reason: _MissReason


class Decision(Struct, gc=False):
    decision: str | None = None
    source: str | None = None


class Hunk(Struct, gc=False):
    lines: list[str] = []


class FileDiff(Struct, rename="camel", gc=False):
    file_path: str = ""
    hunks: list[Hunk] = []
    created: bool | None = None


class ShellDiff(Struct, gc=False):
    files: list[FileDiff] = []


class Details(Struct, rename="camel", frozen=True, gc=False):
    """A `toolUseResult`, where that is an object. Any tool may put anything under these names."""

    type: Any = None
    status: Any = None
    agent_id: Any = None
    interrupted: Any = None
    background_task_id: Any = None
    return_code_interpretation: Any = None
    git_operation: Any = None
    structured_patch: Raw = NULL
    bash_edit_diff: Raw = NULL
    content: Raw = NULL
    stdout: Raw = NULL
    stderr: Raw = NULL


class Record(Struct, rename="camel", gc=False):
    type: str
    uuid: str | None = None
    parent_uuid: str | None = None
    session_id: str | None = None
    agent_id: str | None = None
    is_sidechain: bool | None = None
    timestamp: Stamp = None
    cwd: str | None = None
    version: str | None = None
    message: Message | None = None
    request_id: str | None = None
    costUSD: Dollars | None = None
    tool_use_result: Details | list[Raw] | str | float | bool | None = None
    tool_call_ended: str | None = None
    tool_denial_kind: str | None = None
    permission_decision: Decision | None = None
    permission_mode: str | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    plan_content: Raw = NULL
    origin: Origin | None = None
    attachment: Attachment | None = None
    content: Raw = NULL
    totalCostUSD: Dollars | None = None
    start_time: Stamp = None
    is_api_error_message: bool | None = None
    api_error_status: Raw = NULL
    error: Raw = NULL
    subtype: str | None = None
    toolUseID: str | None = None
    tool_use_id: str | None = None  # As `call-started` spells it.
    attribution_skill: Any = None
    hook_errors: Raw = NULL
    hook_infos: Raw = NULL
    git_branch: str | None = None
    pr_url: str | None = None
    ai_title: str | None = None
    custom_title: str | None = None


class Edit(Struct, frozen=True, gc=False):
    old_string: str = ""
    new_string: str = ""
    replace_all: bool | str | None = None


class Input(Struct, frozen=True, gc=False):
    """Equal for two edits exactly when they ask for the same change."""

    command: str | None = None
    file_path: str | None = None
    notebook_path: str | None = None
    content: str | None = None
    old_string: str | None = None
    new_string: str | None = None
    edits: tuple[Edit, ...] | None = None
    new_source: str | None = None
    edit_mode: str | None = None
    replace_all: bool | str | None = None
    cell_id: str | int | None = None
    cell_number: int | None = None
    task_id: str | None = None
    bash_id: str | None = None
    shell_id: str | None = None
    skill: str | None = None
    subagent_type: str | None = None
    resume: str | None = None
    resumeFromRunId: str | None = None


class _Text(Struct, gc=False):
    text: str | None = None


RECORD = Decoder(Record, strict=False)
ITERATIONS = Decoder(list[Usage])
INPUT = Decoder(Input)
HOOK_RUNS = Decoder(list[HookRun])
LOADED_FILES = Decoder(list[LoadedFile])
DIAGNOSTICS = Decoder(Diagnostics)
TEXTS = Decoder(list[str])
PATCH: "Decoder[list[Hunk] | None]" = Decoder(list[Hunk] | None)
SHELL_DIFF = Decoder(ShellDiff)
_TEXT: "Decoder[str | list[_Text] | None]" = Decoder(str | list[_Text] | None)


def text_of(content: Raw) -> str:
    """Returns a string, or the text in a list of blocks."""
    value = decode_part(_TEXT, content)
    return value if isinstance(value, str) else "\n".join(block.text for block in value or () if block.text)


def id_of(record: Record, line: int) -> str:
    return record.uuid or f"{record.session_id}:{line}"
