"""What to change: recurring friction and patterns of spend, ranked, with evidence and advice; and what was resolved."""

from collections import Counter
from collections.abc import Collection
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Annotated

from msgspec import Struct
from msgspec.structs import replace

from agent_debrief.pipeline.causes.advice import advice_for
from agent_debrief.pipeline.sharing import Id, Label, Name, Private, Public, Repository, RuntimeName, Share
from agent_debrief.queries import answers
from agent_debrief.queries.database import Database
from agent_debrief.reports import words
from agent_debrief.reports.patterns import PATTERNS

if TYPE_CHECKING:
    from agent_debrief.pipeline.anonymizer import Anonymizer

_FEW_DAYS = timedelta(days=3)


class Example(Struct, frozen=True):
    """A session to open, at the place where it first met the friction."""

    session_id: Id
    path: Private | None
    line_number: int
    occurred_at: datetime | None
    calls: int


class Elsewhere(Struct, frozen=True):
    repository: Repository | None
    sessions: int


class _Friction(Struct, frozen=True):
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
        return [spell(each) for spell, each in ((words.dollars, self.cost_usd), (words.span, self.seconds)) if each]


class Fix(_Friction, frozen=True):
    title: str
    evidence: str
    cost: str | None  # What it cost in a sentence, which says what is measured and what is estimated.
    change: str


class Fixes(Struct, frozen=True):
    timezone: str
    sessions: int  # Those whose causes are known.
    sessions_without_causes: int  # Read by an older Debrief, from transcripts that have gone since.
    fixes: list[Fix]
    mended: list[Fix]
    fixes_left_out: int
    mended_left_out: int


class _Recurring(_Friction, frozen=True):
    sign: Public | None
    runtimes: list[RuntimeName]
    labels: list[Label]
    is_of_some_runtimes: bool | None
    is_of_some_labels: bool | None
    is_pattern: bool
    tokens: int | None
    quiet_seconds: float | None
    programs: Annotated[list[str] | None, Share.PRIVATE]
    weight: float


def find_fixes(
    database: Database, limit: int | None = None, *, examples: int = 3, anonymizer: "Anonymizer | None" = None
) -> Fixes:
    """Returns the fixes for the covered sessions, and those that were resolved. `limit` caps each of the two lists."""
    rows = database.ask("fixes", _Recurring, most_examples=examples)
    found = [(fix, row) for row in (map(anonymizer.record, rows) if anonymizer else rows) if (fix := _fix_for(row))]
    fixes = _varied([(fix, row) for fix, row in found if fix.trend != "gone"])
    mended = _varied([(fix, row) for fix, row in found if fix.trend == "gone"])
    known, unknown = answers.sessions_by_detail(database)
    left_out = (len(each) - len(each[:limit]) for each in (fixes, mended))
    return Fixes(database.zone.key, known, unknown, fixes[:limit], mended[:limit], *left_out)


def without(found: Fixes, repositories: Collection[str | None], sessions: int) -> Fixes:
    """Returns what does not rest on these repositories, of which so many sessions are to be forgotten."""

    def kept(fixes: list[Fix]) -> list[Fix]:
        return [
            replace(fix, also_in=[each for each in fix.also_in if each.repository not in repositories])
            for fix in fixes
            if fix.repository not in repositories
        ]

    return replace(
        found, sessions=max(found.sessions - sessions, 0), fixes=kept(found.fixes), mended=kept(found.mended)
    )


def _fix_for(row: _Recurring) -> Fix | None:
    if row.is_pattern:
        values = {
            "subject": row.subject,
            "tokens": f"{round(row.tokens or 0, -3):,}",
            "usd": "an unknown amount" if row.cost_usd is None else words.dollars(row.cost_usd),
            "time": words.span(row.seconds or 0),
            "which": _which(row.programs),
        }
        title, pattern_cost, change = (text.format(**values) for text in PATTERNS[row.cause, row.sign])
        cost: str | None = pattern_cost
    elif advice := advice_for(row.cause, row.sign, row.subject):
        title, change = advice
        cost = f"At least {' and '.join(row.amounts)}." if row.amounts else None
    else:
        return None
    shared = {name: getattr(row, name) for name in _Friction.__struct_fields__}
    return Fix(**shared, title=title, evidence=_evidence(row), cost=cost, change=change)


def _which(programs: list[str] | None) -> str:
    if not programs:
        return "See which commands these are."
    return f"The most time went to {words.listed([f'`{each}`' for each in programs])}."


def _evidence(row: _Recurring) -> str:
    runtimes = f" {words.listed(row.runtimes)}" if row.is_of_some_runtimes else ""
    labels = f" labelled {words.listed(row.labels)}" if row.is_of_some_labels else ""
    if row.first_at is None or row.last_at is None:
        share = f"{row.sessions:,} of {row.eligible_sessions:,}{runtimes} sessions{labels}"
        return f"In {share}: {row.calls:,} times, with no dates."
    first, last = words.day(row.first_at), words.day(row.last_at)
    if row.trend == "gone":
        when = f"on {last}" if first == last else f"from {first} to {last}"
        before = f"In {row.sessions:,} of {row.sessions_meanwhile:,}{runtimes} sessions{labels} {when}"
        edit = f" An agent edited the instructions on {words.day(at)}." if (at := row.instructions_edited_at) else ""
        return (
            f"{before}, and in none of the {row.later_sessions:,} since.{edit}{_doubt(row, row.last_at - row.first_at)}"
        )
    return (
        f"In {row.sessions:,} of {row.eligible_sessions:,}{runtimes} sessions{labels} since {first}:"
        f" {row.calls:,} times, last on {last}."
    )


def _doubt(row: _Recurring, lasted: timedelta) -> str:
    """Returns why friction that has gone may not be cured: sessions close in time are alike, which the test ignores."""
    if row.quiet_seconds is not None and row.quiet_seconds < _FEW_DAYS.total_seconds():
        return f" Those cover only {words.span(row.quiet_seconds)}, so it may come back."
    is_brief = lasted < timedelta(days=1)
    return " It lasted under a day, so it may have been one incident." if is_brief else ""


def _varied(weighed: list[tuple[Fix, _Recurring]]) -> list[Fix]:
    """Ranks the fixes, which must come heaviest first.

    Each counts less for every heavier one of its kind, and far less if one says the same of another repository.
    """
    kinds: Counter[str] = Counter()
    troubles: Counter[tuple[str, str | None]] = Counter()
    ranked = []
    for fix, row in weighed:
        troubles[row.cause, row.subject] += 1
        kind, repeats = "pattern" if row.is_pattern else row.cause, troubles[row.cause, row.subject]
        kinds[kind] += repeats == 1
        ranked.append((row.weight / kinds[kind] / repeats**2, fix))
    return [fix for _, fix in sorted(ranked, key=lambda pair: -pair[0])]
