"""How a client's settings start Debrief: writes the hook's command for each shell, and reads one back."""

import os
import platform
import re
import shlex
import shutil
import sys
from pathlib import Path, PureWindowsPath
from typing import Any

_NEEDS_NO_QUOTES = r"[\w:/.+=-]+"
_THROUGH_CMD = ["cmd", "/c", "call"]
_AS_MODULE = ["-m", "agent_debrief"]


def command_words(subcommand: str, is_shared: bool, store: Path | None) -> list[str]:
    """Returns a command of Debrief. Settings that are shared with other machines name no path if they can help it."""
    script = shutil.which("debrief", path=os.path.dirname(sys.executable))
    if is_shared and shutil.which("debrief"):
        program = ["debrief"]
    else:
        program = [script] if script else [sys.executable, "-P", *_AS_MODULE]
    words = [*program, subcommand, *(["--store", str(store)] if store else [])]
    return [word.replace("\\", "/") for word in words] if _is_windows() else words  # Git Bash would drop backslashes.


def fields_for(words: list[str], has_exec_form: bool) -> dict[str, Any]:
    """Returns the fields with which a handler runs these words, in whichever shell the client uses."""
    if not _is_windows():
        return {"command": shlex.join(words)}
    quoted = [word if re.fullmatch(_NEEDS_NO_QUOTES, word) else f'"{word}"' for word in words]
    if quoted == words:
        return {"command": " ".join(words)}
    # To PowerShell, a line that opens with a quoted path is only a string.
    if has_exec_form:
        return {"command": words[0], "args": words[1:]}
    return {"command": " ".join([*_THROUGH_CMD, quoted[0].replace("/", "\\"), *quoted[1:]])}


def words_of(entry: Any) -> list[str]:
    """Returns the program and arguments of a hook's handler or of an MCP server's entry; none if it has no command."""
    command, arguments = (entry.get("command"), entry.get("args")) if isinstance(entry, dict) else (None, None)
    if not isinstance(command, str):
        return []
    try:
        if isinstance(arguments, list):
            words = [command, *map(str, arguments)]
        else:
            words = shlex.split(command.replace("\\", "/") if _is_windows() else command)
    except ValueError:
        return []
    for wrapper in (_THROUGH_CMD, _THROUGH_CMD[:2], ["&"]):
        words = words[len(wrapper) :] if words[: len(wrapper)] == wrapper else words
    return words


def starts(words: list[str], subcommand: str) -> bool:
    """Returns whether a command line has Debrief's hook or MCP server anywhere in it."""
    return any(
        (_is_debrief(before) or before == _AS_MODULE[-1])
        and word == subcommand
        and after not in ("install", "uninstall")
        for before, word, after in zip(words, words[1:], [*words[2:], ""], strict=False)
    )


def is_only_the_hook(words: list[str]) -> bool:
    """Returns whether `hook install` writes such a command. A longer line that includes one is the user's own."""
    match words:
        case [_, "-P", "-m", "agent_debrief", "hook", *options] | [_, "-m", "agent_debrief", "hook", *options]:
            pass
        case [program, "hook", *options] if _is_debrief(program):
            pass
        case _:
            return False
    return not options or options[:-1] == ["--store"] or (len(options) == 1 and options[0].startswith("--store="))


def _is_debrief(program: str) -> bool:
    return PureWindowsPath(program).stem.lower() == "debrief"  # That class knows both kinds of slash.


def _is_windows() -> bool:
    return platform.system() == "Windows"
