"""`debrief forget`."""

import click

from agent_debrief.cli import options
from agent_debrief.cli.output import print_json, tell
from agent_debrief.core import words
from agent_debrief.core.errors import DebriefError
from agent_debrief.pipeline.reviews.ledger import Ledger
from agent_debrief.queries.questions.sessions import Session
from agent_debrief.workspace import Workspace, forgetting

_SHOWN = 10


@click.command()
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option("--project", metavar="PATH", help="The sessions of this project: its path, or its folder's name.")
@click.option(
    "--older-than", metavar="WHEN", help="The sessions that ended before this date (2026-01-31) or age (90d)."
)
@click.option("--delete-reviews/--keep-reviews", default=None, help="What becomes of their reviews.  [default: ask]")
@options.yes
@options.zone
@options.no_ingest
@options.as_json
@options.workspace
def forget(
    workspace: Workspace,
    ids: tuple[str, ...],
    older_than: str | None,
    delete_reviews: bool | None,
    yes: bool,
    as_json: bool,
) -> None:
    """Remove sessions from the store's files and from its reports, for good.

    No later ingest, import or fork brings them back. The transcripts themselves are left alone. Given several ways
    to choose, it takes the sessions that fit all of them.

    \b
    Examples:
      debrief forget 4f2a91c0
      debrief forget --older-than 365d --keep-reviews --yes
    """
    if not ids and older_than is None and not workspace.scope.filters:
        raise click.UsageError("Name the sessions: by ID, with --project or with --older-than.")
    chosen = forgetting.choose(workspace, ids, older_than)
    session_ids = [session.session_id for session in chosen]
    reviews = Ledger(workspace.store).of_sessions(session_ids) if chosen else []
    if chosen:
        delete_reviews = _confirm(chosen, len(reviews), delete_reviews, yes)
        forgetting.forget(workspace, session_ids, delete_reviews=delete_reviews)
    deleted = len(reviews) if delete_reviews else 0
    if as_json:
        print_json({"session_ids": session_ids, "reviews_deleted": deleted, "reviews_kept": len(reviews) - deleted})
    elif chosen:
        click.echo(
            f"Forgot {words.counted(len(chosen), 'session')}"
            + (f" and {words.counted(deleted, 'review')}." if deleted else ".")
        )
    else:
        click.echo("No session matches; nothing was forgotten.")


def _confirm(chosen: list[Session], reviews: int, delete_reviews: bool | None, yes: bool) -> bool:
    """Returns whether the reviews go too."""
    undecided = bool(reviews) and delete_reviews is None
    if yes and undecided:
        raise DebriefError(
            f"These sessions have {words.counted(reviews, 'review')}: add --delete-reviews or --keep-reviews."
        )
    if yes:
        return bool(delete_reviews)
    for session in chosen[:_SHOWN]:
        tell(f"{session.session_id}  {words.minute(session.ended_at)}  {session.project or ''}")
    if len(chosen) > _SHOWN:
        tell(f"and {len(chosen) - _SHOWN:,} more")
    try:
        click.confirm(f"Forget {words.counted(len(chosen), 'session')}? This cannot be undone.", abort=True, err=True)
        if undecided:
            return click.confirm(f"Also delete the {words.counted(reviews, 'linked review')}?", err=True)
    except click.Abort:
        raise DebriefError("Not confirmed, so nothing was forgotten; --yes skips the question.") from None
    return bool(delete_reviews)
