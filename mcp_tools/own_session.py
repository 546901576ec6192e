"""Works out which transcript, and which repository, is the caller's own."""

import os
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

import msgspec

from agent_debrief.core.errors import DebriefError
from agent_debrief.mcp_tools.tail import last_lines
from agent_debrief.pipeline.ingest.discovery import discover
from agent_debrief.pipeline.readers.paths import project_of
from agent_debrief.pipeline.readers.registry import read_source
from agent_debrief.queries.dimensions import FILTERS
from agent_debrief.queries.questions.evidence import runtime_of
from agent_debrief.queries.questions.sessions import repository_of
from agent_debrief.workspace import Workspace
from agent_debrief.workspace.sessions import file_of

# A caller's transcript has just been written to: it holds the prompt that led to the call.
_ACTIVE_MINUTES = 15
_NAMED = 5
_WAIT_SECONDS = 2.0  # Claude Code writes a call to the transcript about 0.4 s after it has sent it.
_NEWEST_FILES = 50
_TAIL_BYTES = 2**21


class Caller(NamedTuple):
    """How the client names the agent that makes a call."""

    session_id: str | None = None  # Codex gives this.
    call_id: str | None = None  # Claude Code gives this.

    @classmethod
    def named_in(cls, meta: Mapping[str, object]) -> Self:
        """Returns the caller that a request's `_meta` names."""
        given = meta.get("sessionId") or meta.get("threadId"), meta.get("claudecode/toolUseId")
        return cls(
            *(each if isinstance(each, str) and each.isascii() and 0 < len(each) < 200 else None for each in given)
        )


UNNAMED = Caller()


class Own(NamedTuple):
    path: Path
    note: str


def own_session(workspace: Workspace, caller: Caller) -> Own:
    """Returns the caller's transcript, with a sentence on how it was found. Raises if that is not known."""
    if caller.session_id:
        path = _transcript_of(workspace, caller.session_id)
        return Own(path, f"Your session is {caller.session_id}, according to your client.")
    if caller.call_id and (holder := _session_holding(workspace, caller.call_id)):
        return Own(holder, f"Your session is {holder.stem}, whose transcript holds this call.")
    session_id = os.environ.get("CLAUDE_CODE_SESSION_ID", "").strip()
    path, note = _named(workspace, session_id) if session_id else _only_active(workspace)
    doubt = " No transcript holds this call, so this may be another session than yours." if caller.call_id else ""
    return Own(path, note + doubt)


def own_repository(workspace: Workspace, caller: Caller) -> str:
    """Returns the repository of the caller's session as the store names it, or else that of the working folder."""
    path = None
    with suppress(DebriefError):
        path = str(own_session(workspace, caller).path) if caller != UNNAMED else None
    with workspace.under([]).open() as database:
        # The store's name for it also follows the settings, and what other sessions in the folder recorded.
        known = repository_of(database, path, caller.session_id) or database.repository_at(_working_folder())
    return known or FILTERS["repository"].parse(_working_folder())


def own_runtime(workspace: Workspace, caller: Caller) -> str:
    """Returns the caller's runtime, by the way in which it names itself, or else by its session. Raises if unknown."""
    if caller != UNNAMED:
        return "codex" if caller.session_id else "claude-code"
    if os.environ.get("CLAUDE_PROJECT_DIR"):
        return "claude-code"
    runtime = None
    with workspace.under([]).open() as database, suppress(DebriefError):
        runtime = runtime_of(database, str(own_session(workspace, caller).path))
    if not runtime:
        raise DebriefError("Your client does not say which session is yours, so no transcript's text is given.")
    return runtime


def _working_folder() -> str:
    return os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd()


def _transcript_of(workspace: Workspace, session_id: str) -> Path:
    if path := file_of(workspace, session_id):
        return path
    roots = ", ".join(map(str, workspace.folders))
    raise DebriefError(
        f"Found no transcript of your session {session_id} under {roots}; pass `path`. If your client keeps its files "
        "elsewhere, the user should pass that folder on to this server: `debrief doctor` says how."
    )


class _Record(msgspec.Struct, rename="camel"):
    session_id: str


def _session_holding(workspace: Workspace, call_id: str) -> Path | None:
    """Returns the main transcript of the session in which some agent has just made this call."""
    quoted, deadline = f'"{call_id}"'.encode(), time.monotonic() + _WAIT_SECONDS
    searched: set[tuple[str, str]] = set()
    while True:
        files = [file for file in discover(workspace.folders) if not file.error]
        for file in sorted(files, key=lambda file: _age_of(file.path))[:_NEWEST_FILES]:
            if (file.path, file.stamp) not in searched and (found := _session_in(workspace, file.path, quoted)):
                return found
            searched.add((file.path, file.stamp))
        if time.monotonic() > deadline:
            return None
        time.sleep(0.1)


def _session_in(workspace: Workspace, path: str, quoted_id: bytes) -> Path | None:
    with suppress(OSError):
        for line in last_lines(path, quoted_id, _TAIL_BYTES):
            if not os.path.basename(path).startswith("agent-"):
                return Path(path)
            with suppress(ValueError, RecursionError):
                return file_of(workspace, msgspec.json.decode(line, type=_Record).session_id)
    return None


def _only_active(workspace: Workspace) -> Own:
    project = project_of(_working_folder())
    active = _active_in(workspace, project)
    which = f"of {project} written to in the last {_ACTIVE_MINUTES} minutes"
    if len(active) > 1:
        named = ", ".join(sorted(active)[:_NAMED]) + (", …" if len(active) > _NAMED else "")
        raise DebriefError(f"Your session is ambiguous: there are {len(active)} {which} ({named}); pass one as `path`.")
    if not active:
        raise DebriefError(f"Cannot tell which session is yours: there is none {which}; pass `path`.")
    [(session_id, path)] = active.items()
    return Own(path, f"Took {session_id} for your session, as the only one {which}.")


def _named(workspace: Workspace, session_id: str) -> Own:
    path = _transcript_of(workspace, session_id)
    note = f"Your session is {session_id}, according to CLAUDE_CODE_SESSION_ID."
    # The variable was set when this server started, and the runtime may since have moved on to another session.
    if not _is_active(path) and (newer := next(filter(_is_active, path.parent.glob("*.jsonl")), None)):
        note += f" It has been idle, while {newer.stem} is active; if that one is yours, pass it as `path`."
    return Own(path, note)


def _active_in(workspace: Workspace, project: str) -> dict[str, Path]:
    found: dict[str, Path | None] = {}
    for file in discover(workspace.folders):
        if not file.error and _is_active(Path(file.path)):
            for transcript in (reading.transcript for reading in read_source(file, workspace.settings).readings):
                if transcript.project != project:
                    continue
                if transcript.parent_id is None:
                    found[transcript.transcript_id] = Path(file.path)
                else:  # A main agent writes nothing while it waits for a subagent.
                    found.setdefault(transcript.parent_id, None)
    return {key: path for key, known in found.items() if (path := known or file_of(workspace, key))}


def _is_active(path: Path) -> bool:
    return _age_of(path) < _ACTIVE_MINUTES * 60


def _age_of(path: str | Path) -> float:
    """Returns the seconds since a file was written to."""
    with suppress(OSError):
        return time.time() - os.stat(path).st_mtime
    return float("inf")
