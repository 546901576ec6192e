"""A request [missed the cache](money-and-time.md#context-and-cache-misses) with no long pause or other model."""

from agent_debrief.queries.rules import PatternRule, Wording
from agent_debrief.queries.rules.cases import Cases, request

RULE = PatternRule(
    wording=lambda tokens, usd, **_: Wording(
        f"The cache is lost without a long pause, about {tokens} tokens at a time",
        f"Measured: {usd} more than reading those tokens from the cache.",
        "Find out what changed just before these lines: an MCP server that connected, other tools, a mode."
        " Settle those before the first prompt. If nothing did, the provider dropped the cache.",
    ),
    cases=Cases(
        fires=[request(cached=50_000), request(uncached=50_000)],
        near_miss=[request(cached=50_000), request(uncached=9_000, cached=41_000)],
        unknown=[request(), request(uncached=50_000)],
    ),
)
