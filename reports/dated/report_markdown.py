"""A dated report as Markdown."""

from collections.abc import Iterator, Sequence

from agent_debrief.reports import fix_words, fixes_markdown, markdown, rate_words, review_words, words
from agent_debrief.reports.dated import report_words, selection, summary_words
from agent_debrief.reports.dated.contents import Report
from agent_debrief.reports.markdown import table, text
from agent_debrief.reports.session_words import lower_bound_note
from agent_debrief.reports.stats.metrics import CAVEAT, METRICS, Comparison, Group, Metric, Rate


def render(report: Report) -> str:
    sections = (_opening, _fixes, _change, _outlay, _sessions, _movement, _breakdowns, _reviews, _corpus)
    return markdown.document(block for section in sections for block in section(report))


def _opening(report: Report) -> Iterator[str]:
    yield f"# Debrief, {report.edition.date}"
    yield f"> {report_words.SYNTHETIC}" if report.edition.synthetic else ""
    yield f"**{text(summary_words.totals(report))}.** {text(summary_words.extent(report))}"
    yield text(f"Scope: {report_words.scope(report.edition.scope)}. Dates are in {report.timezone}.")


def _fixes(report: Report) -> Iterator[str]:
    if report.fixes:
        yield "## What to change"
        yield from fixes_markdown.lists(report.fixes, heading="###", most=summary_words.TOP_FIXES)
        left = len(report.fixes.fixes)
        yield f"{fix_words.headline(report.fixes)}.{report_words.left_out(left, summary_words.TOP_FIXES)}"


def _outlay(report: Report) -> Iterator[str]:
    parts = summary_words.spend_parts(report)
    yield "## Where money and time went" if parts else ""
    for title, shares in parts.items():
        shown = shares[: selection.ROWS_SHOWN]
        yield table(
            [title, "Amount", "Share", ""],
            ([each.name, each.amount, f"{each.part:.0%}", each.detail] for each in shown),
        )
        yield report_words.left_out(len(shares), len(shown)).strip()
    yield summary_words.misses(report.outlay)


def _change(report: Report) -> Iterator[str]:
    baseline, latest = report.rates.headline.groups
    yield f"## Better or worse? {summary_words.verdict(report)}"
    yield text(summary_words.grounds(report))
    rows = []
    for key, metric in METRICS.items():
        old, new = baseline.rates[key], latest.rates[key]
        sides = [f"{_estimate(metric, rate)}; {rate_words.sample(metric, rate)}" for rate in (old, new)]
        change = f"{rate_words.change(metric, new)} ({rate_words.change_interval(metric, new)})"
        rows.append([metric.name, rate_words.verdict(new), *sides, change])
    yield table(["Rate (95% interval)", "Verdict", "Baseline", "Recent", "Change"], rows, figures=False)
    yield "\n".join(f"- {text(summary_words.lead(report, lead))}" for lead in report.rates.leads)
    yield CAVEAT


def _movement(report: Report) -> Iterator[str]:
    yield "## What moved the numbers"
    yield text(report_words.causes(report.movement)) if report.movement else report_words.NO_EARLIER_REPORT
    yield table(*report_words.movement_table(report.movement)) if report.movement else ""


def _sessions(report: Report) -> Iterator[str]:
    yield "## Sessions to look at"
    for analysis in report.worst_sessions:
        session = analysis.session
        place = report_words.places(report)[session.repository or session.project]
        yield f"### {text(place)}, {text(session.session_id)}"
        yield text(report_words.about(session))
        findings, more = selection.problems(analysis)
        lines = [(each.message, report_words.place(report, each, session)) for each in findings]
        items = [f"- {text(message)}" + (f" ({text(where)})" if where else "") for message, where in lines]
        yield "\n".join(items + ([f"- and {more} more"] if more else []))
    yield "" if report.worst_sessions else "None has a problem or a warning."
    if report.outlay and report.outlay.expensive_sessions:
        yield report_words.left_out(len(report.outlay.flagged_sessions), len(report.worst_sessions)).strip()
        yield "### The most expensive"
        yield table(
            summary_words.SUMMARY_HEADERS,
            summary_words.session_summary_rows(report.outlay.expensive_sessions),
            figures=False,
        )


def _breakdowns(report: Report) -> Iterator[str]:
    for by, comparison in report.rates.by.items():
        groups = selection.weeks(report) if by == "week" else selection.groups(comparison)
        yield f"## By {rate_words.grouping(by)}"
        yield rate_words.against(by) + report_words.left_out(len(comparison.groups), len(groups))
        yield _groups(comparison, groups)
    metric, tools = METRICS["failure_rate"], selection.tools(report)
    yield "## By tool"
    yield "Those that failed most often." + report_words.left_out(len(report.rates.tools), len(tools))
    yield table(
        ["Tool", "Failure rate (95% interval)", "Failed"],
        ([row.tool, _estimate(metric, row.failure_rate), rate_words.sample(metric, row.failure_rate)] for row in tools),
    )


def _reviews(report: Report) -> Iterator[str]:
    if report.reviews:
        yield "## Reviews"
        yield f"{report_words.reviews(report.reviews)} {review_words.caveats(report.reviews)}"
        for title, content in review_words.tables(report.reviews).items():
            yield f"### {title}"
            yield table(*content)


def _corpus(report: Report) -> Iterator[str]:
    yield "## Corpus"
    yield table(["", "Top-level", "Including subagents"], report_words.corpus_rows(report))
    yield text(f"Problems: {report_words.tally(report.problems_by_kind)}.")
    yield text(f"Warnings: {report_words.tally(report.warnings_by_kind)}.")
    yield report_words.skipped(report)
    yield f"Spend: {report_words.spend(report)}. {words.COST_CAVEAT}{lower_bound_note(report.spend)}"
    yield "## How to read this"
    yield "\n".join(f"- {metric.name}: {metric.meaning}." for metric in METRICS.values())
    yield rate_words.METHOD
    yield text(report_words.provenance(report.edition))


def _groups(comparison: Comparison, groups: Sequence[Group]) -> str:
    def cell(metric: Metric, rate: Rate) -> str:
        verdict = rate_words.verdict(rate)
        known = f"{_estimate(metric, rate)}; {rate_words.counts(metric, rate)}"
        return words.UNKNOWN if rate.value is None else f"{known}; {verdict}" if verdict else known

    names = rate_words.names(comparison)
    return table(
        [rate_words.grouping(comparison.by).capitalize(), "Sessions", *(metric.name for metric in METRICS.values())],
        (
            [names[group.name], f"{group.sessions:,}", *(cell(METRICS[key], rate) for key, rate in group.rates.items())]
            for group in groups
        ),
    )


def _estimate(metric: Metric, rate: Rate) -> str:
    return rate_words.value(metric, rate) + (f" ({rate_words.interval(metric, rate)})" if rate.low is not None else "")
