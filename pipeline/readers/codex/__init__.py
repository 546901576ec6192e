"""Reads Codex rollouts."""

import os
from pathlib import Path

from agent_debrief.pipeline.readers.sources import Locator

# A thread that is resumed or reverted may go on in a new file, whose name ends in an id of its own.
ROLLOUT_NAME = r"rollout-(?P<time>[\dT-]{19})-(?P<id>[0-9a-f-]{36})(?:_(?P<part>[\w-]+))?\.jsonl(?:\.zst|\.gz)?"
ROLLOUT_FOLDERS = ("sessions", "archived_sessions")
_XCODE_HOME = "Library/Developer/Xcode/CodingAssistant/codex"


def codex_home() -> Path:
    return Path(named).expanduser() if (named := os.environ.get("CODEX_HOME")) else Path.home() / ".codex"


def default_roots() -> list[Path]:
    """Returns the folders of rollouts: those in `CODEX_HOME`, or else in ~/.codex and in Xcode's own home for Codex."""
    homes = [codex_home()]
    if not os.environ.get("CODEX_HOME") and os.path.isdir(xcode := Path.home() / _XCODE_HOME):
        homes.append(xcode)
    return [home / folder for home in homes for folder in ROLLOUT_FOLDERS]


LOCATOR = Locator(default_roots, series=ROLLOUT_NAME, marks=rb'"session_meta"')
