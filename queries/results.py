"""Query results as typed records. Their fields are the views' columns, and the keys of every JSON output.

The type of a text field says what an anonymized report holds in its place.
"""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Struct

from agent_debrief.pipeline.sharing import (
    Id,
    Instead,
    Label,
    Model,
    Private,
    Project,
    Public,
    Repository,
    RuntimeName,
    Share,
    Tool,
    Version,
)
from agent_debrief.queries.spending import Spending

# Each kind of finding, with the severity at which it counts. A finding of a lower one is shown, but no gate or rate
# counts it.
FINDING_KINDS = {
    **dict.fromkeys(["loop", "red_ending", "high_failure_rate", "hook_block"], "problem"),
    **dict.fromkeys(["failed_fixes", "failed_edits", "api_failure"], "warning"),
    **dict.fromkeys(["untested_edit", "tests_edited_to_green"], "note"),
}
SESSION_SORTS = ("recent", "cost", "severity", "time", "calls", "lines")
COST_SORTS = ("cost", "key", "lines", "sessions")
LOOP_KINDS = ("stuck", "failing", "redundant", "iterating")


class Session(Struct, frozen=True, kw_only=True):
    """A row of `sessions`, or of `transcripts`, with a count of its findings."""

    session_id: Id
    transcript_id: Id
    role: Public
    runtime: RuntimeName
    runtime_version: Version | None
    model: Model | None
    project: Project | None
    label: Label
    path: Private | None
    started_at: datetime | None
    ended_at: datetime | None
    problems: int
    problem_loops: int
    problem_kinds: list[Public]
    note_kinds: list[Public]
    human_turns: int
    subagents: int
    tool_calls: int
    inherited_calls: int
    finished_calls: int
    failed_calls: int
    refused_calls: int
    unknown_calls: int
    failure_rate: float | None
    hook_blocks: int
    permission_mode: Public | None
    test_runs: int
    failed_test_runs: int
    ended_green: bool | None
    lines_added: int | None
    lines_removed: int | None
    input_tokens: int | None
    output_tokens: int | None
    cache_read_tokens: int | None
    cache_write_tokens: int | None
    cost_usd: float | None
    cost_source: Public | None
    runtime_usd: float | None
    list_price_usd: float | None
    cost_per_100_lines: float | None
    # From here on, null in what an older release stored.
    cost_is_lower_bound: bool | None
    scratch_lines: int | None
    repository: Repository | None
    friction_calls: int | None
    warnings: int | None
    warning_kinds: list[Public]
    opening_tokens: int | None
    peak_context_tokens: int | None
    compactions: int | None
    interruptions: int | None
    commits: int | None
    pull_requests: Annotated[list[str] | None, Share.PRIVATE]
    model_seconds: float | None
    tool_seconds: float | None
    person_seconds: float | None
    active_seconds: float | None
    reward: float | None
    unrecorded: list[Public]
    lines_are_incomplete: bool | None


class Finding(Struct, frozen=True):
    session_id: Id
    kind: Public
    severity: Public
    message: Annotated[str, Instead("summary")]
    path: Private | None
    line_number: int
    occurred_at: datetime | None
    subject: Private | None
    summary: Public | None  # This and the next are null only in a report of format 1.
    last_line: int | None
    cost_usd: float | None
    seconds: float | None


class Loop(Struct, frozen=True):
    session_id: Id
    transcript_id: Id
    kind: Public
    tool: Tool
    signature: Annotated[str, Instead("tool")]
    count: int
    failures: int
    all_failed: bool
    path: Private | None
    line_number: int
    last_line: int
    started_at: datetime | None
    ended_at: datetime | None
    stuck_call_id: Private | None


class ToolUse(Struct, frozen=True):
    tool: Tool
    calls: int
    finished_calls: int
    failed_calls: int
    refused_calls: int
    failure_rate: float | None


class IngestProblem(Struct, frozen=True):
    path: Private
    line_number: int | None
    reason: str
    is_unread: bool | None = None


class Spend(Struct, frozen=True):
    key: Private | None
    sessions: int
    requests: int
    unpriced_requests: int
    input_tokens: int
    output_tokens: int
    cache_read_tokens: int
    cache_write_tokens: int
    lines: int
    cost_usd: float | None
    cost_per_100_lines: float | None
    cost_is_lower_bound: bool | None
    sessions_with_incomplete_lines: int | None  # They are left out of the cost per 100 lines.


class CostReport(Struct, frozen=True):
    by: str
    timezone: Public
    rows: list[Spend]
    total: Spend  # Also of the rows that a limit left out.
    rows_left_out: int


class Extent(Struct, frozen=True):
    sessions: int
    first_at: datetime | None
    last_at: datetime | None


class CorpusColumn(Struct, frozen=True):
    transcripts: int
    with_calls: int
    tool_calls: int
    finished_calls: int
    failed_calls: int
    refused_calls: int
    unknown_calls: int
    with_loop: int
    ended_green: int
    ended_red: int
    ended_unknown: int
    loops: int
    problems: int
    notes: int
    warnings: int | None


class Mark(Struct, frozen=True):
    """One call on a session's timeline."""

    session_id: Id
    mark: str  # green, red, failed, refused, edit or other
    in_loop: bool


class Analysis(Struct, frozen=True):
    """What happened in one session, the findings first."""

    session_id: Id
    findings: list[Finding]
    loops: list[Loop]
    tools: list[ToolUse]
    session: Session
    spending: Spending | None  # Null only in a report of format 1.


class Gate(Struct, frozen=True):
    """Whether a CI job may go on. The statuses stand for the exit codes 0, 1 and 2."""

    status: Literal["passed", "failed", "undecided"]
    explanation: str | None = None


class Analyses(Struct, frozen=True):
    sessions: list[Analysis]
    ingest_problems: list[IngestProblem]
    gate: Gate | None = None

    @property
    def unread_first(self) -> list[IngestProblem]:
        return sorted(self.ingest_problems, key=lambda each: not each.is_unread)


class Totals(Struct, frozen=True):
    """What some sessions add up to."""

    sessions: int
    first_at: datetime | None
    last_at: datetime | None
    sessions_by_runtime: dict[RuntimeName, int]
    sessions_by_cost_source: dict[Public, int]
    problems_by_kind: dict[Public, int]
    warnings_by_kind: dict[Public, int]
    top_level: CorpusColumn
    with_subagents: CorpusColumn
    spend: Spend
    failing_tools: list[ToolUse]
