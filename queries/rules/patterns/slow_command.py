"""Of {runs} runs or more of a program in one repository, three in four take {seconds} seconds. Those are timed."""

from agent_debrief.queries.rules import PatternRule, Wording
from agent_debrief.queries.rules.cases import Cases, step


def _wording(subject: str, variant: str, time: str, **_: object) -> Wording:
    cost = f"Measured: {time} from call to result, including any wait for approval."
    if variant == "tests":
        line = "While you work, run only the tests that concern your change; run them all before a commit."
        return Wording(f"Test runs through `{subject}` are slow and frequent", cost, line)
    return Wording(f"`{subject}` is slow and runs often", cost)


RULE = PatternRule(
    wording=_wording,
    thresholds={"runs": 10, "seconds": 20},
    cases=Cases(
        fires=[step("shell", "make", seconds=20)] * 10,
        near_miss=[step("shell", "make", seconds=20)] * 9,
        unknown=[step("shell", "make", exit_code=None, seconds=20)] * 10,
    ),
)
