"""Analyzed sessions as a document: each in full, or as a CI job's summary."""

from collections.abc import Iterator, Sized

from agent_debrief.core import words
from agent_debrief.queries.questions.analysis import Analyses, Analysis
from agent_debrief.reports.render.document import (
    Document,
    Heading,
    Items,
    Note,
    Paragraph,
    Span,
    Table,
    Text,
)
from agent_debrief.reports.sessions import spending
from agent_debrief.reports.sessions.text import SessionText, finding_line

_SESSIONS_SUMMED_UP, _ROWS_SUMMED_UP = 100, 20  # GitHub drops a job summary that is over 1 MiB.


def in_full(result: Analyses, zone: str) -> Document:
    for analysis in result.sessions:
        yield from _session(analysis, zone, None)
    yield Note(spending.CAVEAT)


def job_summary(result: Analyses, zone: str) -> Document:
    """The sessions go by severity, and then by cost."""
    ordered = sorted(result.sessions, key=_severity)
    problems, warnings = (
        sum(each.session.problems for each in ordered),
        sum(each.session.warnings or 0 for each in ordered),
    )
    counts = words.joined(" and ", words.counted(problems, "problem"), warnings and words.counted(warnings, "warning"))
    yield Heading(f"Debrief: {counts} in {words.counted(len(ordered), 'session')}", 1)
    if result.gate:
        yield Paragraph([Span(f"Gate {result.gate.status}.", "strong"), f" {result.gate.explanation or ''}"])
    shown = ordered[:_SESSIONS_SUMMED_UP]
    yield Table(["Session", "Problems", "Failed, of finished calls", "Tests", "Cost"], list(map(_row, shown)))
    if more := len(ordered) - len(shown):
        yield Paragraph(f"{words.counted(more, 'more session')}, none more severe than these, in the JSON format.")
    for analysis in shown:
        yield from _session(analysis, zone, _ROWS_SUMMED_UP)
    if skipped := [f"{words.place(each.path, each.line_number)}: {each.reason}" for each in result.ingest_problems]:
        yield Heading(f"Files or lines skipped: {len(skipped):,}")
        yield Items([*skipped[:_ROWS_SUMMED_UP], _more(skipped[_ROWS_SUMMED_UP:])])
    yield Note(spending.CAVEAT)


def _severity(analysis: Analysis) -> tuple[bool, bool, float]:
    session = analysis.session
    return not session.problems, not (session.problems or session.warnings), -(session.cost_usd or 0)


def _row(analysis: Analysis) -> list[Text]:
    session, text = analysis.session, SessionText(analysis.session)
    failed = words.share(session.failed_calls, session.finished_calls)
    return [session.session_id, f"{session.problems:,}", failed, text.ending, text.cost]


def _session(analysis: Analysis, zone: str, most_findings: int | None) -> Document:
    session, text, findings = analysis.session, SessionText(analysis.session), analysis.findings[:most_findings]
    yield Heading(f"Session {session.session_id}")
    reward = "" if session.reward is None else f"Reward {session.reward:g}"
    addresses = [Span(address, "verbatim") for address in session.pull_requests or ()]
    yield Items(
        [words.joined(", ", session.project, text.runtime, session.model), text.extent(zone), reward, *addresses]
    )
    yield Heading("Findings", 3)
    lines = [item for each in findings for item in (finding_line(each), Items([Span(text.place_of(each), "verbatim")]))]
    yield Items([*lines, _more(analysis.findings[len(findings) :])] if findings else ["None."])
    yield Heading("Tools", 3)
    yield Items([text.calls, Items(list(_tools(analysis)))])
    yield from (Heading("Tests", 3), Paragraph(text.tests), Heading("Gates", 3), Paragraph(text.gates))
    cost = f"{text.cost} ({text.cost_source})" if session.cost_source else "Unknown: no request has a price."
    sections = spending.sections(analysis)
    sections["Cost"][:0] = spending.Line(cost), spending.Line(text.lines)
    for title, section in sections.items():
        yield from [Heading(title, 3), Items(list(map(_item, section)))] if section else ()


def _tools(analysis: Analysis) -> Iterator[str]:
    for tool in sorted(analysis.tools, key=lambda tool: -tool.calls):
        failed, refused = tool.failed_calls, tool.refused_calls
        yield words.joined(
            ", ", f"{tool.tool}: {tool.calls:,}", failed and f"{failed:,} failed", refused and f"{refused:,} refused"
        )


def _item(line: spending.Line) -> str | Items:
    if not line.about:
        return words.joined(" ", line.bars, line.text)
    return Items([line.text, Items([Span(words.place(line.about.path, line.about.line_number), "verbatim")])])


def _more(rest: Sized) -> str:
    return f"and {len(rest):,} more" if len(rest) else ""
