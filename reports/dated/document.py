"""A dated report as a document: in about one screen for the terminal, or whole for Markdown."""

from msgspec.structs import replace

from agent_debrief.core import words
from agent_debrief.reports.dated import details
from agent_debrief.reports.dated.contents import Report
from agent_debrief.reports.dated.summary import Summary
from agent_debrief.reports.render.document import (
    Document,
    Facts,
    Heading,
    Items,
    Note,
    Paragraph,
    Span,
    Table,
    sentences,
)
from agent_debrief.reports.reviews.document import SummaryText
from agent_debrief.reports.sessions.listings import caveat
from agent_debrief.reports.stats import text
from agent_debrief.reports.stats.metrics import CAVEAT, METRICS

_FEW = 3


def in_brief(report: Report) -> Document:
    summary = Summary(report)
    yield from _opening(summary)
    if fixes := summary.fixes:
        yield Heading(f"What to change: {fixes.headline.lower()}")
        for each in fixes.fixes[: summary.top_fixes]:
            yield Items([f"{each.number}. {each.fix.title}", Items([Span(each.in_brief, "quiet")])])
        for made in fixes.applied[:_FEW]:
            yield Paragraph([Span(f"{made.verdict}: ", made.style), f"{made.change.title} ({made.place})"])
        for each in fixes.resolved[:1]:
            more = f", and {len(fixes.resolved) - 1:,} more" if fixes.resolved[1:] else ""
            yield Paragraph([Span("Resolved: ", "good"), f"{each.fix.title} ({each.place}){more}"])
        if fixes.fixes or fixes.observations or fixes.applied or fixes.resolved:
            yield Paragraph(Span(f"For all, with what to do: {summary.command('fixes')}", "verbatim"))
    yield from _change(summary, is_brief=True)
    yield Paragraph(Span(details.causes(report.movement) if report.movement else "", "quiet"))
    yield from _spend(summary, is_brief=True)
    yield from _sessions(summary, _FEW, findings=1)
    if report.reviews:
        yield from (
            Heading("Reviews"),
            Paragraph(f"{SummaryText(report.reviews).headline} See `debrief reviews summary`."),
        )
    yield Note(caveat(replace(report.spend, cost_is_lower_bound=False)))  # The opening explains the ≥.


def in_full(report: Report) -> Document:
    summary = Summary(report)
    yield Heading(f"Debrief, {report.edition.date}", 1)
    yield from _opening(summary)
    if fixes := summary.fixes:
        yield Heading("What to change")
        yield from fixes.blocks(3, summary.top_fixes)
        yield Note(sentences(f"{fixes.headline}.", _left_out(len(fixes.fixes) - summary.top_fixes)))
    yield from _change(summary, is_brief=False)
    yield Note(CAVEAT)
    yield from _spend(summary, is_brief=False)
    yield from _sessions(summary, len(summary.worst), findings=_FEW)
    if summary.expensive:
        yield from (Heading("The most expensive", 3), summary.table_of(summary.expensive))
    yield from details.movement(report)
    yield from _breakdowns(report)
    yield from (*details.reviews(report), *details.corpus(report), Heading("How to read this"), *details.method(report))


def _opening(summary: Summary) -> Document:
    report = summary.report
    yield Paragraph(Span(summary.totals, "strong"))
    yield Paragraph(Span(words.joined(" ", summary.extent, f"Dates are in {report.timezone}.", summary.bound), "quiet"))
    yield Paragraph(f"{summary.verdict}." if report.rates.headline.groups[1].stands_out else "")
    yield Paragraph(Span(summary.synthetic if report.edition.synthetic else "", "warning"))
    yield Paragraph(Span(details.skipped(report), "warning"))


def _change(summary: Summary, *, is_brief: bool) -> Document:
    yield Heading(f"Better or worse? {summary.verdict}")
    yield Paragraph(Span(summary.grounds, "quiet"))
    if is_brief:
        rows = [[new.metric.name, old.value, new.value, new.interval, new.verdict] for old, new in summary.changes]
        yield Table(["Rate", "Baseline", "Recent", "95% interval", "Verdict"], rows, names=["Verdict"])
    else:
        rows = [
            [
                new.metric.name,
                new.verdict,
                *(f"{each.estimate}; {each.sample}" for each in (old, new)),
                f"{new.change} ({new.change_interval})",
            ]
            for old, new in summary.changes
        ]
        yield Table(headers := ["Rate (95% interval)", "Verdict", "Baseline", "Recent", "Change"], rows, prose=headers)
    yield Items([sentence for _, sentence in summary.leads][: _FEW if is_brief else None])


def _spend(summary: Summary, *, is_brief: bool) -> Document:
    parts = {f"By {by}": rows for by, rows in summary.money.items() if not (is_brief and by == "project")}
    parts |= {"Time": summary.time} if summary.time else {}
    yield from [Heading("Where money and time went")] if parts else ()
    for title, rows in parts.items():
        if is_brief:
            shown = rows if len(rows) <= _FEW + 1 else rows[:_FEW]  # "1 more" would take as much room.
            more = shown != rows and f"{len(rows) - len(shown):,} more"
            yield Facts({title: words.joined(", ", *(f"{each.name} {each.amount}" for each in shown), more)})
        else:
            cells = [[each.name, each.amount, f"{each.part:.0%}", each.detail] for each in rows[: details.ROWS_SHOWN]]
            yield from (Table([title, "Amount", "Share", ""], cells), Paragraph(_left_out(len(rows) - len(cells))))
    yield Paragraph("" if is_brief else summary.misses)


def _sessions(summary: Summary, most: int, findings: int) -> Document:
    shown, flagged = summary.worst[:most], len(summary.flagged)
    yield Heading("Sessions to look at" + (f": {len(shown)} of {flagged:,} flagged" if flagged > len(shown) else ""))
    for each in shown:
        more = len(each.findings[findings:]) + each.more_findings
        messages = words.joined(
            "; ", *(finding.message for finding, _ in each.findings[:findings]), more and f"and {more} more"
        )
        command = Span(summary.command("show", each.session_id), "verbatim")
        yield Items([[Span(each.place, "strong"), f", {each.about.partition(' · ')[0]}: {messages}"], Items([command])])
    yield Paragraph("" if shown else "None has a problem or a warning.")


def _breakdowns(report: Report) -> Document:
    for by, comparison in report.rates.by.items():
        groups = details.shown_groups(report, comparison)
        yield Heading(f"By {words.spaced(by)}")
        yield Paragraph(sentences(text.against(by), _left_out(len(comparison.groups) - len(groups))))
        yield details.groups_table(comparison, groups)
    tools = {
        row.tool: text.RateText(METRICS["failure_rate"], row.failure_rate)
        for row in report.rates.tools[: details.ROWS_SHOWN]
    }
    yield Heading("By tool")
    yield Paragraph(sentences("Those that failed most often.", _left_out(len(report.rates.tools) - len(tools))))
    yield Table(
        ["Tool", "Failure rate (95% interval)", "Failed"],
        [[tool, each.estimate, each.sample] for tool, each in tools.items()],
    )


def _left_out(count: int) -> str:
    return f"{count:,} more in report.html." if count > 0 else ""
