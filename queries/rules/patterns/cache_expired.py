"""A request [missed the cache](../money-and-time.md#context-and-cache-misses) after a pause that outlasted it."""

from agent_debrief.queries.rules import PatternRule, cache_miss
from agent_debrief.queries.rules.cases import Cases, request, step

RULE = PatternRule(
    wording=cache_miss("Sessions go on after their cache has expired, with about {} tokens to pay for again"),
    cases=Cases(
        fires=[request(cached=50_000), step("wait", minutes=6), request(uncached=50_000)],
        near_miss=[request(cached=50_000), step("wait", minutes=6), request(cached=50_000)],
        unknown=[request(), step("wait", minutes=6), request(uncached=50_000)],
    ),
)
