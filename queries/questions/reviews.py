"""Which sessions wait for a review, and how people's ratings and an eval's rewards stand to the measurements."""

from typing import Annotated, Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import asdict

from agent_debrief.core.intervals import wilson
from agent_debrief.pipeline.sharing import Public, Share
from agent_debrief.queries.database import Database
from agent_debrief.queries.questions import sessions
from agent_debrief.queries.questions.sessions import Session
from agent_debrief.queries.rules import finding_rules

_KINDS = {"kinds": [*finding_rules()], "severities": [rule.severity for rule in finding_rules().values()]}


class Queue(NamedTuple):
    shown: list[Session]
    waiting: int
    skipped: list[Session]  # The newest first.


class MeanRatings(Struct, frozen=True):
    overall: float | None
    quality: float | None
    speed: float | None
    resource_efficiency: float | None


class Measured(Struct, frozen=True):
    """The linked sessions, each once, as they stood when they were last reviewed."""

    sessions: int
    with_loop: int
    loops: int
    ended_green: int
    ended_red: int
    finished_calls: int
    failed_calls: int
    failure_rate: float | None
    sessions_with_cost: int
    cost_usd: float | None
    mean_cost_usd: float | None
    cost_is_lower_bound: bool


class Group(Struct, frozen=True):
    job_type: Annotated[str, Share.JOB_TYPE] | None
    count: int
    completed: int
    completion_rate: float | None
    mean_ratings: MeanRatings
    measured: Measured | None


class Completion(Struct, frozen=True):
    """How many of some reviewed jobs got done, with a 95% interval for that rate."""

    count: int
    completed: int
    completion_rate: float | None
    low: float | None
    high: float | None


class Outcome(Struct, frozen=True):
    kind: Public
    with_finding: Completion
    without_finding: Completion


class Trials(Completion, frozen=True):
    """The sessions that have a reward. One of 1 or more counts as completed."""

    mean_reward: float
    by_finding: list[Outcome]


class ReviewSummary(Group, frozen=True):
    """The total, in which `job_type` is the filter that was applied, and its breakdowns."""

    by_finding: list[Outcome]
    by_job_type: list[Group]
    scope: Annotated[Literal["local"], Share.PUBLIC] = "local"
    trials: Trials | None = None  # Null if no session has a reward.


class _Counts(Struct):
    kind: str
    count_with: int
    completed_with: int
    count_without: int
    completed_without: int
    mean_reward: float = 0


def queue(database: Database, closed: set[str], skipped: set[str]) -> Queue:
    """`closed` are the sessions that were reviewed or skipped."""
    sql = "FROM questions.judged WHERE is_session AND list_contains(?, session_id) ORDER BY ended_at DESC, session_id"
    waiting = len(set(sessions.ids(database)) - closed)
    return Queue(
        database.ask("review_queue", Session, closed=list(closed)),
        waiting,
        database.fetch(sql, Session, [list(skipped)]),
    )


def covered_ids(database: Database, job_type: str | None = None) -> set[str]:
    sql = "SELECT review_id FROM main.reviews WHERE $1::VARCHAR IS NULL OR coalesce(job_type, 'unknown') = $1"
    return set(database.column(sql, str, [_as_saved(database, job_type)]))


def reviewed_sessions(database: Database) -> list[str]:
    """Returns the session of each covered review (empty if it has none), and those that have a reward."""
    return database.column("SELECT coalesce(session_id, '') FROM main.reviews ORDER BY 1", str) + _trial_ids(database)


def summarize(database: Database, job_type: str | None = None) -> ReviewSummary:
    """Sums up the covered reviews. The job type `unknown` selects the reviews that have none."""
    job_type = _as_saved(database, (job_type or "").strip() or None)
    total, *groups = database.ask("review_groups", Group, job_type=job_type)
    return ReviewSummary(
        job_type,
        total.count,
        total.completed,
        total.completion_rate,
        total.mean_ratings,
        total.measured,
        [*map(_outcome, database.ask("review_outcomes", _Counts, job_type=job_type, **_KINDS))],
        groups,
        trials=None if job_type else _trials(database),
    )


def _as_saved(database: Database, job_type: str | None) -> str | None:
    """Returns the spelling by which the view `reviews` knows a job type."""
    sql = "SELECT job_type FROM main.reviews WHERE job_key(job_type) = job_key(?) LIMIT 1"
    return job_type and next(iter(database.column(sql, str, [job_type])), job_type)


def _trial_ids(database: Database) -> list[str]:
    sql = "SELECT session_id FROM questions.totals WHERE is_session AND reward IS NOT NULL"
    return sorted(database.column(sql, str))


def _trials(database: Database) -> Trials | None:
    if not _trial_ids(database):
        return None
    rows = database.ask("trial_outcomes", _Counts, **_KINDS)
    row = rows[0]
    total = _completion(row.completed_with + row.completed_without, row.count_with + row.count_without)
    return Trials(**asdict(total), mean_reward=row.mean_reward, by_finding=[*map(_outcome, rows)])


def _outcome(row: _Counts) -> Outcome:
    with_finding = _completion(row.completed_with, row.count_with)
    return Outcome(row.kind, with_finding, _completion(row.completed_without, row.count_without))


def _completion(completed: int, count: int) -> Completion:
    low, high = wilson(completed, count) or (None, None)
    return Completion(count, completed, completed / count if count else None, low, high)
