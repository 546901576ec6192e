"""`debrief compare`."""

from datetime import datetime

import click

from agent_debrief.cli import demo, options
from agent_debrief.cli.output import print_json
from agent_debrief.cli.workspace import Workspace
from agent_debrief.reports.stats.metrics import BASELINE_DAYS, GROUPINGS, RECENT_DAYS
from agent_debrief.reports.stats.periods import Period
from agent_debrief.reports.terminal.comparison_text import show_comparison
from agent_debrief.reports.terminal.layout import Terminal


@click.command()
@click.option("--by", type=click.Choice(GROUPINGS), metavar="GROUP", help=f"Compare groups: {', '.join(GROUPINGS)}.")
@click.option(
    "--period", metavar="FROM..TO", help=f"The period to judge.  [default: {RECENT_DAYS} days up to the newest session]"
)
@click.option("--against", metavar="FROM..TO", help=f"Its baseline.  [default: the {BASELINE_DAYS} days before it]")
@demo.option
@options.loop_rules
@options.listing
@options.workspace
def compare(
    workspace: Workspace, by: str | None, period: str | None, against: str | None, as_json: bool, **flags: bool
) -> None:
    """Compare groups of sessions, or two periods: loops, red endings, failed calls and cost per 100 lines.

    Each rate has its sample size and a 95% interval. Each difference is better, worse, no clear change or too little
    data. A period's ends are dates or ages, and either may be left out.

    \b
    Examples:
      debrief compare --by runtime_version
      debrief compare --period 2026-06-01..2026-06-30 --against 2026-05-01..2026-05-31
      debrief compare --period 14d.. --project storefront
    """
    from agent_debrief.reports.stats import comparison

    if by and (period is not None or against is not None):
        raise click.UsageError("--by compares groups, so it takes no --period or --against; try --since and --until.")
    zone = workspace.settings.zone
    now = datetime.now(zone)
    judged, baseline = (None if text is None else Period.parse(text, zone, now) for text in (period, against))
    if flags["demo"]:
        workspace = demo.demo_workspace(workspace)
    workspace.refresh()
    with workspace.open() as database:
        facts = comparison.session_facts(database)
    if by:
        result = comparison.by_group(facts, by, zone.key)
    else:
        judged = judged or comparison.recent_period(facts, now.date(), zone)
        result = comparison.by_period(facts, judged, baseline or judged.baseline(), zone.key)
    if facts.is_empty():
        workspace.explain_emptiness()
    if as_json:
        print_json(result)
    elif not facts.is_empty():
        show_comparison(Terminal(), result)
