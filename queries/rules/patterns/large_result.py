"""A result of {bytes} bytes stays in the context for {requests} more requests. Its cost is an estimate."""

from agent_debrief.queries.rules import PatternRule, Wording
from agent_debrief.queries.rules.cases import OK, Cases, step

_LARGE = step("read", content="a line\n" * 4_000)


def _wording(subject: str, variant: str, tokens: str, usd: str, **_: object) -> Wording:
    changes = {
        "command": f'Add to the instructions: "Keep the output of `{subject}` short: filter it, or write it to a file'
        ' and search that."',
        "tool": "See what these calls asked for. Tell the agent to fetch only the part that it needs, or split what it"
        " keeps reading whole.",
    }
    verb = "prints" if variant == "command" else "returns"
    return Wording(
        f"`{subject}` {verb} about {tokens} tokens at once, which stay in the context",
        f"Estimated, at four bytes a token: {usd} for reading those results again with later requests.",
        changes[variant],
    )


RULE = PatternRule(
    wording=_wording,
    thresholds={"bytes": 24_000, "requests": 10},
    qualifier="about",
    cases=Cases(fires=[_LARGE, *[OK] * 10], near_miss=[_LARGE, *[OK] * 9], unknown=[step("call", "Read"), *[OK] * 10]),
)
