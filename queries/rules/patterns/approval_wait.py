"""The agent seems to have [waited for an approval](money-and-time.md#time). Its time is an estimate."""

from agent_debrief.core.words import listed
from agent_debrief.queries.rules import PatternRule, Wording
from agent_debrief.queries.rules.cases import Cases, step

_ASKS = step("prompt", permissionMode="default")


def _wording(variant: str, time: str, programs: list[str] | None, **_: object) -> Wording:
    cost = f"Estimated from timestamps: {time} of waiting, without pauses of over 30 minutes."
    if variant == "files":
        return Wording(
            "The agent waits for approval to read or edit files",
            cost,
            "If you approve these anyway, allow edits within the project, and the other folders that it needs, in the"
            " runtime's permission settings. Review the diff afterwards.",
        )
    names = [f"`{each}`" for each in programs or ()]
    return Wording(
        "The agent waits for approval of small commands",
        cost,
        f"{f'The most time went to {listed(names)}.' if names else 'See which commands these are.'} Allow the commands"
        " that you always approve in the runtime's permission settings, or run the agent in a sandbox, where it need"
        " not ask.",
    )


RULE = PatternRule(
    wording=_wording,
    qualifier="about",
    cases=Cases(
        fires=[_ASKS, step("shell", "git add .", seconds=90)],
        near_miss=[step("prompt", permissionMode="bypassPermissions"), step("shell", "git add .", seconds=90)],
        unknown=[_ASKS, step("shell", "make", seconds=90)],
    ),
)
