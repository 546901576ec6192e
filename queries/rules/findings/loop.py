"""An agent [repeated one action](../signals.md#loops). It is a problem if the loop is `stuck` or `failing`, and a note
if it is `redundant`.
"""

from agent_debrief.pipeline.schema import Call
from agent_debrief.queries.rules import FindingRule, Streak
from agent_debrief.queries.rules.cases import Cases, step

_FAILURE = step("shell", "make build", "error: no rule", 2)
_ADVICE = {
    "timeout": "Do not start it again as it is. Check whether an earlier copy is still running, and what it waits for. "
    "Then run a smaller part of it, give it a longer timeout, or ask the user.",
    "edit": "Read the file again, and copy a few lines exactly as they stand now. If that fails too, ask the user.",
}


def _message(subject: str | None, kind: str, tool: str, count: int, failures: int, **_: object) -> str:
    what = {
        "stuck": f"failed {failures} of {count} times, repeatedly with nothing changed",
        "failing": f"failed all {count} times",
        "redundant": f"ran {count} times, repeatedly with nothing changed",
    }[kind]
    named = "" if subject in (None, tool) else f": {subject}"
    return f"{kind.capitalize()}: {tool if subject else 'one action'} {what}{named}"


def _warning(calls: list[Call], subject: str | None, count: int, **_: object) -> str:
    last, times_out = calls[-1], all(call.cause == "timeout" for call in calls[-count:])
    advice = _ADVICE.get("timeout" if times_out else last.category)
    return (
        f"you are stuck in a loop, as the same {last.tool} call{f' ({subject})' if subject else ''} has "
        f"{'timed out' if times_out else 'failed'} {count} times in a row with nothing changed in between. "
        f"{advice or 'Change something before you try it again, or ask the user.'}"
    )


RULE = FindingRule(
    position=1,
    severity="problem",
    message=_message,
    streak=Streak(
        lambda one, other: one.action is not None and one.action == other.action,
        lambda settings: settings.loop_threshold,
        _warning,
    ),
    cases=Cases(fires=[_FAILURE] * 3, near_miss=[_FAILURE] * 2, unknown=[step("shell", "make", exit_code=None)] * 3),
)
