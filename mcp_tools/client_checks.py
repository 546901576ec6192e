"""Finds where the clients' settings start Debrief, and what is doubled, incomplete or points nowhere.

It reads the user's settings and this folder's, and changes and runs nothing.
"""

import json
import os
import re
import shutil
import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from agent_debrief.core.words import listed
from agent_debrief.mcp_tools.clients import CLIENTS, PASSED_ON
from agent_debrief.mcp_tools.hook.command_lines import starts, words_of
from agent_debrief.mcp_tools.hook.installation import handlers_in
from agent_debrief.pipeline.readers.codex import codex_home
from agent_debrief.reports.doctor.diagnosis import HOOK_PARTS, PARTS, ClientSetup, Installed, Part


def examine_clients() -> list[ClientSetup]:
    return [examine(runtime) for runtime in CLIENTS]


def doubled_hooks(runtime: str) -> list[str]:
    """Returns a sentence for each part of the hook that this client would run more than once."""
    return list(_doubled(examine(runtime), HOOK_PARTS))


def examine(runtime: str) -> ClientSetup:
    setup = ClientSetup(runtime)
    (_examine_codex if runtime == "codex" else _examine_claude_code)(setup)
    setup.faults += [*_doubled(setup, PARTS), *_pointing_nowhere(setup)]
    return setup


def _examine_claude_code(setup: ClientSetup) -> None:
    plugins: dict[str, Path | None] = {}
    switched_off = None
    # The narrower scopes come later, and overrule the wider ones.
    for path, settings in _read_all(setup, *CLIENTS[setup.runtime].hook_files().values()):
        _add_hooks(setup, path, settings)
        named = _table(settings, "enabledPlugins").items()
        plugins |= {name: path if is_on else None for name, is_on in named if name.startswith("debrief@")}
        if "disableAllHooks" in settings:
            switched_off = path if settings["disableAllHooks"] else None
    for path in filter(None, plugins.values()):
        setup.installed += [Installed(part, str(path), "debrief", is_plugin=True) for part in PARTS]
    if switched_off and setup.installed:
        setup.faults.append(f"No hook runs, since {switched_off} sets `disableAllHooks`.")

    user_file = CLIENTS[setup.runtime].servers()[0]
    files = dict(_read_all(setup, user_file, Path.cwd() / ".mcp.json"))
    local = _table(files.get(user_file), "projects", Path.cwd().as_posix())
    _add_servers(setup, [(path, _table(each, "mcpServers")) for path, each in (*files.items(), (user_file, local))])


def _examine_codex(setup: ClientSetup) -> None:
    hook_files = CLIENTS[setup.runtime].hook_files().values()
    configs = dict(_read_all(setup, *(path.with_name("config.toml") for path in hook_files)))
    for path, settings in configs.items():
        plugins = _table(settings, "plugins").items()
        if any(name.startswith("debrief@") and _table(each).get("enabled") is not False for name, each in plugins):
            setup.installed += [Installed(part, str(path), "debrief", is_plugin=True) for part in PARTS]
    states = _table(configs.get(codex_home() / "config.toml"), "hooks", "state")
    for path, settings in (*_read_all(setup, *hook_files), *configs.items()):
        # Codex keeps a hash of each hook that it trusts. Whether that still fits, only Codex can tell.
        found = [_table(states, f"{path}:{place}") for place in _add_hooks(setup, path, settings)]
        if any("trusted_hash" not in state or state.get("enabled") is False for state in found):
            setup.faults.append(f"Codex skips hooks in {path} until you trust them: start `codex` and open /hooks.")
    for path, entry in _add_servers(setup, [(path, _table(each, "mcp_servers")) for path, each in configs.items()]):
        passed = entry.get("env_vars")
        if entry.get("required") is True:
            setup.faults.append(f"Codex will not start at all if `debrief` goes missing. In {path}, remove `required`.")
        given = [*(passed if isinstance(passed, list) else []), *_table(entry, "env")]
        if withheld := [name for name in PASSED_ON if os.environ.get(name) and name not in given]:
            setup.faults.append(
                f"Codex does not pass {listed(withheld)} on to the server. In its entry in {path}, set "
                f"`env_vars = {json.dumps(PASSED_ON)}`."
            )


