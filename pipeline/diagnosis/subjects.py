"""Finds the names that a failure is about, and keeps those that something vouches for."""

import re
from collections import Counter
from typing import NamedTuple

from agent_debrief.pipeline.diagnosis.matching import Hit
from agent_debrief.pipeline.shell import vouching
from agent_debrief.pipeline.shell.classify import Command
from agent_debrief.pipeline.shell.marked_secrets import without_marked_secrets
from agent_debrief.pipeline.shell.syntax import parse
from agent_debrief.pipeline.shell.vocabulary import is_known

_PATH_ARGUMENT = re.compile(r'"\w*(?:path|Path|file)": ?"([^"]{1,1000})"|\*\*\* \w+ File: (.{1,1000})')
_ADDRESS = re.compile(r"https?://(?:[^\s/]{1,300}@)?([\w.-]{1,200})(?::\d+)?(?![^\s/'\"`?)\\])(?!/[^\s'\"]*(?<!/)@)")
_USAGE = re.compile(r"(?im)^(?:error: )?usage:\s+(?:python\S* (?:-m )?)?(\S{1,200})")
_SPEAKER = re.compile(r"(?!(?i:\w*error|fatal|usage|err)\b)\[?([\w./-]{1,200})\]?: ")
_LOOPBACK = {"127.0.0.1", "0.0.0.0", "::1", "[::1]"}
_MOST_SUBJECTS = 100
_WRAPPERS = ("rtk",)
_RUNS_OWN_BUILD = re.compile(r"\b(?:go|cargo|dotnet|swift) run |\bgo build -o |\btarget/(?:debug|release)/")


class Failure(NamedTuple):
    """A call that failed, with all that can vouch for a name."""

    tool: str
    given: str  # Its command, or else its input.
    output: str
    command: Command | None = None
    exit_code: int | None = None
    program: str | None = None  # The one that most likely failed.
    files: vouching.Files = vouching.Files()


def subjects_of(hits: list[Hit], failure: Failure) -> dict[str, str]:
    """Returns each subject that may be stored, with the name of its pattern. The first is the call's main one."""
    first_on_line = {hit.line: hit for hit in reversed(hits)}  # A later pattern may take another word for the name.
    named = [
        (name, hit) for hit in hits if hit.error.about == "rule" or hit is first_on_line[hit.line]
        if (name := hit.error.subject or _name_in(hit, failure))
    ]  # fmt: skip
    counts = Counter(name for name, hit in named if hit.error is hits[0].error and hit.error.about == "rule")
    by_name = dict(reversed(named))
    ranked = sorted(dict.fromkeys(name for name, _ in named), key=lambda name: -counts[name])[:_MOST_SUBJECTS]
    return {name: by_name[name].error.name for name in ranked if _is_vouched(name, by_name[name], failure)}


def is_program(name: str, failure: Failure) -> bool:
    """Returns whether a program's name may be stored."""
    command = failure.command
    is_run = command is not None and name in vouching.programs(command, failure.output, failure.exit_code)
    return vouching.is_name(name) and (is_run or name == failure.tool or is_known(name))


def _name_in(hit: Hit, failure: Failure) -> str | None:
    name, given = hit.name, failure.given
    match hit.error.about:
        case "file":
            argument = None if name or failure.command else _PATH_ARGUMENT.search(given)
            return base_name(name or (argument and (argument[1] or argument[2])) or "")
        case "package" if name:
            return "/".join(name.split("/")[: 2 if name.startswith("@") else 1])
        case "host":
            return _host(name) if name else host_in(hit.line) or host_in(given)
        case "program" if hit.error.cause == "usage_error" and _RUNS_OWN_BUILD.search(given):
            return None  # The agent is trying out the program that it works on, wrong arguments included.
        case "program":
            complainer = _complainer(hit, failure.output, given) if hit.error.cause == "usage_error" else None
            return complainer or failure.program or failure.tool
        case "tool":
            return failure.tool
    return name


def _is_vouched(name: str, hit: Hit, failure: Failure) -> bool:
    """Returns whether a subject may be stored. A word that only the error repeats may be a password."""
    error, command = hit.error, failure.command
    if (is_fixed := name in (error.subject, failure.tool)) or not vouching.is_name(name):
        return is_fixed
    # Where the line passes on a variable, a tool may print its value in the place of a package.
    expands = command is not None and any("$" in word for step in command.steps for word in step.words)
    if is_known(name) or (error.has_fixed_shape and (error.cause == "lint_failed" or not expands)):
        return True
    if error.about == "host":
        is_own = host_in(failure.given) == name and not (command and vouching.handles_secrets(command))
        return is_own or ("." in name and (host_in(hit.line) == name or _is_login_at(name, command)))
    if error.about == "file" and name in failure.files:
        return True
    if command is None:  # The agent itself gave it to the tool.
        return _stands_in(name, failure.given)
    operands = " ".join(vouching.named_operands(command))
    is_operand = _stands_in(name, operands) and _stands_in(name, without_marked_secrets(command.text))
    return is_operand or is_program(name, failure)


def _stands_in(name: str, text: str) -> bool:
    return bool(re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text))


def _is_login_at(host: str, command: Command | None) -> bool:
    steps = (step.words for step in parse(command.text if command else "") if step.words[:1] in (["ssh"], ["scp"]))
    return any(word.rpartition("@")[2].partition(":")[0] == host for words in steps for word in words)


def base_name(path: str) -> str:
    return path.replace("\\", "/").rstrip("/").rpartition("/")[2].partition("::")[0]


def host_in(text: str) -> str | None:
    """Returns the host of the first address in a text."""
    address = _ADDRESS.search(text)
    return _host(address[1]) if address else None


def _host(address: str) -> str:
    host = re.sub(r":\d+$", "", address.partition("/")[0].rpartition("@")[2])
    return "localhost" if host in _LOOPBACK else host


def wrapper_in(command: str) -> str | None:
    """Returns the wrapper in a command that takes the arguments of the program that it wraps as its own."""
    return next(
        (name for name in _WRAPPERS if name in command and re.search(rf"(?<![\w.-]){name} (?!proxy )", command)), None
    )


def _complainer(hit: Hit, text: str, command: str) -> str | None:
    """Returns the program that rejected its arguments, if the output or a wrapper in the command tells."""
    said = _SPEAKER.match(hit.line) or _USAGE.search(text)
    name = said and base_name(said[1]).removesuffix(".exe")
    wrapper = wrapper_in(command)
    if wrapper and not (name and name in command and f"{wrapper} {name}" not in command):
        return wrapper
    return None if name == "__main__.py" else name
