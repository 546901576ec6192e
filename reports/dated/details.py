"""The parts of a report that only its files have, as documents that Markdown and HTML share."""

from agent_debrief.core import words
from agent_debrief.queries.dimensions import DIMENSIONS
from agent_debrief.queries.questions.report import CorpusColumn
from agent_debrief.reports.dated.contents import CAUSES, Movement, Report
from agent_debrief.reports.render.document import (
    Document,
    Facts,
    Heading,
    Note,
    Paragraph,
    Table,
    sentences,
)
from agent_debrief.reports.reviews.document import SummaryText
from agent_debrief.reports.sessions import listings
from agent_debrief.reports.stats import text
from agent_debrief.reports.stats.metrics import METRICS, Comparison, Group

ROWS_SHOWN, _WEEKS_SHOWN = 8, 26
_TOTALS = {"sessions": "Sessions", "tool_calls": "Tool calls", "cost_usd": "Cost"}


def past_weeks(report: Report) -> list[Group]:
    """Returns the weeks up to the report's. A wrong clock may have put some in the future."""
    return [each for each in report.rates.by["week"].groups if each.name and each.name <= str(report.edition.date)]


def shown_groups(report: Report, comparison: Comparison) -> list[Group]:
    """Returns the last half year's weeks; or the largest groups, the newest versions, and any that stand out."""
    order = DIMENSIONS[comparison.by].order
    if order == "time":
        return past_weeks(report)[-_WEEKS_SHOWN:]
    largest = sorted(comparison.groups, key=lambda group: -group.sessions)[:ROWS_SHOWN]
    names = {group.name for group in (*largest, *(comparison.newest_groups if order == "version" else ()))}
    return [group for group in comparison.groups if group.name in names or group.stands_out]


def groups_table(comparison: Comparison, groups: list[Group]) -> Table:
    def cell(each: text.RateText) -> str:
        is_bare = each.rate.value is None
        return each.value if is_bare else words.joined("; ", each.estimate, each.counts, each.verdict.text)

    names = text.names(comparison)
    headers = [words.spaced(comparison.by).capitalize(), "Sessions", *(metric.name for metric in METRICS.values())]
    return Table(
        headers, [[names[each.name], f"{each.sessions:,}", *map(cell, text.rates_of(each))] for each in groups]
    )


def causes(movement: Movement) -> str:
    added, grew, removed, rejudged = (movement.sessions[cause] for cause in CAUSES)
    rules = f" Changed: {', '.join(movement.changed_rules).replace('_', ' ')}." if movement.changed_rules else ""
    return (
        f"Over all sessions, since the report of {movement.since}: {added:,} added, {grew:,} grew,"
        f" {removed:,} removed, {rejudged:,} rejudged by new rules or prices.{rules}"
    )


def skipped(report: Report) -> str:
    count = report.ingest_problems
    return f"Files or lines skipped: {count:,}, so the figures may be too low; see `debrief doctor`." if count else ""


def movement(report: Report) -> Document:
    if moved := report.movement:
        rows = [
            [
                METRICS[key].name if key in METRICS else _TOTALS[key],
                _level(key, move.before),
                _level(key, move.after),
                *(_shift(key, number) for number in (move.change, *move.parts.values())),
            ]
            for key, move in moved.figures.items()
        ]
        yield from (Heading("What moved the numbers"), Paragraph(causes(moved)))
        yield Table(["Figure", "Before", "Now", "Change", *(cause.title() for cause in CAUSES)], rows)


def reviews(report: Report) -> Document:
    return [Heading("Reviews"), *SummaryText(report.reviews).document()] if report.reviews else []


def corpus(report: Report) -> Document:
    spend, (total, ratio) = report.spend, listings.amounts(report.spend)
    ratio += f" per 100 lines{listings.without_incomplete(spend.sessions_with_incomplete_lines)}"
    yield Heading("Corpus")
    yield Paragraph(
        sentences(f"{total} for {words.counted(spend.lines, 'changed line')}; {ratio}.", listings.caveat(spend))
    )
    top, everything = _figures(report.top_level), _figures(report.with_subagents)
    rows = [(name, top[name], everything[name]) for name in top]
    if orphans := report.sessions - report.top_level.transcripts:  # Or else the two counts would seem to disagree.
        rows.append(("Sessions with subagents' files only", "", f"{orphans:,}"))
    yield Table(["Figure", "Top-level", "Including subagents"], rows)
    tallies = {
        "Sessions by runtime": report.sessions_by_runtime,
        "By the source of their cost": report.sessions_by_cost_source,
        "Problems": report.problems_by_kind,
        "Warnings": report.warnings_by_kind,
    }
    yield Note(sentences(*(f"{name}: {_tally(counts)}." for name, counts in tallies.items()), skipped(report)))


def method(report: Report) -> Document:
    edition, rules = report.edition, report.edition.rules
    yield Facts({metric.name: f"{metric.meaning.capitalize()}." for metric in METRICS.values()})
    first = not report.movement and "There is no earlier day's report of this scope to explain changes against."
    yield Note(sentences(text.METHOD, first))
    yield Note(
        f"Scope: {edition.scope}. Dates are in {report.timezone}. Debrief {edition.debrief_version}, reader rules"
        f" {rules.reader_rules}, query rules {rules.query_rules};"
        f" prices from genai-prices {rules.prices or '(none needed)'};"
        f" a loop is {rules.loop_threshold} repeats{f' within {rules.loop_window}' if rules.loop_window else ''}"
        f"{f'; own prices or test commands ({rules.own_settings})' if rules.own_settings else ''}."
    )


def _figures(column: CorpusColumn) -> dict[str, str]:
    return {
        "Transcripts": f"{column.transcripts:,}",
        "  with a tool call": f"{column.with_calls:,}",
        "  stuck or failing in a loop": f"{column.with_loop:,}",
        "  ending green / red / unknown": f"{column.ended_green:,} / {column.ended_red:,} / {column.ended_unknown:,}",
        "Tool calls": f"{column.tool_calls:,}",
        "  with a known outcome": f"{column.tool_calls - column.unknown_calls:,}",
        "  failed, of finished": words.share(column.failed_calls, column.finished_calls),
        "  refused": f"{column.refused_calls:,}",
        "Problems / warnings / notes": f"{column.problems:,} / {words.number(column.warnings)} / {column.notes:,}",
    }


def _tally(counts: dict[str, int]) -> str:
    return ", ".join(f"{words.spaced(name)} {number:,}" for name, number in counts.items()) or "none"


def _level(key: str, number: float | None) -> str:
    if key in METRICS:
        return text.amount(METRICS[key], number)
    return words.dollars(number) if key == "cost_usd" else f"{number:,}"


def _shift(key: str, number: float | None) -> str:
    if not number:
        return words.UNKNOWN if number is None else "0"
    if key in METRICS:
        # A night moves the rate of a whole corpus by little.
        return text.signed(METRICS[key], number, digits=2)
    return text.with_sign(number, _level(key, abs(number)))
