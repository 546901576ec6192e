"""The parts of a trajectory that matter. Each converter puts things of its own under `extra`."""

from typing import Any

from msgspec import Raw, Struct, field
from msgspec.json import Decoder

from agent_debrief.core.times import Stamp
from agent_debrief.pipeline.readers.claude_code.transcript_format import CacheWrites
from agent_debrief.pipeline.readers.jsonl import NULL
from agent_debrief.pipeline.readers.runtime import Count, Dollars


class MetricsExtra(Struct, gc=False):
    # `prompt_tokens` includes the first two, but not the third. `completion_tokens` lacks the fourth.
    cache_creation_input_tokens: Count | None = None
    cache_write_input_tokens: Count | None = None
    cache_write_tokens: Count | None = None
    reasoning_tokens: Count | None = None
    cache_creation: CacheWrites | None = None
    cost_source: str | None = None
    speed: str | None = None
    copilot_result: dict[str, Any] | None = None


class Metrics(Struct, gc=False):
    prompt_tokens: Count | None = None
    completion_tokens: Count | None = None
    cached_tokens: Count | None = None
    cost_usd: Dollars | None = None
    extra: MetricsExtra | None = None


class FinalMetrics(Metrics, rename=lambda name: name if name == "extra" else f"total_{name}", gc=False):
    prompt_tokens: Count | None = None
    completion_tokens: Count | None = None
    cached_tokens: Count | None = None
    cost_usd: Dollars | None = None


class ToolCall(Struct, gc=False):
    tool_call_id: str = ""
    function_name: str = ""
    arguments: Raw = NULL


class Reference(Struct, gc=False):
    trajectory_path: str | None = None


class NativeResult(Struct, gc=False):
    raw_tool_result: Raw = NULL
    tool_use_result: Raw = NULL


class ResultExtra(Struct, gc=False):
    tool_result_is_error: bool | None = None
    tool_result_metadata: NativeResult | None = None
    is_error: bool | None = None
    error: Any = None
    success: bool | None = None
    shellExecution: dict[str, Any] | None = None


class Observed(Struct, gc=False):
    """One result."""

    source_call_id: str | None = None
    content: Raw = NULL
    subagent_trajectory_ref: list[Reference] | None = None
    extra: ResultExtra | None = None


class Observation(Struct, gc=False):
    results: list[Observed] = []


class StepExtra(ResultExtra, gc=False):
    """Older converters make a step of each call, and say here what newer ones say of its result."""

    is_sidechain: bool | None = None
    agent_id: str | None = None
    parentToolCallId: str | None = None
    source: Any = None
    cwd: str | None = None
    context_management: dict[str, Any] | None = None


class Step(Struct, gc=False):
    source: str
    timestamp: Stamp = None
    model_name: str | None = None
    message: Raw = NULL
    tool_calls: list[ToolCall] | None = None
    observation: Observation | None = None
    metrics: Metrics | None = None
    is_copied_context: bool | None = None
    extra: StepExtra | None = None


class Git(Struct, gc=False):
    branch: str | None = None
    repository_url: str | None = None


class AgentExtra(Struct, gc=False):
    cwd: str | None = None
    cwds: list[str] = []
    git_branches: list[str] = []
    git: Git | None = None


class AgentInfo(Struct, gc=False):
    name: str = ""
    version: str | None = None
    model_name: str | None = None
    extra: AgentExtra | None = None


class Trajectory(Struct, gc=False):
    steps: list[Raw]
    agent: AgentInfo = field(default_factory=AgentInfo)
    session_id: str | None = None
    trajectory_id: str | None = None
    final_metrics: FinalMetrics | None = None
    continued_trajectory_ref: str | None = None
    subagent_trajectories: list[Raw] | None = None


TRAJECTORY = Decoder(Trajectory, strict=False)
STEP = Decoder(Step, strict=False)
