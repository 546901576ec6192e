"""`debrief analyze`."""

import os
import re
import stat
import sys
from contextlib import suppress
from pathlib import Path

import click
from msgspec.structs import replace

from agent_debrief.cli import options
from agent_debrief.cli.output import end_with_gate, print_json, tell
from agent_debrief.core import words
from agent_debrief.queries.rules import finding_rules
from agent_debrief.reports.render import markdown, terminal
from agent_debrief.reports.sessions import analysis
from agent_debrief.reports.sessions.junit import to_junit
from agent_debrief.workspace import Workspace, sessions
from agent_debrief.workspace.gates import FindingGate, judge_budget

_PROBLEMS_SHOWN = 10


def _kinds(_context: click.Context, _parameter: click.Parameter, values: tuple[str, ...]) -> frozenset[str]:
    kinds = frozenset(re.sub(r"[ -]+", "_", kind.strip()) for value in values for kind in value.split(","))
    if unknown := kinds.difference(finding_rules()):
        raise click.BadParameter(f"{min(unknown)!r} is not one of {', '.join(finding_rules())}.")
    return kinds


def _budget(_context: click.Context, _parameter: click.Parameter, value: float | None) -> float | None:
    if value is not None and not 0 <= value < float("inf"):
        raise click.BadParameter(f"{value} is not an amount of dollars.")
    return value


def _read_pipes(targets: tuple[str, ...]) -> dict[str, bytes]:
    """Returns the content of each target that is a pipe, since that can be read only once."""
    piped = {}
    for target in dict.fromkeys(targets):
        if target == "-":
            if sys.stdin is None or sys.stdin.isatty():
                raise click.UsageError("`-` stands for a transcript on standard input, but nothing is piped in.")
            piped[target] = sys.stdin.buffer.read()
        else:
            with suppress(OSError, ValueError):  # Whatever is wrong with it is reported with the other paths.
                if stat.S_ISFIFO(os.stat(target).st_mode):
                    piped[target] = Path(target).read_bytes()
    return piped


@click.command()
@click.argument("targets", nargs=-1, required=True, metavar="PATH_OR_ID...", type=click.Path(readable=False))
@click.option("--strict", is_flag=True, help="Exit 1 if there is a problem.")
@click.option(
    "--fail-on",
    multiple=True,
    callback=_kinds,
    metavar="KINDS",
    help=f"Exit 1 on any of: {', '.join(finding_rules())}.",
)
@click.option(
    "--max-cost",
    type=float,
    callback=_budget,
    metavar="USD",
    help="Exit 1 if together they cost more; 2 if that is unknown.",
)
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json", "markdown", "junit"]),
    help="Markdown suits a CI job's summary, and JUnit XML its test report.  [default: text]",
)
@options.loop_rules
@options.filters
@options.no_ingest
@options.as_json
@options.workspace
def analyze(
    workspace: Workspace,
    targets: tuple[str, ...],
    strict: bool,
    fail_on: frozenset[str],
    max_cost: float | None,
    form: str | None,
    as_json: bool,
) -> None:
    """Show what happened in given sessions: findings, tools, tests, and where the money and the time went.

    A file or folder is read afresh, needs no store, and writes nothing. An id may be cut to any unique start, and
    `-` is standard input. A gate exits 2 if some file could not be read.

    \b
    Examples:
      debrief analyze 4f2a91c0
      debrief analyze ./transcripts --fail-on loop,red_ending --max-cost 5
      debrief analyze ./transcripts --strict --format junit > debrief.xml
      codex exec --json "Fix the tests" | debrief analyze - --strict
    """
    form = options.chosen_format(form, as_json)
    result = sessions.analyze(workspace, targets, _read_pipes(targets))
    gate, budget = FindingGate(strict, fail_on), None if max_cost is None else judge_budget(result, max_cost)
    result, zone = replace(result, gate=gate.judge(result, budget)), workspace.settings.zone.key
    if form == "json":
        print_json(result)
    elif form == "markdown":
        click.echo(markdown.render(analysis.job_summary(result, zone)), nl=False)
    elif form == "junit":
        # A case fails on what trips the gate; without a gate, on what would trip --strict.
        fails = FindingGate(strict or not fail_on, fail_on).is_tripped_by
        click.echo(to_junit(result, fails, budget), nl=False)
    else:
        terminal.show(analysis.in_full(result, zone))
    for problem in result.unread_first[:_PROBLEMS_SHOWN]:
        tell(f"Skipped {words.place(problem.path, problem.line_number)}: {problem.reason}.")
    if len(result.ingest_problems) > _PROBLEMS_SHOWN:
        tell(f"Skipped {len(result.ingest_problems) - _PROBLEMS_SHOWN:,} more; --json lists them.")
    if any(problem.is_unread for problem in result.ingest_problems):
        tell("These figures may be too low.")
    for finding in gate.tripping(result)[:_PROBLEMS_SHOWN]:
        tell(f"{words.place(finding.path, finding.line_number)}: {finding.kind}: {finding.summary}")
    if result.gate:
        end_with_gate(result.gate)
