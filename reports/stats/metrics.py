"""The rates that are compared, and the records that hold them. For each rate, lower is better."""

from typing import Literal, NamedTuple

from msgspec import Struct

Verdict = Literal["better", "worse", "no clear change", "too little data"]

RECENT_DAYS, BASELINE_DAYS = 7, 28
FEWEST_SESSIONS = 10
CAVEAT = "These are observations, not causes: the tasks, people and projects differ too."


class Metric(NamedTuple):
    key: str
    name: str
    numerator: str  # Columns of session_rows.sql, as `estimates.column` gives them.
    denominator: str
    unit: Literal["sessions", "calls", "turns", "lines", "dollars", "openings"]  # What the denominator counts.
    meaning: str
    fewest_sessions: int = FEWEST_SESSIONS  # On each side of a verdict.

    @property
    def is_money(self) -> bool:
        return self.unit == "lines"

    @property
    def scale(self) -> int:
        return 100 if self.is_money else 1


# The rates of the dated report and of its gate.
METRICS = {
    metric.key: metric
    for metric in (
        Metric(
            "loop_rate", "Loop rate", "has_loop", "has_calls", "sessions",
            "sessions with a stuck or failing loop, of those with a tool call",
        ),
        Metric(
            "red_ending_rate", "Red-ending rate", "ended_red", "has_verdict", "sessions",
            "sessions whose last test run failed, of those where its verdict is known",
        ),
        Metric(
            "failure_rate", "Failure rate", "failed_calls", "finished_calls", "calls",
            "failed calls, of those that finished",
        ),
        Metric(
            "cost_per_100_lines", "Cost per 100 lines", "costed_usd", "costed_lines", "lines",
            "cost over lines added or removed, in sessions with a known cost",
        ),
    )
}  # fmt: skip
# `compare` adds these, which move sooner after a change.
COMPARED_METRICS = METRICS | {
    metric.key: metric
    for metric in (
        Metric(
            "friction_rate", "Friction rate", "friction_calls", "explained_calls", "calls",
            "calls that met friction, also where a pipe hid the failure, of those that finished",
        ),
        Metric(
            "opening_tokens", "Opening context", "opening_tokens", "has_opening", "openings",
            "tokens in the main agent's first request, on average", fewest_sessions=5,
        ),
        Metric(
            "cache_miss_share", "Lost to cache misses", "cache_miss_usd", "cacheable_usd", "dollars",
            "what cache misses cost, as a share of the spend at list prices",
        ),
        Metric(
            "interruption_rate", "Interruptions per turn", "interruptions", "interruptible_turns", "turns",
            "times that the person stopped the agent, over human turns",
        ),
    )
}  # fmt: skip


class Difference(Struct, frozen=True):
    """A rate less its baseline's. The intervals of all differences in one comparison hold together at 95%.

    Where groups are compared within repositories, both sides are taken over the repositories that they share.
    """

    baseline: float | None
    value: float | None
    low: float | None
    high: float | None
    verdict: Verdict


class Rate(Struct, frozen=True):
    value: float | None
    low: float | None
    high: float | None
    numerator: int | float | None
    denominator: int | float
    sessions: int  # Those that add to either side: the sample's size.
    is_lower_bound: bool
    difference: Difference | None = None
    sessions_with_incomplete_lines: int = 0  # The cost per 100 lines leaves them out.

    @property
    def is_thin(self) -> bool:
        """Whether pages grey it out: it has few sessions, or an interval that spans two orders of magnitude."""
        return self.sessions < FEWEST_SESSIONS or self.low is None or (self.high or 0) > 100 * self.low > 0


class Group(Struct, frozen=True):
    name: str | None
    sessions: int
    against: str | None
    rates: dict[str, Rate]

    def judged(self, verdict: Verdict) -> list[Metric]:
        keys = (key for key, rate in self.rates.items() if rate.difference and rate.difference.verdict == verdict)
        return [COMPARED_METRICS[key] for key in keys]

    @property
    def stands_out(self) -> bool:
        return bool(self.judged("worse") or self.judged("better"))

    @property
    def verdict(self) -> Verdict:
        """The one that matters most, among those of its rates."""
        order: tuple[Verdict, ...] = ("worse", "better", "no clear change")
        return next((each for each in order if self.judged(each)), "too little data")


class Comparison(Struct, frozen=True):
    by: str
    timezone: str
    differences_judged: int
    groups: list[Group]
    caveat: str = CAVEAT

    @property
    def has_verdict(self) -> bool:
        """Whether any rate of the second of two periods could be judged."""
        return self.groups[1].verdict != "too little data"

    @property
    def newest_groups(self) -> list[Group]:
        """The known groups, without versions that a later one has followed."""
        superseded = {group.against for group in self.groups}
        return [group for group in self.groups if group.name and group.name not in superseded]
