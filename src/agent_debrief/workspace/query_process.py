"""Runs a caller's SQL in a process of its own, which can be ended when one huge value passes a limit.

Starting it takes longer than most queries, so it stays for the next one. It ends when its caller does.
"""

import atexit
import os
import pickle
import signal
import subprocess
import sys
import threading
from typing import IO, TYPE_CHECKING, cast

from agent_debrief.core.errors import DebriefError
from agent_debrief.queries import sandbox
from agent_debrief.workspace import Workspace

if TYPE_CHECKING:
    import pyarrow as pa

# Each with its caller's id, since a forked caller must not share it.
_idle: list[tuple[int, "subprocess.Popen[bytes]"]] = []
_lock = threading.Lock()


def answer(workspace: Workspace, query: str) -> "pa.Table":
    """Returns the query's result. Raises if it is not allowed, fails or passes a limit."""
    process = _take_idle() or _start()
    requests, replies = cast("IO[bytes]", process.stdin), cast("IO[bytes]", process.stdout)
    try:
        covered = workspace.store, workspace.settings, workspace.scope
        pickle.dump((dict(os.environ), covered, query, sandbox.SECONDS, sandbox.MEGABYTES), requests)
        requests.flush()
        result = pickle.load(replies)
    except BaseException as error:
        _end(process)
        if isinstance(error, EOFError | OSError | pickle.UnpicklingError):
            raise DebriefError("The query's process died, perhaps for lack of memory.") from error
        raise
    if isinstance(result, str):  # It has passed a limit, and ends itself.
        _end(process)
        raise DebriefError(result)
    _idle.append((os.getpid(), process))
    if isinstance(result, Exception):
        raise result
    return result


def _take_idle() -> "subprocess.Popen[bytes] | None":
    with _lock:
        while _idle:
            caller, process = _idle.pop()
            if caller == os.getpid() and process.poll() is None:
                return process
    return None


def _start() -> "subprocess.Popen[bytes]":
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    command = [sys.executable, "-P", "-m", __name__]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)


def _end(process: "subprocess.Popen[bytes]") -> None:
    process.kill()
    process.communicate()


@atexit.register
def _end_idle() -> None:
    while process := _take_idle():
        _end(process)


def _with_durations(table: "pa.Table") -> "pa.Table":
    """Returns the table with durations for its intervals, which Polars cannot hold. A month is 30 days."""
    import pyarrow as pa

    for place, column in enumerate(table.columns):
        if pa.types.is_interval(column.type):
            micros = [
                each and (30 * each[0] + each[1]) * 86_400_000_000 + each[2] // 1000 for each in column.to_pylist()
            ]
            table = table.set_column(place, table.column_names[place], pa.array(micros, pa.duration("us")))
    return table


def _serve() -> None:
    from agent_debrief.queries.watchdog import exit_past_limits

    def send(result: object) -> None:
        pickle.dump(result, sys.stdout.buffer)
        sys.stdout.buffer.flush()

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The caller answers Ctrl-C.
    while True:
        try:
            environment, covered, query, seconds, megabytes = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        os.environ.update(environment)  # The caller's may have changed since the start.
        try:
            with Workspace(*covered).open() as database:
                sql = sandbox.run(database, query, seconds, megabytes, exit_past_limits(seconds, megabytes, send))
                send(_with_durations(database.connection.sql(sql).to_arrow_table()))
        except Exception as error:  # The caller raises it.
            send(error)


if __name__ == "__main__":
    _serve()
