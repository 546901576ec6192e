"""`--demo`: a workspace of synthetic sessions that never touches the real store."""

import functools
import tempfile
from pathlib import Path

import click

from agent_debrief.cli import options
from agent_debrief.cli.output import tell
from agent_debrief.workspace import Workspace

option = click.option("--demo", "is_demo", is_flag=True, help="Use synthetic sessions in a scratch store.")


def workspace(command: options.Command) -> options.Command:
    """Stands in for `options.workspace`, and adds `--demo`."""

    @functools.wraps(command)
    def with_demo(chosen: Workspace, is_demo: bool, **given: object) -> None:
        command(demo_workspace(chosen) if is_demo else chosen, **given)

    return options.workspace(option(with_demo))


def demo_workspace(workspace: Workspace) -> Workspace:
    """The scratch folder is left for the system to clear, so that its transcripts and report can be opened."""
    from agent_debrief.demo.team import set_up

    if workspace.scope.roots:
        raise click.UsageError("--demo makes its own transcripts, so it takes no ROOT.")
    store = set_up(Path(tempfile.mkdtemp(prefix="debrief-demo-")).resolve(), workspace.settings)
    tell(f"This is a demo on synthetic sessions. To explore them, add to a command: --store {store.path} --no-ingest")
    return workspace._replace(store=store, ingests=False)


def reviewed_workspace(workspace: Workspace) -> Workspace:
    """The demo, with made-up reviews of some of its sessions."""
    from agent_debrief.demo.reviews import write_reviews

    workspace = demo_workspace(workspace)
    write_reviews(workspace.store, workspace.settings)
    return workspace
