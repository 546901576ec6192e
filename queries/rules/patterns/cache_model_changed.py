"""A request [missed the cache](../money-and-time.md#context-and-cache-misses) because it went to another model."""

from agent_debrief.queries.rules import PatternRule, cache_miss
from agent_debrief.queries.rules.cases import Cases, request, step

_SWITCH = step("model", "claude-opus-4-6")

RULE = PatternRule(
    wording=cache_miss("The model is switched in mid-session, with about {} tokens to pay for again"),
    cases=Cases(
        fires=[request(cached=50_000), _SWITCH, request(uncached=50_000)],
        near_miss=[request(cached=9_000), _SWITCH, request(uncached=9_000)],
        unknown=[request(), _SWITCH, request(uncached=50_000)],
    ),
)
