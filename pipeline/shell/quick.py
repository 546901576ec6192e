"""Which shell lines are over at once, so that a long wait for one was a wait for the person's approval."""

from agent_debrief.pipeline.shell.commands import CommandSet
from agent_debrief.pipeline.shell.syntax import SimpleCommand

_QUICK = CommandSet(
    {
        "cd pwd ls cat head wc echo printf sed awk sort uniq cut tr jq diff mkdir touch chmod mv which test [ true": "",
        "gofmt basename dirname file stat": "",
        "tail": r"(?!.*(?<!\S)-\w*[fF]).*",
        "grep rm": r"(?!.*(?<!\S)(?:-\w*[rR]|--recursive)).*",
        "git": r"status|diff|log|show|add|branch|rev-parse|stash|restore|mv|rm",
    }
)


def is_quick(steps: list[SimpleCommand]) -> bool:
    return bool(steps) and all(not step.words or step in _QUICK for step in steps)
