"""The agent [waited for an approval](../money-and-time.md#time). Those of edits inside the project are a fix."""

from agent_debrief.queries.rules import PatternRule, Wording
from agent_debrief.queries.rules.cases import Cases, step

_ASKS = step("prompt", permissionMode="default")


def _wording(variant: str, time: str, **_: object) -> Wording:
    cost = f"About {time} of waiting, without pauses of over 30 minutes."
    if variant != "edits":
        return Wording(
            f"The agent waits for approval of {'commands' if variant == 'commands' else 'other files and tools'}", cost
        )
    return Wording(
        "The agent waits for approval of edits inside the project",
        cost,
        setting="accept_edits",
        trade_off="Edits there, and small file commands such as `mv`, then run unasked: review the diff instead.",
    )


RULE = PatternRule(
    wording=_wording,
    qualifier="about",
    cases=Cases(
        fires=[_ASKS, step("shell", "git add .", seconds=90)],
        near_miss=[_ASKS, step("shell", "git status", seconds=90)],
        unknown=[_ASKS, step("shell", "make", seconds=90)],
    ),
)
