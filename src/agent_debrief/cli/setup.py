"""`debrief setup`."""

import click

from agent_debrief.cli import options
from agent_debrief.cli.changes import agreed, dry_run, need_consent
from agent_debrief.cli.output import tell
from agent_debrief.core.words import listed, plain
from agent_debrief.mcp_tools import setup as clients
from agent_debrief.mcp_tools.client_checks import doubled_hooks, examine
from agent_debrief.mcp_tools.clients import CLIENTS
from agent_debrief.pipeline.changes.journal import Journal
from agent_debrief.reports.fixes.document import document
from agent_debrief.reports.render import terminal
from agent_debrief.workspace import Workspace, fixing

_FIRST_FIXES = 3


@click.command()
@click.option("--runtime", "only", type=click.Choice(list(CLIENTS)), help="Only this client.  [default: those found]")
@click.option("--undo", is_flag=True, help="Take out what `setup` added. The store stays.")
@dry_run
@options.yes
@options.workspace
def setup(workspace: Workspace, only: str | None, undo: bool, dry_run: bool, yes: bool) -> None:
    """Connect Claude Code and Codex, so that no session is lost, and the agent can ask Debrief. It can be repeated.

    \b
    Examples:
      debrief setup
      debrief setup --runtime codex --dry-run
      debrief setup --undo --yes
    """
    need_consent(dry_run, yes)
    if not (runtimes := [only] if only else clients.found_clients()):
        tell("Found the folder of neither Claude Code nor Codex. Start one of them once, or name it with --runtime.")
    if undo:
        for runtime in runtimes:
            _undo(workspace, runtime, dry_run, yes)
        return
    # All are planned first, so that a file which cannot be parsed stops the run before anything is written.
    for runtime, plan in [(runtime, clients.plan(runtime, workspace.store)) for runtime in runtimes]:
        client = CLIENTS[runtime]
        if not (plan and plan.drafts.changed):
            click.echo(f"{client.title} is set up already{'' if plan else ', through the plugin'}.")
        elif agreed(plan.drafts, dry_run, yes):
            Journal(workspace.store).commit(plan.change, plan.drafts)
            click.echo(f"Set up {client.title}, from its next session on. {client.after_install or ''}".strip())
        for fault in doubled_hooks(runtime):
            tell(fault)
    if not dry_run and (found := workspace.ask(fixing.fixes, _FIRST_FIXES)).sessions:
        click.echo()
        terminal.show(document(found, workspace.store_flags))


def _undo(workspace: Workspace, runtime: str, dry_run: bool, yes: bool) -> None:
    journal, title = Journal(workspace.store), CLIENTS[runtime].title
    if clients.change_id(runtime) not in journal.entries():
        click.echo(f"`setup` has added nothing to {title}.")
    elif agreed((plan := fixing.plan_undo(workspace, clients.change_id(runtime))).drafts, dry_run, yes):
        journal.remove(plan.change, plan.drafts)
        click.echo(f"Took the set-up of {title} back.")
    if not dry_run and (left := list(dict.fromkeys(each.path for each in examine(runtime).installed))):
        click.echo(plain(f"Debrief is still started from {listed(left)}; see `debrief doctor`."))
