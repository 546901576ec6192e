"""One session's analysis, for the terminal."""

from rich.text import Text

from agent_debrief.queries.results import Analysis, Finding
from agent_debrief.reports import session_words, spending_words, words
from agent_debrief.reports.session_words import (
    describe_calls,
    describe_cost,
    describe_extent,
    describe_gates,
    describe_lines,
    describe_place,
    describe_tests,
)
from agent_debrief.reports.terminal.layout import Terminal

SEVERITY_STYLES = {"problem": "bold red", "warning": "bold yellow", "note": "cyan"}


def show_analysis(terminal: Terminal, analysis: Analysis, zone: str) -> None:
    session = analysis.session
    terminal.heading(f"Session {words.plain(session.session_id)}")
    terminal.line(
        ", ".join(
            words.plain(part) for part in (session.project, session_words.runtime(session), session.model) if part
        )
    )
    terminal.line(describe_extent(session, zone))
    if session.reward is not None:
        terminal.line(f"Reward {session.reward:g}")
    for address in session.pull_requests or ():
        terminal.path(words.plain(address), indent=2)
    terminal.heading("Findings")
    _show_findings(terminal, analysis)
    terminal.heading("Tools")
    terminal.line(describe_calls(session))
    for tool in sorted(analysis.tools, key=lambda tool: -tool.calls):
        troubles = [
            f"{n:,} {word}" for n, word in ((tool.failed_calls, "failed"), (tool.refused_calls, "refused")) if n
        ]
        terminal.line(", ".join([f"{words.plain(tool.tool)}: {tool.calls:,}", *troubles]), indent=4)
    for title, text in (
        ("Tests", describe_tests),
        ("Gates", describe_gates),
        ("Cost", describe_cost),
    ):
        terminal.heading(title)
        terminal.line(text(session))
    terminal.line(describe_lines(session))
    if spending := analysis.spending:
        _show_lines(terminal, None, spending_words.cost_lines(session, spending))
        _show_lines(terminal, "Context", spending_words.context_lines(session, spending))
        _show_lines(terminal, "Time", spending_words.time_lines(session, spending))


def _show_lines(terminal: Terminal, title: str | None, lines: list[spending_words.Line]) -> None:
    if title and lines:
        terminal.heading(title)
    for line in lines:
        terminal.line(line.text, indent=4 if line.place else 2)
        if line.place:
            terminal.path(line.place, indent=6)


def _show_findings(terminal: Terminal, analysis: Analysis) -> None:
    for finding in analysis.findings:
        terminal.line(finding_line(finding))
        terminal.path(describe_place(finding, analysis.session))
    if not analysis.findings:
        terminal.line("None.")


def finding_line(finding: Finding) -> Text:
    return Text.assemble((finding.severity, SEVERITY_STYLES[finding.severity]), " ", words.plain(finding.message))
