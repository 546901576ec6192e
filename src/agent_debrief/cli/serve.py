"""`debrief serve`."""

import signal
import sys
import time
import webbrowser
from contextlib import suppress

import click

from agent_debrief.cli import demo, options
from agent_debrief.cli.output import tell
from agent_debrief.core.errors import DebriefError
from agent_debrief.pipeline.reviews.links import Links
from agent_debrief.review_server import ports
from agent_debrief.review_server.app import create_app
from agent_debrief.review_server.hosting import Host
from agent_debrief.review_server.pages import Pages
from agent_debrief.workspace import Listener, Workspace


@click.command()
@click.option(
    "--port", type=options.Whole(0, 65535), default=0, metavar="N", help="The pages' port.  [default: a free one]"
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@demo.option
@options.loop_rules
@options.roots
@options.filters
@options.no_ingest
@options.workspace
def serve(workspace: Workspace, port: int, no_browser: bool, is_demo: bool) -> None:
    """Open local pages: the overview, the fixes, every session with its story, and reviews.

    It listens on 127.0.0.1 alone, and also serves pending review links. The printed address holds a token: keep it
    to yourself.

    \b
    Examples:
      debrief serve --since 7d
      debrief serve --demo
    """
    workspace = demo.reviewed_workspace(workspace) if is_demo else workspace
    workspace.refresh()
    workspace = workspace._replace(listener=Listener())  # From here on, the pages say what there is to say.
    links = Links(workspace.store)
    links.server()  # An unusable ledger is reported now, and not on each page.
    pages = Pages(workspace)
    with Host(create_app(workspace, pages), links) as host, suppress(KeyboardInterrupt):
        if (served := host.serve_on(port)) is None:
            raise DebriefError(f"Cannot listen on port {port} of {ports.ADDRESS}; without --port, a free one is used.")
        before = signal.signal(signal.SIGTERM, signal.default_int_handler)
        click.get_current_context().call_on_close(lambda: signal.signal(signal.SIGTERM, before))
        click.echo(address := ports.url(served, pages.home))
        tell("Serving until Ctrl-C.")
        if _is_interactive() and not no_browser:
            webbrowser.open(address)
        while True:
            time.sleep(3600)


def _is_interactive() -> bool:
    return sys.stdout.isatty()
