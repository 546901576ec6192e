"""`debrief sessions`, `loops` and `cost`."""

from collections.abc import Sequence

import click

from agent_debrief.cli import demo, options
from agent_debrief.cli.output import explain_emptiness, print_json, tell
from agent_debrief.queries.dimensions import DIMENSIONS
from agent_debrief.queries.questions import analysis
from agent_debrief.queries.questions.analysis import LOOP_KINDS
from agent_debrief.queries.questions.cost import COST_SORTS, spend_by
from agent_debrief.queries.questions.sessions import SESSION_SORTS, listed
from agent_debrief.queries.rules import finding_rules
from agent_debrief.reports.render import terminal
from agent_debrief.reports.sessions import listings
from agent_debrief.workspace import Workspace

_ROWS = 30


@click.command()
@click.option("--include-subagents", is_flag=True, help="One row for each agent's own work, instead of each session.")
@click.option(
    "--finding",
    type=click.Choice(finding_rules()),
    metavar="KIND",
    help=f"Only those with: {', '.join(finding_rules())}.",
)
@click.option(
    "--sort",
    type=click.Choice(SESSION_SORTS),
    default="recent",
    show_default=True,
    help="The newest, or the largest, first.",
)
@options.limit(_ROWS)
@options.loop_rules
@options.listing
@demo.workspace
def sessions(
    workspace: Workspace, include_subagents: bool, finding: str | None, sort: str, limit: int | None, as_json: bool
) -> None:
    """List sessions, newest first.

    \b
    Examples:
      debrief sessions --since 7d --finding red_ending
      debrief sessions --sort cost --limit 10
    """
    most = options.most_rows(limit, _ROWS, as_json)
    found = workspace.ask(
        listed, include_subagents=include_subagents, finding=finding, sort=sort, limit=most and most + 1
    )
    if as_json:
        print_json(found[:most])
    elif found:
        terminal.show(listings.of_sessions(found[:most], workspace.settings.zone.key))
    if not found:
        if finding:
            tell(f"No session has the finding {finding}.")
        else:
            explain_emptiness(workspace)
    _mention_more(found, most)


@click.command()
@click.option(
    "--kind", "kinds", type=click.Choice(LOOP_KINDS), multiple=True, help="Repeatable.  [default: all but iterating]"
)
@options.limit(_ROWS)
@options.loop_rules
@options.listing
@demo.workspace
def loops(workspace: Workspace, kinds: tuple[str, ...], limit: int | None, as_json: bool) -> None:
    """List the actions that agents repeated, the worst kinds first.

    \b
    Example:
      debrief loops --kind stuck --loop-window 10m
    """
    most = options.most_rows(limit, _ROWS, as_json)
    kinds = kinds or tuple(kind for kind in LOOP_KINDS if kind != "iterating")
    found = workspace.ask(analysis.loops, kinds, most and most + 1)
    if not found:
        if found is None:
            explain_emptiness(workspace)
        else:
            tell(f"No loop is {' or '.join(kinds)}.")
        found = []
    if as_json:
        print_json(found[:most])
    elif found:
        terminal.show(listings.of_loops(found[:most], workspace.settings.zone.key))
    _mention_more(found, most)


@click.command()
@click.option("--by", type=click.Choice(DIMENSIONS), default="day", show_default=True, help="What each row is.")
@click.option("--sort", type=click.Choice(COST_SORTS), help="The order of rows.  [default: by date, or else by cost]")
@click.option(
    "--limit", type=options.Whole(0, 10**9), metavar="N", help="At most this many rows. The total stays whole."
)
@options.listing
@demo.workspace
def cost(workspace: Workspace, by: str, sort: str | None, limit: int | None, as_json: bool) -> None:
    """Break down spend and changed lines.

    With --since or --until, counts only what was spent in the period, also of sessions that reach beyond it.

    \b
    Examples:
      debrief cost --by kind --since 30d
      debrief cost --by branch --repository . --limit 10
    """
    report = workspace.ask(spend_by, by, sort, limit or None)
    if not report.rows:
        explain_emptiness(workspace)
    if as_json:
        print_json(report)
    elif report.rows:
        terminal.show(listings.of_cost(report, workspace.scope, is_shortened=not terminal.is_piped()))


def _mention_more(found: Sequence[object], most: int | None) -> None:
    if most and len(found) > most:
        tell("There are more; --limit 0 shows all.")
