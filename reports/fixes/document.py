"""Fixes in words, the same in the terminal, in Markdown and on the pages."""

import os
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from agent_debrief.core import words
from agent_debrief.queries.questions.fixes import Example
from agent_debrief.queries.rules import pattern_rules
from agent_debrief.reports.fixes.listing import Fix, Fixes
from agent_debrief.reports.render.document import (
    Document,
    Facts,
    Heading,
    Items,
    Note,
    Span,
    coded,
    sentences,
)


class FixText(NamedTuple):
    fix: Fix
    number: int
    place: str  # What its repository is called.
    also_in: str

    @property
    def in_brief(self) -> str:
        """Where, how often, at what cost, and when last."""
        fix, amounts = self.fix, self.fix.amounts
        if amounts and (rule := pattern_rules().get(fix.cause)):
            amounts[0] = words.joined(" ", rule.qualifier, amounts[0])
        when = fix.last_at and f"last on {words.day(fix.last_at)}"
        return words.joined(
            ", ", f"{self.place}: {fix.sessions:,} of {fix.eligible_sessions:,} sessions", *amounts, when
        )


class FixesText:
    definition = "A fix is friction, or a pattern of spend, that recurs in three sessions of one repository."
    method = (
        "Failures are costed at one request each, without longer detours. The costs of fixes overlap: do not add them"
        " up. Resolved means gone for longer than chance would explain, whatever the reason."
    )

    def __init__(self, found: Fixes, store_flags: Sequence[str] = (), repositories: Sequence[str | None] = ()) -> None:
        """`store_flags` let a command find the store. Short names also tell apart the other `repositories`."""
        both = (*found.fixes, *found.mended)
        places = words.short_names(
            [
                *repositories,
                *(fix.repository for fix in both),
                *(each.repository for fix in both for each in fix.also_in),
            ]
        )

        def text(number: int, fix: Fix) -> FixText:
            others = (f"{places[each.repository]} ({words.counted(each.sessions, 'session')})" for each in fix.also_in)
            return FixText(fix, number, places[fix.repository], ", ".join(others))

        self._store_flags, count = store_flags, len(found.fixes) + found.fixes_left_out
        self.fixes, self.resolved = (
            [text(*each) for each in enumerate(part, 1)] for part in (found.fixes, found.mended)
        )
        fixes = "Nothing to fix" if not count else "1 fix" if count == 1 else f"{count:,} fixes"
        self.headline = f"{fixes} in {words.counted(found.sessions, 'session')}"

    def spot(self, example: Example) -> str:
        """Returns what `--at` takes for an example. It names no folder, since a ticket is read on other machines."""
        is_main = os.path.basename(example.path or "") == f"{example.session_id}.jsonl"
        return words.spot(None if is_main else example.path, example.line_number)

    def command_for(self, example: Example) -> str:
        return shlex.join(["debrief", "show", example.session_id, "--at", self.spot(example), *self._store_flags])

    def blocks(self, level: int, most: int | None = None) -> Document:
        for fix, number, place, also_in in self.fixes[:most]:
            yield Heading([f"{number}. ", *coded(fix.title), Span(" (new)" * (fix.trend == "new"), "warning")], level)
            evidence = words.joined(" ", fix.evidence, fix.cost)
            yield Facts({"Repository": place, "Evidence": evidence, "Also in": also_in, "Change": coded(fix.change)})
            yield Items([Span(self.command_for(example), "verbatim") for example in fix.examples])
        if self.resolved:
            yield Heading("Resolved", level)
            yield Items(
                [
                    item
                    for fix, _, place, _ in self.resolved
                    for item in (coded(fix.title), Items([f"{place}: {fix.evidence}"]))
                ]
            )


def document(found: Fixes) -> Document:
    text, left_out = FixesText(found), {"to fix": found.fixes_left_out, "resolved": found.mended_left_out}
    more = " and ".join(f"{count:,} more {name}" for name, count in left_out.items() if count)
    unknown = words.counted(found.sessions_without_causes, "session")
    yield Heading(text.headline, 1)
    yield from text.blocks(2)
    yield Note(
        sentences(
            not found.fixes and text.definition,
            more and f"There are {more}; --limit 0 shows all.",
            found.sessions_without_causes and f"Left out: {unknown} that an older Debrief read without causes.",
            text.method,
            f"Dates are in {found.timezone}.",
        )
    )
