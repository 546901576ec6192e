"""Turns what a reader sees into rows. Everything here is the same for every runtime.

Text passes through and is dropped: only counts, kinds, paths and the redacted command of a repeated action stay.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable

import msgspec

from agent_debrief.core.settings import Settings
from agent_debrief.pipeline.cures.watching import Watch
from agent_debrief.pipeline.diagnosis import diagnose
from agent_debrief.pipeline.diagnosis.steps import is_plain_no
from agent_debrief.pipeline.prices import names_region
from agent_debrief.pipeline.readers.actions import Actions
from agent_debrief.pipeline.readers.edits import Change
from agent_debrief.pipeline.readers.paths import is_instructions, is_outside_scratch, kind_of, portable, project_of
from agent_debrief.pipeline.readers.quotes import CallText, Quotes, listener
from agent_debrief.pipeline.readers.remotes import remote_named, remote_of_folder
from agent_debrief.pipeline.readers.timesheet import Timesheet
from agent_debrief.pipeline.readers.tokens import Tokens
from agent_debrief.pipeline.schema import Call, Category, Event, EventKind, Prompt, Reading, Request, Rollup, Transcript
from agent_debrief.pipeline.shell import effects, git_work, vouching
from agent_debrief.pipeline.shell.classify import Command, classify
from agent_debrief.pipeline.shell.verdicts import Run, git_steps_of, run_of
from agent_debrief.pipeline.shell.vocabulary import is_known

_NO_RUN, _NO_CAUSE = (None, None, None, None, ()), (None, None, None, False, ())
MAX_OUTPUT = 1_000_000  # Of a call that prints in parts, so much is kept of the earlier ones.
_WORD = re.compile(r"[\w@][\w./:+-]*\w")
_NAME = re.compile(r"[\w.:/@\[\]-]{1,128}")


def name_or(text: str | None, fallback: str) -> str:
    """Returns a tool's or a record's name. A garbled one may hold any text, so only its first word is kept."""
    return match[0] if text and (match := _NAME.match(text)) else fallback


def size_of(text: str) -> int:
    """Returns the size of a text in bytes."""
    return len(text) if text.isascii() else len(text.encode(errors="replace"))


def _as_text(given: object) -> str:
    if isinstance(given, msgspec.Raw):
        return bytes(given).decode(errors="replace")
    return given if isinstance(given, str) else "" if given is None else msgspec.json.encode(given).decode()


class Recorder:
    """Collects the rows of one agent."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.calls: list[Call] = []
        self.requests: list[Request] = []
        self.prompts: list[Prompt] = []
        self.events: list[Event] = []
        self.rollups: list[Rollup] = []
        self.timesheet = Timesheet(self.requests)
        self.branch: str | None = None
        self.cwd: str | None = None
        self.version: str | None = None
        self.started_at: int | None = None
        self.ended_at: int | None = None
        self._permission: tuple[int, str] | None = None
        self._clock = 0
        self.actions = Actions(settings.keep_commands)
        self._remote: str | None = None
        self._pull_requests: dict[str, None] = {}
        self._event_ids: set[str] = set()
        # By the id() of a call, what is numbered or compared once all calls are known.
        self._failed_tests: dict[int, tuple[str, ...]] = {}
        self._changed_paths: dict[int, list[str]] = {}
        # Whether a person asked to see the text. Unless so, a reader need not decode any that only they would read.
        self.is_quoting = listener.get() is not None
        self._quotes = Quotes()
        self._watch = Watch()
        self._instruction_edits: list[tuple[Call, str]] = []
        self._texts: defaultdict[int, CallText] = defaultdict(CallText)

    def saw_message(self, at: int | None) -> None:
        if at is None:
            return
        if self.ended_at is None or at > self.ended_at:
            self.ended_at = at
        if self.started_at is None or at < self.started_at:
            self.started_at = at

    def saw_permission(self, mode: str, rank: int) -> None:
        self._permission = max(self._permission or (rank, mode), (rank, mode))

    def saw_remote(self, url: str | None) -> None:
        """Takes in the address of the repository's remote, where the runtime recorded it."""
        self._remote = self._remote or remote_named(url or "")

    def saw_branch(self, name: str | None) -> None:
        """Takes in the branch that the agent is on from here on. An empty name or `HEAD` means that it is on none."""
        if name is not None:
            self.branch = None if name in ("", "HEAD") else name[:255]

    def saw_pull_request(self, url: str) -> None:
        self._pull_requests.update(dict.fromkeys(git_work.pull_requests_in(url[:1000])))

    def saw_title(self, title: str | None) -> None:
        self._quotes.title = title or self._quotes.title

    def saw_plan(self, plan: str | None) -> None:
        if self.is_quoting and not self.prompts:
            self._quotes.plan = self._quotes.plan or plan

    def prompt(self, prompt_id: str, line: int, at: int | None, text: str) -> Prompt:
        """Returns the row for a person's prompt, which the reader adds to `prompts` if it counts."""
        if self.is_quoting:
            self._quotes.prompts[prompt_id] = text
        self._watch.saw_prompt()
        return Prompt(prompt_id, line, self.tick(at))

    def add_prompt(self, prompt_id: str, line: int, at: int | None, text: str) -> None:
        """Takes in a person's prompt that counts, and gives the time up to it to the person."""
        self.timesheet.add("person", at)
        self.prompts.append(self.prompt(prompt_id, line, at, text))

    def request(self, request_id: str, line: int, at: int | None, model: str | None, tokens: Tokens | None) -> Request:
        """Adds a request whose id is unique. Without `tokens`, it is one whose counts were never written."""
        row = Request(request_id, 0, False, line, at, model, "standard", *(tokens or Tokens()))
        row.branch, row.is_output_final = self.branch, tokens is not None
        row.is_regional = names_region(model or "") or None
        self.requests.append(row)
        return row

    def total(self, request_id: str, at: int | None, model: str | None, tokens: Tokens) -> Request:
        """Adds tokens that the file gives only for a whole run. They stand at the latest request, or else prompt."""
        earlier = self.requests or self.prompts
        row = self.request(request_id, earlier[-1].line_number if earlier else 1, at, model, tokens)
        row.is_total = row.is_aside = True
        return row

    def quote(self, call: Call, given: object = None, output: str | None = None) -> None:
        """Takes in a call's input, as text or as JSON, or its result. They are kept only for a person who asked."""
        if given is not None:
            self._watch.attempt(call).given = given
        if output is not None:
            self._watch.saw_output(call, output)
        if self.is_quoting:
            text = self._texts[id(call)]
            text.given, text.output = _as_text(given) or text.given, output or text.output

    def quote_hook(self, event_id: str, command: str, error: str) -> None:
        if self.is_quoting:
            self._quotes.hooks[event_id] = CallText(command, error)

    def event(self, event_id: str, kind: EventKind, line: int, at: int | None, detail: str | None = None) -> None:
        """Adds an event, unless its record was seen before."""
        if event_id not in self._event_ids:
            self._event_ids.add(event_id)
            self.events.append(Event(event_id, kind, line, self.tick(at), detail))

    def measure(
        self,
        event_id: str,
        kind: EventKind,
        line: int,
        at: int | None,
        detail: str | None,
        subject: str | None,
        amount: int | None,
    ) -> None:
        """Adds an event that only measures something, and so has no place in the order of the work."""
        if event_id not in self._event_ids:
            self._event_ids.add(event_id)
            self.events.append(Event(event_id, kind, line, at or self.ended_at or 0, detail, subject, amount=amount))

    def tick(self, at: int | None) -> int:
        """Returns a time that rises strictly in line order, although recorded ones may go backwards or be missing."""
        at = at or self.ended_at or 0
        self._clock = at if at > self._clock else self._clock + 1
        return self._clock

    def call(
        self, call_id: str, tool: str, category: Category, line: int, at: int | None, model: str | None, origin: int = 0
    ) -> Call:
        call = Call(
            call_id, origin, tool, category, line, at, self.tick(at), model, scratch_lines=0, branch=self.branch
        )
        self.calls.append(call)
        self._watch.start(call)
        return call

    def set_action(self, call: Call, *identity: Hashable) -> None:
        """Calls with equal identities are attempts at one action. The hash never leaves this object."""
        call.action = hash((call.category, *identity))

    def start_command(self, call: Call, text: str, directory: str | None) -> Command:
        """Takes in a shell call's command. In another `directory` it is another action, unless it begins with `cd`."""
        self.quote(call, text)
        command, attempt = classify(text, self.settings.test_commands), self._watch.attempt(call)
        attempt.command, attempt.directory = command, directory
        call.target, call.git_step = vouching.program_of(command), command.git_step
        if command.runs_tests:
            call.test_outcome = "unknown"
        call.action = hash((command.wording, None if text.startswith("cd ") else directory or self.cwd))
        self.actions.start(call, command)
        return command

    def finish_command(self, call: Call, command: Command, output: str, exit_code: int | None) -> None:
        """Takes in a shell call's output. Call this once its status is set; again, if more output comes."""
        self.quote(call, output=output)
        attempt = self._watch.attempt(call)
        attempt.command, attempt.exit_code = command, exit_code
        if call.status == "refused":
            return
        self._record_run(call, run := run_of(command, output, exit_code))
        call.git_step = git_steps_of(command, output, exit_code, run)
        self._record_cause(call, diagnose.of_command(call, command, output, exit_code, self.actions.files))
        if call.cause == "no_match" and call.status == "failed" and is_plain_no(command, output, exit_code):
            call.status = "ok"  # Some runtimes report it as an error, and others do not.
        call.target = call.target or vouching.program_of(command, output, exit_code)
        self.actions.finish(call, output, exit_code)
        if "git" in command.text:
            call.commits = git_work.commits_made(command.steps, output, exit_code) or None
        if "create" in command.text:
            self._pull_requests.update(dict.fromkeys(git_work.pull_requests_opened(command.steps, output)))
        if call.status in ("ok", "failed") and call.changed is None:
            # In a line that failed, the steps before the last have most likely run.
            landed = command.steps if call.status == "ok" else command.steps[:-1]
            if paths := effects.written_paths(landed, command.text):
                self.record_changes(call, map(Change, paths))
                kinds = {kind_of(path, self.cwd) for path in effects.authored_paths(landed, command.text)}
                call.lacks_lines = bool(kinds - {"scratch"}) or None

    def record_failure(self, call: Call, error: str, arguments: str) -> None:
        """Takes in the error of a failed call that ran no command, with the call's input as JSON or as a patch."""
        self.quote(call, output=error)
        self._record_cause(call, diagnose.of_tool(call, error, arguments))

    def record_changes(self, call: Call, changes: Iterable[Change]) -> None:
        kinds, call.lines_added, call.lines_removed, call.scratch_lines = set(), 0, 0, 0
        paths = self._changed_paths[id(call)] = []
        call.lacks_lines = None
        for change in changes:
            kind = kind_of(change.path, self.cwd)
            kinds.add("new_test" if kind == "test" and change.created else kind)
            paths.append(change.path)
            self.actions.saw_file(change.path if call.category == "edit" else None)
            if kind == "scratch" and is_outside_scratch(change.path, self.cwd):
                call.scratch_lines += change.added + change.removed
            else:
                call.lines_added += change.added
                call.lines_removed += change.removed
                call.lacks_lines = call.lacks_lines or change.lacks_lines or None
        call.changed = ",".join(sorted(kinds)) or None
        call.edits_instructions = any(map(is_instructions, paths)) or None
        if call.edits_instructions:
            self._instruction_edits.append((call, _as_text(self._watch.attempt(call).given)))

    def finish(self, transcript: Transcript) -> Reading:
        for call in self.calls:
            self.actions.saw_file(call.target if call.category == "edit" else None)
            if call.status == "refused" and (call.cause or call.test_outcome):  # A later record said so.
                self._record_run(call, None)
                self._record_cause(call, None)
            elif call.status == "failed" and call.cause is None:
                call.cause = "other"
        self.actions.saw_file(self.cwd)
        if self.settings.keep_commands:
            self._watch.finish(self.actions.files, self.cwd)
            self._note_names_written()
        self.actions.number(self.calls)
        self._number_tests_and_files()
        transcript.runtime_version = name_or(self.version, "") or None
        if self.cwd:
            transcript.project = project_of(self.cwd)
            self._remote = self._remote or remote_of_folder(self.cwd) or remote_of_folder(transcript.project)
        transcript.remote = self._remote
        transcript.pull_requests = " ".join(self._pull_requests) or None
        self.timesheet.finish()
        transcript.started_at, transcript.ended_at = self.started_at, self.ended_at
        if self._permission:
            transcript.permission_rank, transcript.permission_mode = self._permission
        if (quoted := listener.get()) is not None:
            quoted[transcript.transcript_id] = self._finish_quotes()
        return Reading(transcript, self.calls, self.requests, self.prompts, self.events, self.rollups)

    def _finish_quotes(self) -> Quotes:
        self._quotes.folder = self.cwd
        for call in self.calls:
            text = self._quotes.calls[call.call_id, call.origin] = self._texts[id(call)]
            text.changed_paths = [self._absolute(path) for path in self._changed_paths.get(id(call), ())]
        return self._quotes

    def _record_run(self, call: Call, run: Run | None) -> None:
        call.test_outcome, call.via_git_hook, call.tests_started, call.test_failures, names = run or _NO_RUN
        if names or id(call) in self._failed_tests:
            self._failed_tests[id(call)] = names

    def _record_cause(self, call: Call, found: diagnose.Diagnosis | None) -> None:
        call.cause, call.sign, subject, is_printed, others = found or _NO_CAUSE
        call.subject = None if is_printed else subject
        call.printed_subject = subject if is_printed and self.settings.keep_commands else None
        names, signs = zip(*others, strict=True) if others and self.settings.keep_commands else ((), ())
        call.other_subjects, call.other_signs = " ".join(names) or None, " ".join(signs) or None

    def _note_names_written(self) -> None:
        """Notes which subjects of this agent's failures, and which known words in backticks, its instructions name."""
        for call, text in self._instruction_edits:
            text = text.replace("\\n", " ")  # It may be JSON.
            subjects = {name for each in self.calls for name in (each.subject, each.printed_subject) if name}
            as_code = filter(is_known, _WORD.findall(" ".join(text.split("`")[1::2])))
            call.names_written = " ".join(sorted({*as_code, *subjects.intersection(_WORD.findall(text))})) or None

    def _number_tests_and_files(self) -> None:
        """Stores a number for each test that failed, and for each file to which an edit failed."""
        tests: dict[str, int] = {}
        files: dict[str, int] = {}
        for call in self.calls:
            if names := self._failed_tests.get(id(call)):
                call.failed_tests = ",".join(str(tests.setdefault(name, len(tests) + 1)) for name in names)
            if call.category == "edit" and call.status == "failed" and call.target:
                call.edited_files = str(files.setdefault(self._absolute(call.target), len(files) + 1))
            elif files and (paths := self._changed_paths.get(id(call))):
                numbers = sorted({files[path] for path in map(self._absolute, paths) if path in files})
                call.edited_files = ",".join(map(str, numbers)) or None

    def _absolute(self, path: str) -> str:
        path = portable(path)
        return path if path[1:2] == ":" else posixpath.normpath(posixpath.join(portable(self.cwd or ""), path))
