"""A session's figures in words, the same in the terminal, in Markdown and on the pages."""

from typing import NamedTuple

from agent_debrief.core import words
from agent_debrief.queries.questions.analysis import Finding
from agent_debrief.queries.questions.sessions import Session
from agent_debrief.reports.render.document import Span, Style

_COST_SOURCES = {
    "runtime": "the runtime's own figure",
    "priced": "at list prices",
    "mixed": "the runtime's figure, then list prices",
    "partial": "at the prices that are known",
}
_ENDINGS = {True: Span("green", "good"), False: Span("red", "bad"), None: Span("unknown", "quiet")}
SEVERITY_STYLES: dict[str, Style] = {"problem": "bad", "warning": "warning", "note": "note"}


class SessionText(NamedTuple):
    session: Session

    @property
    def runtime(self) -> str:
        return words.joined(" ", self.session.runtime, self.session.runtime_version)

    @property
    def ending(self) -> Span:
        return _ENDINGS[self.session.ended_green] if self.session.test_runs else Span("not run", "quiet")

    @property
    def changed_lines(self) -> int | None:
        added = self.session.lines_added
        return None if added is None else added + (self.session.lines_removed or 0)

    @property
    def is_lower_bound(self) -> bool:
        return bool(self.session.cost_is_lower_bound) or self.session.cost_source == "partial"

    @property
    def cost(self) -> str:
        return self.dollars(self.session.cost_usd)

    @property
    def cost_source(self) -> str:
        session = self.session
        source = _COST_SOURCES.get(session.cost_source or "", "unknown")
        if session.cost_source == "partial":
            return f"{source}; a lower bound, as some model has no price"
        lacking = "the input of a run" if "input" in session.unrecorded else "a subagent's file or a final output count"
        is_bound = session.cost_source and session.cost_is_lower_bound
        return f"{source}; a lower bound, as {lacking} is missing" if is_bound else source

    @property
    def calls(self) -> str:
        session = self.session
        if "calls" in session.unrecorded:
            return "Unknown: this file holds its calls only as text."
        failed = words.share(session.failed_calls, session.finished_calls)
        return words.joined(
            "; ",
            words.counted(session.tool_calls, "call"),
            session.finished_calls and f"of those that finished, {failed} failed",
            session.unknown_calls and f"{session.unknown_calls:,} with no known outcome",
            session.inherited_calls and f"{session.inherited_calls:,} more inherited, and counted where they were made",
        )

    @property
    def tests(self) -> str:
        session = self.session
        ending = "the last verdict is unknown" if session.ended_green is None else f"ended {self.ending.text}"
        runs = f"{words.counted(session.test_runs, 'run')}, {session.failed_test_runs:,} failed, {ending}"
        return runs if session.test_runs else "No test run was seen."

    @property
    def gates(self) -> str:
        refused = f"{words.counted(self.session.refused_calls, 'call')} refused, {self.session.hook_blocks:,} by a hook"
        return f"Permission mode {self.session.permission_mode or 'unknown'}; {refused}"

    @property
    def lines(self) -> str:
        session = self.session
        if session.lines_added is None:
            return "Changed lines are not recorded"
        return words.joined(
            "; ",
            f"{words.counted(session.lines_added, 'line')} added, {session.lines_removed:,} removed"
            + (", and more that are not recorded" if session.lines_are_incomplete else ""),
            session.cost_per_100_lines is not None and f"{self.dollars(session.cost_per_100_lines)} per 100 lines",
            session.scratch_lines and f"{session.scratch_lines:,} more in plans and temporary files",
        )

    def dollars(self, amount: float | None) -> str:
        return words.dollars(amount, lower_bound=self.is_lower_bound)

    def extent(self, zone: str = "") -> str:
        """Returns when it started, how long it ran and what it held."""
        session = self.session
        is_timed = session.started_at and session.ended_at and "time" not in session.unrecorded
        counts = {"interruption": session.interruptions, "subagent": session.subagents, "commit": session.commits}
        return words.joined(
            ", ",
            session.started_at and f"{words.minute(session.started_at)} {zone}".strip(),
            is_timed and f"{words.duration(session.started_at, session.ended_at)} from start to end",
            words.counted(session.human_turns, "human turn"),
            *(words.counted(count, noun) for noun, count in counts.items() if count),
        )

    def span_of(self, finding: Finding) -> str:
        """Returns how long a finding's span took and what it cost; nothing if it is one call."""
        if finding.last_line in (None, finding.line_number):
            return ""
        time, cost = (
            finding.seconds is not None and words.span(finding.seconds),
            finding.cost_usd is not None and self.dollars(finding.cost_usd),
        )
        return words.joined(", ", f"to line {finding.last_line}", time, cost) + (
            " for all the work between" if time or cost else ""
        )

    def place_of(self, finding: Finding) -> str:
        return words.joined(" ", words.place(finding.path, finding.line_number), self.span_of(finding))


def finding_line(finding: Finding) -> list[Span]:
    return [Span(finding.severity, SEVERITY_STYLES[finding.severity]), Span(f" {finding.message}")]
