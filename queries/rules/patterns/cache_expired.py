"""A request [missed the cache](money-and-time.md#context-and-cache-misses) after a pause that outlasted it."""

from agent_debrief.queries.rules import PatternRule, Wording
from agent_debrief.queries.rules.cases import Cases, request, step

RULE = PatternRule(
    wording=lambda tokens, usd, **_: Wording(
        f"Sessions go on after their cache has expired, with about {tokens} tokens to pay for again",
        f"Measured: {usd} more than reading those tokens from the cache.",
        "Before a break, compact the session while its cache is alive. After one, start a new session unless the task"
        " needs the old context.",
    ),
    cases=Cases(
        fires=[request(cached=50_000), step("wait", minutes=6), request(uncached=50_000)],
        near_miss=[request(cached=50_000), step("wait", minutes=6), request(cached=50_000)],
        unknown=[request(), step("wait", minutes=6), request(uncached=50_000)],
    ),
)
