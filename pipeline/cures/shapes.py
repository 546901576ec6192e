"""Finds the one small difference between a call that failed and a later one that worked.

A missed cure costs less than a wrong one. So the error must point at the difference, the new word must be a likely
stand-in for the old one, and something must vouch for every word that is kept.
"""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import dropwhile, pairwise
from typing import Any

import msgspec
from msgspec import Struct

from agent_debrief.pipeline.cures import PLAIN_WORD, Difference, Shape, knowledge
from agent_debrief.pipeline.diagnosis.subjects import base_name
from agent_debrief.pipeline.schema import Call
from agent_debrief.pipeline.shell import effects, vouching
from agent_debrief.pipeline.shell.classify import Command
from agent_debrief.pipeline.shell.launchers import bare_name, peel
from agent_debrief.pipeline.shell.marked_secrets import HIDDEN
from agent_debrief.pipeline.shell.redaction import redact
from agent_debrief.pipeline.shell.statuses import own_status
from agent_debrief.pipeline.shell.syntax import TOKEN, SimpleCommand, parse, unquote, without_heredocs
from agent_debrief.pipeline.shell.vocabulary import is_known

Words = tuple[str, ...]
Found = tuple[Difference, str]  # With its context.

_MOST_STEPS, _MOST_WORDS, _READ = 12, 60, 4_000
_REJECTS_NEXT = "unknown|unrecogni[sz]ed|unexpected|invalid|illegal|no such|not defined|not support|additional"
_REJECTS_LAST = "is not|was not expected|was provided"
_REJECTS = r"(?i)(?:{next})[^\n]{{0,60}}?(?<![\w-]){0}(?![\w-])|(?<![\w-]){0}\W{{1,3}}(?:{last})"
_SUBCOMMAND = re.compile(r"[a-z][\w:-]*")
_TWO_SUBCOMMANDS = {"gh", "glab", "docker", "aws", "gcloud", "kubectl"}
_INCIDENTAL = re.compile(r"env|time|timeout|nohup|command|exec|\d+[smh]?")


class Attempt(Struct, gc=False):
    """A call with its text."""

    call: Call
    given: Any = None  # A tool's input, as JSON or decoded.
    command: Command | None = None
    output: str = ""
    exit_code: int | None = None

    def steps(self) -> tuple[list[Words], list[Words]]:
        """Returns the words of each simple command, and of those whose failure would have shown."""
        steps, every, sure = parse(self.text)[:_MOST_STEPS], [], []
        for index, step in enumerate(steps):
            if 0 < len(step.words) <= _MOST_WORDS:
                every.append(tuple(step.words))
                may_hide = "/dev/null" in self.text or "||" in self.text or step.then in "?&"
                if not may_hide or own_status(steps, index, self.output, self.exit_code) == 0:
                    sure.append(every[-1])
        return every, sure

    @property
    def text(self) -> str:
        return self.command.text if self.command else ""

    def confirmed_words(self) -> set[str]:
        return vouching.confirmed_words(self.command, self.output, self.exit_code) if self.command else set()

    def arguments(self) -> dict[str, Any]:
        with suppress(ValueError, TypeError, RecursionError):
            return self.given if isinstance(self.given, dict) else msgspec.json.decode(self.given, type=dict)
        return {}


def find(failed: Attempt, worked: list[Attempt], shapes: tuple[Shape, ...], files: vouching.Files) -> Found | None:
    """Returns the first difference of these shapes that may be stored and weakens nothing."""
    if not (worked and shapes):
        return None
    failure = _Failure(failed, worked, files)
    for difference, context in failure.of_commands(shapes) if failed.command else failure.of_tool():
        if difference.shape in shapes and not knowledge.weakens(difference.add) and failure.may_store(difference):
            return difference, context
    return None


