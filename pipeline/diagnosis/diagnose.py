"""Finds the cause of a failure in a call's output.

The table says what a line of output means. This file decides which lines to believe: an error may be a real one that
a pipe hid, or only the content of a log.
"""

import re
from collections.abc import Callable, Iterable
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from agent_debrief.pipeline.causes import ErrorPattern
from agent_debrief.pipeline.causes.usage_error import BACKTICKS
from agent_debrief.pipeline.diagnosis import steps
from agent_debrief.pipeline.diagnosis.matching import Hit, cleaned, hits_in
from agent_debrief.pipeline.diagnosis.subjects import Failure, base_name, host_in, is_program, subjects_of, wrapper_in
from agent_debrief.pipeline.diagnosis.table import BY_NAME
from agent_debrief.pipeline.schema import Call
from agent_debrief.pipeline.shell import effects
from agent_debrief.pipeline.shell.classify import Command
from agent_debrief.pipeline.shell.outputs import lines_of
from agent_debrief.pipeline.shell.vouching import Files

# How many characters are read at each end of an output.
_READ_FOR_RULES, _READ_IF_FAILED, _READ_OTHERWISE, _READ_BRIEFLY = 200_000, 12_000, 2_000, 1_000
_TIMED_OUT, _NOT_FOUND = 124, 127
_SILENT_CURL = {6: "no_host", 7: "no_server", 28: "request_failed"}  # With `-s`, its exit status is all it says.
_ESCAPED_NEWLINE = re.compile(r"\\n(?=[A-Z\[\\])")  # As a hook's message may hold; `C:\new` holds none.
# A line that opens with a name and a colon, as a complaint from a shell or a program does.
_COMPLAINT = re.compile(r"(\n(?=[A-Za-z(/])(?:/usr/bin/|/bin/|)([\w()-]{2,20}+) ?:.*)", re.ASCII)
# At the very start of the output it is a complaint too, unless it may be the first line of a file or log.
_COMPLAINT_WITHOUT_NAME = re.compile(r"(?i)error\b|unknown |an error ")
_SHELLS = {"(eval)", "zsh", "bash", "fish", "sh"}
_SPOKEN_BY = {"fatal": "git", "ugrep": "grep"}
# Amid other text, an error counts only if the line runs something that could have given it.
_CHECKS = re.compile(
    r"lint|fmt|format|check|vet|build|compile|tsc|mypy|pyright|ruff|flake8|black|prettier|biome|clippy|credo|dialyzer"
    r"|rubocop|make|gradle|mvn|commit"
)
# Their arguments may hold such words, but they check nothing.
_NEVER_CHECK = {"cd", "echo", "cat", "nl", "sed", "head", "tail", "grep", "rg", "ls", "find"}
_LINTS = re.compile(r"lint|\bruff |rubocop|flake8|credo|prettier|\bfmt\b|--check-format|format:check")
_MEMORY = re.compile(r"projects[/\\]+(?:[A-Za-z]-)?-[\w-]*[/\\]+memory\b|\.claude[/\\]+agent-memory|\.codex/memories")
_NO_FILES = Files()


class Diagnosis(NamedTuple):
    cause: str
    error_pattern: str | None = None  # The name of the one that matched.
    subject: str | None = None
    is_printed: bool = False  # Whether the subject was taken from the output alone.
    others: tuple[tuple[str, str], ...] = ()  # Any further subjects, each with its pattern.


def of_command(
    call: Call, command: Command, output: str, exit_code: int | None, files: Files = _NO_FILES
) -> Diagnosis | None:
    """Returns why a shell call failed, or None if it did not. Its status and test verdict are already set."""
    failure = Failure(call.tool, command.text, output, command, exit_code, command.program, files)
    if call.test_outcome == "failed":
        text = cleaned(_ends(output, _READ_IF_FAILED))
        hits = _hits(text, command, _may_stop_a_run if call.tests_started is False else attrgetter("stops_tests"))
        return _diagnosis(hits, text, failure, command) or Diagnosis("test_failed")
    if call.status == "failed":
        text = error_text(_ends(output, _READ_IF_FAILED))
        return _of_failed_command(failure, command, text)
    if not output or call.status == "interrupted" or not steps.may_hide_failure(command, exit_code):
        return None
    output = _ends(output, _READ_OTHERWISE)
    if call.test_outcome == "passed" or effects.shows_old_text(command.steps):
        return _diagnosis(_checks_amid_text(output, command) or _complaints(output, command), output, failure, command)
    text = cleaned(output)
    if steps.echoes_failure(text, command) or _hits(text, command, as_proof=True):
        return _diagnosis(_hits(text, command), text, failure, command) or Diagnosis("other")
    return None


def of_tool(call: Call, error: str, arguments: str) -> Diagnosis:
    """Returns why a call that is no shell command failed. `arguments` are its input, as JSON or as a patch."""
    text = cleaned(error[:_READ_BRIEFLY])
    hits = _of_first_error(hits_in(text))
    return _named(hits, Failure(call.tool, arguments, text)) if hits else Diagnosis("other")


def shows_known_failure(error: str) -> bool:
    """Returns whether a text holds an error that proves a failure, or a test runner's word for one."""
    text = cleaned(_ends(error, _READ_OTHERWISE))
    return any(hits_in(text, as_proof=True)) or bool(lines_of("failed").search(text))


def error_text(output: str) -> str:
    """Returns a failed command's output as the patterns read it."""
    return cleaned(_ESCAPED_NEWLINE.sub("\n", output))


