"""Decides which words of a shell line may be stored. Something must vouch for each; its shape is never enough.

That is the closed vocabulary, the agent's file tools, a known test runner, or the word's place in the agent's own
command where the result confirms that role.
"""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import pairwise, takewhile

from agent_debrief.pipeline.shell.around_runners import TASK_RUNNERS
from agent_debrief.pipeline.shell.classify import Command
from agent_debrief.pipeline.shell.launchers import LAUNCHERS, bare_name, git_arguments, peel
from agent_debrief.pipeline.shell.marked_secrets import without_secrets
from agent_debrief.pipeline.shell.runners import RUNNERS
from agent_debrief.pipeline.shell.statuses import has_fallible_step_before, own_status
from agent_debrief.pipeline.shell.suites import tasks_of
from agent_debrief.pipeline.shell.syntax import SimpleCommand, parse, without_heredocs
from agent_debrief.pipeline.shell.vocabulary import FILE_PROGRAMS, PROGRAMS

INTERPRETER = re.compile(
    r"(?:python|pypy)[\d.]*|py|node|bun|deno|tsx|ts-node|ruby|perl|php|(?:ba|z|da|pw|power)?sh(?:ell)?"
)
SCRIPT = re.compile(r".+\.(?:py|[cm]?[jt]s|rb|pl|php|(?:ba|z)?sh|ps1)")
# An `@` after the host may mean that the host is a piece of a password.
URL = re.compile(r"(?P<scheme>[a-z][a-z\d+]{1,20}://)(?:[^\s/]*@)?(?P<host>[\w.-]+)(?P<rest>[:/?#][^\s@]*)?")

_IDENTIFIER = re.compile(r"(?!\.+$|\d+$)[\w@.][\w./:+-]{0,79}", re.ASCII)
_SETS_SECRET = re.compile(
    r"(?i)\.env\b|(?<![\w?-])\w{0,50}(?:pass|pwd|secret|token|key|credential|auth|dsn)\w{0,50} ?=|\w=\S{1,20}://\S*@"
)
_LOADS_NO_SECRET = re.compile(r"(?:activate|nvm|asdf|cargo/env)(?:\.\w+)?$")
_BEFORE_PROGRAM = {"-m", "--", "-y", "--yes", *(word for launcher in LAUNCHERS for word in launcher.split())}
_LONG_FLAG = re.compile(r"--[a-z][A-Za-z]*(?:[-_.:][A-Za-z]+)*")
_TAKES_NO_VALUE = re.compile(
    r"-(?:[vqxsAl]+|race|short|cover|rf?)|--(?:run|verbose|silent|quiet|fix|check|write|force|no-[\w-]+)?|-.*=.*"
)
_TAKES_SELECTOR = re.compile(
    r"-(?:run|skip|k|t|g|Dtest)|--(?:grep|filter|tests?|deselect|ignore|test-?(?:[Pp]ath|[Nn]ame)-?[Pp]atterns?)"
)
_SCRIPT_RUNNERS = {"npm", "pnpm", "yarn", "bun"}
_ECHOED_SCRIPT = re.compile(r"(?m)^(?:> \S+@\S* .+\n>|\$) ([\w.-]+)(?= |$)")  # They print a script before they run it.
_TAKE_A_TASK = {"mix", "rails", "artisan", "manage.py", "gradle", "gradlew", "mvn", "mvnw", "cargo", "sbt"}
_TAKE_FILES_LATER = {"git", "go", "grep", "egrep", "rg", "sed", "awk", "jq", "rm"}  # Their other operands are text.
_SUBSTITUTION = re.compile(r"[\d,$]*[sy]([/|#@:,]).*\1.*\1")  # Some versions of sed take it for a file.
_ASK_FOR_PASSWORDS = {"sudo", "su", "ssh", "scp", "passwd", "login", "kinit", "mysql", "psql", "gpg", "ssh-add"}
_TEST_FILE = re.compile(r"(?i)(?=.*[/.]).*(?:test|spec|e2e)")
# How task runners name the task that they run, or that failed.
_NAMES_TASK = r"""\*\*\* \[(?:\S+: )?{0}\]|^> \S+ {0}(?: |$)|^(?:task: )?\[{0}\] |(?i:recipe|script|task) ["`]{0}["`]"""


