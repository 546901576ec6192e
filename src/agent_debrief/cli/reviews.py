"""`debrief reviews` and its subcommands."""

import sys
from pathlib import Path
from typing import BinaryIO

import click

from agent_debrief.cli import demo, options
from agent_debrief.cli.output import print_json, tell
from agent_debrief.core import private_files
from agent_debrief.core.errors import DebriefError
from agent_debrief.core.words import counted
from agent_debrief.pipeline.reviews import exchange
from agent_debrief.pipeline.reviews.cards import Card, Review
from agent_debrief.pipeline.reviews.ledger import Ledger
from agent_debrief.pipeline.reviews.links import LIFETIME_SECONDS, Pending
from agent_debrief.queries.scope import parse_moment
from agent_debrief.reports.render import terminal
from agent_debrief.reports.reviews.document import SummaryText, listing
from agent_debrief.workspace import Workspace, sessions
from agent_debrief.workspace.reviews import covered, named, summary_of

_ROWS = 20
_job_type = click.option("--job-type", metavar="TYPE", help="Only this job type; `unknown` for those without one.")


class _ListsByDefault(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        is_bare = not args or (args[0].startswith("-") and args[0] not in ctx.help_option_names)
        return super().parse_args(ctx, ["list", *args] if is_bare else args)


@click.group(cls=_ListsByDefault)
def reviews() -> None:
    """Work with people's reviews of jobs. Without a command, lists them.

    \b
    Examples:
      debrief reviews request 4f2a91c0
      debrief reviews summary --demo
    """


@reviews.command("list")
@_job_type
@options.limit(_ROWS)
@demo.option
@options.listing
@options.workspace
def list_(workspace: Workspace, job_type: str | None, limit: int | None, as_json: bool, is_demo: bool) -> None:
    """List reviews, newest first.

    \b
    Example:
      debrief reviews list --job-type bug_fix --since 30d
    """
    found = covered(_chosen(workspace, is_demo), job_type)
    shown = found[: options.most_rows(limit, _ROWS, as_json)]
    if as_json:
        print_json(shown)
    elif shown:
        terminal.show(listing(shown, workspace.settings.zone))
    if not found:
        _explain_emptiness(workspace, job_type)
    elif len(shown) < len(found):
        tell(f"There are {len(found) - len(shown):,} more; --limit 0 shows all.")


@reviews.command()
@_job_type
@demo.option
@options.listing
@options.workspace
def summary(workspace: Workspace, job_type: str | None, as_json: bool, is_demo: bool) -> None:
    """Set the ratings, and an eval's rewards, beside the sessions' measurements.

    \b
    Example:
      debrief reviews summary --project storefront
    """
    result = summary_of(_chosen(workspace, is_demo), job_type)
    if as_json:
        print_json(result)
    elif result.count or result.trials:
        terminal.show(SummaryText(result).document())
    if not (result.count or result.trials):
        _explain_emptiness(workspace, job_type)


@reviews.command()
@click.argument("target", metavar="PATH_OR_ID")
@click.option("--job-type", metavar="TYPE", help="Any short text, such as bug_fix.  [default: asked on the form]")
@options.no_ingest
@options.as_json
@options.workspace
def request(workspace: Workspace, target: str, job_type: str | None, as_json: bool) -> None:
    """Print a link at which to review a session.

    A background process serves it until it is used, or for 24 hours.

    \b
    Example:
      debrief reviews request 4f2a91c0
    """
    from agent_debrief.review_server.daemon import new_link

    [session] = sessions.analyze_one(workspace, target, or_else="an id").sessions
    card = Card.of_session(session.session_id, job_type)
    link, _ = new_link(workspace.store, Pending(card, session.session.path))
    if as_json:
        print_json({"review_id": card.review_id, "rating_url": link, "expires_in_seconds": LIFETIME_SECONDS})
    else:
        click.echo(link)


@reviews.command()
@click.argument("file", default="-", type=click.Path(dir_okay=False, allow_dash=True))
@_job_type
@demo.option
@options.filters
@options.no_ingest
@options.workspace
def export(workspace: Workspace, file: str, job_type: str | None, is_demo: bool) -> None:
    """Write reviews as JSON lines, to FILE or to stdout.

    \b
    Example:
      debrief reviews export reviews.jsonl
    """
    found = covered(_chosen(workspace, is_demo), job_type)
    lines, path = exchange.to_lines(reversed(found)), Path(file).expanduser()
    if file == "-":
        sys.stdout.buffer.write(lines)
    elif path.exists() and not _is_export(path):
        raise DebriefError(f"Will not overwrite {path}, which is not an export of reviews.")
    elif not path.parent.is_dir():
        raise DebriefError(f"No such folder: {path.parent}")
    else:
        private_files.replace(path.resolve(), lines)
        tell(f"Wrote {counted(len(found), 'review')} to {path}.")


@reviews.command("import")
@click.argument("files", nargs=-1, required=True, metavar="FILE...", type=click.File("rb"))
@options.workspace
def import_(workspace: Workspace, files: tuple[BinaryIO, ...]) -> None:
    """Add the reviews in exports, all or none.

    Also reads Agent Performance Review's reviews.jsonl. A review that is already here is passed over.

    \b
    Example:
      debrief reviews import reviews.jsonl
    """
    found = [review for file in files for review in exchange.from_lines(file.read(), getattr(file, "name", "stdin"))]
    new = Ledger(workspace.store).save_all(found)
    click.echo(f"Imported {counted(new, 'review')}; {len(found) - new:,} already here.")


@reviews.command()
@click.argument("review_ids", nargs=-1, required=True, metavar="REVIEW_ID...")
@options.yes
@options.workspace
def delete(workspace: Workspace, review_ids: tuple[str, ...], yes: bool) -> None:
    """Delete reviews for good.

    The start of a review's id will do, and so will that of its session's. The sessions can then be reviewed again.

    \b
    Example:
      debrief reviews delete checkout-fix-2
    """
    found = named(workspace, review_ids)
    _confirm(found, yes)
    click.echo(f"Deleted {counted(Ledger(workspace.store).delete(each.review_id for each in found), 'review')}.")


@reviews.command()
@click.option("--older-than", required=True, metavar="WHEN", help="An age (90d) or a date (2026-01-31).")
@click.option("--dry-run", is_flag=True, help="Only count them.")
@options.yes
@options.zone
@options.workspace
def prune(workspace: Workspace, older_than: str, dry_run: bool, yes: bool) -> None:
    """Delete old reviews for good.

    \b
    Example:
      debrief reviews prune --older-than 90d
    """
    before, ledger = parse_moment(older_than, workspace.settings.zone), Ledger(workspace.store)
    found = [each for each in ledger.reviews() if each.recorded_at < before]
    if dry_run:
        click.echo(f"Would delete {counted(len(found), 'review')}.")
    else:
        _confirm(found, yes)
        click.echo(f"Deleted {counted(ledger.prune(before), 'review')}.")


def _confirm(found: list[Review], yes: bool) -> None:
    """Asks before reviews are deleted, but only in a terminal: a script has no one to answer."""
    if yes or not found or not _has_terminal():
        return
    for review in found[:_ROWS]:
        tell(f"{review.review_id}  {review.recorded_at:%Y-%m-%d}  {(review.task or '')[:80]}")
    try:
        click.confirm(f"Delete {counted(len(found), 'review')}? This cannot be undone.", abort=True, err=True)
    except click.Abort:
        raise DebriefError("Not confirmed, so nothing was deleted.") from None


def _has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def _chosen(workspace: Workspace, is_demo: bool) -> Workspace:
    return demo.reviewed_workspace(workspace) if is_demo else workspace


def _is_export(path: Path) -> bool:
    try:
        return path.is_file() and exchange.from_lines(path.read_bytes(), str(path)) is not None
    except DebriefError:
        return False


def _explain_emptiness(workspace: Workspace, job_type: str | None) -> None:
    is_narrowed = workspace.scope.is_narrowed or job_type
    tell(
        "No review matches these filters." if is_narrowed else "There is no review yet; `debrief serve` asks for some."
    )
