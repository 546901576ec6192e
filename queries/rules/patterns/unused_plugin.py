"""The listing of a plugin or an MCP server was loaded in {sessions} sessions of a repository, and none of them used it.
Its cost is an estimate of reading the listing with each request, at four bytes a token.
"""

from agent_debrief.queries.rules import PatternRule, Wording
from agent_debrief.queries.rules.cases import Cases, request, step

_LISTED = step("add", "attachment", attachment={"type": "skill_listing", "content": "- kit:deploy: Deploys the app."})


def _wording(subject: str, variant: str, size: float, usd: str, **_: object) -> Wording:
    command = "/plugin" if variant == "plugin" else "/mcp"
    return Wording(
        f"The {variant} `{subject}` is loaded, and never used",
        f"Its listing has about {round(size, -2):,.0f} tokens, and cost about {usd}.",
        by_hand=f"Switch `{subject}` off for this project, with `{command}`.",
        setting=f"{variant}_off",
        trade_off="Any hooks that it has stop too." if variant == "plugin" else "",
    )


RULE = PatternRule(
    wording=_wording,
    thresholds={"sessions": 10},
    qualifier="about",
    cases=Cases(
        fires=[_LISTED, request(cached=9_000)],
        near_miss=[
            step("add", "attachment", attachment={"type": "skill_listing", "content": "- deploy: Deploys."}),
            request(cached=9_000),
        ],
        unknown=[request(cached=9_000)],
    ),
)
