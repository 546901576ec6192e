from unittest.mock import patch

import pytest
from playwright.sync_api import expect

from agent_debrief.pipeline.reviews.cards import Card, parse
from agent_debrief.pipeline.reviews.ledger import Ledger
from agent_debrief.pipeline.reviews.links import Links, Pending
from agent_debrief.review_server import daemon, ports
from agent_debrief.review_server.app import create_app
from agent_debrief.review_server.hosting import Host
from agent_debrief.review_server.pages import Pages
from agent_debrief.workspace import Workspace
from tests.support import CARD, chromium

expect.set_options(timeout=30_000)


class Site(Host):
    """The forms and the pages, served from this process."""

    def __init__(self, sessions):
        store = sessions.store
        self.pages, self.ledger, self.store = Pages(sessions), Ledger(store), store
        super().__init__(create_app(sessions, self.pages), Links(store))

    def link(self, **fields):
        with patch.object(daemon, "_ensure_running"):  # A test starts the daemon itself, if it needs one.
            return daemon.new_link(self.store, Pending(parse(CARD | fields, Card), None), self.serve_on)[0]

    def home(self):
        return ports.url(self.serve_on(0), self.pages.home)


@pytest.fixture
def new_site(store):
    return lambda folder=store, **filters: Site(Workspace.of(folder, **filters))


@pytest.fixture
def site(new_site):
    with new_site() as site:
        yield site


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """Fails the test on a script error, or on anything that the content policy had to block."""
    faults = []
    with browser.new_context() as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda said: faults.append(said.text) if "Content Security" in said.text else None)
        yield page
    assert faults == []
