"""The session's last turn ended on an API error or a usage limit."""

from agent_debrief.core.words import spaced
from agent_debrief.queries.rules import FindingRule
from agent_debrief.queries.rules.cases import OK, Cases, step


def _message(error: str | None, **_: object) -> str:
    named = "" if error in (None, "other") else f" ({spaced(error)})"
    ending = "a usage limit" if error == "usage_limit" else f"an API error{named}"
    return f"The last turn ended on {ending}, so its work may be unfinished"


RULE = FindingRule(
    position=7,
    severity="warning",
    message=_message,
    cases=Cases(fires=[OK, step("api_failure")], near_miss=[step("api_failure"), OK], unknown=[OK, step("prompt")]),
)
