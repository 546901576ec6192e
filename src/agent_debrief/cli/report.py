"""`debrief report`."""

import click

from agent_debrief.cli import demo, options
from agent_debrief.cli.output import end_with_gate, explain_emptiness, print_json, tell
from agent_debrief.reports.dated.document import in_brief
from agent_debrief.reports.render import terminal
from agent_debrief.reports.stats.metrics import BASELINE_DAYS, RECENT_DAYS
from agent_debrief.workspace import Workspace, gates, reporting


@click.command()
@click.option("--out", type=click.Path(), metavar="DIR", help="Write DIR/YYYY-MM-DD/.  [default: the store's reports]")
@click.option("--anonymize", is_flag=True, help="For sharing: no command, path, project or account name.")
@click.option(
    "--fail-on-regression",
    "gated",
    is_flag=True,
    help=f"Exit 1 if a rate is clearly worse in the {RECENT_DAYS} days up to the newest session than in the"
    f" {BASELINE_DAYS} before; exit 2 if none can be judged.",
)
@demo.option
@options.loop_rules
@options.listing
@options.workspace
def report(workspace: Workspace, out: str | None, anonymize: bool, gated: bool, as_json: bool, is_demo: bool) -> None:
    """Ingest what is new, print a summary, and write the day's report as JSON, Markdown and HTML.

    A run with a ROOT, a filter or other loop rules writes only where --out says.

    \b
    Examples:
      debrief report
      debrief report --demo
      debrief report --anonymize --out ./shared
      debrief report --project storefront --fail-on-regression
    """
    folder = None
    if out is not None:
        folder = reporting.named_folder(workspace, out, anonymize=anonymize, synthetic=is_demo)
    workspace = demo.reviewed_workspace(workspace) if is_demo else workspace
    folder = folder or reporting.default_folder(workspace, anonymize=anonymize)
    result = reporting.report(workspace, folder, anonymize=anonymize, synthetic=is_demo)
    if as_json:
        print_json(result)
    elif result.sessions:
        terminal.show(in_brief(result))
    if not result.sessions:
        explain_emptiness(workspace)
    elif folder:
        tell(f"Wrote {folder / str(result.edition.date) / 'report.html'}, with report.md and report.json.")
    else:
        tell("A run with a ROOT, a filter or other loop rules writes no files unless --out DIR says where.")
    if gated:
        end_with_gate(gates.judge_regression(result))
