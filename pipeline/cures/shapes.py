"""Finds the one small difference between a call that failed and a later one that worked.

A missed cure costs less than a wrong one. So the error must point at the difference, the new word must be a likely
stand-in for the old one, and something must vouch for every word that is kept.
"""

import posixpath
import re
from collections.abc import Iterator
from itertools import dropwhile, pairwise

from agent_debrief.pipeline.cures import PLAIN_WORD, Difference, Shape, knowledge
from agent_debrief.pipeline.cures.attempts import (
    Attempt,
    Step,
    Words,
    head_of,
    hunk,
    launched,
    program_in,
    relative,
    without_files,
    works,
)
from agent_debrief.pipeline.cures.errors import READ, Error
from agent_debrief.pipeline.diagnosis.subjects import base_name
from agent_debrief.pipeline.shell import vouching
from agent_debrief.pipeline.shell.launchers import bare_name
from agent_debrief.pipeline.shell.redaction import redact
from agent_debrief.pipeline.shell.syntax import TOKEN, unquote, without_heredocs
from agent_debrief.pipeline.shell.vocabulary import is_known

Found = tuple[Difference, str]  # With its context.

_SUBCOMMAND = re.compile(r"[a-z][\w:-]*")
_TWO_SUBCOMMANDS = {"gh", "glab", "docker", "aws", "gcloud", "kubectl", "prisma"}
_INCIDENTAL = re.compile(r"env|time|timeout|nohup|command|exec|\d+[smh]?")
_PROBES = {"--version", "-V", "--help", "version", "help"}
_ELSEWHERE = ("/", "~", "$", "..")


def find(
    failed: Attempt, worked: list[Attempt], shapes: tuple[Shape, ...], files: vouching.Files, cwd: str | None
) -> Found | None:
    """Returns the first difference of these shapes that may be stored and weakens nothing."""
    if not (worked and shapes):
        return None
    failure = _Failure(failed, worked, files, cwd)
    for difference, context in failure.of_commands(shapes) if failed.command else failure.of_tool():
        if difference.shape in shapes and not knowledge.weakens(difference.add) and failure.may_store(difference):
            return difference, context
    return None


