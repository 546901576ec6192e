"""`debrief doctor`."""

import click

from agent_debrief.cli import options
from agent_debrief.cli.app import EXIT_GATE
from agent_debrief.cli.output import print_json
from agent_debrief.cli.workspace import Workspace
from agent_debrief.reports.checkup import examine
from agent_debrief.reports.terminal.checkup_text import show_checkup
from agent_debrief.reports.terminal.layout import Terminal


@click.command()
@options.as_json
@options.workspace
def doctor(workspace: Workspace, as_json: bool) -> None:
    """Show the roots, the store's size and health, unknown record types, unpriced models and recent problems.

    It changes nothing. It exits 1 if the store is damaged.

    \b
    Example:
      debrief doctor
    """
    checkup = examine(workspace.store, workspace.settings)
    if as_json:
        print_json(checkup)
    else:
        show_checkup(Terminal(), checkup)
    if checkup.store.faults:
        raise click.exceptions.Exit(EXIT_GATE)
