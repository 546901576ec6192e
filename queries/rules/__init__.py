"""The rules. Each is `NAME.py` and `NAME.sql` in one of the two folders, and needs no entry anywhere else.

The module's docstring is the rule's page in the manual, where `{name}` stands for a threshold. Its SQL reads the same
as `getvariable('NAME').name`, and works on one session at a time, so that its rows can be cached.
"""

from collections.abc import Callable, Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, Literal, NamedTuple

from agent_debrief.core.settings import Settings
from agent_debrief.core.words import joined, spaced
from agent_debrief.pipeline.schema import Call
from agent_debrief.queries.rules.cases import Cases

FOLDER = Path(__file__).parent


class Streak(NamedTuple):
    """How the hook tells an agent of a finding while it is at work. `NAME.live.sql`, if any, replaces the SQL."""

    are_alike: Callable[[Call, Call], bool]  # Whether two failed calls may be of one streak.
    fewest_calls: Callable[[Settings], int]  # With fewer alike, the SQL need not run.
    warning: Callable[..., str]  # It takes the streak's calls, and its values by name.


class FindingRule(NamedTuple):
    """Its SQL gives one row per finding: `session_id`, the `places` that show it in order, and any other values."""

    position: int  # In lists of all rules.
    severity: Literal["problem", "warning", "note"]  # A value `severity` may lower it. No gate or rate counts those.
    message: Callable[..., str]  # It takes the values by name. Only `subject` may hold a name, and it may be None.
    cases: Cases
    thresholds: Mapping[str, int] = {}
    streak: Streak | None = None


class Wording(NamedTuple):
    title: str
    cost: str  # It says what is measured and what is estimated.
    # With none of the next three, it is an observation.
    line: str = ""  # For the agent's instructions.
    by_hand: str = ""
    setting: str = ""  # What it is for, as `changes/places.py` names it.
    trade_off: str = ""  # What that setting gives up.
    is_personal: bool = False  # Whether the line is about the machine or the client, rather than the repository.


class PatternRule(NamedTuple):
    """Its SQL gives a row for each time that it showed: `session_id`, `transcript_id`, `line_number` and `happened_at`,
    and any of `subject`, `variant`, `cost_usd`, `seconds`, `activity`, `size`, and `tallies`, which are summed by name.
    The tallies `saving_usd` and `saving_seconds` are what its change would save.

    If what counts depends on the repository's other sessions, `NAME.baseline.sql` chooses among those rows, or says
    whether each `is_listed`. If a change is judged by cost per request, `NAME.measure.sql` gives that for each session.
    """

    wording: Callable[..., Wording]  # Of `subject`, `variant`, the median `size`, `tallies`, `runtimes`, `usd`, `time`.
    cases: Cases
    thresholds: Mapping[str, float] = {}
    qualifier: str = ""  # What stands before an amount that is no measured loss.
    has_cost: bool = True  # If not, it is listed whenever it recurs.
    is_broad: bool = False  # If so, one line can answer only a part of it: each has its own id, and none fails.
    is_met_above: float = 0  # After a change, it counts as met only above this share of its earlier size.


def cache_miss(title: str) -> Callable[..., Wording]:
    """Returns the wording for one kind of cache miss, with the reasons that were recorded and what came just before."""

    def wording(size: float, usd: str, tallies: dict[str, float], **_: object) -> Wording:
        counts: dict[str, list[str]] = {}
        for name, count in sorted(tallies.items(), key=lambda each: -each[1]):
            kind, _colon, value = name.partition(":")
            counts.setdefault(kind, []).append(f"{spaced(value)} ({count:,.0f})")
        known = (f"{kind}: {', '.join(values)}." for kind, values in sorted(counts.items(), reverse=True))
        cost = joined(" ", f"Measured: {usd} more than reading them from the cache.", *known)
        return Wording(title.format(f"{round(size, -3):,.0f}"), cost)

    return wording


@cache
def finding_rules() -> dict[str, FindingRule]:
    return dict(sorted(_rules_in("findings").items(), key=lambda each: each[1].position))


@cache
def pattern_rules() -> dict[str, PatternRule]:
    return _rules_in("patterns")


def _rules_in(folder: str) -> dict[str, Any]:
    names = sorted(path.stem for path in (FOLDER / folder).glob("[!_]*.py"))
    return {name: import_module(f"{__name__}.{folder}.{name}").RULE for name in names}
