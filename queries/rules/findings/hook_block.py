"""A hook refused a call."""

from agent_debrief.core.words import counted
from agent_debrief.queries.rules import FindingRule
from agent_debrief.queries.rules.cases import Cases, step

RULE = FindingRule(
    position=4,
    severity="problem",
    message=lambda calls, **_: f"A hook refused {counted(calls, 'call')}",
    cases=Cases(
        fires=[step("refused", "git push")],
        near_miss=[step("refused", "git push", "The user doesn't want to proceed with this tool use.")],
        unknown=[step("shell", "git push", exit_code=None)],
    ),
)
