"""Which friction, and which patterns of spend, keep recurring in a repository."""

from datetime import datetime
from typing import Annotated, Literal, NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from agent_debrief.core.words import dollars, span
from agent_debrief.pipeline.changes.journal import Change
from agent_debrief.pipeline.sharing import Id, Label, Name, Private, Public, Repository, RuntimeName, Share
from agent_debrief.queries.database import Database
from agent_debrief.queries.variables import MOST_EXAMPLES


class Example(Struct, frozen=True, kw_only=True):
    """A session to open, at the place where it was cured of the friction, or else first met it."""

    session_id: Id
    path: Private | None
    line_number: int
    occurred_at: datetime | None = None
    calls: int
    is_main: bool = False  # Whether the line is one of the main agent's only file.
    short_id: Private | None = None  # The start of its id, if no other session has that.


class Elsewhere(Struct, frozen=True):
    repository: Repository | None
    sessions: int
    id: Private | None = None  # Only where it recurs.


class Friction(Struct, frozen=True):
    """A row of the view `friction`."""

    repository: Repository | None
    cause: Public
    subject: Name | None
    sessions: int
    calls: int
    first_at: datetime | None  # Both are null if no session that met it has times.
    last_at: datetime | None
    cost_usd: float | None
    seconds: float | None
    trend: Public
    sessions_meanwhile: int
    later_sessions: int
    instructions_edited_at: datetime | None  # Only for friction that has gone.
    examples: list[Example]
    also_in: list[Elsewhere]  # The other repositories that meet it, the most affected first.

    @property
    def eligible_sessions(self) -> int:
        """The sessions that could have met it."""
        return self.sessions_meanwhile + self.later_sessions

    @property
    def amounts(self) -> list[str]:
        """Its cost and its time in words, as far as it has them."""
        seconds = self.seconds and int(self.seconds)
        return [spell(each) for spell, each in ((dollars, self.cost_usd), (span, seconds)) if each]


class Recurrence(Friction, frozen=True):
    variant: Public | None
    runtimes: list[RuntimeName]
    labels: list[Label]
    is_of_some_runtimes: bool | None
    is_of_some_labels: bool | None
    is_pattern: bool
    size: float | None
    tallies: dict[Public, float]
    id: Private | None
    home: Private | None
    folders: Annotated[list[str] | None, Share.PRIVATE]  # Where it happened on this machine, the latest first.
    versions: Annotated[dict[str, str | None] | None, Share.PRIVATE]  # By runtime, the most affected first.
    activities: Annotated[list[str] | None, Share.PRIVATE]
    cure: Private | None
    cure_context: Private | None
    cure_sessions: int | None
    weight: float


class Recurrences(NamedTuple):
    rows: list[Recurrence]  # The heaviest first.
    sessions: int  # Those whose causes are known.
    sessions_without_causes: int
    timezone: str


def recurrences(database: Database, examples: int = 3) -> Recurrences:
    sql = "SELECT (count(*) FILTER (is_detailed), count(*) FILTER (NOT is_detailed)) FROM questions.covered"
    if examples > MOST_EXAMPLES:
        rows = database.ask("fixes", Recurrence, most_examples=examples)
    else:
        rows = [replace(row, examples=row.examples[:examples]) for row in database.recall("fixes", Recurrence)]
    return Recurrences(rows, *database.column(sql, tuple[int, int])[0], database.zone.key)


class Count(Struct, frozen=True):
    sessions: int  # Those that met it.
    of: int  # Those that could have.


class Measures(Struct, frozen=True):
    """The long sessions on one side of a change whose verdict rests on cost."""

    usd_per_request: float | None
    interruptions_per_session: float | None
    red_endings: int


class Outcome(Struct, frozen=True):
    id: str
    repository: str | None
    before: Count
    after: Count
    verdict: Literal["worked", "no_effect", "too_early"]
    measures: tuple[Measures, Measures] | None  # Before and after.


def outcomes(database: Database, changes: list[Change]) -> dict[str, Outcome]:
    """Returns how the sessions went before and after each change. The database must cover all sessions."""
    rows = database.ask("applied", Outcome, changes=msgspec.json.encode(changes).decode())
    return {row.id: row for row in rows}


def repositories(database: Database) -> list[str | None]:
    return database.column("SELECT DISTINCT repository FROM questions.covered", str | None)  # type: ignore[arg-type]


def local_folders(database: Database) -> dict[str, str]:
    """Returns the repository that was last worked on in each folder of this machine."""
    sql = """
        SELECT (project, arg_max(repository, (ended_at, session_id))) FROM questions.places
        WHERE label = 'local' AND project IS NOT NULL GROUP BY project ORDER BY project
    """
    return dict(database.column(sql, tuple[str, str]))
