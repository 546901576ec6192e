"""Serves a store's links from threads of this process, and takes them over when another process lets go."""

import socket
import threading
import time
from contextlib import suppress
from typing import Self

import uvicorn
from starlette.types import ASGIApp, Receive, Scope, Send

from agent_debrief.core.errors import DebriefError
from agent_debrief.pipeline.reviews.links import Links
from agent_debrief.review_server import ports

_WATCH_SECONDS = 0.2


class Host:
    """It listens on no port until a link points there, or `serve_on` is called."""

    def __init__(self, app: ASGIApp, links: Links) -> None:
        self._app, self._links = app, links
        self._servers: dict[int, tuple[uvicorn.Server, threading.Thread]] = {}
        self._kept: set[int] = set()  # Also the ports of links that have ended, whose pages may still be open.
        self._needed_at = time.monotonic()
        self._lock, self._closing = threading.Lock(), threading.Event()
        self._watcher = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> Self:
        self._take_over()
        self._watcher.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._watcher.join()
        for server, _thread in self._servers.values():
            server.should_exit = True
        for _server, thread in self._servers.values():
            thread.join()

    def keep(self, port: int) -> None:
        """Serves this port from now on, as soon as it is free."""
        self._kept.add(port)

    def idle_seconds(self) -> float:
        """Returns how long ago a link was last pending, or a request came."""
        return time.monotonic() - self._needed_at

    def serve_on(self, port: int) -> int | None:
        """Returns the port, or for 0 a free one, on which this process now serves. None if it is taken."""
        with self._lock:
            if port not in self._servers:
                if (listener := ports.listen(port)) is None:
                    return None
                port = int(listener.getsockname()[1])
                self._servers[port] = self._start(listener)
            return port

    def _start(self, listener: socket.socket) -> tuple[uvicorn.Server, threading.Thread]:
        async def app(scope: Scope, receive: Receive, send: Send) -> None:
            self._needed_at = time.monotonic()
            await self._app(scope, receive, send)

        config = uvicorn.Config(
            app,
            access_log=False,  # A path holds a token.
            log_config=None,
            log_level="error",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=5,
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        return server, thread

    def _watch(self) -> None:
        while not self._closing.wait(_WATCH_SECONDS):
            self._take_over()

    def _take_over(self) -> None:
        with suppress(DebriefError):  # Whoever next uses the ledger is told what is wrong with it.
            if pending := self._links.ports():
                self._needed_at = time.monotonic()
                self._kept.update(pending)
        for port in tuple(self._kept):
            self.serve_on(port)
