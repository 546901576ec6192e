"""What to change, ranked; what only recurs; what was applied, with its verdict; and what went away by itself."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import datetime, tzinfo
from typing import Literal

from msgspec import Struct
from msgspec.structs import asdict, replace

from agent_debrief.core import words
from agent_debrief.pipeline.changes.edits import Line
from agent_debrief.pipeline.changes.journal import Change, Trouble
from agent_debrief.queries.questions.fixes import Count, Measures, Outcome, Recurrence, Recurrences
from agent_debrief.queries.rules import pattern_rules
from agent_debrief.reports.fixes.entries import Fix, entry_for

Verdict = Literal["worked", "no_effect", "too_early", "reverted"]


class Applied(Struct, frozen=True):
    id: str
    title: str
    repository: str | None
    cause: str
    subject: str | None
    applied_at: datetime
    verdict: Verdict
    before: Count
    after: Count
    evidence: str
    measures: tuple[Measures, Measures] | None = None  # Before and after, if its verdict rests on cost.


class Fixes(Struct, frozen=True):
    timezone: str
    sessions: int  # Those whose causes are known.
    sessions_without_causes: int  # Read by an older Debrief, from transcripts that have gone since.
    fixes: list[Fix]
    mended: list[Fix]
    fixes_left_out: int
    mended_left_out: int
    observations: list[Fix] = []
    observations_left_out: int = 0
    applied: list[Applied] = []
    dismissed: list[str] = []  # Their ids.


def listed(
    recurring: Recurrences, journal: Collection[Change] = (), applied: Iterable[Applied] = (), limit: int | None = None
) -> Fixes:
    """Returns the lists, without what the journal has dealt with. `limit` caps each but that of the applied fixes."""
    entries = [(fix, row, _change_for(row, journal)) for row in recurring.rows if (fix := entry_for(row))]
    made: set[object] = {(edit.file, edit.text) for each in journal for edit in each.edits if isinstance(edit, Line)}
    made.update(edit for fix, _, change in entries if change for edit in _edits_of(fix))
    still_open = [(fix, row) for fix, row, change in entries if not change]
    current = [(fix, row) for fix, row in still_open if fix.trend != "gone"]
    lists = {
        "fixes": _ranked([(fix, row) for fix, row in current if fix.change], made),
        "observations": _ranked([(fix, row) for fix, row in current if not fix.change], set()),
        "mended": [fix for fix, _ in still_open if fix.trend == "gone"],
    }
    found = Fixes(recurring.timezone, recurring.sessions, recurring.sessions_without_causes, [], [], 0, 0)
    return replace(
        found,
        **{name: each[:limit] for name, each in lists.items()},
        **{f"{name}_left_out": len(each) - len(each[:limit]) for name, each in lists.items()},
        applied=list(applied),
        dismissed=[change.id for _, _, change in entries if change and change.is_dismissed],
    )


def judged(change: Change, trouble: Trouble, outcome: Outcome, zone: tzinfo) -> Applied:
    before, after, at = outcome.before, outcome.after, change.at.astimezone(zone)
    since = f"{after.sessions:,} of {after.of:,} since" if after.of else "no session since could have met it"
    evidence = f"In {before.sessions:,} of {words.counted(before.of, 'session')} before {words.day(at)}; {since}."
    if outcome.measures:
        old, new = outcome.measures
        evidence += (
            f" A request cost {words.dollars(old.usd_per_request)}, and now {words.dollars(new.usd_per_request)}."
            f" Interruptions a session: {old.interruptions_per_session or 0:.1f},"
            f" now {new.interruptions_per_session or 0:.1f}."
            f" Red endings: {old.red_endings:,}, now {new.red_endings:,}."
        )
    verdict: Verdict = outcome.verdict if change.is_in_place() else "reverted"
    if verdict == "no_effect" and (rule := pattern_rules().get(trouble.cause)) and rule.is_broad:
        verdict = "too_early"
    named = (change.id, trouble.title, outcome.repository or trouble.repository, trouble.cause, trouble.subject)
    return Applied(*named, at, verdict, before, after, evidence, outcome.measures)


def filtered(found: Fixes, keeps: Callable[[Fix | Applied], bool]) -> Fixes:
    lists: Mapping[str, list[Fix] | list[Applied]] = asdict(found)
    names = ("fixes", "observations", "mended", "applied")
    return replace(found, **{name: [each for each in lists[name] if keeps(each)] for name in names})


def without(found: Fixes, repositories: Collection[str | None], sessions: int) -> Fixes:
    """Returns what does not rest on these repositories, of which so many sessions are to be forgotten."""
    found = filtered(found, lambda entry: entry.repository not in repositories)
    fixes, observations = (
        [replace(fix, also_in=[each for each in fix.also_in if each.repository not in repositories]) for fix in part]
        for part in (found.fixes, found.observations)
    )
    return replace(found, sessions=max(found.sessions - sessions, 0), fixes=fixes, observations=observations)


def _change_for(row: Recurrence, journal: Iterable[Change]) -> Change | None:
    """Returns the journal's entry for a trouble. A repository that was renamed is still known by its folder."""
    for change in journal:
        trouble = change.trouble
        is_alike = trouble and (trouble.cause, trouble.subject) == (row.cause, row.subject)
        if change.id == row.id or (trouble and is_alike and trouble.folder in (row.folders or ())):
            return change
    return None


def _edits_of(fix: Fix) -> set[object]:
    return {(each.file, each.text or each.key) for each in (fix.remedy, *fix.remedy.more)} if fix.remedy else set()


def _ranked(entries: list[tuple[Fix, Recurrence]], made: set[object]) -> list[Fix]:
    """Returns each trouble once, and each edit once. Those that are sure and weigh most come first.

    A cure or a setting is sure, and counts double. Other advice counts less for each heavier one of its kind.
    """
    kinds, seen, ranked = Counter[str](), set(made), []
    for fix, row in sorted(entries, key=lambda each: each[0].cure is None):
        said = fix.cure and (fix.cure.remove, fix.cure.add)
        # A saving is its repository's own, while advice is the same everywhere.
        trouble = row.cause, row.subject, row.is_pattern and fix.change and row.repository
        if (trouble, said) in seen or ((edits := _edits_of(fix)) and edits <= seen):
            continue
        seen.update([(trouble, said), (trouble, None)], edits)
        is_sure = fix.cure or (fix.remedy and fix.remedy.kind == "setting")
        kinds[row.cause] += 1
        ranked.append((row.weight * 2 if is_sure else row.weight / kinds[row.cause], fix))
    return [fix for _, fix in sorted(ranked, key=lambda pair: -pair[0])]
