"""Lists, searches and finds sessions. A record's fields are keys of the JSON outputs, typed by how they are shared."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Struct

from agent_debrief.pipeline.sharing import (
    Id,
    Label,
    Model,
    Name,
    Private,
    Project,
    Public,
    Repository,
    RuntimeName,
    Share,
    Version,
)
from agent_debrief.queries.database import Database

SESSION_SORTS = ("recent", "cost", "severity", "time", "calls", "lines")
FLAGGED = "flagged"  # In place of a finding's kind: any problem or warning.
_WORST_SESSIONS = 5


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
    cost_is_lower_bound: bool | None = None
    scratch_lines: int | None = None
    repository: Repository | None = None
    friction_calls: int | None = None
    warnings: int | None = None
    warning_kinds: list[Public] = []
    opening_tokens: int | None = None
    peak_context_tokens: int | None = None
    compactions: int | None = None
    interruptions: int | None = None
    commits: int | None = None
    pull_requests: Annotated[list[str] | None, Share.PRIVATE] = None
    model_seconds: float | None = None
    tool_seconds: float | None = None
    person_seconds: float | None = None
    active_seconds: float | None = None
    reward: float | None = None
    unrecorded: list[Public] = []
    lines_are_incomplete: bool | None = None
    branches: list[Name] = []  # Those of the whole session, the one with the most requests first.


class Extent(Struct, frozen=True):
    sessions: int
    first_at: datetime | None
    last_at: datetime | None


class Caption(Struct, frozen=True):
    """What tells a session from the others of its repository."""

    session_id: str
    repository: str | None
    branches: list[str]
    ended_at: datetime | None
    runtime: str
    files: list[str]  # The names of the few that it edited most.


class Place(Struct, frozen=True):
    """Where a session took place."""

    session_id: str
    path: str | None
    all_paths: list[str]  # As far as the store knows them.
    is_fork: bool = False


def listed(
    database: Database,
    *,
    include_subagents: bool = False,
    finding: str | None = None,
    sort: str = "recent",
    limit: int | None = None,
) -> list[Session]:
    """Returns sessions, newest or largest first. With subagents, each row is one agent's own work, so they add up."""
    return database.ask(
        "sessions", Session, include_subagents=include_subagents, finding=finding, sort=sort, most=limit
    )


def search(database: Database, asked: dict[str, str], since: datetime | None, until: datetime | None) -> list[Session]:
    """Returns the sessions that fit all that is asked, as `search.sql` names it, and its `finding`, by its `sort`."""
    fitting = {each.session_id for each in database.ask("search", Place, asked=asked, first_at=since, last_at=until)}
    found = listed(database, finding=asked["finding"] or None, sort=asked["sort"])
    return [each for each in found if each.session_id in fitting]


def names_of(database: Database, dimension: Literal["repository", "branch", "runtime"]) -> list[str]:
    """Returns the values that the covered sessions have."""
    value = "unnest(branches)" if dimension == "branch" else dimension
    return database.column(
        f"FROM (SELECT DISTINCT {value} AS name FROM questions.covered) WHERE name NOTNULL ORDER BY 1", str
    )


def captions(database: Database, session_ids: list[str]) -> dict[str, Caption]:
    return {each.session_id: each for each in database.ask("captions", Caption, session_ids=session_ids)}


def ids(database: Database) -> list[str]:
    """Returns the covered sessions' ids, newest first."""
    return database.column("SELECT session_id FROM questions.covered ORDER BY ended_at DESC NULLS LAST, 1", str)


def extent(database: Database) -> Extent:
    """Returns how many sessions are covered, when the first started and when the last ended."""
    sql = "SELECT count(*) AS sessions, min(started_at) AS first_at, max(ended_at) AS last_at FROM questions.covered"
    return database.fetch(sql, Extent)[0]


def worst_ids(database: Database, recent: datetime | None) -> list[str]:
    """Returns a few sessions with problems or warnings: those since `recent` by severity and cost, and then the newest.

    By severity alone, every night's report would show the same ones.
    """
    sql = """
        SELECT session_id FROM questions.judged WHERE is_session AND problems + warnings > 0
        ORDER BY least(coalesce(ended_at, '-infinity'), ?) DESC, problems > 0 DESC, cost_usd DESC NULLS LAST, session_id
        LIMIT ?
    """
    return database.column(sql, str, [recent, _WORST_SESSIONS])


def starting_with(database: Database, prefix: str) -> list[Place]:
    """Returns the stored sessions whose id starts so, whatever the filters. A subagent's id stands for its session."""
    sql = """
        FROM questions.places
        WHERE ($1 <> '' AND starts_with(session_id, $1))
            OR session_id IN (SELECT session_id FROM base.transcripts WHERE transcript_id = $1)
        ORDER BY session_id <> $1, session_id
    """
    return database.fetch(sql, Place, [prefix])


def repository_of(database: Database, path: str | None, session_id: str | None) -> str | None:
    """Returns the repository of the session with this file or id."""
    sql = """
        SELECT repository FROM questions.places
        WHERE repository IS NOT NULL AND (list_contains(all_paths, $1) OR session_id = $2)
        ORDER BY ended_at DESC NULLS LAST LIMIT 1
    """
    return next(iter(database.column(sql, str, [path, session_id])), None)
