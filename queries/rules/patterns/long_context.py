"""Compacting at {tokens} tokens would have saved $3 and {percent}% of the repository's spend, by
[a replay](../money-and-time.md#savings) of the main agents' requests.
"""

from agent_debrief.core.words import counted, dollars
from agent_debrief.pipeline.changes.places import COMPACT_AT_TOKENS, COMPACTS_SOONER
from agent_debrief.queries.rules import PatternRule, Wording
from agent_debrief.queries.rules.cases import Cases, request


def _wording(size: float, tallies: dict[str, float], runtimes: list[str], **_: object) -> Wording:
    low, high, compactions = (tallies.get(name, 0) for name in ("saving_usd", "most_usd", "compactions"))
    return Wording(
        f"Contexts grow past {COMPACT_AT_TOKENS:,} tokens, to about {round(size, -3):,.0f}",
        f"Compacting there would have saved {dollars(low)} to {dollars(high)}, after paying for"
        f" {counted(round(compactions), 'more compaction')}.",
        setting="compact",
        trade_off=f"Claude Code compacts {COMPACTS_SOONER:,} tokens before its setting. " * ("claude-code" in runtimes)
        + "What a shorter context does to the quality of the work is not known.",
    )


RULE = PatternRule(
    wording=_wording,
    thresholds={"tokens": COMPACT_AT_TOKENS, "percent": 5},
    qualifier="a part of",
    cases=Cases(fires=[request(cached=200_001)], near_miss=[request(cached=200_000)], unknown=[request()]),
)
