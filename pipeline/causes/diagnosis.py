"""Finds the cause of a failure in a call's output.

The table says what a line of output means. This file decides which lines to believe: an error may be a real one that
a pipe hid, or only the content of a log.
"""

import re
from collections.abc import Callable, Iterable
from itertools import groupby, islice
from operator import attrgetter
from typing import NamedTuple

from agent_debrief.pipeline.causes import steps
from agent_debrief.pipeline.causes.matching import Hit, cleaned, hits_in
from agent_debrief.pipeline.causes.sign import Sign
from agent_debrief.pipeline.causes.subjects import base_name, host_in, subject_of, wrapper_in
from agent_debrief.pipeline.causes.usage_signs import BACKTICKS
from agent_debrief.pipeline.schema import Call, Cause
from agent_debrief.pipeline.shell import effects
from agent_debrief.pipeline.shell.classify import Command

# How many characters are read at each end of an output.
_READ_IF_FAILED, _READ_OTHERWISE, _READ_BRIEFLY = 12_000, 2_000, 1_000
_TIMED_OUT, _NOT_FOUND = 124, 127
_SILENT_CURL = {6: "no_host", 7: "no_server", 28: "request_failed"}  # With `-s`, its exit status is all it says.
_ESCAPED_NEWLINE = re.compile(r"\\n(?=[A-Z\[\\])")  # As a hook's message may hold; `C:\new` holds none.
# A line that opens with a name and a colon, as a complaint from a shell or a program does.
_COMPLAINT = re.compile(r"(\n(?=[A-Za-z(/])(?:/usr/bin/|/bin/|)([\w()-]{2,20}+) ?:.*)", re.ASCII)
# At the very start of the output it is a complaint too, unless it may be the first line of a file or log.
_COMPLAINT_WITHOUT_NAME = re.compile(r"(?i)error\b|unknown |an error ")
_SHELLS = {"(eval)", "zsh", "bash", "fish", "sh"}
_SPOKEN_BY = {"fatal": "git", "ugrep": "grep"}
# Amid other text, a sign counts only if the line runs something that could have given it.
_CHECKS = re.compile(
    r"lint|fmt|format|check|vet|build|compile|tsc|mypy|pyright|ruff|flake8|black|prettier|biome|clippy|credo|dialyzer"
    r"|rubocop|make|gradle|mvn|commit"
)
# Their arguments may hold such words, but they check nothing.
_NEVER_CHECK = {"cd", "echo", "cat", "nl", "sed", "head", "tail", "grep", "rg", "ls", "find"}
_LINTS = re.compile(r"lint|\bruff |rubocop|flake8|credo|prettier|\bfmt\b|--check-format|format:check")


class Diagnosis(NamedTuple):
    cause: Cause
    sign: str | None = None  # The name of the row in the table of signs that matched.
    subject: str | None = None
    is_printed: bool = False  # Whether the subject was taken from the output alone.


def of_command(call: Call, command: Command, output: str, exit_code: int | None) -> Diagnosis | None:
    """Returns why a shell call failed, or None if it did not. Its status and test verdict are already set."""
    if call.test_outcome == "failed":
        text = cleaned(_ends(output, _READ_IF_FAILED))
        hits = _hits(text, command, _may_stop_a_run if call.tests_started is False else attrgetter("stops_tests"))
        return _diagnosis(hits, text, call, command) or Diagnosis("test_failed")
    if call.status == "failed":
        text = cleaned(_ESCAPED_NEWLINE.sub("\n", _ends(output, _READ_IF_FAILED)))
        return _of_failed_command(call, command, text, exit_code)
    if not output or call.status == "interrupted" or not steps.may_hide_failure(command, exit_code):
        return None
    output = _ends(output, _READ_OTHERWISE)
    if call.test_outcome == "passed" or effects.shows_old_text(command.steps):
        return _diagnosis(_checks_amid_text(output, command) or _complaints(output, command), output, call, command)
    text = cleaned(output)
    if steps.echoes_failure(text, command) or _hits(text, command, as_proof=True):
        return _diagnosis(_hits(text, command), text, call, command) or Diagnosis("other")
    return None


def of_tool(call: Call, error: str, arguments: str) -> Diagnosis:
    """Returns why a call that is no shell command failed. `arguments` are its input, as JSON or as a patch."""
    text = cleaned(error[:_READ_BRIEFLY])
    return _named(_of_first_sign(hits_in(text)), text, arguments, None, call.tool) or Diagnosis("other")


