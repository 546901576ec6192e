"""What tests share: review cards, an HTTP client, a browser, and real processes that are always ended."""

import errno
import http.client
import json
import os
import re
import shutil
import signal
import sys
import time
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime
from typing import NamedTuple
from urllib.parse import urlsplit

import filelock
import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from agent_debrief.core import private_files
from agent_debrief.core.settings import Settings
from agent_debrief.pipeline.reviews.cards import Review, parse
from agent_debrief.pipeline.store.layout import Store
from agent_debrief.queries.database import Database

CARD = {
    "review_id": "docs-manual-test-001",
    "job_type": "other",
    "task": "Try a synthetic local review",
    "action": "Requested a sample review card",
    "result": "A sample card is ready for inspection",
    "verification": "unverified",
    "context": {"runtime": "manual-test", "model": "unknown"},
    "resources": {"tokens": "unknown", "cost": "unknown"},
}
RATINGS = {"overall": 4, "quality": 5, "speed": 3, "resource_efficiency": 2}
ANSWER = {"completion": "yes", "ratings": RATINGS, "gap_reasons": []}
MEASURED = {
    **dict.fromkeys(["problem_loops", "failed_calls", "test_runs", "lines_added", "lines_removed"], 0),
    "runtime": "claude-code",
    "model": None,
    "project": "/work/shop",
    "problem_kinds": [],
    "note_kinds": [],
    "human_turns": 1,
    "tool_calls": 10,
    "finished_calls": 10,
    **dict.fromkeys(["ended_green", "cost_usd", "cost_source"]),
}
NOON = datetime(2026, 3, 16, 12, tzinfo=UTC)


def review(review_id="one", **fields):
    return parse({**CARD, **ANSWER, "recorded_at": NOON, "review_id": review_id, **fields}, Review)


def get_stuck(builder, command="make build"):
    for _ in range(3):
        builder.shell(command, "error: no rule", exit_code=2)


def rows_in(store, queries):
    """The rows of each query. One database answers them all, which is far quicker than one for each."""
    with Database.of_store(Store(store), Settings()) as database:
        return [
            database.frame(re.sub(r"\b(FROM|JOIN) (?=\w+(?:\s|$))", r"\1 main.", query)).rows() for query in queries
        ]


def everything_in(folder):
    return b"".join(file.read_bytes() for file in sorted(folder.rglob("*")) if file.is_file())


def fill_disk(monkeypatch, name):
    """From now on, Debrief finds no room for a file or in a folder whose name holds this one."""
    create = private_files.create

    def refuse(path, *arguments):
        if any(name in part for part in path.parts[-3:] if not part.startswith("test_")):
            raise OSError(errno.ENOSPC, "No space left on device")
        return create(path, *arguments)

    monkeypatch.setattr(private_files, "create", refuse)


class Reply(NamedTuple):
    status: int
    text: str
    headers: http.client.HTTPMessage


def fetch(url, body=None, **headers):
    """A GET, or with a body a POST. It knows no proxy."""
    address = urlsplit(url)
    if body is not None:
        headers = {"Content-Type": "application/json", **headers}
        body = body if isinstance(body, bytes) else json.dumps(body)
    with closing(http.client.HTTPConnection(address.netloc, timeout=60)) as connection:
        connection.request("GET" if body is None else "POST", url.partition(address.netloc)[2], body, headers)
        response = connection.getresponse()
        return Reply(response.status, response.read().decode(), response.headers)


def submit(link, body=ANSWER, **headers):
    return fetch(f"{link}api/submit", body, **headers)


def answers(url):
    try:
        return fetch(url).status == 200
    except OSError:
        return False


def eventually(condition):
    deadline = time.monotonic() + 30
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.05)
    return result


def daemon_runs(store):
    try:
        with filelock.FileLock(store / "review-server.lock").acquire(blocking=False):
            return False
    except filelock.Timeout:
        return True


def daemon_pid(store):
    eventually((store / "review-server.pid").exists)
    return int((store / "review-server.pid").read_text())


def end_daemon(store, with_signal=signal.SIGTERM):
    if (store / "review-server.lock").exists() and daemon_runs(store):
        try:
            os.kill(int((store / "review-server.pid").read_text()), with_signal)
        except (FileNotFoundError, ProcessLookupError):
            (store / "reviews.sqlite").unlink(
                missing_ok=True
            )  # It is starting or ending, and now has nothing to serve.
        eventually(lambda: not daemon_runs(store))


@contextmanager
def serving(cli, *arguments):
    """`debrief serve`, as the address that it prints."""
    with cli.start("serve", *arguments, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()
        assert process.wait() == 0


class Tools:
    """An SDK client of `debrief mcp` over stdio. It lives on a thread of its own, so that tests need not be async."""

    def __init__(self, *arguments, mode="auto", cwd=None, **environment):
        command = ["-m", "agent_debrief", "mcp", *map(str, arguments)]
        server = StdioServerParameters(command=sys.executable, args=command, env=os.environ | environment, cwd=cwd)
        self.client, self._stack = Client(server, mode=mode), ExitStack()

    def __enter__(self):
        self._portal = self._stack.enter_context(start_blocking_portal())
        self._stack.enter_context(self._portal.wrap_async_context_manager(self.client))
        return self

    def __exit__(self, *_):
        self._stack.close()

    def listed(self):
        return {tool.name: tool for tool in self._portal.call(self.client.list_tools).tools}

    def __call__(self, name, **arguments):
        result = self._portal.call(self.client.call_tool, name, arguments)
        assert not result.is_error, result.content
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    def refusal(self, name, **arguments):
        result = self._portal.call(self.client.call_tool, name, arguments)
        assert result.is_error, result.content
        return result.content[0].text


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH.")
    quiet = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    quiet += ["--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=quiet)
