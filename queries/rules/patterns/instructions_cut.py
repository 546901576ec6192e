"""The recorded AGENTS.md ends right at 32 KiB, where Codex cuts it. What that costs is unknown."""

from agent_debrief.queries.rules import PatternRule, Wording
from agent_debrief.queries.rules.cases import Cases, Step, step


def _instructions(size: int) -> Step:
    text = f"# AGENTS.md instructions for /work/shop\n\n<INSTRUCTIONS>\n{'a' * size}\n</INSTRUCTIONS>"
    return step("add", "response_item", type="message", role="user", content=[{"type": "input_text", "text": text}])


RULE = PatternRule(
    wording=lambda **_: Wording(
        "The runtime cuts the project's instructions off at 32 KiB",
        "The agent never saw the rest; what that cost is unknown.",
        setting="read_whole_instructions",
        trade_off="Each request then carries the whole file; shortening it would be cheaper.",
    ),
    has_cost=False,
    cases=Cases(
        fires=[_instructions(32 * 1024)], near_miss=[_instructions(32_000)], unknown=[], runtime="codex-legacy"
    ),
)
