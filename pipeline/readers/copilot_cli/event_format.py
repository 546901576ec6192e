"""The parts of Copilot CLI's events that matter. An event's data is decoded only if its type is needed."""

from typing import Any

from msgspec import Raw, Struct
from msgspec.json import Decoder

from agent_debrief.core.times import Stamp
from agent_debrief.pipeline.readers.runtime import Count
from agent_debrief.pipeline.readers.tokens import Tokens

IGNORED_TYPES = {
    *("system.message", "system.notification", "assistant.turn_start", "assistant.turn_end", "assistant.reasoning"),
    *("assistant.intent", "hook.start", "skill.invoked", "subagent.configured", "subagent.completed"),
    *("subagent.failed", "subagent.selected", "subagent.deselected", "session.mode_changed", "session.plan_changed"),
    *("session.warning", "session.idle", "session.usage_info", "session.usage_checkpoint", "session.task_complete"),
    *("session.compaction_start", "session.workspace_file_changed", "tool.user_requested"),
    *("skill.context_delivered_ref", "model.turn_started", "model.turn_ended", "model.model_call_started"),
    *("model.model_call_success", "model.message", "model.messages_snapshot", "model.response"),
}


class Event(Struct, rename="camel", gc=False):
    type: str
    data: Raw = Raw(b"{}")
    id: str | None = None
    timestamp: Stamp = None
    agent_id: str | None = None


class Context(Struct, rename="camel", gc=False):
    cwd: str | None = None
    branch: str | None = None
    repository: str | None = None
    repository_host: str | None = None
    host_type: str | None = None


class Usage(Struct, rename="camel", gc=False):
    model: str | None = None
    input_tokens: Count = 0
    output_tokens: Count = 0
    cache_read_tokens: Count = 0
    cache_write_tokens: Count = 0
    accounting: dict[str, Any] | None = None

    @property
    def tokens(self) -> Tokens:
        return Tokens.with_cache(self.input_tokens, self.output_tokens, self.cache_read_tokens, self.cache_write_tokens)


class RequestCount(Struct, gc=False):
    count: Count | None = None


class ModelMetrics(Struct, gc=False):
    usage: Usage | None = None
    requests: RequestCount | None = None


class ToolRequest(Struct, rename="camel", gc=False):
    tool_call_id: str = ""
    name: str = ""
    arguments: Any = None


class Outcome(Struct, rename="camel", gc=False):
    """A call's result or error, or the answer to a request for permission."""

    content: str | None = None
    detailed_content: str | None = None
    message: str | None = None
    code: Any = None
    kind: str | None = None


class ShellExecution(Struct, rename="camel", gc=False):
    exit_code: int | None = None


class Data(Context, rename="camel", gc=False):
    """The fields of every event that is read."""

    # A session.
    session_id: str | None = None
    copilot_version: str | None = None
    context: Context | None = None
    selected_model: str | None = None
    new_model: str | None = None
    title: str | None = None
    allow_all_permissions: bool | None = None
    model_metrics: dict[str, ModelMetrics] | None = None
    accounting_snapshot: Raw = Raw(b"")
    # Messages and notices.
    content: str | None = None
    source: str | None = None
    model: str | None = None
    output_tokens: Count | None = None
    usage: Usage | None = None
    compaction_tokens_used: Usage | None = None
    tool_requests: list[ToolRequest] | None = None
    message: str | None = None
    error_type: str | None = None
    status_code: int | None = None
    hook_type: str | None = None
    reason: str | None = None
    # Calls.
    tool_call_id: str | None = None
    parent_tool_call_id: str | None = None
    tool_name: str | None = None
    arguments: Any = None
    success: bool | None = None
    result: Outcome | None = None
    error: Outcome | str | None = None
    shell_execution: ShellExecution | None = None
    is_user_requested: bool | None = None


EVENT = Decoder(Event)
DATA = Decoder(Data, strict=False)
