"""A dated report as typed records. Their fields are the keys of report.json.

A field that is added to any record in a report needs a default, which stands for it in the reports of earlier releases.
"""

import datetime
from typing import Annotated, Self

from msgspec import Struct
from msgspec.structs import replace

from agent_debrief.pipeline.sharing import Id, Name, Private, Project, Public, Repository, RuntimeName, Share
from agent_debrief.queries.dimensions import FILTERS
from agent_debrief.queries.questions.analysis import Analysis
from agent_debrief.queries.questions.cost import Spend
from agent_debrief.queries.questions.report import SpendBreakdown, Totals
from agent_debrief.queries.questions.reviews import ReviewSummary
from agent_debrief.queries.scope import Scope
from agent_debrief.reports.fixes.listing import Fixes
from agent_debrief.reports.sessions.timeline import Segment
from agent_debrief.reports.stats.metrics import Comparison, Group, Rate

CAUSES = ("added", "grew", "removed", "rejudged")


class Coverage(Struct, frozen=True):
    """Which sessions a report was asked to cover. The period is as typed, so that `7d` is one scope every night."""

    roots: tuple[Annotated[str, Share.FOLDER], ...] = ()
    since: Public | None = None
    until: Public | None = None
    project: Project | None = None
    runtime: RuntimeName | None = None
    anonymized: bool = False
    repository: Repository | None = None
    branch: Name | None = None

    @classmethod
    def of(cls, scope: Scope) -> Self:
        return replace(cls(tuple(sorted(map(str, scope.roots))), *scope.period_as_typed), **scope.filters)

    @property
    def is_narrowed(self) -> bool:
        return self != Coverage(anonymized=self.anonymized)

    def __str__(self) -> str:
        filters = {name: getattr(self, name) for name in (*FILTERS, "since", "until")}
        parts = [f"under {root}" for root in self.roots] + [f"{name} {text}" for name, text in filters.items() if text]
        return (", ".join(parts) or "the whole store") + (", anonymized" if self.anonymized else "")


class Rules(Struct, frozen=True):
    """All that can change a figure while the transcripts stay the same."""

    reader_rules: int
    query_rules: int
    prices: str | None
    loop_threshold: int
    loop_window: str | None
    own_settings: str | None  # A fingerprint of the user's prices and test commands, if there are any.


class Move(Struct, frozen=True):
    """One figure's change. The parts add up to it; they are null if it is."""

    before: int | float | None
    after: int | float | None
    change: int | float | None
    parts: dict[str, int | float | None]


class Movement(Struct, frozen=True):
    since: datetime.date
    changed_rules: list[str]
    sessions: dict[str, int]  # By cause.
    figures: dict[str, Move]


class ToolRate(Struct, frozen=True):
    tool: str
    failure_rate: Rate


class Lead(Struct, frozen=True):
    """A group that is still in use, and clearly worse than its peers."""

    by: str
    name: str
    first_at: datetime.datetime
    last_at: datetime.datetime


class Rates(Struct, frozen=True):
    overall: Group
    recent: Comparison  # The baseline period, and then the recent one.
    by: dict[str, Comparison]
    tools: list[ToolRate]
    leads: list[Lead] = []
    widened: Comparison | None = None  # As `recent`, over longer periods; null unless those were needed and are enough.
    widened_days: int | None = None  # The length of its recent period.

    @property
    def headline(self) -> Comparison:
        return self.widened or self.recent

    @property
    def latest(self) -> Group:
        return self.recent.groups[1]


class ReportMetadata(Struct, frozen=True):
    date: datetime.date
    debrief_version: Public
    synthetic: bool
    scope: Coverage
    rules: Annotated[Rules, Share.PUBLIC]
    format: int = 1  # Reports of the first format do not name it.
    store: Private | None = None  # Its folder, unless that is the usual one.

    @property
    def series(self) -> tuple[Coverage, bool]:
        """What two reports must share to be set against each other."""
        return self.scope, self.synthetic


class Report(Totals, frozen=True, kw_only=True):
    timezone: Public
    worst_sessions: list[Analysis]
    ingest_problems: int
    edition: ReportMetadata
    rates: Annotated[Rates, Share.PRIVATE]  # They are counted again from the anonymized rows.
    movement: Annotated[Movement | None, Share.PUBLIC]  # Null without an earlier report of the same scope.
    timelines: dict[Id, list[Segment]]  # Of the worst sessions, by id.
    reviews: ReviewSummary | None  # Null if there is no review and no trial with a reward.
    # These two are null in a report of format 1.
    outlay: Annotated[SpendBreakdown | None, Share.PRIVATE] = None  # Like the rates, it is counted again.
    fixes: Annotated[Fixes | None, Share.PRIVATE] = None  # They are worded again from anonymized rows.


class _Headline(Struct, frozen=True):
    recent: Comparison
    widened: Comparison | None = None

    @property
    def headline(self) -> Comparison:
        return self.widened or self.recent


class IndexEntry(Struct, frozen=True):
    """The part of report.json that the index needs: a year of them is read every night."""

    sessions: int
    spend: Spend
    edition: ReportMetadata
    rates: _Headline
