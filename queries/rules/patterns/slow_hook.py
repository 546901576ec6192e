"""One hook's recorded durations add up to 15 minutes. Hooks that print nothing are timed only when the agent stops."""

from agent_debrief.core.words import hook_name
from agent_debrief.queries.rules import PatternRule, Wording
from agent_debrief.queries.rules.cases import Cases, Step, step


def _wording(subject: str | None, size: float, time: str, **_: object) -> Wording:
    event, _space, program = (subject or "").partition(" ")
    hook = hook_name(event, program)
    return Wording(
        f"The {hook} takes {size / 1000:.1f} s a run",
        f"Measured: {time} in all; the figure for a run is the median.",
        by_hand=f'Make the {hook} faster, or give it `"async": true` if the agent need not wait for it.',
    )


def _stop(**hook: object) -> list[Step]:
    return [step("reply"), step("add", "system", subtype="stop_hook_summary", hookInfos=[{"command": "make", **hook}])]


RULE = PatternRule(
    wording=_wording,
    is_met_above=0.5,
    cases=Cases(fires=_stop(durationMs=3000), near_miss=_stop(durationMs=0), unknown=_stop()),
)
