import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import urlsplit

import pytest

from agent_debrief import DebriefError
from agent_debrief.pipeline.reviews.cards import Card
from agent_debrief.pipeline.reviews.links import Links, Pending
from agent_debrief.pipeline.store.layout import Store
from agent_debrief.review_server import daemon, ports
from tests.support import answers, end_daemon, eventually, fetch, submit


def port_of(link):
    return urlsplit(link).port


@contextmanager
def stranger(port, answer):
    """Another program on the port. Yields the paths that it was asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.wfile.write(answer(self.path))

    with HTTPServer((ports.ADDRESS, port), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield asked
        finally:
            server.shutdown()


def test_a_second_server_shares_the_port_and_then_takes_it_over(new_site):
    first = new_site().__enter__()
    link = first.link()
    with new_site() as second:
        later = second.link(review_id="later")
        assert port_of(later) == port_of(link)
        assert answers(later)
        first.__exit__()
        eventually(lambda: answers(link))
    assert not answers(link)


@pytest.mark.parametrize("answer", [b"HTTP/1.0 200 OK\r\n\r\nhello", b"SSH-2.0-Other\r\n", b""])
def test_a_stranger_on_the_port_gets_no_token_and_old_links_come_back(new_site, answer):
    with new_site() as site:
        old = site.link()
    with new_site() as site:
        assert answers(old)
    site = new_site()
    with stranger(port_of(old), lambda _: answer) as asked:
        new = site.__enter__().link()
        assert port_of(new) != port_of(old)
        assert answers(new)
    assert [path.split("/")[1] for path in asked] == ["identity"]
    eventually(lambda: answers(old))
    site.__exit__()


def test_neither_another_store_nor_a_relay_passes_for_ours(site, new_site, store, tmp_path):
    links, link = Links(Store(store)), site.link()
    assert ports.is_served(links, port_of(link))
    with new_site(tmp_path / "elsewhere") as other:
        relay_port = port_of(other.link())
        assert not ports.is_served(links, relay_port)
    with stranger(
        relay_port, lambda path: f"HTTP/1.0 200 OK\r\n\r\n{fetch(ports.url(port_of(link), path)).text}".encode()
    ):
        assert not ports.is_served(links, relay_port)


def test_the_daemon_answers_a_reload_of_its_last_link_and_ends_once_it_is_idle(store, new_site, monkeypatch):
    with new_site() as site:
        link = site.link()
    monkeypatch.setattr(daemon, "_POLL_SECONDS", 0.01)
    serving = threading.Thread(target=daemon.serve_pending_links, args=(Store(store),), daemon=True)
    serving.start()
    eventually(lambda: answers(link))
    assert submit(link).status == 200
    serving.join(0.5)
    assert "already saved" in fetch(link).text
    monkeypatch.setattr(daemon, "_LINGER_SECONDS", 0)
    eventually(lambda: not serving.is_alive())
    assert not (store / "review-server.pid").exists()


def test_a_server_that_cannot_start_gives_no_link(store, settings_file):
    settings_file("not toml")
    try:
        with pytest.raises(DebriefError, match="did not start"):
            daemon.new_link(Store(store), Pending(Card.of_session("s"), None))
    finally:
        end_daemon(store)
