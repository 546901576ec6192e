"""A result of {bytes} bytes stays in the context for {requests} more requests. Its cost is an estimate."""

from agent_debrief.queries.rules import PatternRule, Wording
from agent_debrief.queries.rules.cases import OK, Cases, step

_LARGE = step("read", content="a line\n" * 4_000)


def _wording(subject: str, variant: str, size: float, usd: str, **_: object) -> Wording:
    verb = "prints" if variant == "command" else "returns"
    return Wording(
        f"`{subject}` {verb} about {round(size, -3):,.0f} tokens at once, which stay in the context",
        f"Estimated, at four bytes a token: {usd} for reading those results again with later requests.",
    )


RULE = PatternRule(
    wording=_wording,
    thresholds={"bytes": 24_000, "requests": 10},
    qualifier="about",
    cases=Cases(fires=[_LARGE, *[OK] * 10], near_miss=[_LARGE, *[OK] * 9], unknown=[step("call", "Read"), *[OK] * 10]),
)
