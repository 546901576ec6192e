"""`debrief ingest`."""

import click

from agent_debrief.cli import options
from agent_debrief.cli.output import explain_emptiness, print_json
from agent_debrief.core.words import counted, plain
from agent_debrief.workspace import Workspace


@click.command()
@options.roots
@click.option("--workers", type=options.Whole(1, 1024), metavar="N", help="Worker processes.  [default: one a core]")
@click.option("--scheduler", metavar="ADDRESS", help="Read on this Dask cluster, whose workers see the same files.")
@click.option("--rebuild", is_flag=True, help="Read every file again. Rows whose file is gone are kept.")
@options.as_json
@options.workspace
def ingest(workspace: Workspace, workers: int | None, scheduler: str | None, rebuild: bool, as_json: bool) -> None:
    """Read new and changed transcripts into the store.

    Without a ROOT, reads the configured folders, or else the runtimes' own.

    \b
    Example:
      debrief ingest ~/.claude/projects /mnt/evals
    """
    result = workspace.ingest(workers=workers, scheduler=scheduler, rebuild=rebuild)
    if not result.files_found:
        explain_emptiness(workspace)
    if as_json:
        print_json(result)
    elif result.files_found:
        read = (
            f"Read {result.files_read:,} of {counted(result.files_found, 'file')} ({result.bytes_read / 1e6:,.1f} MB)"
        )
        click.echo(f"{read} into {plain(result.store)}: {counted(result.new_transcripts, 'new transcript')}.")
