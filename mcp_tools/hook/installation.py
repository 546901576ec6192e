"""The edits that add the hook to a client's settings, or take it out."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from agent_debrief.core.errors import DebriefError
from agent_debrief.mcp_tools.clients import Client
from agent_debrief.mcp_tools.hook.command_lines import fields_for, is_only_the_hook, words_of
from agent_debrief.pipeline.changes.drafts import Drafts
from agent_debrief.pipeline.changes.edits import Edit, Setting

_TIMEOUT_SECONDS = {"SessionEnd": 3}  # Codex allows no more.
_USUAL_TIMEOUT_SECONDS = 30


def settings_path(client: Client, scope: str) -> Path:
    files = client.hook_files()
    if scope not in files:
        raise DebriefError(f"{client.title} has no {scope} settings; its scopes are {' and '.join(files)}.")
    return files[scope]


def install(client: Client, path: Path, parts: Collection[str], words: list[str], drafts: Drafts) -> list[Edit]:
    """Sets these parts to run the command, once for each event."""
    command, edits = fields_for(words, client.has_exec_form), list[Edit]()
    for event, matcher in (each for part in parts for each in client.events[part].items()):
        ours = list(_ours(path, event, drafts))
        _remove(ours[1:], drafts)
        if not ours:
            handler = {"type": "command", **command, "timeout": _TIMEOUT_SECONDS.get(event, _USUAL_TIMEOUT_SECONDS)}
            edits.append(Setting(str(path), ("hooks", event), {**matcher, "hooks": [handler]}, True).make(drafts))
            continue
        key, handler, _ = ours[0]  # Its place, its matcher and its timeout may be the user's choice.
        if (new := {name: value for name, value in handler.items() if name != "args"} | command) != handler:
            edits.append(Setting(str(path), key, new).make(drafts))
    return edits


def uninstall(client: Client, path: Path, parts: Collection[str], drafts: Drafts) -> None:
    for event in (each for part in parts for each in client.events[part]):
        _remove(list(_ours(path, event, drafts)), drafts)


def handlers_in(group: object) -> list[Any]:
    """Returns the handlers of one matcher's group, whatever shape the user gave it."""
    handlers = group.get("hooks") if isinstance(group, dict) else None
    return handlers if isinstance(handlers, list) else []


def _ours(path: Path, event: str, drafts: Drafts) -> Iterator[tuple[tuple[str | int, ...], dict[str, Any], Setting]]:
    """Yields each handler that is only the hook: its key, itself, and the edit that would have added it."""
    hooks = drafts.of(path).data().get("hooks", {})
    if not isinstance(hooks, dict) or not isinstance(groups := hooks.get(event, []), list):
        raise drafts.of(path).refusal(f"it cannot be parsed: `hooks.{event}` is not where or what the client expects")
    for number, group in enumerate(groups):
        key = ("hooks", event, number, "hooks")
        for position, handler in enumerate(handlers := handlers_in(group)):
            if is_only_the_hook(words_of(handler)):
                is_alone = all(is_only_the_hook(words_of(each)) for each in handlers) and position == 0
                added = (key[:2], group | {"hooks": [handler]}) if is_alone else (key, handler)
                yield (*key, position), handler, Setting(str(path), added[0], added[1], is_item=True)


def _remove(handlers: list[tuple[tuple[str | int, ...], dict[str, Any], Setting]], drafts: Drafts) -> None:
    for *_, added in reversed(handlers):
        added.undo(drafts)
