"""Which steps of a shell line run tests, judged by their words alone."""

import re
from functools import cache

from agent_debrief.pipeline.shell.launchers import after_flags, peel, steps_of
from agent_debrief.pipeline.shell.runners import IDLE, RUNNERS, TASK_RUNNERS
from agent_debrief.pipeline.shell.syntax import Step

ANY_RUNNER = "task"  # A task or script, behind which any runner may stand.
IDLING = "idle"  # A runner that was asked for help, a list or benchmarks.

_COMMAND = re.compile("|".join(rf"(?P<{name}>{runner.command})(?: |$)" for name, runner in RUNNERS.items()))
_IDLE = {
    name: re.compile(rf" (?:{IDLE}{'|' + runner.idle if runner.idle else ''})(?:[ =]|$)")
    for name, runner in RUNNERS.items()
} | {ANY_RUNNER: re.compile(rf" (?:{IDLE}|--listTests|--collect-only|--co)(?:[ =]|$)")}
_NAME_PARTS = re.compile(r"[:_./#-]")
_TEST_WORDS = {"test", "tests", "spec", "specs", "e2e", "unittest", "runtests", "pytest", "jest", "vitest"}
_CHORE_WORDS = {
    *("build", "compile", "lint", "typecheck", "types", "format", "fmt", "gen", "generate", "install", "deps"),
    *("setup", "prepare", "seed", "migrate", "migration", "reset", "clean", "up", "down", "start", "stop", "serve"),
    *("server", "dev", "deploy", "list", "report", "bench", "create"),
}
_RUN_VERBS = {"run", "run-script", "run-many", "task", "exec", "affected"}
_MANY_TARGETS = {"make", "gmake", "rake", "turbo", "task", "ninja", "nx"}
_TEST_SCRIPT = re.compile(r"(?:(?:ba|z)?sh (?:\S*/)?)?(?:run[-_]?tests?(?:\.\w+)?|tests?\.(?:sh|ps1))(?: |$)")


def runner_of(step: Step, test_commands: tuple[str, ...]) -> str | None:
    """The name of the runner that this step starts, `ANY_RUNNER`, `IDLING`, or None."""
    if not step.words:
        return None
    text = " ".join(step.words)
    if known := _COMMAND.match(text):
        name = known.lastgroup
    elif _TEST_SCRIPT.match(text) or (test_commands and f"{text} ".startswith(_prefixes(test_commands))):
        name = ANY_RUNNER
    else:
        name = _task_runner(step.words) if step.words[0] in TASK_RUNNERS else None
    return IDLING if name and _IDLE[name].search(text) else name


@cache
def _prefixes(test_commands: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(" ".join(step.words) + " " for command in test_commands for step in steps_of(command)[-1:])


def _task_runner(words: list[str]) -> str | None:
    program, flags = words[0], TASK_RUNNERS[words[0]]
    index = after_flags(words, 1, flags)
    if words[index : index + 1] == ["workspace"]:
        index += 2
    if index < len(words) and words[index] in _RUN_VERBS:
        index = after_flags(words, index + 1, flags)
    if program in _MANY_TARGETS:
        tasks = [
            word for before, word in zip(words[index - 1 :], words[index:], strict=False) if before not in flags.split()
        ]
    elif known := _COMMAND.match(" ".join(peel(words[index:]))):  # As in `pnpm vitest`.
        return known.lastgroup
    else:
        tasks = words[index : index + 1]
    return ANY_RUNNER if any(map(_named_for_tests, tasks)) or (program, tasks) == ("npm", ["t"]) else None


def _named_for_tests(task: str) -> bool:
    parts = set(_NAME_PARTS.split(task.lower()))
    return not task.startswith("-") and "=" not in task and bool(parts & _TEST_WORDS) and not parts & _CHORE_WORDS
