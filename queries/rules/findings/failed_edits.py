"""One agent's edits to one file failed in {requests} separate requests, and none landed between them."""

from agent_debrief.queries.rules import FindingRule, Streak
from agent_debrief.queries.rules.cases import EDIT, Cases, step

_THRESHOLDS = {"requests": 3}
_MISSES = [step("edit", old=old, fails=True) for old in "abc"]


def _message(subject: str | None, edits: int) -> str:
    return f"{edits} edits in a row failed to apply to {subject or 'one file'}"


RULE = FindingRule(
    position=6,
    severity="warning",
    message=_message,
    thresholds=_THRESHOLDS,
    streak=Streak(
        lambda one, other: bool(one.edited_files) and one.edited_files == other.edited_files,
        lambda _settings: _THRESHOLDS["requests"],
        lambda _calls, **values: (
            f"{_message(**values)}. Read the file again, and copy a few lines exactly as they stand now. If that fails "
            "too, ask the user."
        ),
    ),
    cases=Cases(
        fires=_MISSES,
        near_miss=[*_MISSES[:2], EDIT, *_MISSES[2:]],
        unknown=[*_MISSES[:2], step("call", "Edit", file_path="/work/shop/cart.py", old_string="c", new_string="d")],
    ),
)
