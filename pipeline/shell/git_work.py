"""What a shell line's output shows of commits and pull requests."""

import re

from agent_debrief.pipeline.shell.commands import CommandSet
from agent_debrief.pipeline.shell.syntax import SimpleCommand

_MAY_COMMIT = CommandSet({"git": r"(?:commit|cherry-pick|revert)(?!.* (?:--dry-run|--help|-h)(?: |$))"})
_COMMITS = CommandSet({"git": "commit"})
_OPENS_PULL_REQUEST = CommandSet({"gh": "pr create", "glab": "mr create"})
_COMMIT_LINE = re.compile(r"(?m)^\[[^\]\n]{1,300} ([0-9a-f]{7,64})\] ")
_PULL_REQUEST = re.compile(r"https://[\w.-]+(?:/[\w.-]+){2,8}?/(?:pull|pulls|pull-requests|merge_requests)/\d{1,9}\b")


def commits_made(steps: list[SimpleCommand], output: str, exit_code: int | None) -> int:
    """Returns how many commits a line made: as git reported them, or else as its exit status shows."""
    if not any(step in _MAY_COMMIT for step in steps):
        return 0
    succeeded = 0
    for step in reversed(steps if exit_code == 0 and steps[-1].then == ";" else ()):
        if step is not steps[-1] and step.then != "&&":
            break
        succeeded += step in _COMMITS and step in _MAY_COMMIT
    return max(len(set(_COMMIT_LINE.findall(output))), succeeded)


def pull_requests_opened(steps: list[SimpleCommand], output: str) -> list[str]:
    """Returns the addresses of the pull requests that a line opened."""
    return pull_requests_in(output[-2000:])[-1:] if any(step in _OPENS_PULL_REQUEST for step in steps) else []


def pull_requests_in(text: str) -> list[str]:
    return _PULL_REQUEST.findall(text)
