"""Tells whether `head`, `tail` or `grep` may have dropped a red suite from an output and kept a green one."""

import re

from agent_debrief.pipeline.shell.around_runners import GOES_ON
from agent_debrief.pipeline.shell.commands import CommandSet
from agent_debrief.pipeline.shell.launchers import piped_into
from agent_debrief.pipeline.shell.syntax import SimpleCommand

GREPS = (["grep"], ["egrep"], ["rg"], ["Select-String"])

_GOES_ON = CommandSet(GOES_ON)
_HEADS = CommandSet({"head": "", "Select-Object select": r"(?i:-first)"})
_TAILS = CommandSet({"tail": r"(?!.*\+\d).*", "Select-Object select": r"(?i:-last)"})
_TRIMMED_LINES = 2  # Runtimes drop the blank lines at each end of an output.


def filters_of(steps: list[SimpleCommand], index: int) -> list[SimpleCommand]:
    """Returns the steps through which the output of the one at `index` goes, also by way of a log."""
    own = [*piped_into(steps, index), *steps[index].group_filters]
    logs = {log for step in (steps[index], *own) for log in step.outputs}
    readers = (later for later in range(index + 1, len(steps)) if logs.intersection(steps[later].words[1:]))
    return [*own, *(step for later in readers for step in (steps[later], *piped_into(steps, later)))]


def may_hide_later_suite(steps: list[SimpleCommand], index: int, output: str) -> bool:
    """Returns whether `head` may have cut the output of the step at `index` short."""
    return any(step in _HEADS and _is_full(step, output) for step in filters_of(steps, index))


def may_hide_earlier_suite(steps: list[SimpleCommand], index: int, output: str, is_last: bool) -> bool:
    """Returns whether `tail` may have cut a red suite after which the line went on. `is_last` is among its runs."""
    step = steps[index]
    if step in _GOES_ON:
        shared = filters_of(steps, index)
    elif step.repeats or not (is_last or step.then == "&&"):
        shared = list(step.group_filters)
    else:
        return False
    return any(each in _TAILS and _is_full(each, output) for each in shared)


def may_hide_start(steps: list[SimpleCommand], index: int, output: str) -> bool:
    """Returns whether `tail` may have dropped the start of the output of the step at `index`."""
    return any(step in _TAILS and _is_full(step, output) for step in filters_of(steps, index))


def may_hide_lines(steps: list[SimpleCommand], index: int, sought: str = r"fail|result|error|\btests\b") -> bool:
    """Returns whether the output went through a search that does not look for these words."""
    searches = (" ".join(step.words[1:]) for step in filters_of(steps, index) if step.words[:1] in GREPS)
    return any(not re.search(rf"(?:^| )-\w*v|(?i:{sought})", search) for search in searches)


def _is_full(step: SimpleCommand, output: str) -> bool:
    """Returns whether the output is as long as `head` or `tail` allows, so that there may have been more."""
    arguments = " ".join(step.words[1:])
    limit = int(number[0]) if (number := re.search(r"\d{1,9}", arguments)) else 10
    size = len(output.encode(errors="replace")) if "-c" in arguments else output.strip().count("\n") + 1
    return size + _TRIMMED_LINES >= limit