class Files:
    """The files that an agent's file tools were given. They vouch for their own names and their folders'."""

    def __init__(self, paths: Callable[[], Iterable[str]] = list) -> None:
        self._paths = paths

    def __contains__(self, word: object) -> bool:
        path = posixpath.normpath(str(word).replace("\\", "/").removesuffix("...")).strip("/")
        return any(f"/{path}/" in f"/{each}/" for each in self._paths())


@lru_cache(maxsize=256)  # The same few programs, tasks and servers are named over and over.
def is_name(word: str) -> bool:
    """Returns whether a word can be stored as a name: it is an identifier, and no key that was pasted in its place."""
    return bool(_IDENTIFIER.fullmatch(word)) and (len(word) < 12 or without_secrets(word) == word)


def handles_secrets(command: Command) -> bool:
    """Returns whether a line sets or loads secrets, so that any unknown word in it may be a piece of one."""
    loads = (step.words for step in command.steps if step.words[:1] in (["source"], ["."], ["eval"]))
    is_loading = any(not _LOADS_NO_SECRET.search(words[-1]) for words in loads)
    return is_loading or bool(_SETS_SECRET.search(without_heredocs(command.text)))


def program_of(command: Command, output: str | None = None, exit_code: int | None = None) -> str | None:
    """Returns the line's program if it is a known one, or if the line's result, where it has one, vouches for it."""
    if command.program in PROGRAMS or (output is not None and command.program in programs(command, output, exit_code)):
        return command.program
    return None


def programs(command: Command, output: str, exit_code: int | None) -> set[str]:
    """Returns the bare names of the programs and scripts that the line ran, or that its shell could not find."""
    found, steps = set[str](), [] if handles_secrets(command) else parse(command.text)
    for index, step in enumerate(steps):
        if not (words := peel(step.words)) or not _is_program(step.words, len(words), command.text, output):
            continue
        if len(step.words) == 1 and any(_ASK_FOR_PASSWORDS.intersection(each.words) for each in steps[:index]):
            continue  # It may be the answer to a prompt.
        if exit_code == 0 or words[0] in output or not has_fallible_step_before(steps, index):
            scripts = filter(SCRIPT.fullmatch, _operands(words)) if INTERPRETER.fullmatch(words[0]) else ()
            found.update([words[0], *list(map(bare_name, scripts))[:1]])
        if words[0] in _SCRIPT_RUNNERS:
            found.update(_ECHOED_SCRIPT.findall(output))
    return set(filter(is_name, found))


def confirmed_words(command: Command, output: str, exit_code: int | None) -> set[str]:
    """Returns the words of a line whose role its result confirms. Of a URL, that is its host."""
    if handles_secrets(command):
        return set()
    names = programs(command, output, exit_code)
    found = {word for word in re.findall(r"[^\s'\";&|()]+", command.text[:5000]) if bare_name(word) in names}
    for index, step in enumerate(command.steps):
        has_worked = own_status(command.steps, index, output, exit_code) == 0
        found.update(host for host in hosts(step.words) if has_worked or host in output)
        found.update(task for task in _tasks(step) if has_worked or _names_task(output, task))
        flags = filter(_LONG_FLAG.fullmatch, (word.partition("=")[0] for word in step.words))
        found.update(flag for flag in flags if has_worked or _rejects_flag(output, flag))
        if has_worked:
            found.update((*step.outputs, *_files(step.words)))
    return found


def selectors(command: Command) -> set[str]:
    """Returns the words with which a line tells a known test runner which tests to run."""
    return {word for index in command.runners for word in _selectors(command, index)}


