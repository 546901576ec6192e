"""Fixes in sentences, the same in the terminal and in Markdown."""

from agent_debrief.reports import words
from agent_debrief.reports.fixes import Fix, Fixes
from agent_debrief.reports.patterns import QUALIFIERS

WHAT_A_FIX_IS = "A fix is friction, or a pattern of spend, that recurs in three sessions of one repository."
METHOD = (
    "Failures are costed at one request each, without longer detours. The costs of fixes overlap: do not add them up."
    " Resolved means gone for longer than chance would explain, whatever the reason."
)


def headline(found: Fixes) -> str:
    count = len(found.fixes) + found.fixes_left_out
    fixes = "Nothing to fix" if not count else "1 fix" if count == 1 else f"{count:,} fixes"
    return f"{fixes} in {words.counted(found.sessions, 'session')}"


def remarks(found: Fixes) -> str:
    """Returns what the lists leave out, why one may be empty, and how to read them."""
    left_out = {"to fix": found.fixes_left_out, "resolved": found.mended_left_out}
    more = " and ".join(f"{count:,} more {name}" for name, count in left_out.items() if count)
    unknown = words.counted(found.sessions_without_causes, "session")
    sentences = [
        not found.fixes and WHAT_A_FIX_IS,
        more and f"There are {more}; --limit 0 shows all.",
        found.sessions_without_causes and f"Left out: {unknown} that an older Debrief read without causes.",
        METHOD,
        f"Dates are in {found.timezone}.",
    ]
    return " ".join(str(each) for each in sentences if each)


def places(found: Fixes) -> dict[str | None, str]:
    """Returns what each repository is called."""
    fixes = (*found.fixes, *found.mended)
    others = (each.repository for fix in fixes for each in fix.also_in)
    return words.short_names([*(fix.repository for fix in fixes), *others])


def in_brief(fix: Fix) -> str:
    """Returns how often, at what cost, and when last."""
    amounts = fix.amounts
    if amounts and fix.cause in QUALIFIERS:
        amounts[0] = f"{QUALIFIERS[fix.cause]} {amounts[0]}"
    when = [f"last on {words.day(fix.last_at)}"] if fix.last_at else []
    return ", ".join([f"{fix.sessions:,} of {fix.eligible_sessions:,} sessions", *amounts, *when])


def also_in(fix: Fix, places: dict[str | None, str]) -> str:
    return ", ".join(f"{places[each.repository]} ({words.counted(each.sessions, 'session')})" for each in fix.also_in)
