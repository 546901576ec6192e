"""The clients that can run the hook: where they keep their settings, and which events each part needs."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from agent_debrief.mcp_tools.hook.event import SHELLS
from agent_debrief.pipeline.readers.claude_code import config_folders
from agent_debrief.pipeline.readers.codex import codex_home

SCOPES = ("user", "project", "local")
# Each moves Debrief's files or the transcripts. Codex passes a server only those that its entry lists.
PASSED_ON = ("CODEX_HOME", "CLAUDE_CONFIG_DIR", "DEBRIEF_STORE", "DEBRIEF_SETTINGS", "XDG_DATA_HOME", "XDG_CONFIG_HOME")


class Client(NamedTuple):
    title: str
    hook_files: Callable[[], dict[str, Path]]  # By scope.
    events: dict[str, dict[str, dict[str, str]]]  # For each part, its events and their matchers.
    has_exec_form: bool  # Whether a handler can give its arguments as a list, which no shell reads.
    servers: Callable[[], tuple[Path, str]]  # The person's own file of MCP servers, and their key in it.
    server_fields: dict[str, object]
    after_install: str | None = None


CLIENTS = {
    "claude-code": Client(
        "Claude Code",
        lambda: {
            "user": config_folders()[0] / "settings.json",
            "project": Path.cwd() / ".claude" / "settings.json",
            "local": Path.cwd() / ".claude" / "settings.local.json",
        },
        {
            "loops": {
                "PostToolUse": {"matcher": "|".join(SHELLS)},  # Only a shell call can succeed and still have failed.
                "PostToolUseFailure": {"matcher": "*"},
                "PostToolBatch": {},  # An edit that fails its validation has no other event.
            },
            "review": {"Stop": {}},
            "history": {"SessionStart": {}, "SessionEnd": {}},
        },
        has_exec_form=True,
        servers=lambda: (
            (config_folders()[0] if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json",
            "mcpServers",
        ),
        server_fields={"type": "stdio"},
    ),
    "codex": Client(
        "Codex",
        lambda: {"user": codex_home() / "hooks.json", "project": Path.cwd() / ".codex" / "hooks.json"},
        {
            # A patch that fails has no event afterwards, so the hook looks before the next one.
            "loops": {"PostToolUse": {"matcher": "Bash"}, "PreToolUse": {"matcher": "apply_patch"}},
            "review": {"Stop": {}},
            "history": {"SessionStart": {}, "SessionEnd": {}},
        },
        has_exec_form=False,
        servers=lambda: (codex_home() / "config.toml", "mcp_servers"),
        server_fields={"env_vars": list(PASSED_ON)},
        after_install="Codex skips new or changed hooks until you trust them, once: start `codex` and open /hooks.",
    ),
}
