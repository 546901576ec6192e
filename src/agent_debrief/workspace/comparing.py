"""Compares groups of sessions, or two periods."""

from datetime import datetime
from typing import NamedTuple

from agent_debrief.core.errors import DebriefError
from agent_debrief.queries.dimensions import COMPARED
from agent_debrief.queries.questions.report import session_rows
from agent_debrief.queries.scope import parse_moment
from agent_debrief.reports.stats import breakdowns, comparison
from agent_debrief.reports.stats.metrics import COMPARED_METRICS, Comparison
from agent_debrief.reports.stats.periods import Period
from agent_debrief.workspace import Workspace


class Compared(NamedTuple):
    comparison: Comparison
    sessions: int  # All that are covered, also outside both periods.


def compare(
    workspace: Workspace,
    by: str | None = None,
    *,
    period: str | None = None,
    against: str | None = None,
    around: str | None = None,
) -> Compared:
    """Compares a dimension's groups, or the sessions after and before a moment, or else a period and its baseline."""
    if by is not None and by not in COMPARED:
        raise DebriefError(f"Sessions cannot be compared by {by!r}; they can by {', '.join(COMPARED)}.")
    if by and (period is not None or against is not None):
        raise DebriefError("--by compares groups, so it takes no --period or --against; try --since and --until.")
    if around is not None and (by or period is not None or against is not None):
        raise DebriefError("--around makes its own two periods, so it takes no --by, --period or --against.")
    zone = workspace.settings.zone
    now = datetime.now(zone)
    judged, baseline = (None if text is None else Period.parse(text, zone, now) for text in (period, against))
    if around is not None:
        moment = parse_moment(around, zone)
        judged, baseline = Period(moment, None), Period(None, moment)
    facts = workspace.ask(session_rows)
    if by:
        return Compared(breakdowns.by_dimension(facts, by, zone.key, COMPARED_METRICS), len(facts))
    judged = judged or comparison.recent_period(facts, now.date(), zone)
    result = comparison.by_period(facts, judged, baseline or judged.baseline(), zone.key, COMPARED_METRICS)
    return Compared(result, len(facts))
