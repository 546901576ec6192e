"""`debrief backup`."""

from pathlib import Path

import click

from agent_debrief.cli import options
from agent_debrief.cli.output import print_json
from agent_debrief.core.words import counted, plain
from agent_debrief.workspace import Workspace
from agent_debrief.workspace.backups import back_up


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@options.as_json
@options.workspace
def backup(workspace: Workspace, folder: Path, as_json: bool) -> None:
    """Copy the store, with its reviews and reports, to a new or empty folder.

    The copy opens as a store, with --store DIR. It is consistent even during an ingest, and its rows are checked
    against their checksums on the way.

    \b
    Example:
      debrief backup /mnt/backups/debrief-2026-01-31
    """
    made = back_up(workspace, folder.expanduser().resolve())
    if as_json:
        print_json(made)
    else:
        held = f"{counted(made.transcripts, 'transcript')} and {counted(made.reviews, 'review')}"
        click.echo(f"Copied {held} to {plain(made.folder)}.")
