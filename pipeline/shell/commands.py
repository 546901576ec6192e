"""A set of commands that a step can be looked up in."""

import re
from functools import cache

from agent_debrief.pipeline.shell.launchers import git_arguments
from agent_debrief.pipeline.shell.syntax import SimpleCommand


class CommandSet:
    def __init__(self, table: dict[str, str]) -> None:
        """The keys are programs, set apart by spaces. A value matches the start of the arguments; "" fits any."""
        self.programs = {program: pattern for programs, pattern in table.items() for program in programs.split()}

    def __contains__(self, step: SimpleCommand) -> bool:
        words = step.words
        pattern = self.programs.get(words[0]) if words else None
        if not pattern:
            return pattern is not None
        if step.arguments is None:
            step.arguments = " ".join(git_arguments(words) if words[0] == "git" else words[1:])[:2000]
        return _compiled(pattern).match(step.arguments) is not None


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{pattern})(?: |$)", re.DOTALL)
