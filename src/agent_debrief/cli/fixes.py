"""`debrief fixes`."""

import click

from agent_debrief.cli import demo, options
from agent_debrief.cli.output import explain_emptiness, print_json
from agent_debrief.queries.questions.fixes import recurrences
from agent_debrief.reports.fixes.document import document
from agent_debrief.reports.fixes.listing import listed
from agent_debrief.reports.render import markdown, terminal
from agent_debrief.workspace import Workspace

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
    found = listed(workspace.ask(recurrences), options.most_rows(limit, _ROWS, form == "json"))
    if is_empty := not found.sessions and not found.sessions_without_causes:
        explain_emptiness(workspace)
    if form == "json":
        print_json(found)
    elif form == "markdown":
        click.echo(markdown.render(document(found)), nl=False)
    elif not is_empty:
        terminal.show(document(found))
