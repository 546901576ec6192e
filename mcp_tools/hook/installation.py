"""Adds the hook to a client's settings file, or takes it out, and leaves all else as it was."""

import copy
import json
import re
import stat
from collections.abc import Collection
from pathlib import Path
from typing import Any

from agent_debrief.core import private_files
from agent_debrief.core.errors import DebriefError
from agent_debrief.mcp_tools.clients import Client
from agent_debrief.mcp_tools.hook.command_lines import fields_for, is_only_the_hook, words_of

_TIMEOUT_SECONDS = 30


def settings_path(client: Client, scope: str) -> Path:
    files = client.hook_files()
    if scope not in files:
        raise DebriefError(f"{client.title} has no {scope} settings; its scopes are {' and '.join(files)}.")
    return files[scope]


def edit(client: Client, path: Path, parts: Collection[str], words: list[str] | None) -> bool:
    """Sets these parts to run the command, or with None removes them. Returns whether the file changed."""
    command = fields_for(words, client.has_exec_form) if words else None
    target = path.resolve()  # A link to the file stays a link.
    content = target.read_bytes() if target.exists() else b""
    try:
        text = content.decode("utf-8-sig")
        before = json.loads(text.strip() or "{}")
        after = copy.deepcopy(before)
        for part in parts:
            for event, matcher in client.events[part].items():
                _set(after, event, matcher, command)
    except (ValueError, RecursionError) as error:
        raise DebriefError(f"Left {path} alone, since it cannot be parsed: {error}.") from error
    if after == before:
        return False
    indent = re.search(r'\n([ \t]+)"', text)
    text = json.dumps(after, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
    mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else None
    target.parent.mkdir(parents=True, exist_ok=True)
    # A lone surrogate goes back to being the escape that it was read from.
    written = text.replace("\n", "\r\n" if b"\r\n" in content else "\n").encode(errors="backslashreplace")
    private_files.replace(target, written, 0o666 if mode is None else mode)
    if mode is not None:
        target.chmod(mode)  # The umask may have narrowed it.
    return True


def _set(settings: Any, event: str, matcher: dict[str, str], command: dict[str, Any] | None) -> None:
    hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
    groups = hooks.get(event, []) if isinstance(hooks, dict) else None
    if hooks is None or not isinstance(groups, list):
        raise ValueError(f"`hooks.{event}` is not where or what the client expects")
    ours = [
        (group, handler) for group in groups for handler in handlers_in(group) if is_only_the_hook(words_of(handler))
    ]
    if command and ours:
        _, kept = ours.pop(0)  # Its place, its matcher and its timeout may be the user's choice.
        kept.update(command)
        if "args" not in command:
            kept.pop("args", None)
    elif command:
        groups.append({**matcher, "hooks": [{"type": "command", **command, "timeout": _TIMEOUT_SECONDS}]})
        settings["hooks"] = hooks | {event: groups}
    for group, handler in ours:
        group["hooks"] = [each for each in group["hooks"] if each is not handler]
        if not group["hooks"]:
            groups.remove(group)
    if ours and not groups:
        del hooks[event]
        if not hooks:
            del settings["hooks"]


def handlers_in(group: object) -> list[Any]:
    """Returns the handlers of one matcher's group, whatever shape the user gave it."""
    handlers = group.get("hooks") if isinstance(group, dict) else None
    return handlers if isinstance(handlers, list) else []
