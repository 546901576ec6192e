"""A session's first request has {heavy_tokens} tokens, or {margin_tokens} more than {growth} times the median of the
repository's first {first_sessions} sessions. Its cost is an estimate of reading that again with each later request.
"""

from agent_debrief.queries.rules import PatternRule, Wording
from agent_debrief.queries.rules.cases import Cases, request


def _wording(variant: str, size: float, usd: str, tallies: dict[str, float], **_: object) -> Wording:
    sessions, largest = tallies.get("sessions", 0), sorted(tallies, key=lambda name: -tallies[name])
    parts = [
        f"{name} {round(tallies[name] / sessions, -2):,.0f}"
        for name in largest
        if sessions and tallies[name] >= 50 * sessions
    ]
    opening = "Sessions open with" if variant == "heavy" else "The opening context has grown to"
    cost = f"Estimated: {usd} for reading it again with each request."
    return Wording(
        f"{opening} about {round(size, -3):,.0f} tokens",
        cost + (f" Its recorded parts, in tokens on average: {', '.join(parts)}." if parts else ""),
    )


RULE = PatternRule(
    wording=_wording,
    thresholds={"heavy_tokens": 30_000, "first_sessions": 10, "growth": 1.25, "margin_tokens": 2_000},
    qualifier="about",
    cases=Cases(fires=[request(uncached=30_000)], near_miss=[request(uncached=29_999)], unknown=[request()]),
)
