"""What a report leads with, in the words that the terminal, Markdown and HTML share."""

import shlex
from typing import NamedTuple

from agent_debrief.core import words
from agent_debrief.queries.dimensions import DIMENSIONS, NO_MODEL
from agent_debrief.queries.questions.analysis import Analysis, Finding
from agent_debrief.queries.questions.report import Amount, SessionSummary
from agent_debrief.reports.dated.contents import Lead, Report
from agent_debrief.reports.fixes.document import FixesText
from agent_debrief.reports.render.document import Table
from agent_debrief.reports.sessions.listings import amounts
from agent_debrief.reports.sessions.text import SessionText
from agent_debrief.reports.stats import text
from agent_debrief.reports.stats.metrics import RECENT_DAYS

_FINDINGS_SHOWN = 3


class SpendRow(NamedTuple):
    """One row of a breakdown of money or time."""

    name: str
    amount: str
    part: float  # Of the whole, from 0 to 1.
    detail: str = ""
    key: str | None = None  # What a filter finds its sessions by.


class Flagged(NamedTuple):
    """A session to look at."""

    session_id: str
    place: str
    about: str
    findings: list[tuple[Finding, str]]  # The first few problems and warnings, each with where it stands.
    more_findings: int


class Summary:
    top_fixes = 3
    synthetic = "This is a demo: every session in it is synthetic."

    def __init__(self, report: Report) -> None:
        self.report, rates, breakdown = report, report.rates, report.outlay
        self._store_flags = ["--store", report.edition.store, "--no-ingest"] if report.edition.store else []
        # A repository's short name depends on the others, so every section takes it from all of them.
        repositories = [each.name for each in rates.by["repository"].groups] if "repository" in rates.by else []
        self.places = words.short_names(repositories)
        self.fixes = FixesText(report.fixes, self._store_flags, repositories) if report.fixes else None
        self.bound = words.LOWER_BOUND if "≥" in self.totals else ""
        self.verdict = text.headline(rates.headline.groups[1])
        self.changes = list(
            zip(*map(text.rates_of, rates.headline.groups), strict=True)
        )  # The baseline's, then the recent.
        self.leads = [(lead, self._lead(lead)) for lead in rates.leads]
        self.flagged = breakdown.flagged_sessions if breakdown else []
        self.expensive = breakdown.expensive_sessions if breakdown else []
        missed = breakdown and breakdown.cache_miss_usd
        self.misses = f"Cache misses cost {words.dollars(missed)} of the spend." if missed else ""
        self.worst = list(map(self._flagged, report.worst_sessions))

    @property
    def totals(self) -> str:
        """The headline: spend, active time and the number of sessions."""
        report = self.report
        seconds = report.outlay and report.outlay.active_seconds
        spent = words.joined(
            " and ", report.spend.cost_usd is not None and amounts(report.spend)[0], seconds and words.span(seconds)
        )
        return words.joined(" in ", spent, words.counted(report.sessions, "session"))

    @property
    def extent(self) -> str:
        """The days that the totals cover, and the part that fell to the last week of them."""
        report, scope = self.report, self.report.edition.scope
        if not (report.first_at and report.last_at):
            return ""
        sentences = [f"From {words.day(report.first_at)} to {words.day(report.last_at)}."]
        if scope.since or scope.until:
            sentences.append(
                "Sessions that reach beyond the period count whole; `debrief cost` counts only the period."
            )
        if scope.branch:
            sentences.append("Sessions that also worked on other branches count whole; in `debrief cost` they do not.")
        if report.outlay and (week := report.outlay.last_week) and week.cost_usd and week.sessions < report.sessions:
            started, spent = (
                words.counted(week.sessions, "session"),
                words.dollars(week.cost_usd, lower_bound=week.cost_is_lower_bound),
            )
            sentences.append(f"The {started} started in the last 7 of those days cost {spent}.")
        if (days := (report.edition.date - report.last_at.date()).days) >= RECENT_DAYS:
            sentences.append(f"The newest session is {days:,} days old.")
        return " ".join(sentences)

    @property
    def grounds(self) -> str:
        """What the verdict rests on."""
        if not (rates := self.report.rates).widened:
            return text.grounds(rates.recent)
        widening = (
            f"{RECENT_DAYS} days held too little to judge, so the period is widened to {rates.widened_days} days."
        )
        return f"{widening} {text.periods(rates.widened)}"

    @property
    def money(self) -> dict[str, list[SpendRow]]:
        """The spend by kind, repository, model and project. Projects are left out if they are the repositories."""
        by = self.report.outlay.by if self.report.outlay else {}
        shares = {
            name: self._shares(name, by[name]) for name in ("kind", "repository", "model", "project") if by.get(name)
        }
        return {name: rows for name, rows in shares.items() if name != "project" or by[name] != by["repository"]}

    @property
    def time(self) -> list[SpendRow]:
        if not ((breakdown := self.report.outlay) and (whole := breakdown.active_seconds)):
            return []
        parts = {
            "model": breakdown.model_seconds,
            "tools": breakdown.tool_seconds,
            "waiting for the person": breakdown.person_seconds,
        }
        return [SpendRow(name, words.span(each), each / whole) for name, each in parts.items() if each is not None]

    def command(self, *arguments: str) -> str:
        """Returns a `debrief` command that finds the report's store."""
        return shlex.join(["debrief", *arguments, *self._store_flags])

    def table_of(self, sessions: list[SessionSummary]) -> Table:
        rows = [
            [
                each.session_id,
                self.places[each.repository],
                words.minute(each.started_at),
                words.dollars(each.cost_usd, lower_bound=bool(each.cost_is_lower_bound)),
                words.span(each.active_seconds),
                ", ".join(map(words.spaced, each.problem_kinds + each.warning_kinds)) or "none",
            ]
            for each in sessions
        ]
        headers = ["Session", "Repository", "Started", "Cost", "Active", "Findings"]
        return Table(headers, rows, names=["Repository", "Started", "Findings"])

    def _lead(self, lead: Lead) -> str:
        comparison = self.report.rates.by[lead.by]
        [group] = (each for each in comparison.groups if each.name == lead.name)
        figures = []
        for metric in group.judged("worse"):
            if (gap := group.rates[metric.key].difference) and gap.baseline is not None and gap.value is not None:
                own, other = (text.amount(metric, each) for each in (gap.baseline + gap.value, gap.baseline))
                figures.append(f"{metric.name.lower()} {own} against {other}")
        return (
            f"{text.names(comparison)[group.name]} is worse than {group.against}: {'; '.join(figures)}."
            f" {words.counted(group.sessions, 'session')} from {words.day(lead.first_at)} to {words.day(lead.last_at)}."
        )

    def _flagged(self, analysis: Analysis) -> Flagged:
        session, own, is_shared = analysis.session, SessionText(analysis.session), self.report.edition.scope.anonymized
        found = [
            (each, "" if is_shared else own.place_of(each)) for each in analysis.findings if each.severity != "note"
        ]
        calls, cost = words.counted(session.tool_calls, "call"), session.cost_usd is not None and own.cost
        started, branch = f"started {words.minute(session.started_at)}", words.first_of(session.branches)
        about = words.joined(" · ", started, branch, own.runtime, session.model, calls, cost)
        place = self.places.get(session.repository or session.project) or words.plain(
            session.project
        )  # As in format 1.
        return Flagged(session.session_id, place, about, found[:_FINDINGS_SHOWN], len(found[_FINDINGS_SHOWN:]))

    def _shares(self, by: str, rows: list[Amount]) -> list[SpendRow]:
        whole = sum(max(row.cost_usd or 0, 0) for row in rows) or 1
        names = self.places if by == "repository" else DIMENSIONS[by].names(row.key for row in rows)
        shares = []
        for row in rows:
            cost, ratio = (
                words.dollars(each, lower_bound=row.cost_is_lower_bound)
                for each in (row.cost_usd, row.cost_per_100_lines)
            )
            left_out = f" without {count:,} of them" if (count := row.sessions_with_incomplete_lines) else ""
            per_lines = "" if row.cost_per_100_lines is None else f", {ratio} per 100 lines{left_out}"
            detail = "" if by == "kind" else words.counted(row.sessions, "session") + per_lines
            key = None if row.key == NO_MODEL else row.key
            shares.append(SpendRow(names[row.key], cost, max(row.cost_usd or 0, 0) / whole, detail, key))
        return shares