def _read_all(setup: ClientSetup, *paths: Path) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Yields each of these files that exists, once: in the home folder, the project's settings are the user's."""
    for path in {os.path.realpath(path): path for path in paths if os.path.exists(path)}.values():
        try:
            text = path.read_text(encoding="utf-8-sig")
            yield path, _table(tomllib.loads(text) if path.suffix == ".toml" else json.loads(text.strip() or "{}"))
        except (OSError, ValueError, RecursionError):
            setup.faults.append(f"Cannot read {path}, so what it installs is not known.")


def _table(value: object, *keys: str) -> dict[str, Any]:
    """Returns the table under these keys, or an empty one if anything else is there."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def _add_hooks(setup: ClientSetup, path: Path, settings: dict[str, Any]) -> list[str]:
    """Adds the parts that one file installs. Returns their handlers' places, as Codex names them."""
    places = []
    for part in HOOK_PARTS:
        programs: dict[str, list[str]] = {event: [] for event in CLIENTS[setup.runtime].events[part]}
        for event, found in programs.items():
            groups = _table(settings, "hooks").get(event)
            for number, group in enumerate(groups if isinstance(groups, list) else []):
                for position, words in enumerate(map(words_of, handlers_in(group))):
                    if starts(words, "hook"):
                        found.append(_program_in(words))
                        places.append(f"{re.sub('(?<=.)(?=[A-Z])', '_', event).lower()}:{number}:{position}")
        setup.installed += [Installed(part, str(path), program) for program in max(programs.values(), key=len)]
        if any(programs.values()) and (lacking := [event for event, found in programs.items() if not found]):
            setup.faults.append(
                f"In {path}, {PARTS[part]} lacks {listed(lacking)}, so it misses some failures. "
                f"Run `debrief hook install --runtime {setup.runtime}` for that scope again."
            )
    return places


def _add_servers(setup: ClientSetup, tables: list[tuple[Path, dict[str, Any]]]) -> list[tuple[Path, dict[str, Any]]]:
    """Adds the entries that start Debrief's server, and returns them. A later one replaces an earlier of its name."""
    named = {name: (path, _table(entry)) for path, servers in tables for name, entry in servers.items()}
    ours = [each for each in named.values() if starts(words_of(each[1]), "mcp") and each[1].get("enabled") is not False]
    setup.installed += [Installed("server", str(path), _program_in(words_of(entry))) for path, entry in ours]
    return ours


def _program_in(words: list[str]) -> str:
    return next(word for word in words if not re.match(r"\w+=", word))  # Variables may be set before it.


def _doubled(setup: ClientSetup, parts: Iterable[Part]) -> Iterator[str]:
    for part in parts:
        places = ["the plugin" if each.is_plugin else each.path for each in setup.installed if each.part == part]
        # A client drops the plugin's server where the person has an entry of their own.
        if len(places) - (part == "server" and "the plugin" in places) > 1:
            title, sources = CLIENTS[setup.runtime].title, listed(list(dict.fromkeys(places)))
            yield f"{title} runs {PARTS[part]} {len(places)} times, from {sources}. Keep one."


def _pointing_nowhere(setup: ClientSetup) -> Iterator[str]:
    for path, program, is_plugin in dict.fromkeys(
        (each.path, each.program, each.is_plugin) for each in setup.installed
    ):
        expanded = os.path.expanduser(os.path.expandvars(program))
        if "$" not in expanded and not shutil.which(expanded):  # A client may set variables of its own.
            where = "is not there" if os.path.dirname(expanded) else "is not on PATH"
            what = "Put it there" if is_plugin else "Install again, or correct the path"
            yield f"{'The plugin' if is_plugin else path} starts {program}, which {where}. {what}."
