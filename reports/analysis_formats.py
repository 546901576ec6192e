"""Analyzed sessions for a CI job: Markdown for its summary, and JUnit XML for its test report."""

from collections.abc import Callable, Iterable, Iterator
from xml.etree import ElementTree

from agent_debrief.queries.results import FINDING_KINDS, Analyses, Analysis, Finding, Gate, Session
from agent_debrief.reports import markdown, session_words, spending_words, words
from agent_debrief.reports.markdown import table, text

_SESSIONS_DETAILED = 100  # GitHub drops a job summary that is over 1 MiB.
_ROWS_SHOWN = 20


def to_markdown(result: Analyses, zone: str) -> str:
    return markdown.document(_blocks(result, zone))


def to_junit(result: Analyses, fails: Callable[[Finding], bool], budget: Gate | None) -> bytes:
    """A suite for each session, with a case for each kind of finding, so that a case keeps its name from run to run."""
    suites = ElementTree.Element("testsuites", name="debrief")
    for analysis in result.sessions:
        suite = ElementTree.SubElement(suites, "testsuite", name=words.plain(analysis.session_id))
        for kind in FINDING_KINDS:
            _add_case(suite, analysis, kind, fails)
    if budget:
        suite = ElementTree.SubElement(suites, "testsuite", name="budget")
        case = ElementTree.SubElement(suite, "testcase", classname="budget", name="max_cost")
        if budget.status != "passed":
            tag = "failure" if budget.status == "failed" else "error"
            ElementTree.SubElement(case, tag, message=words.plain(budget.explanation))
    if unread := [problem for problem in result.ingest_problems if problem.is_unread]:
        suite = ElementTree.SubElement(suites, "testsuite", name="unread files")
        for problem in unread:
            case = ElementTree.SubElement(suite, "testcase", classname="unread files", name=words.plain(problem.path))
            ElementTree.SubElement(case, "error", message=words.plain(problem.reason))
    for element in (suites, *suites):
        for attribute, tag in (
            ("tests", "testcase"),
            ("failures", "failure"),
            ("skipped", "skipped"),
            ("errors", "error"),
        ):
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
    ElementTree.indent(suites)
    document: bytes = ElementTree.tostring(suites, encoding="utf-8", xml_declaration=True)
    return document + b"\n"


def _add_case(suite: ElementTree.Element, analysis: Analysis, kind: str, fails: Callable[[Finding], bool]) -> None:
    case = ElementTree.SubElement(suite, "testcase", classname=words.plain(analysis.session_id), name=kind)
    found = [finding for finding in analysis.findings if finding.kind == kind]
    if failed := [finding for finding in found if fails(finding)]:
        failure = ElementTree.SubElement(case, "failure", type=kind, message=words.plain(failed[0].message))
        failure.text = "\n".join(_described(failed, analysis.session))
    elif kind == "red_ending" and analysis.session.ended_green is None:
        ElementTree.SubElement(case, "skipped", message=session_words.describe_tests(analysis.session))
    if others := [finding for finding in found if not fails(finding)]:
        ElementTree.SubElement(case, "system-out").text = "\n".join(_described(others, analysis.session))


def _described(findings: Iterable[Finding], session: Session) -> list[str]:
    return [
        f"{each.severity}: {words.plain(each.message)} ({session_words.describe_place(each, session)})"
        for each in findings
    ]


def _blocks(result: Analyses, zone: str) -> Iterator[str]:
    ordered = sorted(result.sessions, key=lambda each: session_words.gravest_first(each.session))
    problems = sum(each.session.problems for each in ordered)
    warnings = sum(each.session.warnings or 0 for each in ordered)
    counts = words.counted(problems, "problem") + (f" and {words.counted(warnings, 'warning')}" if warnings else "")
    projects = words.short_names(each.session.project for each in ordered)
    yield f"# Debrief: {counts} in {words.counted(len(ordered), 'session')}"
    if result.gate:
        yield f"**Gate {result.gate.status}.** {text(result.gate.explanation or '')}".rstrip()
    shown = ordered[:_SESSIONS_DETAILED]
    yield table(["Session", "Problems", "Failed, of finished calls", "Tests", "Cost"], map(_row, shown))
    if more := len(ordered) - len(shown):
        yield f"{words.counted(more, 'more session')}, none more severe than these, in the JSON format."
    for analysis in shown:
        yield from _details(analysis, projects[analysis.session.project], zone)
    if result.ingest_problems:
        yield f"## Files or lines skipped: {len(result.ingest_problems):,}"
        yield _bullets([f"{words.place(p.path, p.line_number)}: {p.reason}" for p in result.ingest_problems])
    yield f"{words.COST_CAVEAT} {spending_words.OVERLAP}"


def _row(analysis: Analysis) -> list[str]:
    session = analysis.session
    return [
        session.session_id,
        f"{session.problems:,}",
        words.share(session.failed_calls, session.finished_calls),
        words.ending(session.ended_green, session.test_runs),
        session_words.cost(session),
    ]


def _details(analysis: Analysis, project: str, zone: str) -> Iterator[str]:
    session = analysis.session
    yield f"## {text(project)}, {text(session.session_id)}"
    yield text(session_words.describe_extent(session, zone))
    if session.reward is not None:
        yield text(f"Reward {session.reward:g}")
    yield _bullets(_described(analysis.findings, session)) or "No findings."
    yield table(
        ["Tools", "Tests", "Gates", "Cost"],
        [
            [
                session_words.describe_calls(session),
                session_words.describe_tests(session),
                session_words.describe_gates(session),
                f"{session_words.describe_cost(session)}; {session_words.describe_lines(session)}",
            ]
        ],
        figures=False,
    )
    if spending := analysis.spending:
        sections = (spending_words.cost_lines, spending_words.context_lines, spending_words.time_lines)
        lines = (line for section in sections for line in section(session, spending))
        yield "\n".join(
            f"  - {text(line.text)} ({text(line.place)})" if line.place else f"- {text(line.text)}" for line in lines
        )


def _bullets(lines: list[str]) -> str:
    more = [f"and {len(lines) - _ROWS_SHOWN:,} more"] if len(lines) > _ROWS_SHOWN else []
    return "\n".join(f"- {text(line)}" for line in lines[:_ROWS_SHOWN] + more)
