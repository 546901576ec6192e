"""A request [missed the cache](../money-and-time.md#context-and-cache-misses) with no long pause or other model."""

from agent_debrief.queries.rules import PatternRule, cache_miss
from agent_debrief.queries.rules.cases import Cases, request

RULE = PatternRule(
    wording=cache_miss("The cache is lost without a long pause, about {} tokens at a time"),
    cases=Cases(
        fires=[request(cached=50_000), request(uncached=50_000)],
        near_miss=[request(cached=50_000), request(uncached=9_000, cached=41_000)],
        unknown=[request(), request(uncached=50_000)],
    ),
)
