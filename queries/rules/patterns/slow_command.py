"""Of {runs} runs or more of a program in one repository, three in four take {seconds} seconds. Its time is measured."""

from agent_debrief.queries.rules import PatternRule, Wording
from agent_debrief.queries.rules.cases import Cases, step


def _wording(subject: str, variant: str, time: str, **_: object) -> Wording:
    cost = f"Measured: {time} from call to result, including any wait for approval."
    if variant == "tests":
        return Wording(
            f"Test runs through `{subject}` are slow and frequent",
            cost,
            "Add to the instructions the command that runs one file's tests, and ask for the whole suite only before a"
            " commit.",
        )
    return Wording(
        f"`{subject}` is slow and runs often",
        cost,
        f"Find out which part of `{subject}` takes the time, and whether a cache or a narrower run would do. If the"
        " agent need not wait for it, tell it to run it in the background.",
    )


RULE = PatternRule(
    wording=_wording,
    thresholds={"runs": 10, "seconds": 20},
    cases=Cases(
        fires=[step("shell", "make", seconds=20)] * 10,
        near_miss=[step("shell", "make", seconds=20)] * 9,
        unknown=[step("shell", "make", exit_code=None, seconds=20)] * 10,
    ),
)
