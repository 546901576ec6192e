"""`debrief report`."""

import click

from agent_debrief.cli import demo, options
from agent_debrief.cli.output import print_json
from agent_debrief.cli.workspace import Workspace
from agent_debrief.queries import answers
from agent_debrief.reports.summary_text import show_summary
from agent_debrief.reports.terminal import Terminal


@click.command()
@demo.option
@options.loop_rules
@options.listing
@options.workspace
def report(workspace: Workspace, as_json: bool, **flags: bool) -> None:
    """Ingest what is new and print a summary of the corpus.

    \b
    Examples:
      debrief report
      debrief report --demo
    """
    if flags["demo"]:
        workspace = demo.demo_workspace(workspace)
    workspace.refresh(wait=True)
    with workspace.open() as database:
        summary = answers.summary(database)
    if not summary.sessions:
        workspace.explain_emptiness()
    if as_json:
        print_json(summary)
    elif summary.sessions:
        show_summary(Terminal(), summary)
