"""A hook, a rule or a missing approval stopped a call. This is a cause only in the view `friction`."""

from agent_debrief.pipeline.causes import Advice, Cause

_BY_REFUSER = {
    "sleep_guard": Advice(
        "The client blocks commands that wait with `{}`",
        "This is the client's own guard, and no rule of yours. Add to CLAUDE.md: `Do not wait with sleep. Run the "
        "command in the background, or use its own option to wait, such as gh pr checks --watch.`",
    ),
    "hook": Advice(
        "A hook keeps blocking `{}`",
        "State the hook's rule in CLAUDE.md or AGENTS.md, with what to do instead of the blocked use of `{}`, so that "
        "the agent knows it before it tries. If those calls are harmless, narrow the hook.",
    ),
    "rule": Advice(
        "A permission rule keeps refusing `{}`",
        "If the agent should use `{}`, narrow the rule or sandbox setting that denies it. If not, add to CLAUDE.md or "
        "AGENTS.md: `Do not use {}`, followed by what to do instead.",
    ),
    "approval": Advice(
        "`{}` needs an approval that nobody gives",
        "Add the uses of `{}` that you trust to the allowed permissions. For the rest, say in CLAUDE.md or AGENTS.md "
        "what to use instead.",
    ),
}

CAUSE = Cause(
    advice=Advice(
        "Calls to `{}` keep being refused",
        "Find out what refuses `{}`. Allow it, or say in CLAUDE.md or AGENTS.md what to use instead.",
    ),
    adapted=lambda usual, refuser, _subject: _BY_REFUSER.get(refuser, usual),
)
