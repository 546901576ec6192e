"""Connections to DuckDB. For one session's rows, starting an engine and parsing SQL cost much of the time."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import count

import duckdb
from duckdb import DuckDBPyConnection, Statement

_numbers = count()
_statements: dict[str, Statement] = {}


def own(**config: int) -> DuckDBPyConnection:
    """A connection whose engine ends with it, and may be limited and sealed."""
    # Nothing is downloaded, and nothing spills into the working directory.
    return duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "temp_directory": "",
            **config,
        }
    )


@contextmanager
def shared() -> Iterator[DuckDBPyConnection]:
    """A connection with tables and variables of its own, in an engine that lasts as long as the process."""
    name = f"loose_{next(_numbers)}"
    with _lasting().cursor() as connection:
        connection.execute(f"ATTACH ':memory:' AS {name}; USE {name}")
        try:
            yield connection
        finally:
            try:
                connection.execute(f"USE memory; DETACH {name}")
            except duckdb.Error:
                _lasting.cache_clear()  # One fatal error must not fail every later call of a server.


@cache
def _lasting() -> DuckDBPyConnection:
    # A few rows gain nothing from threads, and a program that has none may still fork.
    return own(threads=1, async_threads=0)


def parsed(connection: DuckDBPyConnection, sql: str) -> Statement:
    """One of our own statements, parsed once in a process."""
    if sql not in _statements:
        [_statements[sql]] = connection.extract_statements(sql)
    return _statements[sql]
