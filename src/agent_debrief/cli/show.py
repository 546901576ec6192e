"""`debrief show`."""

import os
import re

import click

from agent_debrief.cli import options
from agent_debrief.cli.output import print_json
from agent_debrief.reports.render import terminal
from agent_debrief.reports.sessions.story import Spot
from agent_debrief.reports.sessions.story_document import document
from agent_debrief.workspace import Workspace, sessions


@click.command()
@click.argument("target", metavar="PATH_OR_ID")
@click.option("--at", metavar="[FILE:]LINE", help="Show only what happened at this line; FILE names a subagent's.")
@click.option("--whole", is_flag=True, help="At a line, show the output and not only the lines that decided it.")
@options.loop_rules
@options.zone
@options.no_ingest
@options.as_json
@options.workspace
def show(workspace: Workspace, target: str, at: str | None, whole: bool, as_json: bool) -> None:
    """Tell a session's story: what was asked, what each turn cost, and the calls behind each finding.

    The text is read from the transcript now, cut short and stripped of secrets. It is kept nowhere. A place that
    another command printed, PATH:LINE, can be given as it is.

    \b
    Examples:
      debrief show 4f2a91c0
      debrief show 4f2a91c0 --at 116
    """
    if at is None and (place := re.fullmatch(r"(.+):(\d+)", target)) and not os.path.exists(target):
        target, at = place[1], f"{os.path.basename(place[1])}:{place[2]}"
    story = sessions.story_of(workspace, target, None if at is None else Spot.parse(at))
    if as_json:
        print_json(story)
    else:
        terminal.show(document(story, workspace.settings.zone.key, whole))
