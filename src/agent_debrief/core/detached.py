"""Starts a module of Debrief as a process that outlives its caller. The hook imports this, so it needs no library."""

import platform
import subprocess
import sys
from pathlib import Path

# From the Windows API. With DETACHED_PROCESS instead of the first, a virtual environment's launcher opens a console.
_CREATE_NO_WINDOW, _CREATE_NEW_PROCESS_GROUP, _CREATE_BREAKAWAY_FROM_JOB = 0x08000000, 0x00000200, 0x01000000


def start(module: str, store: str | Path, stdin: int = subprocess.DEVNULL) -> "subprocess.Popen[bytes]":
    def started(windows_flags: int) -> "subprocess.Popen[bytes]":
        # A client would wait for it if it held the caller's pipes. -P keeps a project's files off the path.
        return subprocess.Popen(
            [sys.executable, "-P", "-m", module, str(store)],
            stdin=stdin,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=Path(store).anchor,
            start_new_session=True,
            creationflags=windows_flags,
        )

    if platform.system() != "Windows":
        return started(0)
    hidden = _CREATE_NO_WINDOW | _CREATE_NEW_PROCESS_GROUP
    try:  # A client may end all that its job started. Not every job lets a process leave.
        return started(hidden | _CREATE_BREAKAWAY_FROM_JOB)
    except PermissionError:
        return started(hidden)
