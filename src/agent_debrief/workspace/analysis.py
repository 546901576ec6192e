"""Analyzes sessions that are given by path or by id."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from agent_debrief.core.errors import DebriefError
from agent_debrief.pipeline.ingest.discovery import discover, named_roots
from agent_debrief.pipeline.readers.sources import Source
from agent_debrief.queries import answers
from agent_debrief.queries.database import Database
from agent_debrief.queries.results import Analyses
from agent_debrief.workspace import Workspace

_SUFFIXES = (".jsonl", ".json", ".zst", ".gz", ".zip", ".db")


def is_path(target: str) -> bool:
    """Returns whether a target is meant as a path. If not, it is a session's id or the start of one."""
    looks_like = target.startswith((".", "~", "/")) or target.endswith(_SUFFIXES) or "\\" in target
    return looks_like or os.path.lexists(target) or os.path.exists(os.path.dirname(target))


def of_files(workspace: Workspace, paths: Sequence[Path], piped: Sequence[Source] = ()) -> Database:
    """Returns a database of these files and their subagents', read now."""
    from agent_debrief.pipeline.ingest.loose_files import read_loose

    batch = read_loose(paths, workspace.settings, piped)
    return Database.of_batch(batch, workspace.settings, workspace.scope, workspace.store)


def analyze(workspace: Workspace, targets: Sequence[str], piped: Mapping[str, bytes] | None = None) -> Analyses:
    """Analyzes paths afresh, without the store, and looks ids up in it. Raises if there is nothing to judge.

    `piped` holds the content of those targets that are pipes.
    """
    result = Analyses([], [])
    streams = [Source(name, piped=content) for name, content in (piped or {}).items()]
    others = [target for target in targets if target not in (piped or ())]
    paths = list(dict.fromkeys(resolved(target) for target in others if is_path(target)))
    if paths or streams:
        with of_files(workspace, paths, piped=streams) as database:
            result.sessions.extend(answers.analyses(database, answers.sessions(database)))
            result.ingest_problems.extend(answers.ingest_problems(database))
    if prefixes := [target for target in others if not is_path(target)]:
        workspace.refresh()
        with workspace.open() as database:
            database.restrict([answers.resolve_session(database, prefix) for prefix in prefixes])
            result.sessions.extend(answers.analyses(database, answers.sessions(database)))
    if not result.sessions:
        problems = result.unread_first
        why = f": {problems[0].reason}" if problems else ""
        raise DebriefError(f"Found no session to analyze in {', '.join(targets)}{why}.")
    return result


def resolved(target: str) -> Path:
    """Returns a path that exists, or the address of one session in a database."""
    path = Path(os.path.expanduser(target))
    return path.resolve() if os.path.isfile(path.parent) and discover([path.resolve()]) else named_roots([target])[0]


def analyze_one(workspace: Workspace, target: str, or_else: str) -> Analyses:
    """Analyzes exactly one session. `or_else` is what a caller who gave a folder of several could do."""
    result = analyze(workspace, [target])
    if len(result.sessions) > 1:
        raise DebriefError(f"{target} holds {len(result.sessions)} sessions: give one transcript, or {or_else}.")
    return result
