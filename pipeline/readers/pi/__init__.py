"""Reads Pi's sessions."""

import os
from pathlib import Path

from agent_debrief.pipeline.readers.sources import Locator


def default_roots() -> list[Path]:
    own = Path(os.environ.get("PI_CODING_AGENT_DIR") or Path.home() / ".pi" / "agent").expanduser() / "sessions"
    moved = os.environ.get("PI_CODING_AGENT_SESSION_DIR")
    return [own, Path(moved).expanduser()] if moved else [own]


LOCATOR = Locator(default_roots, marks=rb'"type"\s*:\s*"session"[^{}]*"cwd"')
