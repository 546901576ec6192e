"""One session's analysis, for the terminal."""

from collections.abc import Sequence

from rich.text import Text

from agent_debrief.queries.records import Analysis, Finding, Session
from agent_debrief.reports import words
from agent_debrief.reports.terminal import Terminal

COST_SOURCES = {
    "runtime": "the runtime's own figure",
    "priced": "at list prices",
    "mixed": "the runtime's figure, then list prices",
    "partial": "a lower bound: some model has no price",
}


def show_analysis(terminal: Terminal, analysis: Analysis, zone: str) -> None:
    session = analysis.session
    terminal.heading(f"Session {words.plain(session.session_id)}")
    terminal.line(", ".join(words.plain(part) for part in (session.project, _runtime(session), session.model) if part))
    terminal.line(f"{words.minute(session.started_at)} {zone}, {describe_extent(session)}")
    terminal.heading("Findings")
    show_findings(terminal, analysis.findings)
    terminal.heading("Tools")
    terminal.line(describe_calls(session))
    for tool in sorted(analysis.tools, key=lambda tool: -tool.calls):
        troubles = [
            f"{n:,} {word}" for n, word in ((tool.failed_calls, "failed"), (tool.refused_calls, "refused")) if n
        ]
        terminal.line(", ".join([f"{words.plain(tool.tool)}: {tool.calls:,}", *troubles]), indent=4)
    for title, text in (("Tests", describe_tests), ("Gates", describe_gates), ("Cost", describe_cost)):
        terminal.heading(title)
        terminal.line(text(session))
    terminal.line(describe_lines(session))


def show_findings(terminal: Terminal, findings: Sequence[Finding], indent: int = 2) -> None:
    for finding in findings:
        style = "bold red" if finding.severity == "problem" else "yellow"
        terminal.line(Text.assemble((finding.severity, style), " ", words.plain(finding.message)), indent=indent)
        terminal.path(words.place(finding.path, finding.line_number), indent + 2)
    if not findings:
        terminal.line("None.", indent=indent)


def _runtime(session: Session) -> str:
    return f"{session.runtime} {session.runtime_version or ''}".strip()


def describe_extent(session: Session) -> str:
    parts = [words.duration(session.started_at, session.ended_at), words.counted(session.human_turns, "human turn")]
    return ", ".join([*parts, *([words.counted(session.subagents, "subagent")] if session.subagents else [])])


def describe_calls(session: Session) -> str:
    parts = [words.counted(session.tool_calls, "call")]
    if session.finished_calls:
        parts.append(f"of those that finished, {words.share(session.failed_calls, session.finished_calls)} failed")
    if session.unknown_calls:
        parts.append(f"{session.unknown_calls:,} with no known outcome")
    if session.inherited_calls:
        parts.append(f"{session.inherited_calls:,} more inherited, and counted where they were made")
    return "; ".join(parts)


def describe_tests(session: Session) -> str:
    if not session.test_runs:
        return "No test run was seen."
    ending = (
        "the last verdict is unknown"
        if session.ended_green is None
        else f"ended {words.ending(session.ended_green, 1)}"
    )
    return f"{words.counted(session.test_runs, 'run')}, {session.failed_test_runs:,} failed, {ending}"


def describe_gates(session: Session) -> str:
    refused = f"{words.counted(session.refused_calls, 'call')} refused, {session.hook_blocks:,} by a hook"
    return f"Permission mode {words.plain(session.permission_mode or 'unknown')}; {refused}"


def describe_cost(session: Session) -> str:
    if session.cost_source is None:
        return "Unknown: no request has a price."
    return f"{words.dollars(session.cost_usd)} ({COST_SOURCES[session.cost_source]})"


def describe_lines(session: Session) -> str:
    lines = f"{words.counted(session.lines_added, 'line')} added, {session.lines_removed:,} removed"
    return (
        lines
        if session.cost_per_100_lines is None
        else f"{lines}; {words.dollars(session.cost_per_100_lines)} per 100 lines"
    )
