"""Fixes in words, the same in the terminal, in Markdown and on the pages."""

import shlex
from collections.abc import Sequence
from typing import NamedTuple

from agent_debrief.core import words
from agent_debrief.queries.questions.fixes import Example
from agent_debrief.queries.rules import pattern_rules
from agent_debrief.reports.fixes.entries import Fix
from agent_debrief.reports.fixes.listing import Applied, Fixes, Verdict
from agent_debrief.reports.render.document import Document, Heading, Items, Note, Span, Style, Text, coded, sentences

_VERDICTS: dict[Verdict, tuple[str, Style]] = {
    "worked": ("Worked", "good"),
    "no_effect": ("Did not help", "bad"),
    "reverted": ("No longer in its file", "warning"),
    "too_early": ("Too early to say", "quiet"),
}
_OTHERS_NAMED = 3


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


class AppliedText(NamedTuple):
    change: Applied
    place: str
    verdict: str
    style: Style
    command: str  # The one to run next, if any.


class FixesText:
    definition = "A fix is one change against something that recurs in three sessions of one repository."
    method = "Failures are costed at one request each. Costs and savings overlap: do not add them up."
    resolved_means = "Gone for longer than chance would explain, whatever the reason."

    def __init__(self, found: Fixes, store_flags: Sequence[str] = (), repositories: Sequence[str | None] = ()) -> None:
        """`store_flags` let a command find the store. Short names also tell apart the other `repositories`."""
        entries = (*found.fixes, *found.observations, *found.mended)
        named = [each.repository for fix in entries for each in fix.also_in] + [fix.repository for fix in entries]
        self.places = places = words.short_names([*repositories, *named, *(each.repository for each in found.applied)])

        def text(number: int, fix: Fix) -> FixText:
            others = [f"{places[each.repository]} ({each.sessions:,})" for each in fix.also_in[:_OTHERS_NAMED]]
            more = len(fix.also_in) - len(others)
            return FixText(fix, number, places[fix.repository], words.joined(", ", *others, more and f"{more} more"))

        self._store_flags, count = store_flags, len(found.fixes) + found.fixes_left_out
        self.fixes, self.observations, self.resolved = (
            [text(*each) for each in enumerate(part, 1)] for part in (found.fixes, found.observations, found.mended)
        )
        next_commands = {"no_effect": "undo", "reverted": "apply"}
        self.applied = [
            AppliedText(
                each,
                places[each.repository],
                *_VERDICTS[each.verdict],
                self.command(next_commands[each.verdict], each.id) if each.verdict in next_commands else "",
            )
            for each in found.applied
        ]
        fixes = "Nothing to fix" if not count else "1 fix" if count == 1 else f"{count:,} fixes"
        self.headline = f"{fixes} in {words.counted(found.sessions, 'session')}"

    def spot(self, example: Example) -> str:
        """Returns what `--at` takes for an example. It names no folder, since a ticket is read on other machines."""
        return words.spot(None if example.is_main else example.path, example.line_number)

    def command(self, *arguments: str) -> str:
        return shlex.join(["debrief", *arguments, *self._store_flags])

    def show_command(self, example: Example) -> str:
        return self.command("show", example.short_id or example.session_id, "--at", self.spot(example))

    def apply_command(self, fix: Fix) -> str:
        return self.command("apply", fix.id, *() if fix.remedy else ("--done", "now")) if fix.id else ""

    def blocks(self, level: int, most: int | None = None) -> Document:
        for fix, number, place, also_in in self.fixes[:most]:
            yield Heading([f"{number}. ", *coded(fix.title), Span(" (new)" * (fix.trend == "new"), "warning")], level)
            evidence = sentences(
                fix.evidence[0].lower() + fix.evidence[1:], fix.cost, also_in and f"Also in {also_in}."
            )
            commands = words.joined(" · ", self.apply_command(fix), *map(self.show_command, fix.examples[:1]))
            change = [Span(each.text, each.style or "strong") for each in coded(fix.change or "")]
            yield Items([[f"{place}: ", *evidence], change, Span(commands, "verbatim")])
        applied: list[Text | Items] = []
        for change_made, place, verdict, style, command in self.applied:
            applied.append(
                [Span(f"{verdict}: ", style), *coded(change_made.title), Span(f" {change_made.id}", "quiet")]
            )
            applied.append(Items([f"{place}: {change_made.evidence}", *[Span(command, "verbatim")] * bool(command)]))
        observed = [
            [*coded(each.fix.title), Span(f" ({each.in_brief}) {each.fix.id or ''}", "quiet")]
            for each in self.observations[:most]
        ]
        resolved = [
            [*coded(fix.title), Span(f" ({place}) {fix.evidence}", "quiet")] for fix, _, place, _ in self.resolved
        ]
        for heading, items in (
            ("Applied", applied),
            ("Also recurring, with no known change", observed),
            ("Resolved", resolved),
        ):
            if items:
                yield from (Heading(heading, level), Items(items))


def document(found: Fixes, store_flags: Sequence[str] = ()) -> Document:
    text = FixesText(found, store_flags)
    left_out = {
        "to fix": found.fixes_left_out,
        "recurring": found.observations_left_out,
        "resolved": found.mended_left_out,
    }
    more = [f"{count:,} more {name}" for name, count in left_out.items() if count]
    unknown = words.counted(found.sessions_without_causes, "session")
    yield Heading(text.headline, 1)
    yield from text.blocks(2)
    yield Note(
        sentences(
            not found.fixes and text.definition,
            more and f"`debrief fixes --limit 0` shows {words.listed(more)}.",
            found.observations and "`debrief fixes --id ID` shows an entry's sessions.",
            found.dismissed and f"Dismissed, until `debrief undo`: {', '.join(found.dismissed)}.",
            found.sessions_without_causes and f"Left out: {unknown} that an older Debrief read without causes.",
            text.method,
            f"Dates are in {found.timezone}.",
        )
    )


def one_entry(fix: Fix, store_flags: Sequence[str]) -> Document:
    text = FixesText(Fixes("", 0, 0, [fix], [], 0, 0), store_flags)
    yield Heading(coded(fix.title), 1)
    yield Items([[f"{text.fixes[0].place}: ", *sentences(fix.evidence, fix.cost, fix.change)]])
    yield Items([Span(text.show_command(example), "verbatim") for example in fix.examples])
