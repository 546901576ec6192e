"""Ends the process when a query passes its limits within one huge value, where DuckDB cannot stop it."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

import psutil  # type: ignore[import-untyped, unused-ignore]

from agent_debrief.queries.sandbox import OUT_OF_MEMORY, OUT_OF_TIME

_POLL_SECONDS = 0.005
# These leave it to DuckDB to stop an ordinary query, and allow for memory that it has freed but not given back.
_GRACE_SECONDS = 1
_GRACE_MEGABYTES = 96


@contextmanager
def exit_past_limits(seconds: float, megabytes: int, tell: Callable[[str], None]) -> Iterator[None]:
    """Watches the process during the block. Before it ends the process, it gives the reason to `tell`."""
    process, finished = psutil.Process(), threading.Event()
    deadline = monotonic() + seconds + _GRACE_SECONDS
    most_bytes = process.memory_info().rss + (megabytes + _GRACE_MEGABYTES) * 2**20

    def watch() -> None:
        while not finished.wait(_POLL_SECONDS):
            if (is_late := monotonic() > deadline) or process.memory_info().rss > most_bytes:
                tell(OUT_OF_TIME.format(seconds) if is_late else OUT_OF_MEMORY.format(megabytes))
                os._exit(2)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
