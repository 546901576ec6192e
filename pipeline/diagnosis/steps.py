"""What the steps of a shell line tell about a failure, before any error is read."""

import re
from itertools import pairwise

from agent_debrief.pipeline.diagnosis.subjects import base_name
from agent_debrief.pipeline.shell import effects
from agent_debrief.pipeline.shell.classify import Command
from agent_debrief.pipeline.shell.commands import CommandSet
from agent_debrief.pipeline.shell.statuses import own_status

_INTERPRETER = re.compile(r"(?:python[\d.]*|node|tsx|ruby|php|(?:ba|z)?sh) \S+\.\w+")
_QUESTIONS = CommandSet(
    {
        "grep egrep fgrep rg ag ack pgrep pkill pidof lsof which type command test [ [[ diff cmp ls find": "",
        "Select-String findstr where Test-Path Get-Command": "",
        "git": r"grep|check-ignore|merge-base|show-ref|config|rev-parse.* --verify|diff.* --(?:quiet|exit-code)",
    }
)
_SHOWS_FILES = CommandSet(
    {
        "cat bat tac nl head tail less more sed awk grep egrep rg jq zcat journalctl tmux Get-Content": "",
        "git gh glab docker podman kubectl docker-compose": r"show|(?:.* )?-*logs?(?:-failed)?",
    }
)


def may_hide_failure(command: Command, exit_code: int | None) -> bool:
    """Returns whether some step could have failed without the line's exit status showing it."""
    steps = command.steps
    return exit_code != 0 or any(step.then != "&&" for step in steps[:-1]) or (bool(steps) and steps[-1].then != ";")


def echoes_failure(text: str, command: Command) -> bool:
    """Returns whether a step such as `echo "exit $?"` shows that the work before it failed."""
    for before, step in pairwise(command.steps if "$?" in command.text else ()):
        label, status, _ = " ".join(step.words[1:]).partition("$?")
        is_report = step.words[:1] == ["echo"] and label and status and not effects.changes_nothing([before])
        if is_report and re.search(rf"\n{re.escape(label)}[1-9]", text):
            return True
    return False


def work_of(command: Command) -> list[str]:
    """Returns the first words of each step that does more than look."""
    return [" ".join(step.words[:5]) for step in command.steps if not effects.changes_nothing([step])]


def ends_in_question(command: Command, only_looks: bool) -> bool:
    """Returns whether the exit status may be the answer of a search or a test."""
    for step in reversed(command.steps):
        if step is not command.steps[-1] and not (only_looks and step.then == "&&"):
            break
        if step in _QUESTIONS:
            return True
    return False


def is_plain_no(command: Command, output: str, exit_code: int | None) -> bool:
    """Returns whether a line's exit status is sure to be only the answer of a search or a test, and no failure."""
    last = len(command.steps) - 1
    return exit_code == 1 and (not work_of(command) or own_status(command.steps, last, output, exit_code) == 1)


def shows_files(command: Command) -> bool:
    """Returns whether a step that no pipe feeds prints a file or a log."""
    sources = [*command.steps[:1], *(step for before, step in pairwise(command.steps) if before.then != "|")]
    return any(step in _SHOWS_FILES for step in sources)


def program_at_fault(command: Command) -> str | None:
    """Returns the program, or the interpreter's script, that most likely failed: the last one that does work."""
    steps = [] if command.runs_tests else [step for step in command.steps if not effects.changes_nothing([step])]
    words = next((step.words for step in reversed(steps) if step.words and step.words[0] != "tee"), None)
    if not words:
        return command.program
    return base_name(words[1]) if _INTERPRETER.fullmatch(" ".join(words[:2])) else words[0]


def is_quoted_text(name: str | None, command: Command) -> bool:
    """Returns whether a word was run only because it stands between backticks in a longer text."""
    words = (word for step in command.steps for word in step.words[1:])
    return any(f"`{name}" in word and not (word[0] == word[-1] == "`" and word.count("`") == 2) for word in words)
