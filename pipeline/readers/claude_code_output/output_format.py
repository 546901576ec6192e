"""How printed records differ from those of a transcript."""

from msgspec import Raw, Struct, field
from msgspec.json import Decoder

from agent_debrief.core.times import Stamp
from agent_debrief.pipeline.readers.claude_code.transcript_format import Decision, Details, Record, Usage
from agent_debrief.pipeline.readers.jsonl import NULL
from agent_debrief.pipeline.readers.runtime import Count, Dollars
from agent_debrief.pipeline.readers.tokens import Tokens

READ_TYPES = {"user", "assistant", "system", "result"}
IGNORED_TYPES = {"stream_event", "rate_limit_event", "tool_progress", "tool_use_summary", "auth_status"}


class ModelUsage(Struct, rename="camel", gc=False):
    input_tokens: Count = 0
    output_tokens: Count = 0
    cache_read_input_tokens: Count = 0
    cache_creation_input_tokens: Count = 0


class ResultMeta(Struct, gc=False):
    permission_decision: Decision | None = None


class Printed(Record, rename=None, gc=False):
    session_id: str | None = field(default=None, name="session_id")
    request_id: str | None = field(default=None, name="request_id")
    agent_id: str | None = field(default=None, name="agent_id")
    tool_use_result: Details | list[Raw] | str | float | bool | None = field(default=None, name="tool_use_result")
    api_error_status: Raw = field(default=NULL, name="api_error_status")
    is_meta: bool | None = field(default=None, name="isSynthetic")
    version: str | None = field(default=None, name="claude_code_version")
    parent_tool_use_id: str | None = None
    tool_result_meta: list[ResultMeta] | None = None
    written_at: Stamp = None
    audited_at: Stamp = field(default=None, name="_audit_timestamp")
    # Of the notice that a background task has ended.
    task_id: str | None = None
    status: str | None = None
    summary: str | None = None
    # Of a run's result.
    is_error: bool | None = None
    result: str | None = None
    total_cost_usd: Dollars | None = None
    usage: Usage | None = None  # The main agent's, in this run.
    modelUsage: dict[str, ModelUsage] | None = None  # All agents', with side calls that nothing else shows.
    model_usage_since_last_result: dict[str, ModelUsage] | None = None


PRINTED = Decoder(Printed, strict=False)


def tokens_of(usage: Usage | ModelUsage) -> Tokens:
    counts = (usage.input_tokens, usage.output_tokens, usage.cache_read_input_tokens, usage.cache_creation_input_tokens)
    return Tokens(*(count or 0 for count in counts))
