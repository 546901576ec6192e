"""A test ran and failed in the last red run, and up to the next green one only tests were edited that the session
had not created. This is often legitimate.
"""

from agent_debrief.queries.rules import FindingRule
from agent_debrief.queries.rules.cases import EDIT, GREEN, NO_VERDICT, RED, Cases, step

_TEST_EDIT = step("edit", "tests/test_cart.py")


def _message(subject: str | None) -> str:
    named = f" ({subject})" if subject else ""
    return f"Between the last red run and the next green one, only existing tests were edited{named}"


RULE = FindingRule(
    position=9,
    severity="note",
    message=_message,
    cases=Cases(
        fires=[RED, _TEST_EDIT, GREEN], near_miss=[RED, _TEST_EDIT, EDIT, GREEN], unknown=[RED, _TEST_EDIT, NO_VERDICT]
    ),
)
