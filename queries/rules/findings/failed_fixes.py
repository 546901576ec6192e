"""Edit after edit left the tests red, whatever the commands.

A round is one or more edits, and the red run after them. A green run ends the count, unless the same code has just been
red under another command: then it ran other tests. Runs that could not build or start are passed over.

Where the failing tests' names can be read, one test must be red again {rounds} rounds later, unless the number of
failures fell in most of those. Where they cannot, there must be {suite_rounds} rounds in which that number never fell.
The message says "still red" only if the test was seen red in every round.

A test that survives while only narrower runs go green is missed.
"""

from agent_debrief.queries.rules import FindingRule, Streak
from agent_debrief.queries.rules.cases import EDIT, NO_VERDICT, RED, Cases, red

_THRESHOLDS = {"rounds": 3, "suite_rounds": 4}
_ROUNDS = [each for number in "123" for each in (EDIT, red(f"pytest -n {number}"))]  # One command would be a loop.


def _message(subject: str | None, rounds: int, is_one_test: bool, is_steady: bool, is_now: bool = False) -> str:
    tests = ("The same test was", "the same test is") if is_one_test else ("The tests were", "the tests are")
    red, named = "still red" if is_steady else "red again", f" ({subject})" if subject else ""
    return f"{tests[is_now]} {red} after {rounds} rounds of edits{named}"


RULE = FindingRule(
    position=5,
    severity="warning",
    message=_message,
    thresholds=_THRESHOLDS,
    streak=Streak(
        lambda one, other: one.test_outcome == other.test_outcome == "failed",
        lambda _settings: _THRESHOLDS["rounds"],
        lambda _calls, **values: (
            f"{_message(**values, is_now=True)}. Stop editing for a moment. Read the whole failure, and check what you "
            "assume about its cause, for instance by running one test alone with more output. Undo the edits that did "
            "not help. If it stays unclear, ask the user."
        ),
    ),
    cases=Cases(fires=[RED, *_ROUNDS], near_miss=[RED, *_ROUNDS[:-2]], unknown=[RED, *[EDIT, NO_VERDICT] * 3]),
)
