"""Runs the reading step here, in worker processes or on a Dask cluster."""

import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from types import ModuleType
from typing import TYPE_CHECKING

from agent_debrief import __version__
from agent_debrief.core import versions
from agent_debrief.core.errors import DebriefError
from agent_debrief.core.settings import Settings
from agent_debrief.pipeline.readers.sources import Source

if TYPE_CHECKING:
    from agent_debrief.pipeline.ingest.reading import Chunk

_CHUNK_BYTES = 32 * 2**20
_CHUNK_FILES = 500
_MOST_WORKERS = 61  # Windows allows a pool no more.
_WORTH_A_WORKER_BYTES = 48 * 2**20  # Starting one takes as long as reading about this much.
_CONNECT_SECONDS = 10
_EDITION = "{} with reading rules {} and store format {}"


def read_all(
    sources: Sequence[Source], settings: Settings, workers: int | None, scheduler: str | None
) -> Iterator["Chunk"]:
    """Yields the chunks in the order that they finish."""
    if workers is None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        workers = max(1, min(cores, _MOST_WORKERS, sum(map(_size, sources)) // _WORTH_A_WORKER_BYTES))
    most_sources = min(_CHUNK_FILES, -(-len(sources) // (8 if scheduler else workers)))
    chunks = _chunked(sources, most_sources)
    if scheduler:
        return _on_cluster(chunks, settings, scheduler)
    if min(workers, len(chunks)) > 1:
        return _in_processes(chunks, settings, min(workers, len(chunks)))
    return (_read(chunk, settings) for chunk in chunks)


def _chunked(sources: Sequence[Source], most_sources: int) -> list[list[Source]]:
    """Cuts the work into chunks that fit in memory. The largest files go first, so that none is left for the end."""
    chunks: list[list[Source]] = []
    size = 0
    for source in sorted(sources, key=_size, reverse=True):
        if not chunks or size >= _CHUNK_BYTES or len(chunks[-1]) >= most_sources:
            chunks.append([])
            size = 0
        chunks[-1].append(source)
        size += _size(source)
    return chunks


def _size(source: Source) -> int:
    return sum(file.size for file in source.files)


def _read(sources: list[Source], settings: Settings) -> "Chunk":
    from agent_debrief.pipeline.ingest.reading import read_chunk

    return read_chunk(sources, settings)


def _in_processes(chunks: list[list[Source]], settings: Settings, workers: int) -> Iterator["Chunk"]:
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor, as_completed
    from concurrent.futures.process import BrokenProcessPool

    # Forking would hang a program that has used DuckDB or Polars.
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _prepare_worker)
    try:
        with _without_main_module():
            finished = as_completed([pool.submit(_read, chunk, settings) for chunk in chunks])
        for future in finished:
            yield future.result()
    except BrokenProcessPool as error:
        raise DebriefError("A worker process died, perhaps for lack of memory; the store is as it was.") from error
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _without_main_module() -> Iterator[None]:
    """Hides the caller's script, which a spawned process would run again unless it has a `__main__` guard."""
    main = sys.modules["__main__"]
    sys.modules["__main__"] = ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main


def _prepare_worker() -> None:
    import gc
    import multiprocessing

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C.
    threading.Thread(target=exit_with_parent, daemon=True).start()
    gc.set_threshold(200_000)  # Readers make many small objects and next to no cycles.


def _on_cluster(chunks: list[list[Source]], settings: Settings, scheduler: str) -> Iterator["Chunk"]:
    try:
        import distributed
    except ImportError as error:
        raise DebriefError("--scheduler needs Dask: install Debrief with its `cluster` extra.") from error
    ours = _EDITION.format(__version__, versions.READER_RULES, versions.STORE_FORMAT)

    # Dask sends a nested function whole, so these two also run where Debrief has no such names.
    def refuse_other_version() -> None:
        import agent_debrief
        from agent_debrief.core import versions

        theirs = _EDITION.format(agent_debrief.__version__, versions.READER_RULES, versions.STORE_FORMAT)
        if theirs != ours:
            raise RuntimeError(f"a worker has Debrief {theirs} and this machine {ours}; install the same on both")

    def read(sources: list[Source], settings: Settings) -> "Chunk":
        refuse_other_version()  # It may have joined later.
        return _read(sources, settings)

    try:
        with distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False) as client:
            client.wait_for_workers(1, timeout=6 * _CONNECT_SECONDS)
            client.run(refuse_other_version)
            # The scheduler gives a lost worker's chunks to another.
            futures = (client.submit(read, chunk, settings, pure=False) for chunk in chunks)
            for future in distributed.as_completed(futures, loop=client.loop):
                yield future.result()
                future.release()
    except Exception as error:  # Whatever a remote worker raises arrives here.
        reason = str(error).partition("\n")[0] or type(error).__name__
        raise DebriefError(f"The cluster at {scheduler} failed ({reason}); the store is as it was.") from error
