"""`debrief sql`."""

import sys
from itertools import chain, islice

import click

from agent_debrief.cli import demo, options
from agent_debrief.cli.output import tell
from agent_debrief.core import words
from agent_debrief.queries import parquet_export, sandbox
from agent_debrief.queries.watchdog import exit_past_limits
from agent_debrief.reports.render import data_formats
from agent_debrief.reports.render.document import Table
from agent_debrief.workspace import Workspace

_TABLE_ROWS = 200
_CELL_CHARACTERS = 10_000


@click.command()
@click.argument("query")
@click.option(
    "--format",
    "form",
    type=click.Choice(["table", "json", "csv", "parquet"]),
    default="table",
    show_default=True,
    help="How to print the rows.",
)
@options.as_json
@click.option(
    "--timeout",
    type=click.FloatRange(0.01, 86400),
    default=sandbox.SECONDS,
    metavar="SECONDS",
    help=f"The time limit.  [default: {sandbox.SECONDS:g}]",
)
@click.option(
    "--memory",
    type=options.Whole(64, 2**24),
    default=sandbox.MEGABYTES,
    metavar="MB",
    help=f"The memory limit.  [default: {sandbox.MEGABYTES}]",
)
@options.loop_rules
@options.filters
@click.option("--no-ingest", is_flag=True, hidden=True)  # It changes nothing, but hints name it for any command.
@demo.workspace
def sql(workspace: Workspace, query: str, form: str, as_json: bool, timeout: float, memory: int) -> None:
    """Run one read-only DuckDB query over the views. It never ingests, and it cannot touch a file.

    SHOW TABLES lists the views, and DESCRIBE a view's columns. With a QUERY of -, reads it from stdin.

    \b
    Examples:
      debrief sql "SELECT tool, count(*) FROM tool_calls WHERE status = 'failed' GROUP BY tool"
      debrief sql "FROM spend" --since 30d --format parquet > spend.parquet
    """
    if form == "parquet" and as_json:
        raise click.UsageError("--json and --format parquet ask for different things.")
    if form == "parquet" and sys.stdout.isatty():
        raise click.UsageError("Parquet is not text, so it cannot go to a terminal: add `> FILE.parquet`.")
    if not workspace.store.exists():
        tell(f"The store at {workspace.store.path} is empty; `debrief ingest` fills it.")
    with workspace.open() as database:
        workspace.warn_of_missing_work(database)
        text = sys.stdin.read() if query == "-" else query
        watchdog = exit_past_limits(timeout, memory, lambda reason: click.echo(f"Error: {reason}", err=True))
        answer = sandbox.run(database, text, timeout, memory, watchdog)
        if form == "parquet":
            parquet_export.write(database.connection.sql(answer), sys.stdout.buffer)
            return
        result = database.connection.execute(answer)
        columns, rows = (
            [column[0] for column in result.description],
            chain.from_iterable(iter(lambda: result.fetchmany(10_000), [])),
        )
        if as_json or form == "json":
            data_formats.write_json_rows(sys.stdout.buffer, columns, rows)
        elif form == "csv":
            data_formats.write_csv(sys.stdout, columns, rows)
        else:
            from agent_debrief.reports.render import terminal

            cells = [
                [words.UNKNOWN if v is None else _shortened(data_formats.as_text(v)) for v in row]
                for row in islice(rows, _TABLE_ROWS)
            ]
            terminal.show([Table(columns, cells, prose=columns)])
            if next(rows, None):
                tell(f"Only the first {_TABLE_ROWS} rows are shown; --format csv or json gives all.")


def _shortened(cell: str) -> str:
    return cell if len(cell) <= _CELL_CHARACTERS else f"{cell[:_CELL_CHARACTERS]}…"
