"""What a report leads with, in sentences and tables that the terminal, Markdown and HTML share."""

import shlex
from typing import NamedTuple

from agent_debrief.queries.dimensions import NO_MODEL
from agent_debrief.queries.report_rows import Amount, SessionSummary, SpendBreakdown
from agent_debrief.reports import rate_words, review_words, session_words, words
from agent_debrief.reports.dated.contents import Lead, Report, ReportMetadata
from agent_debrief.reports.stats.metrics import RECENT_DAYS

TOP_FIXES = 3


class SpendRow(NamedTuple):
    """One row of a breakdown of money or time."""

    name: str
    amount: str
    part: float  # Of the whole, from 0 to 1.
    detail: str = ""
    key: str | None = None  # What a search finds its sessions by.


def totals(report: Report) -> str:
    """Returns the headline: spend, active time and the number of sessions."""
    seconds = report.outlay and report.outlay.active_seconds
    amounts = [] if report.spend.cost_usd is None else [session_words.amounts(report.spend)[0]]
    amounts += [words.span(seconds)] if seconds else []
    sessions = words.counted(report.sessions, "session")
    return f"{words.listed(amounts)} in {sessions}" if amounts else sessions


def extent(report: Report) -> str:
    """The days that the totals cover, and the part that fell to the last week of them."""
    if not (report.first_at and report.last_at):
        return ""
    sentences = [f"From {words.day(report.first_at)} to {words.day(report.last_at)}."]
    if report.edition.scope.since or report.edition.scope.until:
        sentences.append("Sessions that reach beyond the period count whole; `debrief cost` counts only the period.")
    if report.outlay and (week := report.outlay.last_week) and week.cost_usd and week.sessions < report.sessions:
        spent = words.dollars(week.cost_usd, lower_bound=week.cost_is_lower_bound)
        sentences.append(
            f"The {words.counted(week.sessions, 'session')} started in the last 7 of those days cost {spent}."
        )
    if (days := (report.edition.date - report.last_at.date()).days) >= RECENT_DAYS:
        sentences.append(f"The newest session is {days:,} days old.")
    return " ".join(sentences)


def verdict(report: Report) -> str:
    return rate_words.headline(report.rates.headline.groups[1])


def grounds(report: Report) -> str:
    """What the verdict rests on."""
    rates = report.rates
    if not rates.widened:
        return rate_words.grounds(rates.recent)
    widening = f"{RECENT_DAYS} days held too little to judge, so the period is widened to {rates.widened_days} days."
    return f"{widening} {rate_words.periods(rates.widened)}"


def lead(report: Report, found: Lead) -> str:
    comparison = report.rates.by[found.by]
    [group] = (each for each in comparison.groups if each.name == found.name)
    figures = []
    for metric in group.judged("worse"):
        if (gap := group.rates[metric.key].difference) and gap.baseline is not None and gap.value is not None:
            own, other = (rate_words.amount(metric, each) for each in (gap.baseline + gap.value, gap.baseline))
            figures.append(f"{metric.name.lower()} {own} against {other}")
    return (
        f"{rate_words.names(comparison)[group.name]} is worse than {words.plain(group.against)}: {'; '.join(figures)}."
        f" {words.counted(group.sessions, 'session')} from {words.day(found.first_at)} to {words.day(found.last_at)}."
    )


def money(report: Report) -> dict[str, list[SpendRow]]:
    """The spend by kind, repository, model and project. Projects are left out if each is a repository."""
    by = report.outlay.by if report.outlay else {}
    names = [name for name in ("kind", "repository", "model", "project") if by.get(name)]
    return {
        name: _shares(name, by[name]) for name in names if name != "project" or len(by[name]) != len(by["repository"])
    }


def time(outlay: SpendBreakdown | None) -> list[SpendRow]:
    if not (outlay and outlay.active_seconds):
        return []
    parts = {
        "model": outlay.model_seconds,
        "tools": outlay.tool_seconds,
        "waiting for the person": outlay.person_seconds,
    }
    return [
        SpendRow(name, words.span(each), each / outlay.active_seconds)
        for name, each in parts.items()
        if each is not None
    ]


def spend_parts(report: Report) -> dict[str, list[SpendRow]]:
    """Each breakdown of money, and that of time, by its title."""
    parts = {f"By {by}": shares for by, shares in money(report).items()} | {"Time": time(report.outlay)}
    return {title: shares for title, shares in parts.items() if shares}


def misses(outlay: SpendBreakdown | None) -> str:
    return (
        f"Cache misses cost {words.dollars(outlay.cache_miss_usd)} of the spend."
        if outlay and outlay.cache_miss_usd
        else ""
    )


SUMMARY_HEADERS = ["Session", "Repository", "Started", "Cost", "Active", "Findings"]


def session_summary_rows(summaries: list[SessionSummary]) -> list[list[str]]:
    names = words.short_names(each.repository for each in summaries)
    return [
        [
            words.plain(each.session_id),
            names[each.repository],
            words.minute(each.started_at),
            words.dollars(each.cost_usd, lower_bound=bool(each.cost_is_lower_bound)),
            words.UNKNOWN if each.active_seconds is None else words.span(each.active_seconds),
            ", ".join(map(review_words.spaced, each.problem_kinds + each.warning_kinds)) or "none",
        ]
        for each in summaries
    ]


def command(edition: ReportMetadata, *arguments: str) -> str:
    """Returns a `debrief` command that finds the report's store."""
    store = ["--store", edition.store, "--no-ingest"] if edition.store else []
    return words.plain(shlex.join(["debrief", *arguments, *store]))


def _shares(by: str, rows: list[Amount]) -> list[SpendRow]:
    whole = sum(max(row.cost_usd or 0, 0) for row in rows) or 1
    names = words.key_names((row.key for row in rows), shortened=rate_words.holds_paths(by))
    shares = []
    for row in rows:
        cost, ratio = (
            words.dollars(each, lower_bound=row.cost_is_lower_bound) for each in (row.cost_usd, row.cost_per_100_lines)
        )
        left_out = f" without {count:,} of them" if (count := row.sessions_with_incomplete_lines) else ""
        per_lines = "" if row.cost_per_100_lines is None else f", {ratio} per 100 lines{left_out}"
        detail = "" if by == "kind" else words.counted(row.sessions, "session") + per_lines
        key = None if row.key == NO_MODEL else row.key
        shares.append(SpendRow(names[row.key], cost, max(row.cost_usd or 0, 0) / whole, detail, key))
    return shares
