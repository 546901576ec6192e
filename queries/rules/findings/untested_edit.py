"""The last test run was green, and source or tests were edited afterwards."""

from agent_debrief.core.words import counted
from agent_debrief.queries.rules import FindingRule
from agent_debrief.queries.rules.cases import EDIT, GREEN, NO_VERDICT, Cases, step


def _message(subject: str | None, edits: int) -> str:
    named = f" ({subject})" if subject else ""
    return f"Source or tests were edited after the last test run, which was green: {counted(edits, 'edit')}{named}"


RULE = FindingRule(
    position=8,
    severity="note",
    message=_message,
    cases=Cases(fires=[GREEN, EDIT], near_miss=[GREEN, step("edit", "README.md")], unknown=[NO_VERDICT, EDIT]),
)
