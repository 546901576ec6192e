"""A session's figures in sentences, the same in the terminal, in Markdown and on the pages."""

from agent_debrief.queries.results import Finding, Session, Spend
from agent_debrief.queries.scope import Scope
from agent_debrief.reports import words

COST_SOURCES = {
    "runtime": "the runtime's own figure",
    "priced": "at list prices",
    "mixed": "the runtime's figure, then list prices",
    "partial": "at the prices that are known",
}


def describe_extent(session: Session, zone: str | None = None) -> str:
    """Returns how long a session ran and what it held; with a zone, also when it started."""
    parts = [f"{words.minute(session.started_at)} {zone}"] if zone and session.started_at else []
    if session.started_at and session.ended_at and "time" not in session.unrecorded:
        parts.append(f"{words.duration(session.started_at, session.ended_at)} from start to end")
    parts.append(words.counted(session.human_turns, "human turn"))
    counts = {"interruption": session.interruptions, "subagent": session.subagents, "commit": session.commits}
    return ", ".join([*parts, *(words.counted(count, noun) for noun, count in counts.items() if count)])


def runtime(session: Session) -> str:
    return f"{session.runtime} {session.runtime_version or ''}".strip()


def describe_calls(session: Session) -> str:
    if "calls" in session.unrecorded:
        return "Unknown: this file holds its calls only as text."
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


def is_lower_bound(session: Session) -> bool:
    return bool(session.cost_is_lower_bound) or session.cost_source == "partial"


def cost(session: Session) -> str:
    return words.dollars(session.cost_usd, lower_bound=is_lower_bound(session))


def amounts(spend: Spend) -> list[str]:
    """The cost, and the cost per 100 lines."""
    is_bound = bool(spend.cost_is_lower_bound or spend.unpriced_requests)
    return [words.dollars(amount, lower_bound=is_bound) for amount in (spend.cost_usd, spend.cost_per_100_lines)]


def describe_cost(session: Session) -> str:
    if session.cost_source is None:
        return "Unknown: no request has a price."
    return f"{cost(session)} ({describe_cost_source(session)})"


def describe_cost_source(session: Session) -> str:
    source = COST_SOURCES.get(session.cost_source or "", "unknown")
    if session.cost_source == "partial":
        return f"{source}; a lower bound, as some model has no price"
    lacking = "the input of a run" if "input" in session.unrecorded else "a subagent's file or a final output count"
    missing = f"a lower bound, as {lacking} is missing"
    return f"{source}; {missing}" if session.cost_source and session.cost_is_lower_bound else source


def describe_stretch(finding: Finding, session: Session) -> str:
    """Returns how long a finding's span took and what it cost; nothing if it is one call."""
    if finding.last_line is None or finding.last_line == finding.line_number:
        return ""
    parts = [
        f"to line {finding.last_line}",
        finding.seconds is not None and words.span(finding.seconds),
        finding.cost_usd is not None and words.dollars(finding.cost_usd, lower_bound=is_lower_bound(session)),
    ]
    return ", ".join(part for part in parts if part) + (" for all the work between" if any(parts[1:]) else "")


def describe_place(finding: Finding, session: Session) -> str:
    return f"{words.place(finding.path, finding.line_number)} {describe_stretch(finding, session)}".rstrip()


def gravest_first(session: Session) -> tuple[int, float]:
    """Returns a key that sorts sessions by severity, and then by cost."""
    return 0 if session.problems else 1 if session.warnings else 2, -(session.cost_usd or 0)


def describe_lines(session: Session) -> str:
    if session.lines_added is None:
        return "Changed lines are not recorded"
    lines = f"{words.counted(session.lines_added, 'line')} added, {session.lines_removed:,} removed"
    if session.lines_are_incomplete:
        lines += ", and more that are not recorded"
    if session.cost_per_100_lines is not None:
        lines += f"; {words.dollars(session.cost_per_100_lines, lower_bound=is_lower_bound(session))} per 100 lines"
    return lines + (f"; {session.scratch_lines:,} more in plans and temporary files" if session.scratch_lines else "")


def grouping_note(by: str, scope: Scope) -> str | None:
    """Returns what could be misread in the spend by this dimension."""
    if by == "branch" and scope.filters.keys().isdisjoint({"repository", "project"}):
        return "Branches of one name share a row, whatever their repository; the filter `repository` keeps them apart."
    return None


def lower_bound_note(spend: Spend) -> str:
    """Returns why a total is a lower bound, with a space before it; nothing if it is not."""
    note = ""
    if spend.cost_is_lower_bound:
        note += " A cost marked ≥ lacks a price, a subagent's file or a final output count."
    if spend.unpriced_requests:
        unpriced = words.counted(spend.unpriced_requests, "request")
        note += f" Left out for lack of a price: {unpriced}; see `debrief doctor`."
    return note
