"""Lists sessions, loops and spend."""

from collections.abc import Sequence

from agent_debrief.queries import answers
from agent_debrief.queries.results import CostReport, Extent, Loop, Session
from agent_debrief.workspace import Workspace


def sessions(
    workspace: Workspace,
    *,
    include_subagents: bool = False,
    finding: str | None = None,
    sort: str = "recent",
    limit: int | None = None,
) -> list[Session]:
    """Returns the covered sessions, newest or largest first."""
    workspace.refresh()
    with workspace.open_for_figures() as database:
        if limit and not finding and sort == "recent":  # Only the sessions that can be shown need judging.
            database.restrict(answers.newest_session_ids(database, limit))
        return answers.sessions(database, include_subagents=include_subagents, finding=finding, sort=sort, limit=limit)


def loops(workspace: Workspace, kinds: Sequence[str], limit: int | None = None) -> list[Loop] | None:
    """Returns the loops of these kinds, or None if no session is covered."""
    workspace.refresh()
    with workspace.open_for_figures() as database:
        return answers.loops(database, kinds, limit) if answers.newest_session_ids(database, 1) else None


def extent(workspace: Workspace) -> Extent:
    """Returns what the store holds under the roots, whatever the filters."""
    with workspace.under(workspace.scope.roots).open() as database:
        return answers.extent(database)


def cost(workspace: Workspace, by: str, sort: str | None = None, limit: int | None = None) -> CostReport:
    workspace.refresh()
    with workspace.open_for_figures() as database:
        return answers.cost(database, by, sort, limit)
