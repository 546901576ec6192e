"""Tells from their words alone which steps of a shell line run tests."""

import re
from functools import cache

from agent_debrief.pipeline.shell.around_runners import IDLE, TASK_RUNNERS
from agent_debrief.pipeline.shell.commands import CommandSet
from agent_debrief.pipeline.shell.launchers import after_flags, peel, steps_of
from agent_debrief.pipeline.shell.runners import RUNNERS
from agent_debrief.pipeline.shell.syntax import SimpleCommand

ANY_RUNNER = "task"  # A task or script, behind which any runner may stand.
IDLING = "idle"  # A runner that was asked for help, a list or benchmarks.

_COMMANDS = {name: CommandSet(runner.commands) for name, runner in RUNNERS.items()}
_RUNNER_OF_PROGRAM = {program: name for name, commands in _COMMANDS.items() for program in commands.programs}
_TEST_SCRIPTS = {
    f"{name}{suffix}"
    for name in ("test", "tests", "runtests", "run_tests", "run-tests")
    for suffix in (".sh", ".ps1", *((".py", "") if name.startswith("run") else ()))
}
_PROGRAMS = {*_RUNNER_OF_PROGRAM, *TASK_RUNNERS, *_TEST_SCRIPTS}
_NAME_PARTS = re.compile(r"[:_./#-]")
_TEST_WORDS = {"test", "tests", "spec", "specs", "e2e", "unittest", "runtests", "pytest", "jest", "vitest"}
_CHORE_WORDS = {
    *("build", "compile", "lint", "typecheck", "types", "format", "fmt", "gen", "generate", "install", "deps"),
    *("setup", "prepare", "seed", "migrate", "migration", "reset", "clean", "up", "down", "start", "stop", "serve"),
    *("server", "dev", "deploy", "list", "report", "bench", "create", "load", "db"),
}
_RUN_VERBS = {"run", "run-script", "run-many", "task", "exec", "affected"}
_MANY_TARGETS = {"make", "gmake", "rake", "turbo", "task", "ninja", "nx"}


def runners_in(steps: list[SimpleCommand], test_commands: tuple[str, ...]) -> dict[int, str]:
    """Returns, for each step that starts a test runner, the runner's name, `ANY_RUNNER` or `IDLING`."""
    found = {}
    for index, step in enumerate(steps):
        if step.words and (test_commands or step.words[0] in _PROGRAMS) and (name := _runner_of(step, test_commands)):
            found[index] = IDLING if _idle(name).search(" ".join(step.words)) else name
    return found


def _runner_of(step: SimpleCommand, test_commands: tuple[str, ...]) -> str | None:
    if name := _known_runner(step):
        return name
    if step.words[0] in _TEST_SCRIPTS or f"{' '.join(step.words)} ".startswith(_prefixes(test_commands)):
        return ANY_RUNNER
    return _task_runner(step.words) if step.words[0] in TASK_RUNNERS else None


def _known_runner(step: SimpleCommand) -> str | None:
    name = _RUNNER_OF_PROGRAM.get(step.words[0]) if step.words else None
    return name if name and step in _COMMANDS[name] else None


@cache
def _idle(name: str) -> re.Pattern[str]:
    own = RUNNERS[name].idle if name in RUNNERS else "--listTests|--collect-only|--co"
    return re.compile(rf" (?:{'|'.join(filter(None, [IDLE, own]))})(?:[ =]|$)")


@cache
def _prefixes(test_commands: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(" ".join(step.words) + " " for command in test_commands for step in steps_of(command)[-1:])


def tasks_of(words: list[str]) -> list[str]:
    """Returns the words that stand where a task runner takes the names of tasks."""
    flags, index = TASK_RUNNERS[words[0]].split(), _first_task(words)
    if words[0] not in _MANY_TARGETS:
        return words[index : index + 1]
    return [word for before, word in zip(words[index - 1 :], words[index:], strict=False) if before not in flags]


def _first_task(words: list[str]) -> int:
    index = after_flags(words, 1, flags := TASK_RUNNERS[words[0]])
    if words[index : index + 1] == ["workspace"]:
        index += 2
    return after_flags(words, index + 1, flags) if index < len(words) and words[index] in _RUN_VERBS else index


def _task_runner(words: list[str]) -> str | None:
    program, tasks = words[0], tasks_of(words)
    if program not in _MANY_TARGETS and (known := _known_runner(SimpleCommand(peel(words[_first_task(words) :]), []))):
        return known  # As in `pnpm vitest`.
    if program in ("make", "gmake"):  # It also takes files as targets, and -n for a dry run.
        tasks = [] if "-n" in words else [task for task in tasks if not re.search(r"/|\.\w+$", task)]
    return ANY_RUNNER if any(map(_named_for_tests, tasks)) or (program, tasks) == ("npm", ["t"]) else None


def _named_for_tests(task: str) -> bool:
    parts = set(_NAME_PARTS.split(task.lower()))
    return not task.startswith("-") and "=" not in task and bool(parts & _TEST_WORDS) and not parts & _CHORE_WORDS
