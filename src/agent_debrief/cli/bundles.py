"""`debrief export` and `import`."""

from pathlib import Path

import click

from agent_debrief.cli import options
from agent_debrief.cli.output import print_json, tell
from agent_debrief.core.words import counted, plain
from agent_debrief.pipeline.store.bundles import MEGABYTES
from agent_debrief.workspace import Workspace, exchange


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--label", required=True, metavar="NAME", help="Whose rows these are: a machine or a person.")
@click.option("--anonymize", is_flag=True, help="Leave out paths, and replace the names of projects and private tools.")
@click.option("--with-commands", is_flag=True, help="Include the redacted commands of loops.")
@options.filters
@options.no_ingest
@options.as_json
@options.workspace
def export(workspace: Workspace, folder: Path, label: str, anonymize: bool, with_commands: bool, as_json: bool) -> None:
    """Write the store's rows to FOLDER as a bundle of plain Parquet. It holds no transcript and no review.

    \b
    Example:
      debrief export ./laptop-bundle --label laptop --anonymize
    """
    if anonymize and with_commands:
        raise click.UsageError("An anonymized bundle cannot hold commands.")
    folder = folder.expanduser().resolve()
    contents = exchange.export(workspace, folder, label, anonymize=anonymize, with_commands=with_commands)
    if as_json:
        print_json(contents)
    else:
        click.echo(f"Exported {counted(contents.transcripts, 'transcript')} to {plain(folder)}.")


@click.command("import")
@click.argument("folders", nargs=-1, required=True, metavar="BUNDLE...", type=click.Path())
@click.option(
    "--max-size",
    type=options.Whole(1, 2**24),
    default=MEGABYTES,
    metavar="MB",
    help=f"Refuse a bundle that is larger when unpacked.  [default: {MEGABYTES}]",
)
@options.as_json
@options.workspace
def import_(workspace: Workspace, folders: tuple[str, ...], max_size: int, as_json: bool) -> None:
    """Merge bundles into the store. Their order does not matter, and neither does importing one twice.

    \b
    Example:
      debrief import ./laptop-bundle ./ci-bundle
    """
    result = exchange.import_bundles(workspace, folders, max_size)
    if result.forgotten_transcripts:
        tell(f"Left out as forgotten: {counted(result.forgotten_transcripts, 'transcript')}.")
    if as_json:
        print_json(result)
    else:
        found = f"{counted(result.transcripts, 'transcript')} from {counted(result.bundles, 'bundle')}"
        click.echo(f"Merged {found} into {plain(workspace.store.path)}: {result.new_transcripts:,} new.")
