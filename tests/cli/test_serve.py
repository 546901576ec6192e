import socket
import webbrowser

from agent_debrief.cli import serve
from agent_debrief.pipeline.reviews.cards import Card
from agent_debrief.pipeline.reviews.links import Links, Pending
from agent_debrief.pipeline.store.layout import Store
from agent_debrief.review_server import ports
from tests.support import answers, eventually, fetch, serving


def test_serve_shows_its_sessions_and_serves_pending_links(cli, transcript, store):
    transcript.save()
    with serving(cli, "--project", "shop") as home:
        assert home.startswith("http://127.0.0.1:")
        assert transcript.session_id in fetch(home).text
        links = Links(Store(store))
        port = ports.choose(links)
        link = ports.url(port, f"/review/{links.issue(Pending(Card.of_session(transcript.session_id), None), port)}/")
        eventually(lambda: answers(link))
    assert not answers(home)


def test_the_demo_opens_in_a_browser_and_leaves_the_real_store_alone(cli, store, monkeypatch):
    pages = []

    def browse(address):
        pages.extend(fetch(address + path).text for path in ("waiting/", "history/"))
        raise KeyboardInterrupt

    monkeypatch.setattr(webbrowser, "open", browse)
    monkeypatch.setattr(serve, "_is_interactive", lambda: True)
    cli("serve", "--demo")
    assert "red ending" in pages[0]
    assert "How often the job got done" in pages[1]
    assert not store.exists()


def test_a_named_port_that_is_taken_is_an_error(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Cannot listen on port {port}" in cli("serve", "--port", port, code=2).stderr
