"""Reads OpenCode's sessions: from its database, from the tree of files that older versions keep, or from an export."""

import os
from collections.abc import Collection
from pathlib import Path

from agent_debrief.pipeline.readers.opencode import tree
from agent_debrief.pipeline.readers.sources import Locator, Source

NAME = "opencode"


def default_roots() -> list[Path]:
    folder = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / NAME
    named = os.environ.get("OPENCODE_DB")
    return [folder, folder / os.path.expanduser(named)] if named and named != ":memory:" else [folder]


def _sources_in(file: Source) -> list[Source] | None:
    if tree.holds(file.path):
        return [tree.source_of(file)._replace(runtime=NAME)]
    if file.path.endswith(".json"):
        return None
    from agent_debrief.pipeline.readers.opencode import database

    sources = database.sources_in(file)
    return sources and [source._replace(runtime=NAME) for source in sources]


def _passes_over(folder: str, names: Collection[str]) -> list[str]:
    """Its folder also holds logins, logs and snapshots of projects. Messages and parts are read with their session."""
    if folder.endswith("storage") and "session" in names and "message" in names:
        return [name for name in names if name != "session"]
    if folder.endswith(NAME) and ("storage" in names or "snapshot" in names or "opencode.db" in names):
        return [name for name in names if name in _BULK]
    return []


_BULK = {"snapshot", "log", "bin", "tool-output", "worktree", "repos", "plans", "project", "delegations"}

LOCATOR = Locator(
    default_roots,
    r"opencode.*\.db|ses_\w+\.json",
    _sources_in,
    marks=rb'"id"\s*:\s*"ses_',
    passes_over=_passes_over,
)
