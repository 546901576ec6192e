"""The session's last test run failed. The message names the program or the git hook, and says if the run could not
start, and how the suite stood before the first edit.
"""

from agent_debrief.queries.rules import FindingRule
from agent_debrief.queries.rules.cases import EDIT, GREEN, NO_VERDICT, RED, Cases

_BEFORE = {
    "unedited": "no edit to the code was seen",
    "failed": "the suite was already red before the first edit",
    "passed": "the suite was green before the first edit",
    "unknown": "its state before the first edit is unknown",
}


def _message(subject: str | None, hook_of: str | None, started: bool | None, cause: str | None, before: str) -> str:
    where = f" in a hook of git {hook_of}" if hook_of else f" ({subject})" if subject else ""
    unstarted = ": it could not build or start" if started is False else ""
    return (
        f"The last test run failed{where}{unstarted}{f'; the cause is `{cause}`' if cause else ''}; {_BEFORE[before]}"
    )


RULE = FindingRule(
    position=2,
    severity="problem",
    message=_message,
    cases=Cases(fires=[GREEN, EDIT, RED], near_miss=[RED, EDIT, GREEN], unknown=[RED, EDIT, NO_VERDICT]),
)
