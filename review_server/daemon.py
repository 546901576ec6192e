"""The background process that keeps links alive after the command that gave them out has exited.

A store has at most one. It stands by while another Debrief process serves, and ends half an hour after it was last
needed, so that a reload or a second tab of a used link is still answered.
"""

import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import filelock

from agent_debrief.core import detached, private_files
from agent_debrief.core.errors import DebriefError
from agent_debrief.core.settings import load_settings
from agent_debrief.pipeline.reviews.links import Links, Pending
from agent_debrief.pipeline.store.layout import Store
from agent_debrief.review_server import ports

_LINGER_SECONDS = 30 * 60
_START_SECONDS = 10
_HANDOVER_SECONDS = 1.5
_POLL_SECONDS = 0.25
_choosing_port = threading.Lock()


def new_link(store: Store, pending: Pending, serve_on: Callable[[int], object] | None = None) -> tuple[str, str | None]:
    """Returns a link that works at once, and after this process has exited; and why that may not be so.

    A caller that can serve it meanwhile passes `serve_on`. For any other, this raises if the daemon does not start.
    """
    links = Links(store)
    with _choosing_port:
        port = ports.choose(links)
    url = ports.url(port, f"/review/{links.issue(pending, port)}/")
    try:
        if serve_on:
            serve_on(port)
        _ensure_running(store, port)
    except (DebriefError, OSError) as error:
        if not serve_on:
            raise
        return url, f"{error} So the link works only while this client, or `debrief serve`, is running."
    return url, None


def _ensure_running(store: Store, port: int) -> None:
    """Starts the store's daemon unless it runs, and waits until it does and some process serves the port."""
    links, started = Links(store), None
    deadline = time.monotonic() + _START_SECONDS
    while not ((is_running := _is_running(store)) and ports.is_served(links, port)):
        if time.monotonic() > deadline or (started and started.poll()):
            raise DebriefError(f"The review server for {store.path} did not start; `debrief serve` shows why.")
        if not (is_running or started):
            started = detached.start(__name__, store.path)
        time.sleep(0.05)


def await_handover(store: Store) -> None:
    """Waits a moment for the daemon to take over the ports that this process has closed, so that links have no gap."""
    links, deadline = Links(store), time.monotonic() + _HANDOVER_SECONDS
    with suppress(DebriefError, OSError):
        for port in links.ports():
            while _is_running(store) and not ports.is_served(links, port) and time.monotonic() < deadline:
                time.sleep(0.02)


def serve_pending_links(store: Store) -> None:
    """Serves until no link has been pending, and no request has come, for half an hour, or until the ledger is gone."""
    from agent_debrief.review_server.app import create_app
    from agent_debrief.review_server.hosting import Host
    from agent_debrief.workspace import Workspace

    links, pid_file = Links(store), store.path / "review-server.pid"
    app = create_app(Workspace(store, load_settings()))
    with suppress(filelock.Timeout):
        while store.ledger_path.exists():
            with _lock(store).acquire(timeout=1):
                private_files.replace(pid_file, f"{os.getpid()}\n")
                try:
                    with Host(app, links) as host:
                        # The link that started it may have been used already, through another process.
                        if (port := links.server()[0]) is not None:
                            host.keep(port)
                        while store.ledger_path.exists() and host.idle_seconds() < _LINGER_SECONDS:
                            time.sleep(_POLL_SECONDS)
                finally:
                    pid_file.unlink(missing_ok=True)
            # Checked once the lock is free: whoever made a link just before that saw no need to start a daemon.
            if not links.ports():
                return


def _lock(store: Store) -> filelock.BaseFileLock:
    return filelock.FileLock(store.path / "review-server.lock", mode=0o600)


def _is_running(store: Store) -> bool:
    with suppress(filelock.Timeout), _lock(store).acquire(blocking=False):
        return False
    return True


if __name__ == "__main__":
    import signal

    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    serve_pending_links(Store(sys.argv[1]))
