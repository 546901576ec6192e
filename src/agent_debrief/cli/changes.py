"""`debrief apply`, `undo` and `dismiss`."""

import sys

import click

from agent_debrief.cli import options
from agent_debrief.core.errors import DebriefError
from agent_debrief.core.words import joined, plain
from agent_debrief.pipeline.changes.drafts import Drafts
from agent_debrief.pipeline.changes.journal import Journal
from agent_debrief.workspace import Workspace, fixing

dry_run = click.option("--dry-run", is_flag=True, help="Only show what would change.")


@click.command()
@click.argument("ids", nargs=-1, metavar="[ID]...")
@dry_run
@options.yes
@click.option("--text", metavar="LINE", help="Write this line of your own instead; also for an observation.")
@click.option("--done", metavar="DATE", help="Edit nothing, and record a change that you made then, or `now`.")
@options.filters
@options.no_ingest
@options.workspace
def apply(
    workspace: Workspace, ids: tuple[str, ...], dry_run: bool, yes: bool, text: str | None, done: str | None
) -> None:
    """Make the change of a fix, after showing it. Later sessions then show in `debrief fixes` whether it helped.

    Without an ID, go through the fixes of the repository that you are in.

    \b
    Examples:
      debrief apply
      debrief apply 3f2a1c04 --yes
      debrief apply 3f2a1c04 --text 'Check types with `npm run type-check`.'
      debrief apply 3f2a1c04 --done 2026-06-15
    """
    if (text is not None and (done or len(ids) != 1)) or (not ids and (yes or done)):
        raise click.UsageError("--yes and --done need an ID. --text needs exactly one, and no --done.")
    if not done:
        need_consent(dry_run, yes)
    if not ids and not workspace.scope.filters.keys() & {"repository", "project"}:
        workspace = workspace._replace(scope=workspace.scope.in_repository("."))
    chosen = [(fix, row) for fix, row in workspace.ask(fixing.entries, ids) if ids or fix.remedy]
    if not chosen:
        click.echo("This repository has no fix to apply. `debrief fixes` lists those of all repositories.")
    for fix, row in chosen:
        click.secho(plain(f"{fix.id} {fix.title}"), bold=True)
        if not (plan := fixing.plan(workspace, fix, row, text, done)):
            click.echo("It is applied already.")
            continue
        if plan.drafts.changed:
            click.echo(
                plain(joined(" ", fix.evidence, fix.cost, fix.remedy and not text and fix.remedy.key and fix.change))
            )
        if agreed(plan.drafts, dry_run, yes):
            Journal(workspace.store).commit(plan.change, plan.drafts)
            what = "Applied" if plan.drafts.changed else "Recorded" if done else "Recorded; the file has it already"
            click.echo(
                f"{what}. `debrief fixes` will say whether it helped; `debrief undo {plan.change.id}` takes it back."
            )


@click.command()
@click.argument("entry_id", metavar="ID")
@dry_run
@options.yes
@options.workspace
def undo(workspace: Workspace, entry_id: str, dry_run: bool, yes: bool) -> None:
    """Take back one change that was applied, or show a dismissed entry again. Later edits to the file stay.

    \b
    Example:
      debrief undo 3f2a1c04
    """
    plan = fixing.plan_undo(workspace, entry_id)
    # Naming the id is consent enough where nobody can be asked.
    if agreed(plan.drafts, dry_run, yes or not sys.stdin.isatty()):
        Journal(workspace.store).remove(plan.change, plan.drafts)
        click.echo(f"Took {entry_id} back." if plan.drafts.changed else f"Cleared {entry_id}; no file had to change.")


@click.command()
@click.argument("entry_id", metavar="ID")
@options.no_ingest
@options.workspace
def dismiss(workspace: Workspace, entry_id: str) -> None:
    """Hide a fix, an observation or a verdict, until `debrief undo`.

    \b
    Example:
      debrief dismiss 3f2a1c04
    """
    fixing.dismiss(workspace, entry_id)
    click.echo(f"Dismissed. `debrief undo {entry_id}` brings it back.")


def need_consent(dry_run: bool, yes: bool) -> None:
    if not (dry_run or yes or sys.stdin.isatty()):
        raise DebriefError("There is no terminal to ask in: add --dry-run to see the change, or --yes to make it.")


def agreed(drafts: Drafts, dry_run: bool, yes: bool) -> bool:
    """Shows the changes, and returns whether to make them."""
    drafts.check()
    for draft in drafts.changed:
        for line in draft.diff():
            click.secho(plain(line.expandtabs(4)), fg={"+": "green", "-": "red"}.get(line[0]))
    return not dry_run and (yes or not drafts.changed or click.confirm("Make this change?"))
