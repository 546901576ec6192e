"""A hook, a rule or a missing approval stopped a call. This is a cause only in the view `friction`."""

from agent_debrief.pipeline.causes import Advice, Cause

_BY_REFUSER = {
    "sleep_guard": Advice(
        "The client blocks commands that wait with `{}`",
        "Do not wait with `sleep`. Run the command in the background, or use its own option to wait.",
        is_personal=True,
    ),
    "hook": Advice("A hook keeps blocking `{}`"),
    "rule": Advice("A permission rule keeps refusing `{}`"),
    "approval": Advice("`{}` needs an approval that nobody gives"),
}

CAUSE = Cause(
    advice=Advice("Calls to `{}` keep being refused"),
    cured_by=("swap", "drop", "add", "wrap", "unwrap"),
    adapted=lambda usual, refuser, _subject: _BY_REFUSER.get(refuser, usual),
)
