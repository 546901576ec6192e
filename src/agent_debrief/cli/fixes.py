"""`debrief fixes`."""

import click

from agent_debrief.cli import demo, options
from agent_debrief.cli.output import explain_emptiness, print_json
from agent_debrief.reports.fixes.document import document, one_entry
from agent_debrief.reports.render import markdown, terminal
from agent_debrief.workspace import Workspace, fixing

_ROWS = 5


@click.command()
@options.limit(_ROWS)
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json", "markdown"]),
    help="Markdown suits a ticket.  [default: text]",
)
@click.option("--id", "entry_id", metavar="ID", help="Only this entry, with its sessions.")
@options.listing
@demo.workspace
def fixes(workspace: Workspace, limit: int | None, entry_id: str | None, form: str | None, as_json: bool) -> None:
    """Say what to change, and whether the changes that were applied helped.

    Each fix has its evidence, its cost, and one change that `debrief apply` makes. Those that are sure and save most
    come first.

    \b
    Examples:
      debrief fixes
      debrief fixes --repository storefront --since 30d --format markdown
      debrief fixes --id 3f2a1c04
      debrief fixes --demo
    """
    form = options.chosen_format(form, as_json)
    most, flags = options.most_rows(limit, _ROWS, form == "json"), workspace.store_flags * (form == "text")
    if entry_id:
        shown: object = (entry := workspace.ask(fixing.entries, [entry_id], most or 10**9)[0][0])
        blocks = one_entry(entry, flags)
    else:
        shown = found = workspace.ask(fixing.fixes, most)
        blocks = document(found, flags)
        if not (found.sessions or found.sessions_without_causes or found.applied):
            explain_emptiness(workspace)
            blocks = () if form == "text" else blocks
    if form == "json":
        print_json(shown)
    elif form == "markdown":
        click.echo(markdown.render(blocks), nl=False)
    else:
        terminal.show(blocks)
