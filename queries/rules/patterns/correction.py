"""The person stopped the agent, or refused one of its calls. The prompt `mend_instructions` reads what they said."""

from agent_debrief.queries.rules import PatternRule, Wording
from agent_debrief.queries.rules.cases import Cases, step

RULE = PatternRule(
    wording=lambda **_: Wording("You stop or refuse the agent", "The prompt `mend_instructions` reads what you said."),
    has_cost=False,
    is_broad=True,
    cases=Cases(
        fires=[step("refused", "make", "The user doesn't want to proceed with this tool use.")],
        near_miss=[step("refused", "make")],
        unknown=[step("shell", "make", exit_code=None)],
    ),
)
