"""Works out one step's exit status from that of its whole line."""

import re

from agent_debrief.pipeline.shell.filters import GREPS
from agent_debrief.pipeline.shell.suites import runners_in
from agent_debrief.pipeline.shell.syntax import SimpleCommand, pipeline_end

KILLED = (124, 130, 137, 141, 143, 144)  # A timeout or a signal is not the runner's word.

_SETS_UP = {"cd", "pushd", "export", "source", ".", "set", "unset", "sleep", "echo", "printf", "mkdir", "true", "pwd"}
# It opens with the colon, so that the search can skip along.
_SETUP_FAILED = re.compile(r":(?:(?<=\bcd:)|(?<=source:)|(?<=\.:))(?:\d+:)? .*(?:[Nn]o such file|can't cd)")


def own_status(
    steps: list[SimpleCommand], index: int, text: str, exit_code: int | None, has_run: bool = False
) -> int | None:
    """Returns the exit status of the step at `index`, where the line lets it be known.

    `has_run` says that the output shows the step to have run, so that no step before it can have ended the line.
    """
    end = pipeline_end(steps, index)
    reaches_end = end == index or any(step.words[:1] == ["set"] and "pipefail" in step.words for step in steps[:index])
    guarded = index > 0 and steps[index - 1].then == "||"
    echoed = _echoed_status(steps[end : end + 3], text, reaches_end) if not guarded else None
    if echoed is None:
        joins = [step.then for step in steps[end:]]
        if guarded or not reaches_end or joins[-1] != ";":
            return None
        if exit_code == 0:
            must_succeed = len(joins) == 1 or (joins[0] == "&&" and {*joins[:-1]} <= {"&&", "|"})
            return 0 if must_succeed else None
        if any(step.words and step.words[0] not in _SETS_UP for step in steps[end + 1 :]):
            return None
    status = exit_code if echoed is None else echoed
    if status and not has_run and (has_fallible_step_before(steps, index) or _SETUP_FAILED.search(text)):
        return None
    if status == 1 and not text.strip() and any(step.words[:1] in GREPS for step in steps[index + 1 : end + 1]):
        return None  # With pipefail, a search that finds nothing fails the pipeline too.
    return None if status in KILLED or (status or 0) < 0 else status


def has_fallible_step_before(steps: list[SimpleCommand], index: int) -> bool:
    """Returns whether a step that is no test run may have failed, and so kept the one at `index` from running."""
    for step in reversed(steps[:index]):
        if step.then != "&&":
            break
        if step.words and step.words[0] not in _SETS_UP and not runners_in([step], ()):
            return True
    return False


def _echoed_status(steps: list[SimpleCommand], text: str, is_own: bool) -> int | None:
    """Returns the first step's status, as the next ones tell it: `; echo "exit $?"` or `&& echo PASS || echo FAIL`."""
    said = [" ".join(step.words[1:]) if step.words[:1] == ["echo"] else "" for step in steps[1:]]
    if not said or not said[0]:
        return None
    if steps[0].then == ";":
        before, found, after = said[0].partition("$?" if is_own and "$?" in said[0] else "${PIPESTATUS[0]}")
        printed = (
            re.findall(rf"(?m)^{re.escape(before)}(\d{{1,3}}){re.escape(after)}$", text) if found and before else []
        )
        return int(printed[0]) if len(printed) == 1 else None
    lines = text.split("\n")
    if not is_own or steps[0].then != "&&":
        return None
    if said[0] in lines:
        return 0
    return 1 if steps[1].then == "||" and said[-1] and said[-1] in lines else None
