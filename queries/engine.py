"""Connections to DuckDB."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from graphlib import TopologicalSorter
from queue import SimpleQueue
from typing import TypeVar

import duckdb
import msgspec
from duckdb import DuckDBPyConnection, Statement

T = TypeVar("T")

_statements: dict[str, Statement] = {}


def connect(zone: str, **config: int) -> DuckDBPyConnection:
    """Returns a new database in memory, which downloads nothing and spills nothing into the working directory."""
    connection = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "temp_directory": "",
            "allocator_bulk_deallocation_flush_threshold": "16MB",  # Or else it holds on to much that it has freed.
            **config,
        }
    )
    connection.execute("SET enable_progress_bar = false")
    return connection.execute("SET GLOBAL TimeZone = ?", [zone])


def run(connection: DuckDBPyConnection, sql: str, parameters: Iterable[object] = ()) -> DuckDBPyConnection:
    """Runs one of our own statements. Each is parsed once in a process, which saves a server a fifth of an analysis."""
    if sql not in _statements:
        [_statements[sql]] = connection.extract_statements(sql)
    return connection.execute(_statements[sql], list(parameters))


def in_order(
    needs: Mapping[str, Sequence[str]],
    make: Callable[[DuckDBPyConnection, str], None],
    connections: Sequence[DuckDBPyConnection],
) -> None:
    """Makes each thing after those that it needs, and as many at a time as there are connections."""
    order = TopologicalSorter(needs)
    if len(connections) == 1 or len(needs) < 2:
        for name in order.static_order():
            make(connections[0], name)
        return
    idle: SimpleQueue[DuckDBPyConnection] = SimpleQueue()
    for connection in connections:
        idle.put(connection)

    def task(name: str) -> str:
        connection = idle.get()
        try:
            make(connection, name)
        finally:
            idle.put(connection)
        return name

    order.prepare()
    pool, running = ThreadPoolExecutor(len(connections)), set[Future[str]]()
    try:
        while order.is_active():
            running.update(pool.submit(task, name) for name in order.get_ready())
            finished, running = wait(running, return_when=FIRST_COMPLETED)
            order.done(*(future.result() for future in finished))
    finally:
        pool.shutdown(cancel_futures=True)


def records(result: DuckDBPyConnection, record: type[T]) -> list[T]:
    """Returns a result's rows as typed records."""
    names = [column[0] for column in result.description]
    return [msgspec.convert(dict(zip(names, row, strict=True)), record) for row in result.fetchall()]
