"""Which friction, and which patterns of spend, keep recurring in a repository."""

from datetime import datetime
from typing import Annotated, NamedTuple

from msgspec import Struct

from agent_debrief.core.words import dollars, span
from agent_debrief.pipeline.sharing import Id, Label, Name, Private, Public, Repository, RuntimeName, Share
from agent_debrief.queries.database import Database


class Example(Struct, frozen=True, kw_only=True):
    """A session to open, at the place where it first met the friction."""

    session_id: Id
    path: Private | None
    line_number: int
    occurred_at: datetime | None = None
    calls: int


class Elsewhere(Struct, frozen=True):
    repository: Repository | None
    sessions: int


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
    also_in: list[Elsewhere]  # The other repositories that meet it most.

    @property
    def eligible_sessions(self) -> int:
        """The sessions that could have met it."""
        return self.sessions_meanwhile + self.later_sessions

    @property
    def amounts(self) -> list[str]:
        """Its cost and its time in words, as far as it has them."""
        return [spell(each) for spell, each in ((dollars, self.cost_usd), (span, self.seconds)) if each]


class Recurrence(Friction, frozen=True):
    variant: Public | None
    runtimes: list[RuntimeName]
    labels: list[Label]
    is_of_some_runtimes: bool | None
    is_of_some_labels: bool | None
    is_pattern: bool
    tokens: int | None
    quiet_seconds: float | None
    programs: Annotated[list[str] | None, Share.PRIVATE]
    weight: float


class Recurrences(NamedTuple):
    rows: list[Recurrence]  # The heaviest first.
    sessions: int  # Those whose causes are known.
    sessions_without_causes: int
    timezone: str


def recurrences(database: Database, examples: int = 3) -> Recurrences:
    sql = "SELECT (count(*) FILTER (is_detailed), count(*) FILTER (NOT is_detailed)) FROM questions.covered"
    rows = database.ask("fixes", Recurrence, most_examples=examples)
    return Recurrences(rows, *database.column(sql, tuple[int, int])[0], database.zone.key)
