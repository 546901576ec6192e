"""Data goes to stdout; progress and warnings go to stderr."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

import click

from agent_debrief.cli.app import EXIT_GATE
from agent_debrief.core.errors import DebriefError
from agent_debrief.core.words import counted, day, plain
from agent_debrief.reports.render.data_formats import to_json
from agent_debrief.workspace import Listener, Workspace

if TYPE_CHECKING:
    from agent_debrief.queries.questions.analysis import Gate

_WORTH_A_BAR_BYTES = 2**24


def tell(message: str) -> None:
    click.echo(plain(message), err=True)


def print_json(value: object) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.write(to_json(value))


def end_with_gate(gate: "Gate") -> None:
    if gate.status == "undecided":
        raise DebriefError(gate.explanation)
    if gate.explanation:
        tell(gate.explanation)
    if gate.status == "failed":
        raise click.exceptions.Exit(EXIT_GATE)


def explain_emptiness(workspace: Workspace) -> None:
    """Says why there may be no session to show."""
    from agent_debrief.queries.questions.sessions import extent

    unfiltered = workspace.under(workspace.scope.roots)._replace(ingests=False, listener=Listener())
    if workspace.scope.has_filters and (held := unfiltered.ask(extent)).sessions:
        days = f", from {day(held.first_at)} to {day(held.last_at)}" if held.first_at and held.last_at else ""
        tell(f"No session matches these filters. Without them: {counted(held.sessions, 'session')}{days}.")
    elif not workspace.ingests:
        tell(f"The store at {workspace.store.path} holds no such session; run without --no-ingest to fill it.")
    else:
        tell("Found no transcripts. Looked in:")
        for root in workspace.folders:
            tell(f"  {root}")
        tell(
            "Name another folder, or see Debrief on synthetic sessions: debrief fixes --demo, or debrief report --demo"
        )


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    """Shows the progress of an ingest, but only on a terminal, and only if there is enough to wait for."""
    with ExitStack() as stack:
        update: Callable[[int], None] | None = None

        def on_progress(done: int, total: int) -> None:
            nonlocal update
            if update is None and total > _WORTH_A_BAR_BYTES and sys.stderr.isatty():
                from rich.console import Console
                from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

                columns = (BarColumn(), DownloadColumn(), TimeRemainingColumn())
                bar = stack.enter_context(Progress("Reading", *columns, console=Console(stderr=True), transient=True))
                task = bar.add_task("", total=total)
                update = lambda done: bar.update(task, completed=done)  # noqa: E731
            if update:
                update(done)

        yield on_progress
