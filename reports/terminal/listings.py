"""Sessions, loops and costs as terminal tables."""

from collections.abc import Sequence

from rich.text import Text

from agent_debrief.queries.results import CostReport, Loop, Session, Spend
from agent_debrief.reports import rate_words, session_words, words
from agent_debrief.reports.terminal.layout import Cell, Terminal

ENDING_STYLES = {"green": "green", "red": "bold red"}
_LOOP_STYLES = {"stuck": "bold red", "failing": "bold red", "redundant": "yellow"}


def show_sessions(terminal: Terminal, sessions: Sequence[Session], zone: str) -> None:
    short = words.short_ids(session.session_id for session in sessions)
    places = words.short_names(session.repository for session in sessions)
    headers = [
        "Session",
        "Last active",
        "Repository~",
        "Runtime",
        "Calls>",
        "Failed>",
        "Tests",
        "Lines>",
        "Cost>",
        "Problems and warnings~",
    ]
    rows: list[list[Cell]] = []
    for session in sessions:
        ending = words.ending(session.ended_green, session.test_runs)
        rows.append(
            [
                short[session.session_id] + ("" if session.role == "main" else f"\n└ {session.role}"),
                words.minute(session.ended_at),
                places[session.repository],
                session.runtime,
                f"{session.tool_calls:,}",
                f"{session.failed_calls:,}",
                Text(ending, ENDING_STYLES.get(ending, "dim")),
                words.UNKNOWN
                if session.lines_added is None
                else f"{session.lines_added + (session.lines_removed or 0):,}",
                session_words.cost(session),
                _kinds(session),
            ]
        )
    terminal.table(headers, rows, spare=["Lines>", "Failed>", "Runtime", "Tests"])
    terminal.note(f"{words.counted(len(sessions), 'row')}. Times are in {zone}. For one session: debrief show SESSION")


def _kinds(session: Session) -> Text:
    styled = [(session.problem_kinds, "red"), (session.warning_kinds, "yellow")]
    return Text(", ").join(Text(kind.replace("_", " "), style) for kinds, style in styled for kind in kinds)


def show_loops(terminal: Terminal, loops: Sequence[Loop]) -> None:
    for loop in loops:
        counts = f"{loop.tool} × {loop.count}, {loop.failures} failed"
        terminal.heading(Text.assemble((loop.kind, _LOOP_STYLES.get(loop.kind, "")), "  ", counts))
        terminal.line(words.plain(loop.signature))
        when = f"{words.minute(loop.started_at)}, over {words.duration(loop.started_at, loop.ended_at)}"
        terminal.line(f"{words.plain(loop.session_id)}, {when}", style="dim")
        terminal.path(words.place(loop.path, loop.line_number), indent=2)


def show_cost(terminal: Terminal, report: CostReport, remark: str | None) -> None:
    def row(name: Cell, spend: Spend) -> list[Cell]:
        tokens = (spend.input_tokens, spend.cache_read_tokens, spend.cache_write_tokens, spend.output_tokens)
        return [
            name,
            f"{spend.sessions:,}",
            *map(words.compact, tokens),
            f"{spend.lines:,}",
            *session_words.amounts(spend),
        ]

    is_shortened = rate_words.holds_paths(report.by) and not terminal.is_piped
    names = words.key_names((spend.key for spend in report.rows), shortened=is_shortened)
    headers = [
        f"{rate_words.grouping(report.by).capitalize()}~",
        "Sessions>",
        "Input>",
        "Cache read>",
        "Cache write>",
        "Output>",
        "Lines>",
        "Cost>",
    ]
    rows = [row(names[spend.key], spend) for spend in report.rows]
    if report.rows_left_out:
        rows.append([f"and {report.rows_left_out:,} more", *[""] * len(headers)])
    rows.append(row(Text("Total", "bold"), report.total))
    terminal.table([*headers, "Per 100 lines>"], rows, spare=["Input>", "Cache write>", "Cache read>", "Output>"])
    sentences = [remark, f"Dates are in {report.timezone}. A session counts where it spent or changed something."]
    if left_out := rate_words.without_incomplete(report.total.sessions_with_incomplete_lines):
        sentences.append(f"The cost per 100 lines is a ratio of sums{left_out}.")
    terminal.note(
        " ".join(filter(None, [*sentences, words.COST_CAVEAT])) + session_words.lower_bound_note(report.total)
    )
