"""Reads the events of GitHub Copilot CLI's sessions."""

import os
from collections.abc import Collection
from pathlib import Path

from agent_debrief.pipeline.readers.sources import Locator, Source

_SESSIONS = "session-state"


def default_roots() -> list[Path]:
    return [Path(os.environ.get("COPILOT_HOME") or Path.home() / ".copilot").expanduser() / _SESSIONS]


def _sources_in(file: Source) -> list[Source] | None:
    """Returns a session's events, if they lie in its folder."""
    if os.path.basename(os.path.dirname(os.path.dirname(file.path))) != _SESSIONS:
        return None
    from agent_debrief.pipeline.readers.copilot_cli import usage

    return usage.with_usage(file._replace(is_guess=False))


def _passes_over(folder: str, names: Collection[str]) -> list[str]:
    """Beside a session's events lie its checkpoints, and any files that the agent kept."""
    is_session = _SESSIONS in folder and os.path.basename(os.path.dirname(folder)) == _SESSIONS
    return [name for name in names if not name.startswith("events.jsonl")] if is_session else []


LOCATOR = Locator(
    default_roots, r"events\.jsonl", _sources_in, marks=rb'"copilotVersion"\s*:', passes_over=_passes_over
)
