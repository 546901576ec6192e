"""The share of failed calls is above the [setting](../commands.md#settings) `failure_rate`, among at least
`failure_rate_min_calls` that finished.
"""

from agent_debrief.queries.rules import FindingRule
from agent_debrief.queries.rules.cases import OK, Cases, step

_FAILURES = [step("shell", f"make {number}", "error", 2) for number in range(6)]


def _message(failed_calls: int, finished_calls: int, **_: object) -> str:
    return f"{failed_calls} of {finished_calls} finished calls failed ({failed_calls / finished_calls:.0%})"


RULE = FindingRule(
    position=3,
    severity="problem",
    message=_message,
    cases=Cases(
        fires=_FAILURES + [OK] * 14,
        near_miss=_FAILURES + [OK] * 18,
        unknown=_FAILURES + [step("shell", "ls", exit_code=None)] * 14,
    ),
)
