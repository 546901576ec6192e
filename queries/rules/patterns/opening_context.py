"""A session's first request has {heavy_tokens} tokens, or {margin_tokens} more than {growth} times the median of the
repository's first {first_sessions} sessions. Its cost is an estimate of reading that again with each later request.
"""

from agent_debrief.queries.rules import PatternRule, Wording
from agent_debrief.queries.rules.cases import Cases, request


def _wording(variant: str, tokens: str, usd: str, **_: object) -> Wording:
    return Wording(
        f"{'Sessions open with' if variant == 'heavy' else 'The opening context has grown to'} about {tokens} tokens",
        f"Estimated: {usd} for reading it again with each request; a tenth less would save a tenth of that.",
        "Find what loads before the first prompt: instruction files, MCP servers' tools, skills and hooks' output. Move"
        " what few tasks need into files that are read on demand. The runtime's own prompt is part of it, and stays.",
    )


RULE = PatternRule(
    wording=_wording,
    thresholds={"heavy_tokens": 30_000, "first_sessions": 10, "growth": 1.25, "margin_tokens": 2_000},
    qualifier="about",
    cases=Cases(fires=[request(uncached=30_000)], near_miss=[request(uncached=29_999)], unknown=[request()]),
)
