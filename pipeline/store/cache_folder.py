"""The store's folder of cached tables. Deleting it changes no answer."""

from collections.abc import Iterator
from contextlib import contextmanager

import filelock

from agent_debrief.core.private_files import make_folder
from agent_debrief.pipeline.store.layout import Store


def lock(store: Store, *, blocking: bool) -> filelock.BaseFileLock:
    """Returns the lock that is held while a table is written. Its holder must check that the rows are still stored."""
    make_folder(store.cache_path)
    return filelock.FileLock(store.cache_path / ".lock", mode=0o600, blocking=blocking)


@contextmanager
def emptied(store: Store) -> Iterator[None]:
    """Deletes the tables. Until the block ends, none can be written from the rows that it is about to remove."""
    with lock(store, blocking=True):
        for file in store.cache_path.glob("[!.]*"):
            file.unlink()
        yield
