"""`debrief fixes`."""

import click

from agent_debrief.cli import demo, options
from agent_debrief.cli.output import explain_emptiness, print_json
from agent_debrief.reports import fixes_markdown
from agent_debrief.reports.terminal.fixes_text import show_fixes
from agent_debrief.reports.terminal.layout import Terminal
from agent_debrief.workspace import Workspace
from agent_debrief.workspace.fixing import fixes_in

_ROWS = 10


@click.command()
@options.limit(_ROWS)
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json", "markdown"]),
    help="Markdown suits a ticket.  [default: text]",
)
@demo.option
@options.listing
@options.workspace
def fixes(workspace: Workspace, limit: int | None, form: str | None, as_json: bool, is_demo: bool) -> None:
    """Say what to change: the failures that keep recurring in a repository, and those that were resolved.

    Each fix has its evidence, its cost, one change to make, and sessions to open. Current, frequent and expensive ones
    come first. Debrief edits none of your files.

    \b
    Examples:
      debrief fixes
      debrief fixes --repository storefront --since 30d --format markdown
      debrief fixes --demo
    """
    form = options.chosen_format(form, as_json)
    workspace = demo.demo_workspace(workspace) if is_demo else workspace
    found = fixes_in(workspace, options.most_rows(limit, _ROWS, form == "json"))
    if is_empty := not found.sessions and not found.sessions_without_causes:
        explain_emptiness(workspace)
    if form == "json":
        print_json(found)
    elif form == "markdown":
        click.echo(fixes_markdown.render(found).encode(), nl=False)
    elif not is_empty:
        show_fixes(Terminal(), found)
