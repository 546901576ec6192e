"""Finds sessions by path or by id, and analyzes them or tells their story. Nothing else shows a transcript's text."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from agent_debrief.core.errors import DebriefError
from agent_debrief.core.settings import Settings
from agent_debrief.pipeline.ingest.discovery import discover, named_roots
from agent_debrief.pipeline.readers.sources import Source
from agent_debrief.queries.database import Database
from agent_debrief.queries.questions import maintenance, sessions
from agent_debrief.queries.questions.analysis import Analyses, analyses
from agent_debrief.queries.questions.sessions import Place
from agent_debrief.queries.questions.story import StoryRows, story_rows
from agent_debrief.workspace import Workspace

if TYPE_CHECKING:
    from agent_debrief.reports.sessions.story import Spot, Story

_SUFFIXES = (".jsonl", ".json", ".zst", ".gz", ".zip", ".db")


class NoSuchSessionError(DebriefError):
    """A name fits no session, or several."""


@contextmanager
def opened(
    workspace: Workspace, names: Sequence[str], piped: Sequence[Source] = (), hint: str | None = None
) -> Iterator[list[tuple[Database, bool]]]:
    """Gives the named sessions as they stand now, in databases that each say whether they were read from files.

    A path is read afresh, and needs no store. An id, or its start, is looked up in the store. If the store lacks it,
    or cannot be brought up to date, its file is read instead: the `hint`, or one under the roots.
    """
    paths, found = [_resolved(name) for name in names if is_path(name)], []
    with ExitStack() as held:
        if ids := [name for name in names if not is_path(name)]:
            why_stale, database, stored = _catch_up(workspace, ids), held.enter_context(workspace.open()), set()
            for place in (_located(workspace, database, name, hint) for name in ids):
                # Only the store can tell a fork's own work.
                if place.path and (
                    not place.all_paths or (why_stale and not place.is_fork and os.path.isfile(place.path))
                ):
                    paths.append(Path(place.path))
                else:
                    stored.add(place.session_id)
            if stored:
                if why_stale:
                    workspace.listener.tell(why_stale)
                workspace.warn_of_missing_work(database)
                found.append((database.of_sessions(stored), False))
        if paths or piped:
            from agent_debrief.pipeline.ingest.loose_files import read_loose

            batch = read_loose(list(dict.fromkeys(paths)), workspace.settings, piped)
            loose = Database.of_batch(batch, workspace.settings, workspace.scope, workspace.store)
            found.insert(0, (held.enter_context(loose), True))
        yield found


def analyze(
    workspace: Workspace, names: Sequence[str], piped: Mapping[str, bytes] = {}, hint: str | None = None
) -> Analyses:
    """Raises if there is nothing to judge. `piped` holds the content of those names that are pipes."""
    result, streams = Analyses([], []), [Source(name, piped=content) for name, content in piped.items()]
    with opened(workspace, [name for name in names if name not in piped], streams, hint) as databases:
        for database, is_from_files in databases:
            result.sessions.extend(analyses(database))
            result.ingest_problems.extend(maintenance.ingest_problems(database) if is_from_files else ())
    if not result.sessions:
        why = "".join(f": {problem.reason}" for problem in result.unread_first[:1])
        raise NoSuchSessionError(f"Found no session to analyze in {', '.join(names)}{why}.")
    return result


def analyze_one(workspace: Workspace, target: str, or_else: str) -> Analyses:
    """Analyzes exactly one session. `or_else` is what a caller who gave a folder of several could do."""
    result = analyze(workspace, [target])
    if len(result.sessions) > 1:
        raise DebriefError(f"{target} holds {len(result.sessions)} sessions: give one transcript, or {or_else}.")
    return result


def story_of(workspace: Workspace, name: str, spot: "Spot | None" = None) -> "Story":
    with opened(workspace, [name]) as [(database, is_from_files)]:
        if is_from_files:
            workspace.warn_of_missing_work(database)
        if len(sessions.ids(database)) > 1:
            raise DebriefError(f"{name} holds several sessions: give one transcript, or an id.")
        if not (rows := story_rows(database)):
            raise DebriefError(f"Found no session to show in {name}; `debrief analyze` says why.")
    return story_from(rows, workspace.settings, spot)


def rows_of(workspace: Workspace, session_id: str | None, hint: str | None = None) -> StoryRows | None:
    """Returns what a session's page stands on, whatever the filters; None if there is no such session."""
    if session_id and not is_path(session_id):
        with suppress(NoSuchSessionError), opened(workspace.under([]), [session_id], hint=hint) as [(database, _)]:
            return story_rows(database)
    return None


def story_from(rows: StoryRows, settings: Settings, spot: "Spot | None" = None) -> "Story":
    """Returns the story of these rows, with their transcripts' text unless the settings forbid that."""
    from agent_debrief.pipeline.ingest.texts import read_texts
    from agent_debrief.reports.sessions import story

    texts = read_texts(rows.paths, settings, rows.analysis.session_id) if settings.show_text else None
    return story.story_of(rows, texts, spot)


def locate(workspace: Workspace, name: str) -> Place | None:
    """Returns where a session is, in the store as it is or under the roots."""
    with suppress(NoSuchSessionError), workspace.under([]).open() as database:
        return _located(workspace, database, name, None)
    return None


def stored_place(database: Database, name: str) -> Place:
    """Returns the one stored session whose id starts with the name."""
    found = sessions.starting_with(database, name)
    if not found:
        where = f" in the store at {database.store.path}" if database.store else ""
        raise NoSuchSessionError(f"{name!r} is neither a file nor the id of a session{where}.")
    if len(found) > 1 and found[0].session_id != name:
        examples = " and ".join(place.session_id for place in found[:2])
        raise NoSuchSessionError(f"{len(found)} sessions start with {name!r}, such as {examples}: give more.")
    return found[0]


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


def is_path(target: str) -> bool:
    """Returns whether a target is meant as a path. If not, it is a session's id or the start of one."""
    looks_like = target.startswith((".", "~", "/")) or target.endswith(_SUFFIXES) or "\\" in target
    return looks_like or os.path.lexists(target) or os.path.exists(os.path.dirname(target))


def _resolved(target: str) -> Path:
    """Returns a path that exists, or the address of one session in a database."""
    path = Path(os.path.expanduser(target))
    return path.resolve() if os.path.isfile(path.parent) and discover([path.resolve()]) else named_roots([target])[0]


def _located(workspace: Workspace, database: Database, name: str, hint: str | None) -> Place:
    """Returns a stored session, or else one of which only a file is known."""
    try:
        return stored_place(database, name)
    except NoSuchSessionError:
        if file := hint if hint and os.path.isfile(hint) else file_of(workspace, name):
            return Place(name, str(file), [])
        raise


def _catch_up(workspace: Workspace, names: Sequence[str]) -> str | None:
    """Reads what is new, also in the named sessions' files outside the roots. Returns why not, if it cannot."""
    if not workspace.ingests:
        return None
    try:
        if why_stale := workspace.catch_up():
            return why_stale
        with workspace.open() as database:
            known = [place.all_paths for name in names for place in sessions.starting_with(database, name)[:1]]
        folders = workspace.folders
        outside = [file for file in map(Path, chain(*known)) if not any(map(file.is_relative_to, folders))]
        roots = [each for file in outside for each in (file, file.with_suffix("")) if each.exists()]
        return workspace.under(roots).catch_up() if roots else None
    except DebriefError as error:  # A root that has gone missing must not cost a person their review.
        return str(error)
