"""Works out what a shell line's text tells before it runs. Agents repeat themselves, so recent answers are kept."""

from functools import lru_cache

from msgspec import Struct

from agent_debrief.pipeline.shell.git_hooks import hooked_step
from agent_debrief.pipeline.shell.launchers import steps_of
from agent_debrief.pipeline.shell.suites import IDLING, runners_in
from agent_debrief.pipeline.shell.syntax import SimpleCommand

_PREAMBLE = {"cd", "export", "source", ".", "set", "echo", "sleep"}


class Command(Struct, frozen=True, gc=False):
    text: str
    wording: int  # The same for texts that differ only in white space.
    steps: list[SimpleCommand]
    runners: dict[int, str]
    runs_tests: bool
    program: str | None  # As the line has it. `vouching.program_of` says whether it may be stored.
    git_step: str | None = None  # The git command in it whose hooks may run tests, such as "commit".


@lru_cache(maxsize=256)
def classify(text: str, test_commands: tuple[str, ...]) -> Command:
    steps = steps_of(text)
    runners = runners_in(steps, test_commands)
    program = None
    for step in steps[min(runners) :] if runners else steps:
        program = step.words[0] if step.words else program
        if program and program not in _PREAMBLE and (step.then != "?" or runners):
            break
    runs_tests = bool(runners) and any(name != IDLING for name in runners.values())
    wording, git_step = hash(" ".join(text.split())), hooked_step(steps, text)
    return Command(text, wording, steps, runners, runs_tests, program, git_step)
