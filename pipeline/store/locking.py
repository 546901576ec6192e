"""Writers take turns. The system releases the lock of a process that dies."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import filelock

from agent_debrief.pipeline.store.layout import Store


@contextmanager
def write_lock(store: Store, on_busy: Callable[[], None] | None = None) -> Iterator[None]:
    """If another writer holds the lock, calls `on_busy`, which may raise, and then waits."""
    store.create_folder()
    lock = filelock.FileLock(store.lock_path, mode=0o600, is_singleton=True)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        if on_busy:
            on_busy()
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