class _Failure:
    def __init__(self, failed: Attempt, worked: list[Attempt], files: vouching.Files) -> None:
        call = failed.call
        self._failed, self._worked, self._files = failed, worked, files
        self._subject = call.subject or call.printed_subject or (call.target if call.refused_by else None)
        self._error, self._is_refused = failed.output[:_READ] + "\n" + failed.output[-_READ:], bool(call.refused_by)
        self._names = {self._subject or ""}
        self._unread = [failed]  # Their words join the names when one is asked for, which few failures come to.

    def may_store(self, difference: Difference) -> bool:
        return self._is_vouched(difference.remove) and self._is_vouched(difference.add)

    def of_tool(self) -> Iterator[Found]:
        """Yields what differs in the next call of the same tool: a parameter that the error names, or a name."""
        tool, old = self._failed.call.tool, self._failed.arguments()
        for new in [each.arguments() for each in self._worked if each.call.tool == tool][:2] if old else ():
            gone, added = (
                tuple(key for key in one if key not in other and _stands_in(key, self._error) and vouching.is_name(key))
                for one, other in ((old, new), (new, old))
            )
            self._names.update(gone, added)
            if self._failed.call.sign == "bad_arguments" and (gone or added):
                shape: Shape = "parameter" if gone and added else "drop" if gone else "add"
                yield Difference(shape, gone[:1], added[:1]), tool
            for key in old.keys() & new.keys():
                if isinstance(old[key], str) and isinstance(new[key], str):
                    self._names.add(base_name(new[key]))  # The tool found what it names.
                    yield from self._renamed(old[key].replace("\\", "/"), new[key].replace("\\", "/"))

    def of_commands(self, shapes: tuple[Shape, ...]) -> Iterator[Found]:
        steps, _ = self._failed.steps()
        named = [step for step in steps if any(self._is_subject(word) for word in step)]
        suspects = named or [step for step in steps if _works(step)] or steps
        between: list[Words] = []
        for attempt in filter(lambda each: each.command, self._worked):
            later, sure = attempt.steps()
            self._unread.append(attempt)
            if "quote" in shapes:
                yield from self._quoted(attempt)
            if suspects and all(step in sure for step in suspects):
                yield from self._prepared(suspects[-1], between + later[: later.index(suspects[-1])], steps)
                return
            for old in (step for step in suspects if step not in later):
                for new in (step for step in sure if step not in steps):
                    yield from self._other_program(old, new)
                    yield from self._other_arguments(old, new)
            between += later

    def _quoted(self, attempt: Attempt) -> Iterator[Found]:
        before, after = (
            without_heredocs(each.command.text) if each.command else "" for each in (self._failed, attempt)
        )
        for *_, word in TOKEN.findall(after[:_READ]):
            bare = unquote(word)
            is_rejected = bare in self._error or ("(" in bare and self._failed.call.sign == "shell_syntax")
            if word not in before and is_rejected and re.search(r"[*?[(]|^=", bare) and f" {bare} " in f"{before} ":
                yield Difference("quote"), bare if self._is_vouched((bare,)) else ""

    def _prepared(self, again: Words, between: list[Words], before: list[Words]) -> Iterator[Found]:
        """Yields the step after which the same command worked, if it was the only one that did anything."""
        done = {step for step in between if step not in before and _works(step) and step[:2] != ("git", "add")}
        if len(done) != 1 or not (context := self._context(again)):
            return
        words = done.pop()
        if words[0] in ("source", ".") and words[-1].endswith("/activate"):
            yield Difference("activate", add=words), context
        elif (step := SimpleCommand(peel(list(words)), [])) in knowledge.PREPARES:
            yield Difference("prepare", add=words), context
        elif step in knowledge.FORMATS:
            while len(words) > _program_in(words) + 1 and re.search(r"\.\w+$|/", words[-1]) and words[-1] != "./...":
                words = words[:-1]  # These are the files of that day.
            yield Difference("format", add=words), context + " --check" * ("--check" in again)

    def _other_program(self, old: Words, new: Words) -> Iterator[Found]:
        """Yields another launcher, or another program of the same family."""
        one, other = _program_in(old), _program_in(new)
        if knowledge.family_of(old[one]) != knowledge.family_of(new[other]):
            return
        _, remove, add = _hunk(old[: one + 1], new[: other + 1])
        add = tuple(dropwhile(_INCIDENTAL.fullmatch, add))
        remove = tuple(word for word in remove if self._is_subject(word) or not _INCIDENTAL.fullmatch(word))
        is_blamed = any(map(self._is_subject, (*remove, old[one])))
        is_missing = self._failed.call.cause == "command_not_found"
        if old[one + 1 :] != new[other + 1 :] and not (is_blamed and (is_missing or self._is_refused)):
            return
        program = bare_name(new[other]) if self._is_vouched((bare_name(new[other]),)) else ""
        if add and self._is_offered(add) and (remove or program):
            yield (Difference("swap", remove, add), "") if remove else (Difference("wrap", add=add), program)
        elif not add and any(map(self._is_subject, remove)):
            yield Difference("unwrap", remove), "" if is_missing else program

    def _other_arguments(self, old: Words, new: Words) -> Iterator[Found]:
        start, remove, add = _hunk(old, new)
        if start <= _program_in(old):
            return
        if len(remove) == len(add) == 1:
            if self._failed.call.cause == "path_not_found":
                yield from self._renamed(remove[0], add[0])
            elif (self._is_subject(remove[0]) or self._is_rejected(remove[0])) and self._may_replace(*remove, *add):
                context = self._context(old[:start])
                yield Difference("swap", remove, add), context + f" {HIDDEN}" * (len(context.split()) < start)
        for found in self._other_flags(old, new):
            if self._context(old[:start]) and self._context(new).startswith(self._context(old)):
                yield found

    def _other_flags(self, old: Words, new: Words) -> Iterator[Found]:
        """Yields a flag that was added, and a flag, a field or an ignored path that was left out."""
        start, remove, add = _hunk(old, new)
        if not remove and knowledge.is_plain_flag(add[0]) and not knowledge.weakens(add) and self._is_offered(add[:1]):
            # Further operands, such as a branch, differ each time.
            yield Difference("add", add=add[:2]), self._context(old[:start])
        if self._subject and not add and self._subject in (parts := remove[0].split("/")):
            path = "/".join(parts[: parts.index(self._subject) + 1])
            if path in self._error and self._is_vouched((path,)):
                yield Difference("ignored", (self._subject,)), path
        kept = {part for word in new for part in re.split("[,=]", word)}
        for before, word in pairwise(old):
            is_fields = before.startswith("--") and "field" in self._error.lower()
            for name in word.split(",") if is_fields else [word.partition("=")[0]] * word.startswith("-"):
                if name not in kept and name.strip("-") and self._is_rejected(name):
                    self._names.update(filter(vouching.is_name, [name] * is_fields))
                    yield Difference("drop", (name,)), self._context(old) + f" {before}" * (name[0] != "-")

    def _renamed(self, old: str, new: str) -> Iterator[Found]:
        """Yields a like name in the same folder."""
        names = base_name(old), base_name(new)
        is_beside = posixpath.dirname(old.rstrip("/")) == posixpath.dirname(new.rstrip("/"))
        if names[0] == self._subject and is_beside and knowledge.are_alike(*names):
            yield Difference("rename", names[:1], names[1:]), ""

    def _may_replace(self, old: str, new: str) -> bool:
        if self._is_refused or old.startswith("-") != new.startswith("-"):
            return self._is_refused and self._is_offered((new,))
        return knowledge.is_plain_flag(new) if new.startswith("-") else knowledge.are_alike(*map(base_name, (old, new)))

    def _context(self, words: Words) -> str:
        """Returns the start of a command, up to its subcommand or its task, as far as that may be stored."""
        end = start = _program_in(words) + 1
        depth = 1 + (bare_name(words[start - 1]) in _TWO_SUBCOMMANDS or words[start : start + 1] == ("run",))
        while end < min(start + depth, len(words)) and _SUBCOMMAND.fullmatch(words[end]):
            if (words[end] in self._files and not is_known(words[end])) or not self._is_vouched(words[end : end + 1]):
                break
            end += 1
        choices = (words[:end], (bare_name(words[start - 1]), *words[start:end]))
        is_plain = not any(re.search(r"[/=]", word) or _INCIDENTAL.fullmatch(word) for word in words[:start])
        return next((" ".join(each) for each in choices[not is_plain :] if self._is_vouched(each)), "")

    def _is_subject(self, word: str) -> bool:
        return base_name(word) == self._subject

    def _is_rejected(self, word: str) -> bool:
        if self._is_refused:
            return _stands_in(word, self._error)
        pattern = rf"(?:{re.escape(word)}|-- '?{word[1]})" if re.fullmatch(r"-\w", word) else re.escape(word)
        may_be = word.lstrip("-") in self._error and self._rejects_any
        return may_be and bool(re.search(_REJECTS.format(pattern, next=_REJECTS_NEXT, last=_REJECTS_LAST), self._error))

    @cached_property
    def _rejects_any(self) -> bool:
        """Most errors reject no word, and then no pattern need be compiled."""
        return bool(re.search(f"{_REJECTS_NEXT}|{_REJECTS_LAST}", self._error.lower()))

    def _is_offered(self, words: Words) -> bool:
        """Returns False for words that get past a refusal which did not ask for them."""
        return not self._is_refused or all(_stands_in(word, self._error) for word in words)

    def _is_vouched(self, words: Words) -> bool:
        while self._unread:
            self._names |= self._unread.pop().confirmed_words()
        variables = [word for word in words if re.match(r"\w+=", word)]
        text = " ".join(word for word in words if word not in variables)
        return (
            all(map(PLAIN_WORD.fullmatch, words))
            and all(is_known(word.partition("=")[2]) and not knowledge.weakens((word,)) for word in variables)
            and (redact(text, self._names, self._files) == text or (len(words) == 1 and text in self._files))
        )


def _works(words: Words) -> bool:
    return not effects.changes_nothing([SimpleCommand(peel(list(words)), [])])


def _program_in(words: Words) -> int:
    """Returns the index of the program, after any variables and launchers."""
    index = min(len(words) - len(peel(list(words))), len(words) - 1)
    following = "".join(words[index + 1 : index + 2])
    is_script = words[index] in ("bash", "sh") and following.endswith(".sh")
    return index + (is_script or (words[index], following) == ("uv", "pip"))


def _hunk(old: Words, new: Words) -> tuple[int, Words, Words]:
    """Returns where two commands first differ, and the words of each between their common start and end."""
    start = len(posixpath.commonprefix([old, new]))
    end = len(posixpath.commonprefix([old[start:][::-1], new[start:][::-1]]))
    return start, old[start : len(old) - end], new[start : len(new) - end]


def _stands_in(word: str, text: str) -> bool:
    return word in text and bool(re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", text))
