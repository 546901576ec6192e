"""Reads a test run's verdict: from the runner's own words first, from an exit status only where it is the runner's."""

import re
from typing import NamedTuple

from agent_debrief.pipeline.schema import Verdict
from agent_debrief.pipeline.shell import effects, filters
from agent_debrief.pipeline.shell.around_runners import (
    ABORTED,
    ASKS_COVERAGE,
    COVERAGE_TOTAL,
    GATE_BEFORE_SUMMARY,
    GATE_FAILED,
    NOT_STARTED,
    SHOWS_COVERAGE,
    TASK_FAILED,
)
from agent_debrief.pipeline.shell.classify import Command
from agent_debrief.pipeline.shell.commands import CommandSet
from agent_debrief.pipeline.shell.failures import failures_in
from agent_debrief.pipeline.shell.git_hooks import runs_only_git, steps_shown
from agent_debrief.pipeline.shell.outputs import ALL_RUNNERS, cleaned, line_pattern, lines_of
from agent_debrief.pipeline.shell.runners import RUNNERS
from agent_debrief.pipeline.shell.statuses import KILLED, has_fallible_step_before, own_status
from agent_debrief.pipeline.shell.suites import ANY_RUNNER, IDLING
from agent_debrief.pipeline.shell.syntax import SimpleCommand

_PIECEWISE = tuple(name for name, runner in RUNNERS.items() if runner.piecewise)
_WITH_SUITES = tuple(name for name, runner in RUNNERS.items() if runner.suites)
_SEEKS_FAILURES = re.compile(r"tee |cat\b|(?:e?grep|rg)(?!.* -\w*v\b) .*(?:FAIL|fail)")
_CHORE = re.compile(r"\b(?:lint|fmt|format|type-?check|check-types|docs|vet|clippy|build|clean|down)\b")
_STASHES = CommandSet({"git": r"(?!.* (?:--keep-index|-k)\b)stash(?: (?:push|save|-\S*)|$)"})
_UNSTASHES = CommandSet({"git": r"stash (?:pop|apply)"})
_TESTS = re.compile(r"(?i)test|e2e|spec")


class Run(NamedTuple):
    """What a shell line's output tells of its tests."""

    outcome: Verdict
    via_git_hook: bool = False  # The line names no runner, and a git hook ran the tests.
    started: bool | None = None  # For a red run: False if it could not build or start, so that no test ran.
    failures: int | None = None  # For a red run: how many tests failed, if that is known.
    failed_tests: tuple[str, ...] = ()  # For a red run: their names, sorted. They are never stored.


def run_of(command: Command, output: str, exit_code: int | None) -> Run | None:
    """Returns the line's test run, or None if it ran no tests."""
    steps, runners = command.steps, command.runners
    outcome = verdict(command, output, exit_code)
    if not outcome or (not runners and effects.only_prints(steps, command.text)):
        return None
    via_git_hook = bool(command.git_step) and not runners and runs_only_git(steps)
    if outcome != "failed":
        return Run(outcome, via_git_hook)
    text = cleaned(output)
    is_whole = not any(step.then == "|" or step.group_filters for step in steps)
    names, total, started = failures_in(text, runners.values(), is_whole)
    if started is None and runners and _never_started(steps, runners, text):
        started = False
    return Run(outcome, via_git_hook, started, total, names)


def git_steps_of(command: Command, output: str, exit_code: int | None, run: Run | None) -> str | None:
    """Returns `command.git_step` as the output bears it out. A pipe may hide that a hook refused the step."""
    is_red = run is not None and run.outcome == "failed"
    return command.git_step and steps_shown(command.steps, command.text, output, exit_code, is_red)


def verdict(command: Command, output: str, exit_code: int | None) -> Verdict | None:
    """Returns the verdict of a shell line, or None if it ran no tests."""
    steps = command.steps
    if command.runners:
        runs = {index: name for index, name in command.runners.items() if name != IDLING}
        return _NamedRun(command, runs, output, exit_code).verdict() if runs else None
    if not output or effects.shows_old_text(steps):
        return None
    # The line names no runner, so only a summary shows that it ran tests.
    text = cleaned(output)
    if lines_of("failed").search(text):
        return "failed"
    if not lines_of("passed").search(text):
        return None
    if line_pattern(GATE_FAILED).search(text):
        return "failed"
    green = tuple(name for name in RUNNERS if lines_of("passed", (name,)).search(text))
    is_doubtful = line_pattern(ABORTED).search(text) or lines_of("broken", green).search(text)
    is_cut = any(filters.may_hide_later_suite(steps, index, output) for index in range(len(steps)))
    return "unknown" if is_doubtful or is_cut or _lacks_suites(text, steps) or exit_code in KILLED else "passed"


