"""What to change: recurring friction and patterns of spend, ranked, with evidence and advice; and what was resolved."""

from collections import Counter
from collections.abc import Collection
from datetime import timedelta
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from agent_debrief.core import words
from agent_debrief.pipeline.diagnosis.table import advice_for
from agent_debrief.queries.questions.fixes import Friction, Recurrence, Recurrences
from agent_debrief.queries.rules import pattern_rules

if TYPE_CHECKING:
    from agent_debrief.pipeline.anonymizer import Anonymizer

_FEW_DAYS = timedelta(days=3)


class Fix(Friction, frozen=True):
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


def listed(recurring: Recurrences, limit: int | None = None, anonymizer: "Anonymizer | None" = None) -> Fixes:
    """Returns the fixes, and those that were resolved. `limit` caps each of the two lists."""
    rows = map(anonymizer.record, recurring.rows) if anonymizer else recurring.rows
    found = [(fix, row) for row in rows if (fix := _fix_for(row))]
    fixes = _varied([(fix, row) for fix, row in found if fix.trend != "gone"])
    resolved = _varied([(fix, row) for fix, row in found if fix.trend == "gone"])
    left_out = (len(each) - len(each[:limit]) for each in (fixes, resolved))
    sessions = recurring.sessions, recurring.sessions_without_causes
    return Fixes(recurring.timezone, *sessions, fixes[:limit], resolved[:limit], *left_out)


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


def _fix_for(row: Recurrence) -> Fix | None:
    if row.is_pattern:
        title, pattern_cost, change = pattern_rules()[row.cause].wording(
            subject=row.subject,
            variant=row.variant,
            programs=row.programs,
            tokens=f"{round(row.tokens or 0, -3):,}",
            usd="an unknown amount" if row.cost_usd is None else words.dollars(row.cost_usd),
            time=words.span(row.seconds or 0),
        )
        cost: str | None = pattern_cost
    elif advice := advice_for(row.cause, row.variant, row.subject):
        title, change = advice
        cost = f"At least {' and '.join(row.amounts)}." if row.amounts else None
    else:
        return None
    shared = {name: getattr(row, name) for name in Friction.__struct_fields__}
    return Fix(**shared, title=title, evidence=_evidence(row), cost=cost, change=change)


def _evidence(row: Recurrence) -> str:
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


def _doubt(row: Recurrence, lasted: timedelta) -> str:
    """Returns why friction that has gone may not be cured: sessions close in time are alike, which the test ignores."""
    if row.quiet_seconds is not None and row.quiet_seconds < _FEW_DAYS.total_seconds():
        return f" Those cover only {words.span(row.quiet_seconds)}, so it may come back."
    is_brief = lasted < timedelta(days=1)
    return " It lasted under a day, so it may have been one incident." if is_brief else ""


def _varied(weighed: list[tuple[Fix, Recurrence]]) -> list[Fix]:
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
