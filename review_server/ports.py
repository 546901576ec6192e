"""Which loopback port a store's links use, and whether it is really a server of that store that answers there."""

import hmac
import http.client
import secrets
import socket
from contextlib import closing

from agent_debrief.pipeline.reviews.links import Links

ADDRESS = "127.0.0.1"
_PROBE_SECONDS = 2


def url(port: int, path: str) -> str:
    return f"http://{ADDRESS}:{port}{path}"


def listen(port: int) -> socket.socket | None:
    """Returns a listening socket, or None if the port is taken."""
    try:
        return socket.create_server((ADDRESS, port))
    except OSError:
        return None


def choose(links: Links) -> int:
    """Returns the store's port, so that links outlive processes. It changes only when another program has taken it."""
    port, _ = links.server()
    if port is not None:
        if free := listen(port):
            free.close()
            return port
        if is_served(links, port):
            return port
    with socket.create_server((ADDRESS, 0)) as fresh:
        port = int(fresh.getsockname()[1])
    links.remember_port(port)
    return port


def proof(links: Links, port: int, challenge: str) -> str:
    """Returns the answer to a challenge. It names the port, so a stranger cannot relay the real server's answer."""
    return hmac.new(links.server()[1], f"{port}/{challenge}".encode(), "sha256").hexdigest()


def is_served(links: Links, port: int) -> bool:
    """Returns whether a server of this store answers there. Whatever else listens learns only a random number."""
    challenge = secrets.token_hex(16)
    expected = proof(links, port, challenge).encode()
    try:
        with closing(http.client.HTTPConnection(ADDRESS, port, timeout=_PROBE_SECONDS)) as connection:
            connection.request("GET", f"/identity/{challenge}")
            return hmac.compare_digest(connection.getresponse().read(len(expected)), expected)
    except (OSError, http.client.HTTPException):
        return False