class _Failure:
    def __init__(self, failed: Attempt, worked: list[Attempt], files: vouching.Files, cwd: str | None) -> None:
        self._call = call = failed.call
        self._failed, self._worked, self._files, self._cwd = failed, worked, files, cwd
        self._subject = call.subject or call.printed_subject or (call.target if call.refused_by else None)
        self._error, self._is_missing = Error(failed), call.cause == "command_not_found"
        self._names = {self._subject or ""}
        self._unread = [failed]  # Their words join the names when one is asked for, which few failures come to.

    def may_store(self, found: Difference) -> bool:
        folder = (found.folder,) if found.folder else ()
        return not found.folder.startswith(_ELSEWHERE) and all(map(self._is_vouched, (found.remove, found.add, folder)))

    def of_tool(self) -> Iterator[Found]:
        """Yields what differs in the next call of the same tool: a parameter that the error names, or a name."""
        tool, old, error = self._call.tool, self._failed.arguments(), self._error
        for new in [each.arguments() for each in self._worked if each.call.tool == tool][:2] if old else ():
            gone = tuple(key for key in old if key not in new and error.rejects(key) and vouching.is_name(key))
            added = tuple(key for key in new if key not in old and error.names(key) and vouching.is_name(key))
            self._names.update(gone, added)
            if self._call.sign == "bad_arguments" and (gone or added):
                shape: Shape = "parameter" if len(gone) == len(added) == 1 else "drop" if gone else "add"
                yield Difference(shape, gone[:1], () if shape == "drop" else added[:1]), tool
            for key in old.keys() & new.keys():
                if isinstance(old[key], str) and isinstance(new[key], str):
                    self._names.add(base_name(new[key]))  # The tool found what it names.
                    yield from self._renamed(old[key], new[key], "")

    def of_commands(self, shapes: tuple[Shape, ...]) -> Iterator[Found]:
        steps, _ = self._failed.steps(self._cwd)
        named = [step for step in steps if any(map(self._is_subject, step.words))]
        suspects = named or [step for step in steps if works(step.words)] or steps
        later, sure = list[Step](), list[Step]()
        for attempt in filter(lambda each: each.command, self._worked):
            self._unread.append(attempt)
            if "quote" in shapes:
                yield from self._quoted(attempt)
            every, shown = attempt.steps(self._cwd)
            later, sure = later + every, sure + shown
            if suspects and all(step in shown for step in suspects):
                # The same command works now, so nothing was wrong with its words.
                between = later[: len(later) - later[::-1].index(suspects[-1]) - 1]
                yield from self._prepared(suspects[-1], [step for step in between if step not in steps])
                return
        for index, new in enumerate(later):
            if new in sure and new not in steps:
                for old in (step for step in suspects if _PROBES.intersection(new.words) <= {*step.words}):
                    yield from self._other_step(old, new, [step for step in later[:index] if step not in steps], later)

    def _other_step(self, old: Step, new: Step, between: list[Step], later: list[Step]) -> Iterator[Found]:
        """Yields the one thing that differs between two steps: a word, the folder, or what is installed."""
        is_prepared = any(launched(step.words) in knowledge.PREPARES for step in between)
        is_same_place = old.folder == new.folder
        if self._is_missing or (is_same_place and not is_prepared):
            yield from self._other_program(old.words, new.words)
        if is_prepared:
            if is_same_place and head_of(old.words) == head_of(new.words):
                yield from self._prepared(new, between)
        elif is_same_place:
            yield from self._other_arguments(old, new.words, later)
            yield from self._without_task(old, new.words)
        elif old.words == new.words and not old.folder and (context := self._context(new.words)):
            yield Difference("move", add=("cd", new.folder), folder=new.folder), context

    def _quoted(self, attempt: Attempt) -> Iterator[Found]:
        before, after = without_heredocs(self._failed.text), without_heredocs(attempt.text)
        for *_, word in TOKEN.findall(after[:READ]):
            bare = unquote(word)
            is_rejected = bare in self._error.text or ("(" in bare and self._call.sign == "shell_syntax")
            if word not in before and is_rejected and re.search(r"[*?[(]|^=", bare) and f" {bare} " in f"{before} ":
                yield Difference("quote"), bare if self._is_vouched((bare,)) else ""

    def _prepared(self, again: Step, between: list[Step]) -> Iterator[Found]:
        """Yields the step after which the same command worked, if it was the only one that did anything."""
        done = {step for step in between if works(step.words) and step.words[:2] != ("git", "add")}
        if len(done) != 1 or not works(again.words) or not (context := self._context(again.words)):
            return
        words, folder = (step := done.pop()).words, step.folder
        if words[0] in ("source", ".") and words[-1].endswith("/activate"):
            if folder == again.folder and not words[-1].startswith(_ELSEWHERE):
                yield Difference("activate", add=words), context
        elif launched(words) in knowledge.PREPARES:
            if launched(again.words) not in knowledge.INSTALLS and not {"-g", "--global"}.intersection(words):
                yield Difference("prepare", add=words, folder=folder), context
        elif launched(words) in knowledge.FORMATS:
            check = context + " --check" * ("--check" in again.words)
            yield Difference("format", (), without_files(words), folder), check

    def _other_program(self, old: Words, new: Words) -> Iterator[Found]:
        """Yields another launcher, or another program of the same family."""
        while min(len(old), len(new)) > 1 and old[0] == new[0] and "=" in old[0]:
            old, new = old[1:], new[1:]
        one, other = program_in(old), program_in(new)
        split = tuple(old[one].split("-"))
        if self._is_missing and self._is_subject(old[one]) and len(split) == 2 and new[other : other + 2] == split:
            yield Difference("swap", (old[one],), split), ""  # The program became a subcommand.
        is_refused, names = bool(self._call.refused_by), (bare_name(old[one]), bare_name(new[other]))
        if not knowledge.may_stand_in(*names, is_asked_for=is_refused):
            return
        is_blamed = any(map(self._is_subject, old[: one + 1])) and (self._is_missing or is_refused)
        if old[one + 1 :] != new[other + 1 :] and not is_blamed:
            return
        before = tuple(
            dropwhile(lambda word: _INCIDENTAL.fullmatch(word) and not self._is_subject(word), old[: one + 1])
        )
        after = tuple(dropwhile(_INCIDENTAL.fullmatch, new[: other + 1]))
        start, remove, add = hunk(before, after)
        is_elsewhere = any(word.startswith(_ELSEWHERE) for word in add)
        if not before or not after or (is_elsewhere and (not self._is_missing or "/tmp/" in " ".join(add))):
            return
        if is_refused and not self._error.offers(add):
            return
        if start == 0 and add and not remove:
            if self._is_vouched(before):
                yield Difference("wrap", add=add), " ".join(before)
        elif start == 0 and remove and not add:
            if is_blamed and self._is_subject(remove[0]):
                is_general = _INCIDENTAL.fullmatch(remove[0])
                if is_general or self._is_vouched(after):
                    yield (
                        Difference("unwrap", remove[:1] if is_general else remove),
                        "" if is_general else " ".join(after),
                    )
        elif (
            start == 0
            and len(remove) == len(add) == 1
            and knowledge.may_stand_in(*remove, *add, is_asked_for=is_refused)
        ):
            yield Difference("swap", remove, add), ""
        elif add and len(after) > 1:  # Cut out of its launcher, a part would mean nothing.
            yield Difference("swap", before, after), ""

    def _other_arguments(self, step: Step, new: Words, later: list[Step]) -> Iterator[Found]:
        old = step.words
        start, remove, add = hunk(old, new)
        if start <= program_in(old):
            return
        if len(remove) == 1 and add and add[:-1] in ((), ("run",)):
            yield from self._renamed(remove[0], add[0], step.folder)
            yield from self._other_revision(remove[0], add[0])
            is_flag = remove[0].startswith("-")
            context = self._context(old[:start]) if self._may_replace(remove[0], add[-1]) else ""
            if context and (is_flag or len(context.split()) == start):
                yield Difference("swap", remove, add, "" if is_flag else step.folder), context
        for found in self._other_flags(old, new, later):
            if self._context(old[:start]) and f"{self._context(new)} ".startswith(f"{self._context(old)} "):
                yield found

    def _without_task(self, old: Step, new: Words) -> Iterator[Found]:
        """Yields the program that was run in place of a task that does not exist."""
        head = head_of(old.words)
        if self._is_subject(head[-1]) and knowledge.does_task(bare_name(new[program_in(new)]), head[-1]):
            yield Difference("swap", head, without_files(new), old.folder), ""

    def _other_flags(self, old: Words, new: Words, later: list[Step]) -> Iterator[Found]:
        """Yields a flag that was added, and a flag, a field or an ignored path that was left out."""
        start, remove, add = hunk(old, new)
        if not remove and not knowledge.weakens(add):
            is_wanted = self._error.offers(add[:1]) if self._call.refused_by else self._error.asks_for(add[0])
            if add[0] in knowledge.USUAL_FLAGS.get(self._call.sign or "", ()) or (is_wanted and len(add) == 1):
                # After a remote, the branch differs each time.
                yield Difference("add", add=add[: 1 + (self._call.sign == "no_upstream")]), self._context(old[:start])
        if self._subject and not add and self._subject in (parts := remove[0].split("/")):
            path = "/".join(parts[: parts.index(self._subject) + 1])
            if path in self._error.text and self._is_vouched((path,)):
                yield Difference("ignored", (self._subject,)), path
        if any(knowledge.SAFEGUARD.fullmatch(word.partition("=")[0]) for word in old if word not in new):
            return
        for before, word in pairwise(old):
            is_fields = before.startswith("--") and "field" in self._error.text.lower()
            for name in word.split(",") if is_fields else [word.partition("=")[0]] * word.startswith("-"):
                if name.strip("-") and self._is_unwanted(name, add) and not _is_kept(name, old, later):
                    self._names.update(filter(vouching.is_name, [name] * is_fields))
                    yield Difference("drop", (name,)), self._context(old) + f" {before}" * (name[0] != "-")

    def _is_unwanted(self, name: str, added: Words) -> bool:
        """Returns whether the error is about this flag or field."""
        if not self._call.refused_by:
            return self._error.rejects(name)
        # With another flag in its place, the agent may only have got round the refusal.
        is_blamed = self._error.names(name) or name in knowledge.OFTEN_REFUSED
        return is_blamed and all(self._error.offers((word,)) for word in added if word.startswith("-"))

    def _renamed(self, old: str, new: str, folder: str) -> Iterator[Found]:
        """Yields a like name in the same folder."""
        if base_name(old) == self._subject and knowledge.are_alike(base_name(old), base_name(new), may_grow=True):
            paths = [relative(posixpath.join(folder, each), self._cwd) for each in (old, new)]
            (one, remove), (other, add) = map(posixpath.split, paths)
            if one == other:
                yield Difference("rename", (remove,), (add,), base_name(one) if one.startswith(_ELSEWHERE) else one), ""

    def _other_revision(self, old: str, new: str) -> Iterator[Found]:
        if (wrong := self._subject or "") in knowledge.MAIN_BRANCHES and wrong in old:
            for right in (*knowledge.MAIN_BRANCHES, f"origin/{wrong}"):
                if old.replace(wrong, right) == new:
                    yield Difference("branch", (wrong,), (right,)), ""

    def _may_replace(self, old: str, new: str) -> bool:
        if self._call.refused_by:
            return self._error.names(old) and self._error.offers((new,))
        if old.startswith("-"):
            is_meant = self._error.offers((new,)) or knowledge.are_alike(old, new)
            return self._error.rejects(old) and new.startswith("--") and is_meant
        return (self._is_subject(old) or self._error.rejects(old)) and knowledge.are_alike(old, new)

    def _context(self, words: Words) -> str:
        """Returns the start of a command, up to its subcommand, its task or its script, if that may be stored."""
        end = start = program_in(words) + 1
        name = bare_name(words[start - 1])
        if vouching.INTERPRETER.fullmatch(name):  # What is true of one script is not true of the next.
            if not vouching.SCRIPT.fullmatch("".join(words[start : start + 1])):
                return ""
            end = start = start + 1
        depth = 1 + (name in _TWO_SUBCOMMANDS or words[start : start + 1] == ("run",))
        while end < min(start + depth, len(words)) and _SUBCOMMAND.fullmatch(words[end]):
            if (words[end] in self._files and not is_known(words[end])) or not self._is_vouched(words[end : end + 1]):
                break
            end += 1
        program = program_in(words)
        choices = (words[:end], (name, *words[program + 1 : end]))
        is_plain = not any(re.search(r"[/=]", word) or _INCIDENTAL.fullmatch(word) for word in words[: program + 1])
        return next((" ".join(each) for each in choices[not is_plain :] if self._is_vouched(each)), "")

    def _is_subject(self, word: str) -> bool:
        return base_name(word) == self._subject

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


def _is_kept(name: str, old: Words, later: list[Step]) -> bool:
    """Returns whether the same program took this flag or field afterwards, perhaps in another place."""
    program = old[program_in(old)]
    return any(program in step.words and name in re.split("[ ,=]", " ".join(step.words)) for step in later)
