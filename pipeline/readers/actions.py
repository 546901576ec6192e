"""Finds the actions that an agent repeats, and writes down their commands as they may be stored."""

from collections import Counter
from functools import partial

from msgspec import Raw, Struct
from msgspec.json import Decoder

from agent_debrief.pipeline.readers.jsonl import decode_part
from agent_debrief.pipeline.readers.paths import portable
from agent_debrief.pipeline.schema import Call
from agent_debrief.pipeline.shell import effects, vouching
from agent_debrief.pipeline.shell.classify import Command
from agent_debrief.pipeline.shell.fingerprints import Outputs
from agent_debrief.pipeline.shell.redaction import redact

_MOST_HELD_CHARACTERS = 2**21  # Of the results that wait in `_Repeated`.


class _FileInput(Struct):
    file_path: str = ""


class _Repeated(Struct):
    """Holds the words of a command that its test runner and its results vouch for."""

    command: Command
    words: set[str]
    results: dict[tuple[str, int | None], None] = {}  # Looked into only for a word that nothing else vouches for.

    def __contains__(self, word: object) -> bool:
        while word not in self.words and self.results:
            self.words |= vouching.confirmed_words(self.command, *self.results.popitem()[0])
        return word in self.words


_FILE_INPUT = Decoder(_FileInput)


class Actions:
    """One agent's actions. Until `number` is called, a call's `action` is a hash, which must not be stored."""

    def __init__(self, keep_commands: bool) -> None:
        self._new_files: list[str | Raw] = []
        # Not a method, with which this object and all its outputs would stay until cycles are collected.
        self.files = vouching.Files(partial(_tool_paths, set(), self._new_files))
        self._keep_commands = keep_commands
        self._first_exit_codes: dict[int | None, int | None] = {}
        self._repeated: dict[int | None, _Repeated] = {}
        self._read_only: set[int | None] = set()
        self._outputs = Outputs()
        self._held_characters = 0

    def saw_file(self, path: str | Raw | None) -> None:
        """Takes in the path that a file tool was given, or its whole input, which is decoded only if it is needed."""
        if path:
            self._new_files.append(path)

    def start(self, call: Call, command: Command) -> None:
        if (action := call.action) not in self._first_exit_codes:
            self._first_exit_codes[action] = None
        elif action not in self._repeated and action not in self._read_only:
            if effects.changes_nothing(command.steps):
                self._read_only.add(action)
            elif self._keep_commands:
                self._repeated[action] = _Repeated(command, vouching.selectors(command))
                if self._first_exit_codes[action] == 0:
                    self._repeated[action].results["", 0] = None

    def finish(self, call: Call, output: str, exit_code: int | None) -> None:
        """Takes in a command's result, once its cause is known."""
        if repeated := self._repeated.get(call.action):
            self._held_characters += len(output)
            if self._held_characters > _MOST_HELD_CHARACTERS:
                repeated.words |= vouching.confirmed_words(repeated.command, output, exit_code)
            else:
                repeated.results[output, exit_code] = None
            repeated.words.update([call.subject] if call.subject else [])
        else:
            self._first_exit_codes[call.action] = exit_code
        if call.action not in self._read_only:
            self._outputs.add(id(call), output)

    def number(self, calls: list[Call]) -> None:
        """Replaces the hashes, with which anyone could test a guess at a secret, by 1, 2, 3 and so on."""
        attempts = Counter(call.action for call in calls)
        commands = {action: redact(each.command.text, self.files, each) for action, each in self._repeated.items()}
        numbers: dict[int, int] = {}
        last_outputs: dict[int, int | None] = {}
        for call in calls:
            if (action := call.action) is None or attempts[action] < 2 or action in self._read_only:
                call.action = None
            else:
                call.action, call.command = numbers.setdefault(action, len(numbers) + 1), commands.get(action)
                output = self._outputs.fingerprint(id(call))
                if output is not None and last_outputs.get(action) is not None:
                    call.same_output = output == last_outputs[action]
                last_outputs[action] = output


def _tool_paths(known: set[str], new: list[str | Raw]) -> set[str]:
    """Moves the new paths to the known ones, and returns those."""
    while new:
        if isinstance(path := new.pop(), Raw):
            path = (decode_part(_FILE_INPUT, path) or _FileInput()).file_path
        if path:
            known.add(portable(path))
    return known
