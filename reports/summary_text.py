"""The corpus summary, for the terminal."""

from agent_debrief.queries.records import CorpusColumn, Summary
from agent_debrief.reports import words
from agent_debrief.reports.analysis_text import show_findings
from agent_debrief.reports.listings import unpriced_note
from agent_debrief.reports.terminal import Terminal

_FINDINGS_SHOWN = 3


def corpus_rows(summary: Summary) -> list[tuple[str, str, str]]:
    """Each row of the corpus table: its name, the top-level figure, and the figure including subagents."""
    top, everything = _figures(summary.top_level), _figures(summary.with_subagents)
    return [(name, top[name], everything[name]) for name in top]


def _figures(column: CorpusColumn) -> dict[str, str]:
    return {
        "Transcripts": f"{column.transcripts:,}",
        "  with a tool call": f"{column.with_calls:,}",
        "  stuck or failing in a loop": words.share(column.with_loop, column.transcripts),
        "  ending green / red / unknown": f"{column.ended_green:,} / {column.ended_red:,} / {column.ended_unknown:,}",
        "Tool calls": f"{column.tool_calls:,}",
        "  with a known outcome": f"{column.tool_calls - column.unknown_calls:,}",
        "  failed, of finished": words.share(column.failed_calls, column.finished_calls),
        "  refused": f"{column.refused_calls:,}",
        "Findings: problems / notes": f"{column.problems:,} / {column.notes:,}",
    }


def show_summary(terminal: Terminal, summary: Summary) -> None:
    days = (
        f", {summary.first_at:%Y-%m-%d} to {summary.last_at:%Y-%m-%d}" if summary.first_at and summary.last_at else ""
    )
    terminal.heading(f"{words.counted(summary.sessions, 'session')}{days} ({summary.timezone})")
    terminal.line(_tally(summary.sessions_by_runtime), style="dim", indent=0)
    terminal.heading("Corpus")
    terminal.table(["~", "Top-level>", "Including subagents>"], corpus_rows(summary), indent=2)
    terminal.line(f"Problems: {_tally(summary.problems_by_kind) or 'none'}")
    if summary.ingest_problems:
        terminal.line(f"Files or lines skipped: {summary.ingest_problems:,}; see `debrief doctor`.", style="yellow")

    spend = summary.spend
    total, ratio = (
        words.dollars(x, lower_bound=spend.unpriced_requests > 0) for x in (spend.cost_usd, spend.cost_per_100_lines)
    )
    terminal.heading("Spend")
    terminal.line(f"{total} for {words.counted(spend.lines, 'changed line')}; {ratio} per 100 lines")
    terminal.line(f"Sessions by the source of their cost: {_tally(summary.sessions_by_cost_source)}", style="dim")
    terminal.line(words.COST_CAVEAT + unpriced_note(spend), style="dim")

    if summary.failing_tools:
        terminal.heading("Most failing tools")
        rows = (
            (
                words.plain(tool.tool),
                f"{tool.failed_calls:,}",
                f"{tool.finished_calls:,}",
                words.percent(tool.failure_rate),
            )
            for tool in summary.failing_tools
        )
        terminal.table(["Tool~", "Failed>", "Of finished>", "Rate>"], rows, indent=2)

    terminal.heading("Sessions to look at")
    for analysis in summary.worst_sessions:
        session = analysis.session
        about = f"{words.folder_name(session.project)}, {words.minute(session.started_at)}"
        terminal.line(f"{words.plain(session.session_id)}  {about}", style="bold")
        show_findings(
            terminal, [each for each in analysis.findings if each.severity == "problem"][:_FINDINGS_SHOWN], indent=4
        )
        if session.problems > _FINDINGS_SHOWN:
            terminal.line(f"and {session.problems - _FINDINGS_SHOWN} more", style="dim", indent=4)
    if not summary.worst_sessions:
        terminal.line("None has a problem.")


def _tally(counts: dict[str, int]) -> str:
    return ", ".join(f"{name.replace('_', ' ')} {number:,}" for name, number in counts.items())
