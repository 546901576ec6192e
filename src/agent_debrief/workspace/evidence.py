"""Finds a session by its id and measures it as it stands now, whether or not it was ever ingested."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec

from agent_debrief.core.errors import DebriefError
from agent_debrief.pipeline.ingest.discovery import discover
from agent_debrief.pipeline.reviews.cards import Measurements
from agent_debrief.queries import answers
from agent_debrief.queries.database import Database
from agent_debrief.queries.results import Analysis
from agent_debrief.workspace import Workspace, analysis

T = TypeVar("T")


class Located(NamedTuple):
    session_id: str
    path: str | None  # None if only the store still has it.
    is_fork: bool | None  # None if the store does not have it yet.
    repository: str | None = None


def file_of(workspace: Workspace, session_id: str) -> Path | None:
    """Returns the newest transcript that is named after this session, as the runtimes name theirs."""
    if not re.fullmatch(r"[\w-]{1,150}", session_id):
        return None
    name = re.compile(rf"(?:rollout-[\dT-]{{20}})?{session_id}(?:_[\w-]+)?\.jsonl(?:\.zst)?")
    found = [file for root in workspace.folders for file in root.glob(f"*/{session_id}.jsonl") if file.is_file()] or [
        Path(file.path)
        for file in discover(workspace.folders)
        if not file.error and name.fullmatch(os.path.basename(file.path))
    ]
    return max(found, key=lambda file: file.stat().st_mtime, default=None)


def locate(workspace: Workspace, id_or_start: str, path: str | None = None) -> Located | None:
    """Finds a session in the store or under the roots, whatever the filters. A `path` that exists saves the search."""
    stored = _stored(workspace, id_or_start) if workspace.store.exists() else None
    found = stored or Located(id_or_start, None, None)
    file = next(filter(os.path.isfile, filter(None, [path, found.path])), None) or file_of(workspace, found.session_id)
    return found._replace(path=str(file) if file else None) if file or stored else None


def evidence_of(workspace: Workspace, id_or_start: str | None, path: str | None = None) -> Analysis | None:
    return measured(workspace, id_or_start, path, _analysis)


def measurements_of(evidence: Analysis | None) -> Measurements | None:
    """Returns the figures that are saved with a review."""
    return msgspec.convert(evidence.session, Measurements, from_attributes=True) if evidence else None


def measured(
    workspace: Workspace, id_or_start: str | None, path: str | None, measure: Callable[[Database, str], T | None]
) -> T | None:
    """Measures a session: from its files while they exist, except that only the store can tell a fork's own work."""
    if id_or_start is None:
        return None
    found = locate(workspace, id_or_start, path)
    if found is None or found.is_fork is None:
        with suppress(DebriefError):  # A root that has gone missing must not cost a person their review.
            workspace.refresh()
        found = locate(workspace, id_or_start, path)
    if found is None:
        return None
    if found.path and found.is_fork:
        file = Path(found.path)
        workspace.under(each for each in (file, file.with_suffix("")) if each.exists()).refresh()
    elif found.path:
        with analysis.of_files(workspace.under([]), [Path(found.path)]) as database:
            database.restrict([found.session_id], found.repository)
            if fresh := measure(database, found.session_id):
                return fresh
    with workspace.under([]).open() as database:
        database.restrict([found.session_id])
        return measure(database, found.session_id)


def _stored(workspace: Workspace, id_or_start: str) -> Located | None:
    with workspace.under([]).open() as database:
        try:
            session_id = answers.resolve_session(database, id_or_start)
        except DebriefError:
            return None
        sql = """
            SELECT (session_id, path, inherited_calls > 0, repository) FROM steps.scoped_transcripts
            WHERE transcript_id = ?
        """
        # Of some sessions, only subagents were ever seen.
        return next(iter(database.column(sql, Located, [session_id])), Located(session_id, None, False))


def _analysis(database: Database, _session_id: str) -> Analysis | None:
    found = answers.analyses(database, answers.sessions(database))
    return found[0] if found else None
