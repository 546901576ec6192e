"""Reads Gemini CLI's chats."""

import os
from collections.abc import Collection
from pathlib import Path

from agent_debrief.pipeline.readers.sources import Locator, Source

_PROJECTS = os.path.join("", ".gemini", "tmp")


def default_roots() -> list[Path]:
    return [Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()).expanduser() / _PROJECTS]


def _sources_in(file: Source) -> list[Source] | None:
    """Returns the file as a source if it lies in a `chats` folder."""
    return [file] if os.path.basename(os.path.dirname(file.path)) == "chats" else None


def _passes_over(folder: str, names: Collection[str]) -> list[str]:
    """Beside a project's chats lie its checkpoints, logs and saved tool outputs."""
    is_project = _PROJECTS in folder and os.path.dirname(folder).endswith(_PROJECTS)
    return [name for name in names if name != "chats"] if is_project else []


LOCATOR = Locator(
    default_roots,
    r"session-.*\.json",
    _sources_in,
    marks=rb'"projectHash"\s*:|"lastUpdated"\s*:[^{]*"messages"',
    passes_over=_passes_over,
)
