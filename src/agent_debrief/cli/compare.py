"""`debrief compare`."""

import click

from agent_debrief.cli import demo, options
from agent_debrief.cli.output import explain_emptiness, print_json
from agent_debrief.queries.dimensions import COMPARED
from agent_debrief.reports.render import terminal
from agent_debrief.reports.stats.document import document
from agent_debrief.reports.stats.metrics import BASELINE_DAYS, RECENT_DAYS
from agent_debrief.workspace import Workspace


@click.command()
@click.option("--by", type=click.Choice(COMPARED), metavar="GROUP", help=f"Compare groups: {', '.join(COMPARED)}.")
@click.option(
    "--period", metavar="FROM..TO", help=f"The period to judge.  [default: {RECENT_DAYS} days up to the newest session]"
)
@click.option("--against", metavar="FROM..TO", help=f"Its baseline.  [default: the {BASELINE_DAYS} days before it]")
@click.option("--around", metavar="WHEN", help="Set the sessions from this date or age on against those before.")
@options.loop_rules
@options.listing
@demo.workspace
def compare(
    workspace: Workspace,
    by: str | None,
    period: str | None,
    against: str | None,
    around: str | None,
    as_json: bool,
) -> None:
    """Compare groups of sessions, or two periods: loops, red endings, failed calls, cost per 100 lines and friction.

    Each rate has its sample size and a 95% interval. Each difference is better, worse, no clear change or too little
    data. A period's ends are dates or ages, and either may be left out.

    \b
    Examples:
      debrief compare --by runtime_version
      debrief compare --period 2026-06-01..2026-06-30 --against 2026-05-01..2026-05-31
      debrief compare --around 2026-06-15 --repository storefront
    """
    from agent_debrief.workspace import comparing

    result, sessions = comparing.compare(workspace, by, period=period, against=against, around=around)
    if not sessions:
        explain_emptiness(workspace)
    if as_json:
        print_json(result)
    elif sessions:
        terminal.show(document(result))