def named_operands(command: Command) -> Iterator[str]:
    """Yields the words that stand where a known program takes a file, a revision or a task.

    An error that names one of them as such confirms its role.
    """
    for index, step in enumerate([] if handles_secrets(command) else command.steps):
        program = step.words[0] if step.words else ""
        yield from (*step.outputs, *_tasks(step))
        if program in FILE_PROGRAMS or program in _TAKE_FILES_LATER or index in command.runners:
            yield from (word.rpartition("=")[2] for word in step.words[1:] if not _SUBSTITUTION.match(word))


def hosts(words: Iterable[str]) -> Iterator[str]:
    """Yields the hosts in those of the words that are URLs."""
    return (url["host"] for word in words if "://" in word and (url := URL.fullmatch(word)))


def _is_program(words: list[str], from_end: int, text: str, output: str) -> bool:
    """Returns whether nothing but a program can stand so far from the end of a step's words."""
    word, before = words[-from_end], words[-from_end - 1] if from_end < len(words) else None
    if re.search(rf"[^\s&|;][&|;]{re.escape(word)}", text):  # The shell may have cut a password in two.
        return False
    if before and "=" in before:  # It may be the second word of a value without quotes.
        return "not found" not in output
    # After a flag that the launcher's entry lacks, or after an image, the word may be an argument.
    return before is None or before in _BEFORE_PROGRAM or before[:1].isdecimal()


def _operands(words: list[str]) -> Iterator[str]:
    """Yields the words after a program that are neither flags nor, for all that is known, their values."""
    for before, word in pairwise(words):
        if not word.startswith("-") and (not before.startswith("-") or _TAKES_NO_VALUE.fullmatch(before)):
            yield word


def _files(words: list[str]) -> list[str]:
    """Returns the operands of a step that can only have worked if they are files or folders."""
    if words[:1] == ["git"] and git_arguments(words)[:1] == ["add"]:
        return [word for word in git_arguments(words) if not word.startswith("-")]
    is_writing = words[:2] in (["gofmt", "-w"], ["prettier", "-w"], ["mkdir", "-p"])
    return list(_operands(words[:1] + words[1 + is_writing :])) if words and words[0] in FILE_PROGRAMS else []


def _selectors(command: Command, index: int) -> Iterator[str]:
    words = command.steps[index].words
    if command.runners[index] in RUNNERS or words[0] in _SCRIPT_RUNNERS:
        # A script may do anything with its arguments, while a known runner takes them for tests.
        is_runner = command.runners[index] in RUNNERS
        yield from (word for word in _operands(words) if is_runner or _TEST_FILE.match(word))
        yield from _tasks(command.steps[index])
        yield from (word for before, word in pairwise(words) if _TAKES_SELECTOR.fullmatch(before))
        assigned = (word.partition("=") for word in words)
        yield from (value for flag, _, value in assigned if value and _TAKES_SELECTOR.fullmatch(flag))


def _tasks(step: SimpleCommand) -> list[str]:
    program, operands = "".join(step.words[:1]), set(_operands(step.words))
    words = list(takewhile("--".__ne__, step.words))  # The rest is for the task, and so is what follows a recipe.
    tasks = tasks_of(words) if program in TASK_RUNNERS else words[1:2] if program in _TAKE_A_TASK else []
    tasks = tasks[:1] if program in ("just", "mise", "invoke", "mage") else tasks
    return [task for task in tasks if task in operands and is_name(task)]


def _names_task(output: str, task: str) -> bool:
    return task in output and bool(re.search(_NAMES_TASK.format(re.escape(task)), output, re.MULTILINE))


def _rejects_flag(output: str, flag: str) -> bool:
    return flag in output and bool(re.search(rf"(?i)(?:option|flag|argument)s?\W{{1,4}}{re.escape(flag)}", output))
