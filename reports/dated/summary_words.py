"""What a report leads with, in sentences and tables that the terminal, Markdown and HTML share."""

import shlex
from datetime import date
from typing import NamedTuple

from agent_debrief.queries.report_rows import Amount, Brief, Outlay
from agent_debrief.reports import rate_words, review_words, session_words, words
from agent_debrief.reports.dated.contents import Edition, Lead, Report
from agent_debrief.reports.stats.metrics import FEWEST_SESSIONS, RECENT_DAYS, Comparison

TOP_FIXES = 3


class Share(NamedTuple):
    """One row of a breakdown of money or time."""

    name: str
    amount: str
    part: float  # Of the whole, from 0 to 1.
    detail: str = ""
    key: str | None = None


def totals(report: Report) -> str:
    """Spend, hours and sessions."""
    seconds = report.outlay and report.outlay.active_seconds
    amounts = [session_words.amounts(report.spend)[0]] * (report.spend.cost_usd is not None)
    amounts += [words.span(seconds)] if seconds else []
    sessions = words.counted(report.sessions, "session")
    return f"{words.listed(amounts)} in {sessions}" if amounts else sessions


def extent(report: Report) -> str:
    """The days that the totals cover, and the part that fell to the last week of them."""
    if not (report.first_at and report.last_at):
        return ""
    sentences, latest = [f"From {words.day(report.first_at)} to {words.day(report.last_at)}."], report.rates.latest
    if report.edition.scope.since or report.edition.scope.until:
        sentences.append("Sessions that reach beyond the period count whole; `debrief cost` counts only the period.")
    cost = latest.rates["cost_per_100_lines"]
    if cost.numerator and latest.sessions < report.sessions:
        spent = words.dollars(cost.numerator, lower_bound=cost.is_lower_bound)
        sentences.append(
            f"In the last {RECENT_DAYS} days of that: {spent} in {words.counted(latest.sessions, 'session')}."
        )
    if (days := (report.edition.date - report.last_at.date()).days) >= RECENT_DAYS:
        sentences.append(f"The newest session is {days:,} days old.")
    return " ".join(sentences)


def verdict(report: Report) -> str:
    return rate_words.headline(report.rates.headline.groups[1])


def grounds(report: Report) -> str:
    """What the verdict rests on."""
    rates = report.rates
    if rates.widened:
        return f"{widening(rates.widened)} {rate_words.periods(rates.widened)}"
    enough = "" if rate_words.has_verdict(rates.recent) else f" A verdict needs {FEWEST_SESSIONS} in each period."
    return rate_words.periods(rates.recent) + enough


def widening(widened: Comparison) -> str:
    first, last = map(date.fromisoformat, str(widened.groups[1].name).split(" to "))
    return f"{RECENT_DAYS} days held too little to judge, so the period is widened to {(last - first).days + 1} days."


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


def money(report: Report) -> dict[str, list[Share]]:
    """The spend by kind, repository, model and project. Projects are left out if each is a repository."""
    by = report.outlay.by if report.outlay else {}
    names = [name for name in ("kind", "repository", "model", "project") if by.get(name)]
    return {
        name: _shares(name, by[name]) for name in names if name != "project" or len(by[name]) != len(by["repository"])
    }


def time(outlay: Outlay | None) -> list[Share]:
    if not (outlay and outlay.active_seconds):
        return []
    parts = {
        "model": outlay.model_seconds,
        "tools": outlay.tool_seconds,
        "waiting for the person": outlay.person_seconds,
    }
    return [
        Share(name, words.span(each), each / outlay.active_seconds) for name, each in parts.items() if each is not None
    ]


def outlay_parts(report: Report) -> dict[str, list[Share]]:
    """Each breakdown of money, and that of time, by its title."""
    parts = {f"By {by}": shares for by, shares in money(report).items()} | {"Time": time(report.outlay)}
    return {title: shares for title, shares in parts.items() if shares}


def misses(outlay: Outlay | None) -> str:
    return (
        f"Cache misses cost {words.dollars(outlay.cache_miss_usd)} of the spend."
        if outlay and outlay.cache_miss_usd
        else ""
    )


BRIEF_HEADERS = ["Session", "Repository", "Started", "Cost", "Active", "Findings"]


def brief_rows(briefs: list[Brief]) -> list[list[str]]:
    names = words.short_names(each.repository for each in briefs)
    return [
        [
            words.plain(each.session_id),
            names[each.repository],
            words.minute(each.started_at),
            words.dollars(each.cost_usd, lower_bound=bool(each.cost_is_lower_bound)),
            words.UNKNOWN if each.active_seconds is None else words.span(each.active_seconds),
            ", ".join(map(review_words.spaced, each.problem_kinds + each.warning_kinds)) or "none",
        ]
        for each in briefs
    ]


def command(edition: Edition, *arguments: str) -> str:
    """Returns a `debrief` command that finds the report's store."""
    store = ["--store", edition.store, "--no-ingest"] if edition.store else []
    return words.plain(shlex.join(["debrief", *arguments, *store]))


def _shares(by: str, rows: list[Amount]) -> list[Share]:
    whole = sum(max(row.cost_usd or 0, 0) for row in rows) or 1
    names = words.short_names(row.key for row in rows) if rate_words.holds_paths(by) else {}
    shares = []
    for row in rows:
        cost, ratio = (
            words.dollars(each, lower_bound=row.cost_is_lower_bound) for each in (row.cost_usd, row.cost_per_100_lines)
        )
        detail = words.counted(row.sessions, "session") + f", {ratio} per 100 lines" * (
            row.cost_per_100_lines is not None
        )
        name = names.get(row.key) or words.plain(row.key or "unknown")
        shares.append(Share(name, cost, max(row.cost_usd or 0, 0) / whole, "" if by == "kind" else detail, row.key))
    return shares