def _of_failed_command(failure: Failure, command: Command, text: str) -> Diagnosis:
    work, exit_code = steps.work_of(command), failure.exit_code
    says_no = exit_code in (1, 2) and steps.ends_in_question(command, only_looks=not work)
    if not steps.shows_files(command):
        hits = _hits(text, command)
    else:  # All but its complaints and its last words may be the text that it was asked to show.
        hits = _checks_amid_text(text, command) or _complaints(text, command)
        if (not hits or hits[0].error.name == "crash") and (work or not says_no or exit_code != 1):
            hits = _hits(cleaned(text[-_READ_BRIEFLY:]), command) or hits
    found = _diagnosis(hits, text, failure, command)
    if found and found.error_pattern != "crash":
        return found
    if exit_code == _TIMED_OUT:
        program = steps.program_at_fault(command)
        return Diagnosis("timeout", "timed_out", program if program and is_program(program, failure) else None)
    if exit_code == _NOT_FOUND:
        return Diagnosis("command_not_found")
    if exit_code in _SILENT_CURL and command.steps and (words := command.steps[-1].words)[:1] == ["curl"]:
        hit = Hit(BY_NAME[_SILENT_CURL[exit_code]], "", host_in(" ".join(words)), None)
        return _named([hit], failure)
    if says_no and not found:
        return Diagnosis("no_match")
    return Diagnosis("lint_failed") if len(work) == 1 and _LINTS.search(work[0]) else found or Diagnosis("other")


def _ends(output: str, size: int) -> str:
    """Returns the start and the end of a long output, without the part of a line with which the end would open."""
    return output if len(output) <= 2 * size else f"{output[:size]}\n{output[-size:].partition(chr(10))[2]}"


def _hits(
    text: str, command: Command, wanted: Callable[[ErrorPattern], bool] | None = None, *, as_proof: bool = False
) -> list[Hit]:
    """Returns where an output shows its first error. A line that the command spells out, as for `echo`, is none."""
    return _of_first_error(hit for hit in hits_in(text, wanted, as_proof=as_proof) if hit.line not in command.text)


def _of_first_error(hits: Iterable[Hit]) -> list[Hit]:
    """Returns all hits of the first row that has one."""
    return next((list(same) for _, same in groupby(hits, attrgetter("error"))), [])


def _complaints(output: str, command: Command) -> list[Hit]:
    """Returns the errors that come from this line's own shell or programs, and name only what the line names."""
    lines = []
    if said := _COMPLAINT.findall("\n" + output):
        programs = _SHELLS.union(step.words[0] for step in command.steps if step.words)
        lines = [line for line, speaker in said if _SPOKEN_BY.get(speaker, speaker) in programs]
    if _COMPLAINT_WITHOUT_NAME.match(output) and not steps.shows_files(command):
        lines.append("\n" + output.partition("\n")[0])
    hits = _hits(cleaned("".join(lines)), command, as_proof=True) if lines else []
    if not hits and wrapper_in(command.text):  # It complains in words of its own, or of the program that it runs.
        return _hits(cleaned(output), command, lambda error: error.name == "bad_flag", as_proof=True)
    return [hit for hit in hits if _is_about(hit, command)]


def _is_about(hit: Hit, command: Command) -> bool:
    name = base_name(hit.name or hit.word or "")
    if hit.error.cause == "command_not_found":
        return any(step.words[:1] == [name] for step in command.steps) or f"{name} " in command.text
    return name in command.text or name in command.text.replace('"', "").replace("'", "")


def _checks_amid_text(output: str, command: Command) -> list[Hit]:
    """Returns the errors of a check or of git, on a line that also shows a file or runs green tests."""
    causes: set[str] = set()
    for step in command.steps:
        program = step.words[0] if step.words else "echo"
        if program not in _NEVER_CHECK and not effects.changes_nothing([step]):
            if program in ("git", "gh"):
                causes.add("git_state")
            if _CHECKS.search(" ".join(step.words[:5])):
                causes.update(("lint_failed", "build_failed"))
    return _hits(cleaned(output), command, lambda error: error.cause in causes, as_proof=True) if causes else []


def _is_lint(error: ErrorPattern) -> bool:
    return error.cause == "lint_failed"


def _may_stop_a_run(error: ErrorPattern) -> bool:
    """Returns whether an error explains a run in which no test ran. Tests that do not compile are ordinary work."""
    return error.stops_tests or error.cause not in ("build_failed", "other", "timeout")


def _diagnosis(hits: list[Hit], text: str, failure: Failure, command: Command) -> Diagnosis | None:
    if not hits:
        return None
    error = hits[0].error
    if error.cause == "command_not_found" and steps.is_quoted_text(hits[0].name, command):
        return Diagnosis("usage_error", BACKTICKS.name, BACKTICKS.subject)
    if _is_lint(error):  # Any rule or formatter may fail beside the first, anywhere in a long output.
        whole = error_text(_ends(failure.output, _READ_FOR_RULES))
        hits = [hit for hit in hits_in(whole, _is_lint) if hit.line not in command.text] or hits
    program = steps.program_at_fault(command) if error.about == "program" else command.program
    return _named(hits, failure._replace(output=text, program=program))


def _named(hits: list[Hit], failure: Failure) -> Diagnosis:
    error, subjects = hits[0].error, list(subjects_of(hits, failure).items())
    if error.cause == "path_not_found" and all(_MEMORY.search(hit.name or failure.given) for hit in hits):
        return Diagnosis("no_match")  # A runtime tells its agent to look there, before anything is written.
    if not subjects:
        return Diagnosis(error.cause, error.name)
    (subject, pattern_name), *others = subjects
    is_printed = subject not in (BY_NAME[pattern_name].subject, failure.tool) and subject not in failure.given
    return Diagnosis(error.cause, pattern_name, subject, is_printed, tuple(others))