def _lacks_suites(text: str, steps: list[SimpleCommand]) -> bool:
    """Returns whether a green summary has lost the line that would tell of a suite which could not load.

    A search for failures would have kept that suite's own line.
    """
    green = tuple(name for name in _WITH_SUITES if lines_of("passed", (name,)).search(text))
    used = [step for index in range(len(steps)) for step in filters.filters_of(steps, index)] if green else []
    if all(_SEEKS_FAILURES.match(" ".join(step.words)) for step in used):
        return False
    return not lines_of("suites", green).search(text)


def _never_started(steps: list[SimpleCommand], runs: dict[int, str], text: str) -> bool:
    """Returns whether something failed to start, and it was not one of the line's other programs."""
    others = {step.words[0] for index, step in enumerate(steps) if step.words and index not in runs}
    lines = line_pattern(f"(?:{NOT_STARTED}).*").findall(text)
    return any(others.isdisjoint(re.split(r"[\s:/]+", line)) for line in lines)


def _is_stashed(steps: list[SimpleCommand]) -> bool:
    """Returns whether these steps leave the agent's changes put aside."""
    stashes = [step for step in steps if step in _STASHES or step in _UNSTASHES]
    return bool(stashes) and stashes[-1] in _STASHES


class _NamedRun:
    """A line that names a runner or a test task, with what it printed."""

    def __init__(self, command: Command, runs: dict[int, str], output: str, exit_code: int | None) -> None:
        self.command, self.runs, self.output, self.exit_code = command.text, runs, output, exit_code
        self.steps = steps = command.steps
        self.text = text = cleaned(output)
        self.is_task = ANY_RUNNER in runs.values()
        self.named = tuple(sorted({*runs.values()} & RUNNERS.keys()))
        self.possible = ALL_RUNNERS if self.is_task else self.named
        self.passed_at = self._last("passed", ALL_RUNNERS)
        self.green_at = max(self.passed_at, self._last("green_end", self.named))
        self.statuses = [self._status(index, text) for index in runs]
        self.exited_0 = all(status == 0 for status in self.statuses)
        # Something else in the line may have printed an error.
        self.has_company = not all(index in runs or effects.runs_no_code(step) for index, step in enumerate(steps))
        self.has_several_suites = self.is_task or len(runs) > 1 or any(steps[index].repeats for index in runs)

    def verdict(self) -> Verdict:
        if all(_is_stashed(self.steps[:index]) for index in self.runs):
            return "unknown"  # A check of the old code, red or green, says nothing about the work.
        if self._shows("foreign") and not failures_in(self.text, self.named, False).started:
            return "unknown"
        if (red_at := self._last("failed", ALL_RUNNERS)) >= 0:
            return "unknown" if self._may_quote_red(red_at) else "failed"
        if line_pattern(GATE_FAILED).search(self.text):
            return "unknown" if self.exited_0 else "failed"
        return self._after_crash() or (self._after_green() if self.green_at >= 0 else self._without_summary())

    def _after_green(self) -> Verdict:
        """Returns the verdict of a run with a green summary, which need not be the whole story."""
        if self._shows("broken") and not self.exited_0:
            return "failed"
        task_failures = self._task_failures()
        is_chore = any(_CHORE.search(line) and not _TESTS.search(line) for line in task_failures)
        if self._shows("doubts") or is_chore:
            return "unknown"
        if any(self.statuses):
            return "failed"
        if self.exit_code in KILLED:
            return "unknown"
        if task_failures and not self.exited_0:
            return "failed"
        is_empty = self.passed_at < 0 and self._shows("empty")
        return "unknown" if is_empty or self._shows("broken") or self._may_be_partial() else "passed"

    def _without_summary(self) -> Verdict:
        is_broken = self._shows("broken")
        if lines_of("empty", ("rtk",)).search(self.text):
            # It says so whenever it cannot read a summary. Where no test ran, pytest exits with 5, and go with 0.
            if any(status not in (None, 0, 5) for status in self.statuses):
                return "failed"
            return "passed" if self.exited_0 and self.named == ("pytest",) else "unknown"
        if lines_of("empty").search(self.text) or self._shows("doubts"):
            return "failed" if is_broken else "unknown"
        if self.exited_0:
            return "passed"
        if any(self.statuses):
            return "failed"
        if self.exit_code and self.statuses[0] is None and has_fallible_step_before(self.steps, min(self.runs)):
            return "unknown"
        is_unbuilt = not self.has_company and self._shows("unbuilt")
        is_red = is_broken or is_unbuilt or self._shows("red_lines") or self._task_failures()
        return "failed" if is_red or _never_started(self.steps, self.runs, self.text) else "unknown"

    def _may_be_partial(self) -> bool:
        """Returns whether a red suite may be missing from the output."""
        steps, output, last = self.steps, self.output, max(self.runs)
        is_piecewise = bool(lines_of("passed", _PIECEWISE).search(self.text))
        if is_piecewise and self.exit_code is None:
            return True
        if self.exited_0:
            return False
        is_vitest = bool(lines_of("passed", ("vitest",)).search(self.text))
        return _lacks_suites(self.text, steps) or any(
            self._may_hide_gate(index)
            or (is_vitest and filters.may_hide_lines(steps, index, "error"))  # Unhandled errors have their own line.
            or filters.may_hide_earlier_suite(steps, index, output, index == last)
            or ((is_piecewise or self.has_several_suites) and filters.may_hide_later_suite(steps, index, output))
            or (is_piecewise and filters.may_hide_lines(steps, index))
            for index in self.runs
        )

    def _may_hide_gate(self, index: int) -> bool:
        """Returns whether a filter may have dropped the line of a coverage gate that failed."""
        steps, text = self.steps, self.text
        if not (re.search(ASKS_COVERAGE, self.command) or line_pattern(SHOWS_COVERAGE).search(text)):
            return False
        if "\nRequired test coverage of " in text:  # One that failed says so before these words.
            return False
        is_early = bool(lines_of("passed", GATE_BEFORE_SUMMARY).search(text))
        is_in_view = is_early and bool(line_pattern(COVERAGE_TOTAL).search(text, 0, self.passed_at))
        return (
            filters.may_hide_lines(steps, index, r"threshold|coverage(?!:)")
            or (filters.may_hide_later_suite(steps, index, self.output) and not is_in_view)
            or (filters.may_hide_start(steps, index, self.output) and is_early and not is_in_view)
        )

    def _may_quote_red(self, red_at: int) -> bool:
        """Returns whether a green run's red lines may come from a file that the line shows, or from a test's output."""
        if self.green_at < 0 or any(self.statuses):
            return False
        shows_old_text = effects.shows_old_text(self.steps)
        if self.has_several_suites or self.has_company:
            return shows_old_text and self.exited_0
        if self._shows("passed") and not self._shows("failed"):  # They are another runner's.
            return True
        ends_green = red_at < self.green_at and not RUNNERS[self.named[0]].piecewise
        return (shows_old_text and (self.exited_0 or ends_green)) or (self.exited_0 and ends_green)

    def _after_crash(self) -> Verdict | None:
        """Returns the verdict of a run whose output shows a crash, or None if it shows none that matters."""
        crashed_at = max((found.start() for found in line_pattern(ABORTED).finditer(self.text)), default=-1)
        went_on = crashed_at < self.green_at
        # Where the only suite went on to its summary, it was a test's child process that crashed.
        if crashed_at < 0 or self.exited_0 or (went_on and not self.has_several_suites):
            return None
        may_be_another = self.has_company or (went_on and self.is_task)
        return "unknown" if may_be_another and not any(self.statuses) else "failed"

    def _task_failures(self) -> list[str]:
        """Returns the lines in which a task runner says that this run failed."""
        lines = line_pattern(f"(?:{TASK_FAILED}).*").findall(self.text)
        return [line for line in lines if not self.has_company or _TESTS.search(line)]

    def _status(self, index: int, text: str) -> int | None:
        has_run = self.green_at >= 0 and index == min(self.runs)
        status = own_status(self.steps, index, text, self.exit_code, has_run)
        runner = RUNNERS.get(self.runs[index])
        return None if status == 0 and runner and runner.always_exits_0 else status

    def _shows(self, column: str) -> bool:
        return bool(lines_of(column, self.possible).search(self.text))

    def _last(self, column: str, runners: tuple[str, ...]) -> int:
        """Returns where the last line that fits a column of the table starts, or -1."""
        return max((found.start() for found in lines_of(column, runners).finditer(self.text)), default=-1)
