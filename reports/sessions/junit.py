"""Analyzed sessions as JUnit XML, for a CI job's test report."""

from collections.abc import Callable, Iterable
from xml.etree import ElementTree

from agent_debrief.core import words
from agent_debrief.queries.questions.analysis import Analyses, Analysis, Finding, Gate
from agent_debrief.queries.rules import finding_rules
from agent_debrief.reports.sessions.text import SessionText

_COUNTED = {"tests": "testcase", "failures": "failure", "skipped": "skipped", "errors": "error"}


def to_junit(result: Analyses, fails: Callable[[Finding], bool], budget: Gate | None) -> bytes:
    """A suite for each session, with a case for each kind of finding, so that a case keeps its name from run to run."""
    suites = ElementTree.Element("testsuites", name="debrief")
    for analysis in result.sessions:
        suite = ElementTree.SubElement(suites, "testsuite", name=words.plain(analysis.session_id))
        for kind in finding_rules():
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
        for attribute, tag in _COUNTED.items():
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
    ElementTree.indent(suites)
    document: bytes = ElementTree.tostring(suites, encoding="utf-8", xml_declaration=True)
    return document + b"\n"


def _add_case(suite: ElementTree.Element, analysis: Analysis, kind: str, fails: Callable[[Finding], bool]) -> None:
    case = ElementTree.SubElement(suite, "testcase", classname=words.plain(analysis.session_id), name=kind)
    found = [finding for finding in analysis.findings if finding.kind == kind]
    if failed := [finding for finding in found if fails(finding)]:
        failure = ElementTree.SubElement(case, "failure", type=kind, message=words.plain(failed[0].message))
        failure.text = _described(failed, analysis)
    elif kind == "red_ending" and analysis.session.ended_green is None:
        ElementTree.SubElement(case, "skipped", message=SessionText(analysis.session).tests)
    if others := [finding for finding in found if not fails(finding)]:
        ElementTree.SubElement(case, "system-out").text = _described(others, analysis)


def _described(findings: Iterable[Finding], analysis: Analysis) -> str:
    text = SessionText(analysis.session)
    return "\n".join(words.plain(f"{each.severity}: {each.message} ({text.place_of(each)})") for each in findings)
