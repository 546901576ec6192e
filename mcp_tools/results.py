"""What the tools return. Every list is cut to a size that a model can afford to read, and says so."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal, TypeVar

import msgspec
from msgspec import Struct

from agent_debrief.mcp_tools.evidence import Correction, Failure
from agent_debrief.queries.questions.analysis import Finding, Loop, ToolUse
from agent_debrief.queries.questions.cost import Spend
from agent_debrief.queries.questions.reviews import ReviewSummary
from agent_debrief.queries.questions.sessions import Session
from agent_debrief.queries.questions.spending import Spending
from agent_debrief.reports.fixes.listing import Applied
from agent_debrief.reports.stats.metrics import Group

T = TypeVar("T")


class Budget:
    """Cuts lists to the caller's limit, or else to a number of bytes, and counts what it leaves out."""

    def __init__(self, limit: int | None = None) -> None:
        self._limit = limit
        self.left_out: dict[str, int] = {}

    def fit(self, name: str, rows: Sequence[T], size: int) -> list[T]:
        kept = self._limit or 0
        while self._limit is None and kept < len(rows) and (size := size - len(msgspec.json.encode(rows[kept]))) >= 0:
            kept += 1
        if kept < len(rows):
            self.left_out[name] = len(rows) - kept
        return list(rows[:kept])


class _Row(Struct):
    session_id: str
    transcript_id: str
    role: str
    project: str | None
    ended_at: datetime | None


class SessionRow(_Row):
    problem_kinds: list[str]
    warning_kinds: list[str]
    runtime: str
    tool_calls: int
    failed_calls: int
    ended_green: bool | None
    cost_usd: float | None
    cost_is_lower_bound: bool | None
    path: str | None


class CostRow(_Row):
    cost_usd: float | None
    cost_source: str | None
    cost_is_lower_bound: bool | None
    lines_added: int | None
    lines_removed: int | None
    cost_per_100_lines: float | None


class SessionList(Struct):
    result: list[SessionRow]
    left_out: dict[str, int]
    note: str | None


class CostList(Struct):
    total: Spend
    result: list[CostRow]  # The sessions, unless the spend is grouped.
    by: str | None
    rows: list[Spend]  # The groups.
    timezone: str
    left_out: dict[str, int]
    note: str | None


class SessionAnalysis(Struct):
    findings: list[Finding]
    session_id: str
    loops: list[Loop]
    tools: list[ToolUse]
    session: Session
    spending: Spending | None
    left_out: dict[str, int]
    note: str | None


class LoopList(Struct):
    result: list[Loop]
    session_id: str
    left_out: dict[str, int]
    note: str | None


class ExampleRow(Struct):
    session_id: str
    path: str | None
    line_number: int


class FixRow(Struct):
    id: str
    title: str
    evidence: str
    cost: str | None
    change: str | None
    repository: str | None
    cause: str
    subject: str | None
    trend: str
    sessions: int
    calls: int
    cost_usd: float | None
    seconds: float | None
    saving_usd: float | None
    saving_seconds: float | None
    examples: list[ExampleRow]


class FixList(Struct):
    repository: str | None  # Null if the list is not of one repository.
    sessions: int
    fixes: list[FixRow]
    observations: list[FixRow]
    applied: list[Applied]
    mended: list[FixRow]
    left_out: dict[str, int]
    note: str | None


class Evidence(Struct):
    note: str
    repository: str
    id: str | None  # For `debrief apply ID --text`. Corrections have none until they recur.
    failures: list[Failure]
    corrections: list[Correction]
    left_out: dict[str, int]


class PeriodComparison(Struct):
    summary: str
    groups: list[Group]  # The baseline, then the period that is judged.
    timezone: str
    note: str | None


class RatingLink(Struct):
    status: Literal["ready"]
    review_id: str
    rating_url: str
    expires_in_seconds: int
    scope: str
    note: str | None


class Recorded(Struct):
    status: Literal["recorded", "already_recorded"]
    review_id: str
    recorded_at: datetime
    ledger: str
    scope: Literal["local"]
    note: str | None


class Summary(ReviewSummary, frozen=True, kw_only=True):
    left_out: dict[str, int]
