"""The sentences and tables of a dated report, which the terminal, Markdown and HTML share."""

from zlib import crc32

from agent_debrief.queries.dimensions import FILTERS
from agent_debrief.queries.results import CorpusColumn, Finding, Session
from agent_debrief.reports import rate_words, review_words, session_words, words
from agent_debrief.reports.dated.contents import CAUSES, Coverage, Movement, Report, ReportMetadata
from agent_debrief.reports.review_summary import ReviewSummary
from agent_debrief.reports.stats.metrics import METRICS, Comparison, Group
from agent_debrief.reports.words import Table

SYNTHETIC = "This is a demo: every session in it is synthetic."
NO_EARLIER_REPORT = "There is no earlier day's report of this scope to explain changes against."
_TOTALS = {"sessions": "Sessions", "tool_calls": "Tool calls", "cost_usd": "Cost"}


def corpus_rows(summary: Report) -> list[tuple[str, str, str]]:
    """Each row of the corpus table: its name, the top-level figure, and the figure including subagents."""
    top, everything = _figures(summary.top_level), _figures(summary.with_subagents)
    rows = [(name, top[name], everything[name]) for name in top]
    if orphans := summary.sessions - summary.top_level.transcripts:  # Or else the two counts would seem to disagree.
        rows.append(("Sessions with subagents' files only", "", f"{orphans:,}"))
    return rows


def _figures(column: CorpusColumn) -> dict[str, str]:
    warnings = words.UNKNOWN if column.warnings is None else f"{column.warnings:,}"
    return {
        "Transcripts": f"{column.transcripts:,}",
        "  with a tool call": f"{column.with_calls:,}",
        "  stuck or failing in a loop": f"{column.with_loop:,}",
        "  ending green / red / unknown": f"{column.ended_green:,} / {column.ended_red:,} / {column.ended_unknown:,}",
        "Tool calls": f"{column.tool_calls:,}",
        "  with a known outcome": f"{column.tool_calls - column.unknown_calls:,}",
        "  failed, of finished": words.share(column.failed_calls, column.finished_calls),
        "  refused": f"{column.refused_calls:,}",
        "Problems / warnings / notes": f"{column.problems:,} / {warnings} / {column.notes:,}",
    }


def scope(coverage: Coverage) -> str:
    filters = {name: getattr(coverage, name) for name in (*FILTERS, "since", "until")}
    parts = [f"under {root}" for root in coverage.roots] + [f"{name} {text}" for name, text in filters.items() if text]
    return words.plain(", ".join(parts) or "the whole store") + (", anonymized" if coverage.anonymized else "")


def provenance(edition: ReportMetadata) -> str:
    rules = edition.rules
    return (
        f"Debrief {edition.debrief_version}, reader rules {rules.reader_rules}, query rules {rules.query_rules};"
        f" prices from genai-prices {rules.prices or '(none needed)'};"
        f" a loop is {rules.loop_threshold} repeats{f' within {rules.loop_window}' if rules.loop_window else ''}"
        f"{f'; own prices or test commands ({rules.own_settings})' if rules.own_settings else ''}."
    )


def skipped(report: Report) -> str:
    count = report.ingest_problems
    return f"Files or lines skipped: {count:,}, so the figures may be too low; see debrief doctor." if count else ""


def spend(summary: Report) -> str:
    total, ratio = session_words.amounts(summary.spend)
    left_out = rate_words.without_incomplete(summary.spend.sessions_with_incomplete_lines)
    return f"{total} for {words.counted(summary.spend.lines, 'changed line')}; {ratio} per 100 lines{left_out}"


def tally(counts: dict[str, int]) -> str:
    return words.plain(", ".join(f"{name.replace('_', ' ')} {number:,}" for name, number in counts.items()) or "none")


def other_groups(comparison: Comparison, shown: list[Group]) -> Table:
    """Returns the rest of a comparison's groups, in a table that stays light however many they are."""
    names, seen = rate_words.names(comparison), {group.name for group in shown}
    rows = [
        [
            names[group.name],
            f"{group.sessions:,}",
            *(rate_words.value(METRICS[key], rate) for key, rate in group.rates.items()),
        ]
        for group in comparison.groups
        if group.name not in seen
    ]
    return Table(
        [rate_words.grouping(comparison.by).capitalize(), "Sessions", *(each.name for each in METRICS.values())], rows
    )


def row_id(by: str, name: str | None) -> str:
    """Returns the anchor of a group's row."""
    return f"{by}-{crc32(str(name).encode()):08x}"


def left_out(total: int, shown: int) -> str:
    return f" {total - shown:,} more in report.html." if total > shown else ""


def causes(movement: Movement) -> str:
    added, grew, removed, rejudged = (movement.sessions[cause] for cause in CAUSES)
    rules = f" Changed: {', '.join(movement.changed_rules).replace('_', ' ')}." if movement.changed_rules else ""
    return (
        f"Over all sessions, since the report of {movement.since}: {added:,} added, {grew:,} grew,"
        f" {removed:,} removed, {rejudged:,} rejudged by new rules or prices.{rules}"
    )


def movement_table(movement: Movement) -> Table:
    rows = []
    for key, move in movement.figures.items():
        name = METRICS[key].name if key in METRICS else _TOTALS[key]
        shifts = [_shift(key, number) for number in (move.change, *move.parts.values())]
        rows.append([name, _level(key, move.before), _level(key, move.after), *shifts])
    return Table(["Figure", "Before", "Now", "Change", *(cause.title() for cause in CAUSES)], rows)


def reviews(summary: ReviewSummary) -> str:
    done = f"Of the jobs that people reviewed, {words.share(summary.completed, summary.count)} got done."
    return " ".join(
        filter(None, [done if summary.count else "", review_words.trials(summary.trials) if summary.trials else ""])
    )


def about(session: Session) -> str:
    runtime = session_words.runtime(session)
    cost = session_words.cost(session)
    parts = [
        f"started {words.minute(session.started_at)}",
        runtime,
        session.model,
        words.counted(session.tool_calls, "call"),
    ]
    return " · ".join(words.plain(part) for part in [*parts, session.cost_usd is not None and cost] if part)


def place(report: Report, finding: Finding, session: Session) -> str:
    return "" if report.edition.scope.anonymized else session_words.describe_place(finding, session)


def places(report: Report) -> dict[str | None, str]:
    """Returns what the repositories of the sessions to look at are called. In format 1, they have only projects."""
    return words.short_names(each.session.repository or each.session.project for each in report.worst_sessions)


def _level(key: str, number: float | None) -> str:
    if key in METRICS:
        return rate_words.amount(METRICS[key], number)
    return words.dollars(number) if key == "cost_usd" else f"{number:,}"


def _shift(key: str, number: float | None) -> str:
    if not number:
        return words.UNKNOWN if number is None else "0"
    if key in METRICS:
        # A night moves the rate of a whole corpus by little.
        return rate_words.signed(METRICS[key], number, digits=2)
    return rate_words.with_sign(number, _level(key, abs(number)))
