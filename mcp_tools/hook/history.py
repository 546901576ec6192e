"""Keeps the store up to date when sessions start and end, and gives the person a word on what is new.

The clients allow these events about a second, so this only leaves a request for `background.py`, and reads small files.
"""

from __future__ import annotations

import json
import os
import sys
import time

from agent_debrief.mcp_tools.hook.event import Event

# By their paths in the store. The news are in the cache, so that `forget` takes them along.
REQUEST, LOCK, FAILURE, SHOWN = (os.path.join("background", name) for name in ("request", "lock", "failure", "shown"))
NEWS = os.path.join("cache", "news.json")
_DAY_SECONDS = 24 * 60 * 60


def answer(event: Event, named_store: str | None) -> str | None:
    """Returns a line for the person, if there is one."""
    store = store_folder(named_store)
    if event.name == "SessionEnd" or min(_age(store, "manifest.json"), _age(store, NEWS)) > _DAY_SECONDS:
        _request(store)
    is_due = event.name == "SessionStart" and _age(store, SHOWN) > 7 * _DAY_SECONDS
    return _news(event, store) if is_due else None


def store_folder(named: str | None) -> str:
    """Returns the folder that `Store` would choose. Importing its library would take a third of the time allowed."""
    if named := named or os.environ.get("DEBRIEF_STORE"):
        return os.path.abspath(os.path.expanduser(named))
    if sys.platform == "linux" and not os.environ.get("XDG_DATA_HOME"):
        return os.path.expanduser("~/.local/share/debrief/store")
    from agent_debrief.pipeline.store.layout import usual_path

    return str(usual_path())


def set_lock(file: int, *, is_held: bool) -> bool:
    """Takes or gives up the lock on an open file, and returns whether that worked. A child process inherits it."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file, msvcrt.LK_NBLCK if is_held else msvcrt.LK_UNLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB if is_held else fcntl.LOCK_UN)
    except OSError:
        return False
    return True


def _request(store: str) -> None:
    """Asks for a run. The request comes first, so that a process which holds the lock still sees it."""
    for folder in (store, os.path.join(store, "background")):
        os.makedirs(folder, mode=0o700, exist_ok=True)
    os.close(_opened(store, REQUEST))
    lock = _opened(store, LOCK)
    if set_lock(lock, is_held=True):
        from agent_debrief.core import detached

        detached.start("agent_debrief.mcp_tools.background", store, stdin=lock)
    os.close(lock)


def _news(event: Event, store: str) -> str | None:
    try:
        with open(os.path.join(store, NEWS), "rb") as file:
            news = json.load(file)
    except (OSError, ValueError):
        return None
    here = os.path.join(str(event.cwd), "").replace("\\", "/")
    folder = max((each for each in news["folders"] if here.startswith(f"{each}/")), key=len, default=None)
    if folder is None or (event.cwd != folder and os.path.exists(os.path.join(here, ".git", "HEAD"))):
        return None  # It is no known repository, or another one inside such a folder.
    shown = ""
    if os.path.exists(os.path.join(store, SHOWN)):
        with open(os.path.join(store, SHOWN), encoding="ascii", errors="replace") as text:
            shown = text.read()
    lines = {
        key: line
        for key, line in news["lines"][news["folders"][folder]].items()
        # A fix's key is its id, so one that was applied or dismissed meanwhile has a file of that name.
        if key not in shown.split() and not os.path.exists(os.path.join(store, "changes", f"{key}.json"))
    }
    if not lines or event.is_headless():
        return None
    os.makedirs(os.path.join(store, "background"), mode=0o700, exist_ok=True)
    with open(_opened(store, SHOWN), "a", encoding="ascii") as text:
        text.writelines(f"{key}\n" for key in lines)
    more = f", and {len(lines) - 1} more" if len(lines) > 1 else ""
    return f"Debrief: {next(iter(lines.values()))}{more}. See `debrief fixes --repository .`"


def _opened(store: str, name: str) -> int:
    return os.open(os.path.join(store, name), os.O_RDWR | os.O_CREAT, 0o600)


def _age(store: str, name: str) -> float:
    try:
        return time.time() - os.stat(os.path.join(store, name)).st_mtime
    except OSError:
        return float("inf")