def _of_failed_command(call: Call, command: Command, text: str, exit_code: int | None) -> Diagnosis:
    work = steps.work_of(command)
    says_no = exit_code in (1, 2) and steps.ends_in_question(command, only_looks=not work)
    if not steps.shows_files(command):
        hits = _hits(text, command)
    else:  # All but its complaints and its last words may be the text that it was asked to show.
        hits = _checks_amid_text(text, command) or _complaints(text, command)
        if (not hits or hits[0].sign.name == "crash") and (work or not says_no or exit_code != 1):
            hits = _hits(cleaned(text[-_READ_BRIEFLY:]), command) or hits
    found = _diagnosis(hits, text, call, command)
    if found and found.sign != "crash":
        return found
    if exit_code == _TIMED_OUT:
        return Diagnosis("timeout", "timed_out", steps.program_at_fault(command))
    if exit_code == _NOT_FOUND:
        return Diagnosis("command_not_found")
    if exit_code in _SILENT_CURL and command.steps and (words := command.steps[-1].words)[:1] == ["curl"]:
        return Diagnosis("network", _SILENT_CURL[exit_code], host_in(" ".join(words)))
    if says_no and not found:
        return Diagnosis("no_match")
    return Diagnosis("lint_failed") if len(work) == 1 and _LINTS.search(work[0]) else found or Diagnosis("other")


def _ends(output: str, size: int) -> str:
    """Returns the start and the end of a long output, without the part of a line with which the end would open."""
    return output if len(output) <= 2 * size else f"{output[:size]}\n{output[-size:].partition(chr(10))[2]}"


def _hits(
    text: str, command: Command, wanted: Callable[[Sign], bool] | None = None, *, as_proof: bool = False
) -> list[Hit]:
    """Returns where an output shows its first sign. A line that the command spells out, as for `echo`, is none."""
    return _of_first_sign(hit for hit in hits_in(text, wanted, as_proof=as_proof) if hit.line not in command.text)


def _of_first_sign(hits: Iterable[Hit]) -> list[Hit]:
    """Returns the first hit, or all of its row if the subject is the commonest rule."""
    for sign, same in groupby(hits, attrgetter("sign")):
        return list(islice(same, None if sign.about == "rule" else 1))
    return []


def _complaints(output: str, command: Command) -> list[Hit]:
    """Returns the signs that come from this line's own shell or programs, and name only what the line names."""
    lines = []
    if said := _COMPLAINT.findall("\n" + output):
        programs = _SHELLS.union(step.words[0] for step in command.steps if step.words)
        lines = [line for line, speaker in said if _SPOKEN_BY.get(speaker, speaker) in programs]
    if _COMPLAINT_WITHOUT_NAME.match(output) and not steps.shows_files(command):
        lines.append("\n" + output.partition("\n")[0])
    hits = _hits(cleaned("".join(lines)), command, as_proof=True) if lines else []
    if not hits and wrapper_in(command.text):  # It complains in words of its own, or of the program that it runs.
        return _hits(cleaned(output), command, lambda sign: sign.name == "bad_flag", as_proof=True)
    return [hit for hit in hits if _is_about(hit, command)]


def _is_about(hit: Hit, command: Command) -> bool:
    name = base_name(hit.name or hit.word or "")
    if hit.sign.cause == "command_not_found":
        return any(step.words[:1] == [name] for step in command.steps) or f"{name} " in command.text
    return name in command.text or name in command.text.replace('"', "").replace("'", "")


def _checks_amid_text(output: str, command: Command) -> list[Hit]:
    """Returns the signs of a check or of git, on a line that also shows a file or runs green tests."""
    causes: set[Cause] = set()
    for step in command.steps:
        program = step.words[0] if step.words else "echo"
        if program not in _NEVER_CHECK and not effects.changes_nothing([step]):
            if program in ("git", "gh"):
                causes.add("git_state")
            if _CHECKS.search(" ".join(step.words[:5])):
                causes.update(("lint_failed", "build_failed"))
    return _hits(cleaned(output), command, lambda sign: sign.cause in causes, as_proof=True) if causes else []


def _may_stop_a_run(sign: Sign) -> bool:
    """Returns whether a sign explains a run in which no test ran. Tests that do not compile are ordinary work."""
    return sign.stops_tests or sign.cause not in ("build_failed", "other", "timeout")


def _diagnosis(hits: list[Hit], text: str, call: Call, command: Command) -> Diagnosis | None:
    if not hits:
        return None
    program = steps.program_at_fault(command) if hits[0].sign.about == "program" else command.program
    found = _named(hits, text, command.text, program or call.tool, call.tool)
    if hits[0].sign.cause == "command_not_found" and steps.is_quoted_text(hits[0].name, command):
        return Diagnosis(BACKTICKS.cause, BACKTICKS.name, BACKTICKS.subject)
    if found and hits[0].sign.about == "file" and steps.is_secret(found.subject, command):
        return Diagnosis(found.cause, found.sign)
    return found


def _named(hits: list[Hit], text: str, given: str, program: str | None, tool: str) -> Diagnosis | None:
    if not hits:
        return None
    sign = hits[0].sign
    subject = sign.subject or subject_of(hits, text, given, program, tool)
    is_printed = subject is not None and subject not in (sign.subject, program, tool) and subject not in given
    return Diagnosis(sign.cause, sign.name, subject, is_printed)
