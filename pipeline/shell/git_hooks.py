"""Finds the git commands of a shell line whose hooks may run tests."""

import re

from agent_debrief.pipeline.shell import effects
from agent_debrief.pipeline.shell.launchers import git_arguments
from agent_debrief.pipeline.shell.outputs import cleaned, line_pattern
from agent_debrief.pipeline.shell.statuses import own_status
from agent_debrief.pipeline.shell.syntax import SimpleCommand

# By git command, the arguments with which it runs no hook or only pretends.
_SKIPS_HOOKS = {
    "commit": re.compile(r"--no-verify|--dry-run|--help|-[aqsv]*[nh][a-z]*"),
    "push": re.compile(r"--no-verify|--help|-h|--delete|-d"),
    **dict.fromkeys(
        ["merge", "pull", "rebase", "am", "cherry-pick", "revert"],
        re.compile(r"--no-verify|--no-commit|--abort|--quit|--ff-only|--help|-h"),
    ),
}
# What git prints once a command is through, for lines whose status is another step's.
_WENT_THROUGH = {
    **dict.fromkeys(["commit", "cherry-pick", "revert"], r"\[[^\]\n]+ [0-9a-f]{7,40}\] "),
    **dict.fromkeys(["merge", "pull"], r"Merge made by "),
    "push": r"(?:\+ )?[0-9a-f]{7,40}\.{2,3}[0-9a-f]{7,40} +\S+ -> (?!origin/)|\* \[new branch\] +\S+ -> (?!origin/)",
    "rebase": r"Successfully rebased",
}
_COMPLAINT = re.compile(r"error|fatal|fail|rejected|conflict|could not|nothing to commit")
_HOOKS_OFF = re.compile(
    r"\b(?:(?:HUSKY|LEFTHOOK)=['\"]?(?:0|false)|(?:SKIP|LEFTHOOK_EXCLUDE|HUSKY_SKIP_HOOKS|OVERCOMMIT_DISABLE)="
    r"|SKIP_SIMPLE_GIT_HOOKS=|core\.hooks[Pp]ath=)"
)


def hooked_step(steps: list[SimpleCommand], text: str) -> str | None:
    """Returns the line's last git command that runs hooks, such as "commit"."""
    return next(reversed(_hooked(steps, text).values()), None) if "git" in text else None


def steps_shown(steps: list[SimpleCommand], text: str, output: str, exit_code: int | None, is_red: bool) -> str | None:
    """Returns the git commands that went through their hooks, joined by commas; after a red run, the one it stopped."""
    hooked, printed = _hooked(steps, text), cleaned(output)
    through = [
        name
        for index, name in hooked.items()
        if own_status(steps, index, printed, exit_code) == 0
        or line_pattern(_WENT_THROUGH.get(name, "")).search(printed)
    ]
    if is_red:
        return next((name for name in hooked.values() if name not in through), hooked_step(steps, text))
    is_quiet = not exit_code and len(through) < len(hooked) and not _COMPLAINT.search(printed.lower())
    return ",".join(dict.fromkeys(hooked.values() if is_quiet else through)) or None


def runs_only_git(steps: list[SimpleCommand]) -> bool:
    """Returns whether nothing in the line but a git hook can have run tests."""
    return all(step.words[:1] in (["git"], ["gh"]) or effects.runs_no_code(step) for step in steps)


def _hooked(steps: list[SimpleCommand], text: str) -> dict[int, str]:
    """Returns the git commands that run hooks, by step."""
    found = {}
    for index, step in enumerate(steps):
        if step.words[:1] == ["git"]:
            name, *arguments = git_arguments(step.words) or [""]
            if name in _SKIPS_HOOKS and not any(map(_SKIPS_HOOKS[name].fullmatch, arguments)):
                found[index] = name
    return {} if found and "=" in text and _HOOKS_OFF.search(text) else found
