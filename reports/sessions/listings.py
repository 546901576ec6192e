"""Lists of sessions and of loops, and the table of spend."""

from collections.abc import Sequence

from agent_debrief.core import words
from agent_debrief.queries.dimensions import DIMENSIONS
from agent_debrief.queries.questions.analysis import Loop
from agent_debrief.queries.questions.cost import CostReport, Spend
from agent_debrief.queries.questions.sessions import Session
from agent_debrief.queries.scope import Scope
from agent_debrief.reports.render.document import (
    Document,
    Heading,
    Items,
    Note,
    Span,
    Style,
    Table,
    Text,
    sentences,
)
from agent_debrief.reports.sessions.text import SessionText

_LOOP_STYLES: dict[str, Style] = {"stuck": "bad", "failing": "bad", "redundant": "warning"}


def of_sessions(sessions: Sequence[Session], zone: str) -> Document:
    ids = words.short_ids(each.session_id for each in sessions)
    places = words.short_names(each.repository for each in sessions)
    flags = "Problems and warnings"
    yield Table(
        ["Session", "Last active", "Repository", "Runtime", "Calls", "Failed", "Tests", "Lines", "Cost", flags],
        [_cells(each, ids[each.session_id], places[each.repository]) for each in sessions],
        names=["Session", "Last active", "Runtime", "Tests"],
        prose=["Repository", flags],
        spare=["Lines", "Failed", "Runtime", "Tests"],
    )
    yield Note(f"{words.counted(len(sessions), 'row')}. Times are in {zone}. For one session: debrief show SESSION")


def _cells(session: Session, short_id: str, place: str) -> list[Text]:
    text = SessionText(session)
    kinds = [Span(words.spaced(kind), "bad") for kind in session.problem_kinds]
    kinds += [Span(words.spaced(kind), "warning") for kind in session.warning_kinds]
    return [
        short_id + ("" if session.role == "main" else f" {session.role}"),
        words.minute(session.ended_at),
        words.joined(" on ", place, words.first_of(session.branches)),
        session.runtime,
        f"{session.tool_calls:,}",
        f"{session.failed_calls:,}",
        text.ending,
        words.number(text.changed_lines),
        text.cost,
        [part for kind in kinds for part in (Span(", "), kind)][1:],
    ]


def of_loops(loops: Sequence[Loop], zone: str) -> Document:
    for loop in loops:
        yield Heading(
            [Span(loop.kind, _LOOP_STYLES.get(loop.kind, "")), f"  {loop.tool} × {loop.count}, {loop.failures} failed"]
        )
        when = (
            f"{loop.session_id}, {words.minute(loop.started_at)}, over {words.duration(loop.started_at, loop.ended_at)}"
        )
        yield Items([loop.signature, Span(when, "quiet"), Span(words.place(loop.path, loop.line_number), "verbatim")])
    yield Note(f"Times are in {zone}.")


def of_cost(report: CostReport, scope: Scope, *, is_shortened: bool) -> Document:
    def row(name: Text, spend: Spend) -> list[Text]:
        tokens = (spend.input_tokens, spend.cache_read_tokens, spend.cache_write_tokens, spend.output_tokens)
        return [name, f"{spend.sessions:,}", *map(words.compact, tokens), f"{spend.lines:,}", *amounts(spend)]

    figures = ["Sessions", "Input", "Cache read", "Cache write", "Output", "Lines", "Cost", "Per 100 lines"]
    names = DIMENSIONS[report.by].names((spend.key for spend in report.rows), is_shortened)
    rows = [row(names[spend.key], spend) for spend in report.rows]
    if report.rows_left_out:
        rows.append([f"and {report.rows_left_out:,} more", *[""] * len(figures)])
    rows.append(row(Span("Total", "strong"), report.total))
    yield Table(
        [words.spaced(report.by).capitalize(), *figures], rows, spare=["Input", "Cache write", "Cache read", "Output"]
    )
    left_out = without_incomplete(report.total.sessions_with_incomplete_lines)
    yield Note(
        sentences(
            grouping_note(report.by, scope),
            f"Dates are in {report.timezone}. A session counts where it spent or changed something.",
            left_out and f"The cost per 100 lines is a ratio of sums{left_out}.",
            caveat(report.total),
        )
    )


def amounts(spend: Spend) -> list[str]:
    """Returns the cost, and the cost per 100 lines."""
    is_bound = bool(spend.cost_is_lower_bound or spend.unpriced_requests)
    return [words.dollars(amount, lower_bound=is_bound) for amount in (spend.cost_usd, spend.cost_per_100_lines)]


def grouping_note(by: str, scope: Scope) -> str | None:
    """Returns what could be misread in the spend by this dimension."""
    if by == "branch" and scope.filters.keys().isdisjoint({"repository", "project"}):
        return "Branches of one name share a row, whatever their repository; the filter `repository` keeps them apart."
    return None


def without_incomplete(sessions: int | None) -> str:
    """Returns the clause that says how many sessions a cost per 100 lines leaves out; nothing if there are none."""
    return f", without {words.counted(sessions, 'session')} whose lines are incomplete" if sessions else ""


def caveat(total: Spend) -> str:
    """Returns what a total is not, and why it is a lower bound if it is."""
    unpriced = words.counted(total.unpriced_requests, "request")
    return words.joined(
        " ",
        words.COST_CAVEAT,
        total.cost_is_lower_bound and words.LOWER_BOUND,
        total.unpriced_requests and f"Left out for lack of a price: {unpriced}; see `debrief doctor`.",
    )
