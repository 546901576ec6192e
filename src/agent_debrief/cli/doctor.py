"""`debrief doctor`."""

import click
from msgspec.structs import asdict

from agent_debrief.cli import options
from agent_debrief.cli.app import EXIT_GATE
from agent_debrief.cli.output import print_json
from agent_debrief.mcp_tools.background import last_failure
from agent_debrief.mcp_tools.client_checks import examine_clients
from agent_debrief.reports.doctor.document import document
from agent_debrief.reports.render import terminal
from agent_debrief.workspace import Workspace, repairing
from agent_debrief.workspace.doctor import examine


@click.command()
@click.option("--repair", is_flag=True, help="Repair a damaged store, keep all that is intact, and say what was lost.")
@options.as_json
@options.workspace
def doctor(workspace: Workspace, repair: bool, as_json: bool) -> None:
    """Check the roots, the store, each client's hooks and server, unknown record types and unpriced models.

    Without --repair, it changes nothing. It exits 1 if the store is damaged, or still is after the repair.

    \b
    Examples:
      debrief doctor
      debrief doctor --repair
    """
    repaired = repairing.repair(workspace) if repair else None
    diagnosis = examine(workspace)
    diagnosis.clients, diagnosis.background_failure = examine_clients(), last_failure(workspace.store)
    if as_json:
        print_json({**asdict(diagnosis), "repair": repaired})
    else:
        terminal.show(document(diagnosis, repaired))
    if diagnosis.store.faults:
        raise click.exceptions.Exit(EXIT_GATE)
