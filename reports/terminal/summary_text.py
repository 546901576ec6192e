"""A dated report for the terminal, in about one screen."""

from rich.text import Text

from agent_debrief.reports import fix_words, rate_words, words
from agent_debrief.reports.dated import report_words, selection, summary_words
from agent_debrief.reports.dated.contents import Report
from agent_debrief.reports.session_words import lower_bound_note
from agent_debrief.reports.stats.metrics import METRICS
from agent_debrief.reports.terminal.comparison_text import verdict_cell
from agent_debrief.reports.terminal.layout import Cell, Terminal

_FEW = 3


def show_report(terminal: Terminal, report: Report) -> None:
    terminal.heading(summary_words.totals(report))
    terminal.line(f"{summary_words.extent(report)} Dates are in {report.timezone}.".lstrip(), style="dim", indent=0)
    if report.edition.synthetic:
        terminal.line(report_words.SYNTHETIC, style="yellow", indent=0)
    if report.ingest_problems:
        terminal.line(report_words.skipped(report), style="yellow", indent=0)
    _show_fixes(terminal, report)
    _show_change(terminal, report)
    _show_outlay(terminal, report)
    _show_sessions(terminal, report)
    if report.reviews:
        terminal.heading("Reviews")
        terminal.line(f"{report_words.reviews(report.reviews)} See `debrief reviews summary`.")
    terminal.note(words.COST_CAVEAT + lower_bound_note(report.spend))


def _show_fixes(terminal: Terminal, report: Report) -> None:
    if not (found := report.fixes):
        return
    places = fix_words.places(found)
    terminal.heading(f"What to change: {fix_words.headline(found).lower()}")
    for number, fix in enumerate(found.fixes[: summary_words.TOP_FIXES], 1):
        terminal.line(f"{number}. {words.plain(fix.title)}")
        terminal.line(f"{places[fix.repository]}: {fix_words.in_brief(fix)}", style="dim", indent=5)
    for fix in found.mended[:1]:
        more = f", and {len(found.mended) - 1:,} more" if found.mended[1:] else ""
        terminal.line(
            Text.assemble(("Resolved: ", "green"), f"{words.plain(fix.title)} ({places[fix.repository]}){more}")
        )
    if found.fixes or found.mended:
        terminal.path(f"For all, with what to do: {summary_words.command(report.edition, 'fixes')}", indent=2)


def _show_change(terminal: Terminal, report: Report) -> None:
    baseline, latest = report.rates.headline.groups
    terminal.heading(f"Better or worse? {summary_words.verdict(report)}")
    terminal.line(summary_words.grounds(report), style="dim")
    rows: list[list[Cell]] = []
    for key, metric in METRICS.items():
        old, new = baseline.rates[key], latest.rates[key]
        figures = [rate_words.value(metric, old), rate_words.value(metric, new), rate_words.interval(metric, new)]
        rows.append([metric.name, *figures, verdict_cell(new)])
    terminal.table(["~", "Baseline>", "Recent>", "95% interval>", "Verdict"], rows, indent=2)
    for lead in report.rates.leads[:_FEW]:
        terminal.line(summary_words.lead(report, lead))
    if report.movement:
        terminal.line(report_words.causes(report.movement), style="dim")


def _show_outlay(terminal: Terminal, report: Report) -> None:
    parts = summary_words.spend_parts(report)
    parts.pop("By project", None)
    if parts:
        terminal.heading("Where money and time went")
    for title, shares in parts.items():
        shown = shares if len(shares) <= _FEW + 1 else shares[:_FEW]  # "1 more" would take as much room.
        more = f", {len(shares) - len(shown):,} more" if shown != shares else ""
        terminal.line(f"{title}: {', '.join(f'{each.name} {each.amount}' for each in shown)}{more}")


def _show_sessions(terminal: Terminal, report: Report) -> None:
    flagged = len(report.outlay.flagged_sessions) if report.outlay else 0
    shown, places = report.worst_sessions[:_FEW], report_words.places(report)
    terminal.heading("Sessions to look at" + (f": {len(shown)} of {flagged:,} flagged" if flagged > len(shown) else ""))
    for analysis in shown:
        session, finding = analysis.session, selection.problems(analysis)[0][0]
        about = f"{places[session.repository or session.project]}, started {words.minute(session.started_at)}: "
        terminal.line(Text.assemble((about, "bold"), words.plain(finding.message)))
        terminal.path(summary_words.command(report.edition, "show", session.session_id))
    if not shown:
        terminal.line("None has a problem or a warning.")
