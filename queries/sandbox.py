"""Runs a user's SQL where it can neither read nor write a file, within a time and a memory limit."""

import re
import threading
from contextlib import AbstractContextManager, nullcontext

import duckdb

from agent_debrief.core.errors import DebriefError
from agent_debrief.queries import catalog
from agent_debrief.queries.database import Database

SECONDS = 30.0
MEGABYTES = 2048
OUT_OF_TIME = "The query was stopped at its time limit of {:g} s."
OUT_OF_MEMORY = "The query was stopped at its memory limit of {} MB."
_IS_VIEW = "FROM duckdb_views() WHERE database_name = 'memory' AND schema_name || '.' || view_name = ?"


def run(
    database: Database,
    query: str,
    seconds: float = SECONDS,
    megabytes: int = MEGABYTES,
    watchdog: AbstractContextManager[None] | None = None,
) -> str:
    """Returns SQL that reads the query's whole result. The database is sealed by this, and serves no other query.

    DuckDB checks its limits only between values. The `watchdog` is entered for as long as the query runs.
    """
    connection = database.connection
    for name in _named_in(query):
        held, table = f"{database.address_of(name)}_held", name.partition(".")[2]
        if connection.execute(_IS_VIEW, [name]).fetchall():
            connection.execute(
                f"CREATE TABLE {held} AS FROM {name}; DROP VIEW {name}; ALTER TABLE {held} RENAME TO {table}"
            )
    timer = threading.Timer(seconds, connection.interrupt)
    try:
        # All that it names is in memory by now, so no path has to stay open to the query.
        connection.execute(f"SET memory_limit = '{int(megabytes)}MiB'")
        connection.execute("SET python_enable_replacements = false; SET enable_external_access = false")
        connection.execute("PRAGMA enable_optimizer; SET lock_configuration = true")
        timer.start()
        # `query` takes a single SELECT. Holding its result in a table puts that under the limits too.
        with watchdog or nullcontext():
            connection.execute("CREATE TABLE questions.answer AS FROM query(?)", [query])
    except duckdb.InterruptException as error:
        raise DebriefError(OUT_OF_TIME.format(seconds)) from error
    except duckdb.OutOfMemoryException as error:
        raise DebriefError(OUT_OF_MEMORY.format(megabytes)) from error
    except duckdb.Error as error:
        raise DebriefError(_explained(error)) from error
    finally:
        timer.cancel()
    return "FROM questions.answer"


def _named_in(query: str) -> list[str]:
    """Returns the views and stored tables that a user's query may need; if it reads the catalog, all of them."""
    words = set(re.findall(r"\w+", query.lower())) | {"main"}
    reads_catalog = any(re.fullmatch(r"show|information_schema|pg_catalog|duckdb_\w+|query\w*", each) for each in words)
    names = [*(f"main.{view}" for view in catalog.view_names()), *catalog.STORED_TABLES]
    return [name for name in names if reads_catalog or words.issuperset(name.split("."))]


def _explained(error: duckdb.Error) -> str:
    reason = " ".join(str(error).partition("\n\n")[0].split())
    if isinstance(error, duckdb.PermissionException):
        return "The query tried to use a file, which `sql` does not allow."
    if "single SELECT" in reason:
        return "The query must be a single SELECT statement: `sql` is read-only."
    if "Table with name" in reason:
        return f"{reason.partition('!')[0]}; the views are {', '.join(catalog.view_names())}."
    return f"The query failed: {reason}"
