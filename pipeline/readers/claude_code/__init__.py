"""Reads Claude Code transcripts."""

import os
from pathlib import Path


def default_roots() -> list[Path]:
    if named := os.environ.get("CLAUDE_CONFIG_DIR", "").strip():
        return [Path(folder.strip()).expanduser() / "projects" for folder in named.split(",") if folder.strip()]
    return [Path.home() / ".claude" / "projects", Path.home() / ".config" / "claude" / "projects"]
