"""Finds what to change."""

from agent_debrief.reports.fixes import Fixes, find_fixes
from agent_debrief.workspace import Workspace


def fixes_in(workspace: Workspace, limit: int | None = None) -> Fixes:
    workspace.refresh()
    with workspace.open_for_figures() as database:
        return find_fixes(database, limit)
