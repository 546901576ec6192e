"""The Python API. Import its names from `agent_debrief`."""

import logging
import os
from datetime import date
from typing import TypedDict, Unpack

import polars as pl

from agent_debrief.core.errors import DebriefError
from agent_debrief.pipeline.ingest.incremental import IngestResult
from agent_debrief.queries import catalog
from agent_debrief.queries.dimensions import DIMENSIONS
from agent_debrief.queries.questions.analysis import Analysis, Finding, Loop, ToolUse
from agent_debrief.queries.questions.cost import CostReport, spend_by
from agent_debrief.queries.questions.sessions import Session
from agent_debrief.reports.fixes.entries import Fix
from agent_debrief.reports.fixes.listing import Fixes
from agent_debrief.reports.stats.metrics import Comparison, Difference, Group, Rate
from agent_debrief.workspace import Place, Workspace, comparing, fixing, query_process, sessions

__all__ = [
    "Analysis",
    "Comparison",
    "CostReport",
    "Difference",
    "Finding",
    "Fix",
    "Fixes",
    "Group",
    "IngestResult",
    "Loop",
    "Rate",
    "Session",
    "ToolUse",
    "analyze",
    "compare",
    "cost",
    "fixes",
    "ingest",
    "sql",
    "view",
]


class Filters(TypedDict, total=False):
    """The options that commands share. A moment is a date, a time, or text such as "2026-01-31" or "7d"."""

    roots: Place | list[Place]
    since: str | date | None
    until: str | date | None
    project: str | None
    repository: str | None
    runtime: str | None
    branch: str | None
    tz: str | None
    loop_threshold: int | None
    loop_window: str | None


def ingest(
    *roots: Place, store: Place | None = None, workers: int | None = None, rebuild: bool = False
) -> IngestResult:
    """Reads what is new under the roots into the store. Without roots, reads the configured or the runtimes' own."""
    if workers is not None and workers < 1:
        raise DebriefError(f"workers must be 1 or more, not {workers}.")
    return Workspace.of(store, roots).ingest(workers=workers, rebuild=rebuild)


def analyze(
    path_or_id: Place,
    *,
    store: Place | None = None,
    loop_threshold: int | None = None,
    loop_window: str | None = None,
    tz: str | None = None,
) -> Analysis:
    """Returns one session's findings, loops, tools and figures.

    A transcript's path is read afresh, with its subagents' files, and needs no store. An id, or the start of one, is
    looked up in the store. `loop_window` is a duration such as "10m".
    """
    target = path_or_id if isinstance(path_or_id, str) else os.path.abspath(os.path.expanduser(path_or_id))
    workspace = _without_ingest(store, {"loop_threshold": loop_threshold, "loop_window": loop_window, "tz": tz})
    return sessions.analyze_one(workspace, target, or_else="ingest it and use `view`").sessions[0]


def fixes(*, store: Place | None = None, **filters: Unpack[Filters]) -> Fixes:
    """Returns what to change, the most worthwhile first, and what was resolved."""
    return _as_stored(store, filters).ask(fixing.fixes)


def cost(by: str = "day", *, store: Place | None = None, **filters: Unpack[Filters]) -> CostReport:
    """Returns the spend of the period by a dimension, such as "month", "branch" or "kind"."""
    if by not in DIMENSIONS:
        raise DebriefError(f"Spend cannot be grouped by {by!r}; it can by {', '.join(DIMENSIONS)}.")
    return _as_stored(store, filters).ask(spend_by, by)


def view(name: str, *, store: Place | None = None, **filters: Unpack[Filters]) -> pl.DataFrame:
    """Returns all rows of a view, such as "sessions" or "findings"."""
    if name not in catalog.view_names():
        raise DebriefError(f"There is no view {name!r}; the views are {', '.join(catalog.view_names())}.")
    with _as_stored(store, filters).open() as database:
        return database.frame(f"FROM main.{name}")


def sql(query: str, *, store: Place | None = None, **filters: Unpack[Filters]) -> pl.DataFrame:
    """Runs one read-only query over the views. It cannot touch files, and has a time and a memory limit."""
    return pl.DataFrame(query_process.answer(_as_stored(store, filters), query))


def compare(
    by: str | None = None,
    *,
    period: str | None = None,
    against: str | None = None,
    around: str | date | None = None,
    store: Place | None = None,
    **filters: Unpack[Filters],
) -> Comparison:
    """Compares groups, as by "model"; the sessions after and before a date; or a period such as "14d.."."""
    period, against, around = (None if each is None else str(each) for each in (period, against, around))
    return comparing.compare(_as_stored(store, filters), by, period=period, against=against, around=around).comparison


def _without_ingest(store: Place | None, filters: Filters) -> Workspace:
    if strange := filters.keys() - Filters.__annotations__.keys():
        raise DebriefError(
            f"There is no filter {min(strange)!r}; the filters are {', '.join(Filters.__annotations__)}."
        )
    return Workspace.of(store, **filters)._replace(ingests=False)


def _as_stored(store: Place | None, filters: Filters) -> Workspace:
    """Returns the workspace for a question that only the store can answer, and warns if that is empty."""
    workspace = _without_ingest(store, filters)
    if not workspace.store.exists():
        logging.getLogger("agent_debrief").warning("The store at %s is empty; `ingest` fills it.", workspace.store.path)
    return workspace
