"""The options that commands share, so that each means the same everywhere."""

import functools
from collections.abc import Callable
from typing import Any

import click

from agent_debrief.cli.output import progress_bar, tell
from agent_debrief.core.settings import MAX_LOOP_THRESHOLD
from agent_debrief.queries.dimensions import FILTERS
from agent_debrief.workspace import Listener, Workspace

Command = Callable[..., None]
Decorator = Callable[[Command], Command]

_SHARED = ("store", "roots", "since", "until", "tz", "loop_threshold", "loop_window", *FILTERS)


class Whole(click.ParamType[int]):
    """A whole number in a range. Unlike click's own, it keeps the range out of `--help`."""

    name = "integer"

    def __init__(self, low: int, high: int) -> None:
        self._range = click.IntRange(low, high)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        return self._range.convert(value, param, ctx)


class _OpenChoice(click.Choice[str]):
    """Offers some values, but lets others pass: only the store knows which agents its trajectories named."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        return str(value)


def _all_of(*decorators: Decorator) -> Decorator:
    return lambda command: functools.reduce(lambda inner, decorate: decorate(inner), reversed(decorators), command)


roots: Decorator = click.argument("roots", nargs=-1, metavar="[ROOT]...", type=click.Path(readable=False))
as_json: Decorator = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
no_ingest: Decorator = click.option("--no-ingest", is_flag=True, help="Use the store as it is.")
yes: Decorator = click.option("--yes", "-y", is_flag=True, help="Do not ask.")
zone: Decorator = click.option("--tz", metavar="ZONE", help="The time zone of dates.  [default: this machine's]")
filters = _all_of(
    click.option("--since", metavar="WHEN", help="From this date (2026-01-31), month or age (7d) on."),
    click.option("--until", metavar="WHEN", help="Up to this age, or to the end of this date or month."),
    *(
        click.option(
            f"--{name}", type=_OpenChoice(each.choices) if each.choices else str, metavar=each.metavar, help=each.help
        )
        for name, each in FILTERS.items()
    ),
    zone,
)
loop_rules = _all_of(
    click.option(
        "--loop-threshold",
        type=Whole(2, MAX_LOOP_THRESHOLD),
        metavar="N",
        help="Repeats that make a loop.  [default: 3]",
    ),
    click.option("--loop-window", metavar="DURATION", help="Count only repeats within this time, such as 10m."),
)
listing = _all_of(roots, filters, no_ingest, as_json)


def limit(default: int) -> Decorator:
    text = f"At most this many rows; 0 for all.  [default: {default}, or all with --json]"
    return click.option("--limit", type=Whole(0, 10**9), metavar="N", help=text)


def most_rows(limit: int | None, default: int, as_json: bool) -> int | None:
    """Returns how many rows `--limit` allows; None for all."""
    return (None if as_json else default) if limit is None else limit or None


def chosen_format(form: str | None, as_json: bool) -> str:
    """Returns the format that `--format` and `--json` ask for."""
    if as_json and form not in (None, "json"):
        raise click.UsageError(f"--json and --format {form} ask for different things.")
    return "json" if as_json else form or "text"


def workspace(command: Command) -> Command:
    """Adds `--store`, and passes the command one `Workspace` in place of the shared options above. Goes last."""

    @click.option(
        "--store",
        type=click.Path(),
        metavar="DIR",
        help="The store's folder.  [default: DEBRIEF_STORE, or your data folder]",
    )
    @functools.wraps(command)
    def with_workspace(**given: Any) -> None:
        shared = {name: given.pop(name) for name in _SHARED if name in given}
        ingests, listener = not given.pop("no_ingest", False), Listener(tell, progress_bar)
        command(Workspace.of(**shared)._replace(ingests=ingests, listener=listener), **given)

    return with_workspace
