"""A context passes {tokens} tokens. Its cost is that of the requests past that size; only a part could be saved."""

from agent_debrief.queries.rules import PatternRule, Wording
from agent_debrief.queries.rules.cases import Cases, request

LONG_TOKENS = 200_000

RULE = PatternRule(
    wording=lambda tokens, usd, **_: Wording(
        f"Contexts grow past {LONG_TOKENS:,} tokens, to about {tokens}",
        f"Measured: {usd} for the requests past that size, of which a shorter context would save only a part.",
        "Start a new session for each task, or compact when one is done: every request pays for the whole context.",
    ),
    thresholds={"tokens": LONG_TOKENS},
    qualifier="a part of",
    cases=Cases(fires=[request(cached=200_001)], near_miss=[request(cached=200_000)], unknown=[request()]),
)
