"""`debrief hook install` and `uninstall`. Events themselves are answered in `main`, before click is imported."""

import click

from agent_debrief.cli.output import tell
from agent_debrief.core.words import listed, plain
from agent_debrief.mcp_tools.client_checks import doubled_hooks
from agent_debrief.mcp_tools.clients import CLIENTS, SCOPES
from agent_debrief.mcp_tools.hook import installation
from agent_debrief.mcp_tools.hook.command_lines import command_words
from agent_debrief.pipeline.changes.drafts import Drafts
from agent_debrief.pipeline.store.layout import Store
from agent_debrief.reports.doctor.diagnosis import HOOK_PARTS, Part

_runtime = click.option(
    "--runtime", type=click.Choice(list(CLIENTS)), default="claude-code", show_default=True, help="Whose settings."
)
_scope = click.option(
    "--scope",
    type=click.Choice(SCOPES),
    default="user",
    show_default=True,
    help="Your own settings, this folder's shared ones, or this folder's private ones.",
)
_only = click.option(
    "--only",
    type=click.Choice(list(HOOK_PARTS)),
    help="Only the loop warning, the review link, or the ingest at a session's end.  [default: all]",
)
_store = click.option(
    "--store",
    type=click.Path(),
    metavar="DIR",
    help="The store that sessions and reviews go to.  [default: DEBRIEF_STORE, or your data folder]",
)


@click.group()
@_store
def hook(store: str | None) -> None:
    """Answer the Claude Code or Codex hook event on stdin.

    Tells the agent when it is stuck, or when its fixes or its edits keep failing. On Stop, shows you a link to review
    the session. When a session ends, ingests it in the background. Whatever the event, it exits 0.

    \b
    Examples:
      debrief hook install
      debrief hook < event.json
    """
    if store:
        raise click.UsageError("--store goes after `install`.")


@hook.command()
@_runtime
@_scope
@_only
@_store
def install(runtime: str, scope: str, only: Part | None, store: str | None) -> None:
    """Add the hook to the settings of Claude Code or Codex.

    \b
    Examples:
      debrief hook install --scope project --only loops
      debrief hook install --runtime codex
    """
    client = CLIENTS[runtime]
    path = installation.settings_path(client, scope)
    words = command_words("hook", scope == "project", Store(store).path if store else None)
    installation.install(client, path, [only] if only else HOOK_PARTS, words, drafts := Drafts())
    changed = drafts.write()
    click.echo(plain(f"Installed {_named(only)} in {path}." if changed else f"{path} already has {_named(only)}."))
    if client.after_install:
        click.echo(client.after_install)
    for fault in doubled_hooks(runtime):
        tell(fault)


@hook.command()
@_runtime
@_scope
@_only
def uninstall(runtime: str, scope: str, only: Part | None) -> None:
    """Remove the hook from the settings of Claude Code or Codex.

    \b
    Example:
      debrief hook uninstall --only review
    """
    client = CLIENTS[runtime]
    path = installation.settings_path(client, scope)
    installation.uninstall(client, path, [only] if only else HOOK_PARTS, drafts := Drafts())
    changed = drafts.write()
    click.echo(plain(f"Removed {_named(only)} from {path}." if changed else f"Nothing to remove from {path}."))


def _named(part: Part | None) -> str:
    return HOOK_PARTS[part] if part else listed(list(HOOK_PARTS.values()))
