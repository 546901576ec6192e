"""Follows a session's entries in the order of the file. They form a tree, but an abandoned branch was work too."""

import posixpath
from collections import Counter
from pathlib import Path
from zlib import crc32

from agent_debrief.core.settings import Settings
from agent_debrief.core.times import to_micros
from agent_debrief.pipeline.readers.api_errors import kind_of_api_error
from agent_debrief.pipeline.readers.jsonl import Lines
from agent_debrief.pipeline.readers.pi import tools
from agent_debrief.pipeline.readers.pi.entry_format import (
    ENTRY,
    IGNORED_ROLES,
    IGNORED_TYPES,
    Block,
    Entry,
    Message,
    Usage,
)
from agent_debrief.pipeline.readers.recorder import Recorder
from agent_debrief.pipeline.readers.runtime import Contents, Runtime
from agent_debrief.pipeline.readers.sources import Source
from agent_debrief.pipeline.readers.tool_calls import Result, Started, ToolCalls, exited
from agent_debrief.pipeline.schema import Request, Transcript

NAME = "pi"


def recognises(record: dict[str, object]) -> bool:
    needed = {"session": ("id", "cwd", "timestamp"), "message": ("parentId", "message")}.get(str(record.get("type")))
    return needed is not None and all(key in record for key in needed)


def read(source: Source, settings: Settings) -> Contents:
    lines = Lines.of(source)
    session = _Session(lines, settings)
    for line, entry in lines.usable(ENTRY):
        session.add(entry, line)
    recorder = session.recorder
    return Contents.of(lines, [recorder.finish(session.transcript)] if recorder.prompts or recorder.requests else [])


class _Session:
    def __init__(self, lines: Lines, settings: Settings) -> None:
        id_in_name = Path(lines.path).name.partition(".jsonl")[0].rpartition("_")[2]
        self.recorder, self.transcript = Recorder(settings), Transcript(id_in_name, NAME)
        self._unknown = lines.unknown_types
        self._calls = ToolCalls(self.recorder, tools.TOOLSET)
        self._pending: dict[str, Started] = {}
        self._model: str | None = None
        self._copies_before: int | None = None  # A fork's copies keep their times, which are before its own start.
        self._seen: set[tuple[str, int | None]] = set()
        self._entries_at: Counter[int | None] = Counter()
        self._files: set[str] = set()  # Those that are known to exist.
        self._times_calls = False

    def add(self, entry: Entry, line: int) -> None:
        at, message = to_micros(entry.timestamp), entry.message or Message()
        if entry.type == "session":
            self._add_header(entry, at)
            return
        if entry.id and (entry.id, at) in self._seen:
            return
        self._seen.add((entry.id or "", at))
        self._model = message.model or entry.model_id or self._model
        if entry.type == "session_info":
            self.recorder.saw_title(entry.name)
        if at and self._copies_before and at < self._copies_before:
            self.transcript.is_fork = True
            self.transcript.copied_calls += len(_calls_in(message))
            return
        # An entry's own id is short, and an upgrade gives the entries of an old file new ones.
        self._entries_at[at] += 1
        self._add_own(entry, message, f"{self.transcript.transcript_id}:{at or 0}:{self._entries_at[at]}", line, at)

    def _add_header(self, header: Entry, at: int | None) -> None:
        if self.transcript.first_at is None:
            self.transcript.transcript_id, self.transcript.first_at = header.id or self.transcript.transcript_id, at
            self.recorder.cwd = header.cwd
            self._copies_before = at if header.parent_session or header.branched_from else None

    def _add_own(self, entry: Entry, message: Message, key: str, line: int, at: int | None) -> None:
        if entry.type in ("compaction", "branch_summary", "usage"):
            if entry.usage or not entry.from_hook:  # Older versions do not record what a summary cost.
                self._add_request(key, line, at, entry.model or self._model, entry.usage).is_aside = True
            if entry.type == "compaction":
                self.recorder.event(key, "compaction", line, at)
        elif entry.type != "message":
            self._unknown.update({entry.type} - IGNORED_TYPES)
        elif message.role == "user":
            self.recorder.saw_message(at)
            self.recorder.add_prompt(key, line, at, message.text)
        elif message.role == "assistant":
            self._add_response(message, key, line, at)
        elif message.role == "toolResult":
            self._add_result(message, key, line, at)
        elif message.role == "bashExecution":  # The person's own command.
            self.recorder.timesheet.add("person", at)
        elif message.role not in IGNORED_ROLES:
            self._unknown[message.role] += 1

    def _add_request(self, key: str, line: int, at: int | None, model: str | None, usage: Usage | None) -> Request:
        request = self.recorder.request(key, line, at, model, usage.tokens if usage and any(usage.tokens) else None)
        if usage:
            request.cache_write_1h_tokens = min(usage.cache_write_1h, usage.cache_write)
            request.reported_usd = usage.cost.total or None  # Zero means that the runtime had no price.
        return request

    def _add_response(self, message: Message, key: str, line: int, at: int | None) -> None:
        recorder, is_cut = self.recorder, message.stop_reason in ("error", "aborted")
        recorder.saw_message(at)
        self._times_calls = message.duration_ms is not None
        if message.content or not is_cut or (message.usage and any(message.usage.tokens)):
            self._add_request(key, line, at, message.model, message.usage)
        recorder.timesheet.add("model", at)
        for call_id, block in _calls_in(message).items():
            started = self._calls.start(
                call_id, block.name, block.arguments, line, at, message.model, crc32(key.encode())
            )
            if is_cut:  # The calls of such a response are never run.
                self._calls.finish(started, Result("interrupted", has_run=False), at)
            else:
                self._pending[call_id] = started
        if message.stop_reason == "aborted":
            recorder.event(key, "interruption", line, at)
        elif is_cut:
            text = message.error_message or ""
            status = text[:3] if text[:3].isdecimal() else None
            recorder.event(key, "api_failure", line, at, kind_of_api_error(None, status, text))

    def _add_result(self, message: Message, key: str, line: int, at: int | None) -> None:
        if message.usage:  # The tool itself used a model, as one that runs a subagent does.
            self._add_request(key, line, at, None, message.usage).is_aside = True
        if not (started := self._pending.pop(message.tool_call_id, None)):
            return
        self.recorder.saw_message(at)
        path = posixpath.normpath(posixpath.join(self.recorder.cwd or "", started.argument("path") or ""))
        if message.is_error:
            result = tools.result_of_error(started, message, self._times_calls)
        elif started.call.category == "edit":
            result = Result("ok", message.text, changes=tools.changes_of(started, message, path in self._files))
        else:
            result = exited(0, message.text) if started.call.category == "shell" else Result("ok", message.text)
        self._files.update([] if message.is_error else [path])
        self._calls.finish(started, result, at)


def _calls_in(message: Message) -> dict[str, Block]:
    blocks = [] if isinstance(message.content, str) else message.content
    return {block.id or str(index): block for index, block in enumerate(blocks) if block.type == "toolCall"}


RUNTIME = Runtime(NAME, tools.TOOLSET.categories, read, recognises, resume=("pi", "--session"))
