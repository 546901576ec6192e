"""Recognises Codex's files, and reads the records of a thread."""

import os
import re
from collections.abc import Callable, Sequence

from agent_debrief.core.settings import Settings
from agent_debrief.core.times import to_micros
from agent_debrief.pipeline.readers.codex import ROLLOUT_NAME, instructions
from agent_debrief.pipeline.readers.codex.api_failures import ApiFailures
from agent_debrief.pipeline.readers.codex.calls import Calls
from agent_debrief.pipeline.readers.codex.entries import CATEGORIES
from agent_debrief.pipeline.readers.codex.ownership import Ownership
from agent_debrief.pipeline.readers.codex.relatives import header_of, parent_of, related_files
from agent_debrief.pipeline.readers.codex.requests import Requests
from agent_debrief.pipeline.readers.codex.rollout_format import (
    ENVELOPES,
    IGNORED_TYPES,
    KIND,
    PAYLOAD,
    RECORD,
    Payload,
    text_of,
)
from agent_debrief.pipeline.readers.codex.titles import title_of
from agent_debrief.pipeline.readers.jsonl import UNEXPECTED_SHAPE, Lines, decode_part
from agent_debrief.pipeline.readers.recorder import Recorder, name_or
from agent_debrief.pipeline.readers.runtime import Contents, Runtime
from agent_debrief.pipeline.readers.sources import Source
from agent_debrief.pipeline.schema import EventKind, Reading, Transcript

NAME = "codex"
# Each from the least permissive to the most. The sandbox weighs more.
_SANDBOXES = {"read-only": 0, "workspace-write": 1, "external-sandbox": 2, "danger-full-access": 3}
_APPROVALS = {"untrusted": 0, "on-request": 1, "on-failure": 2, "never": 3}
_HELPERS = ("compact", "memory_consolidation", "guardian")
_CALLS = ("function_call", "custom_tool_call", "local_shell_call", "web_search_call")
_ITEMS = ("item_completed", "exec_command_end", "patch_apply_end", "mcp_tool_call_end")
_RESPONSES = {"reasoning", "agent_reasoning", "agent_message", "compacted", *_CALLS}
_MESSAGES = {"message", "user_message", "agent_message", "item_completed", "token_count", *_CALLS}


def recognises(record: dict[str, object]) -> bool:
    return "payload" in record and record.get("type") in ("session_meta", "turn_context", *ENVELOPES)


def read(source: Source, settings: Settings) -> Contents:
    return _read_as_one([source], settings)[0]


def read_series(files: Sequence[Source], settings: Settings) -> list[Contents]:
    """Reads the files of one thread. Returns nothing if their headers name different threads, whatever their names."""
    thread_ids = {header.id for file in files if (header := header_of(file.path))}
    return _read_as_one(files, settings) if len(thread_ids) == 1 else []


def _read_as_one(files: Sequence[Source], settings: Settings) -> list[Contents]:
    thread, series, lines_before = _Thread(files[0].path, settings), [], 0
    for file in files:
        lines = Lines.of(file)
        _read_lines(lines, thread, lines_before)
        series.append(Contents([], lines.unknown_types, lines.problems, lines.size_bytes, lines_before))
        lines_before += lines.count
    series[0].readings = thread.readings()
    return series


def _read_lines(lines: Lines, thread: "_Thread", lines_before: int) -> None:
    thread.begin_file()
    for line, record in lines.usable(RECORD):
        kind, role = record.type, None
        if kind in ENVELOPES:
            kind, role = (inner.type, inner.role) if (inner := decode_part(KIND, record.payload)) else ("", None)
        at = to_micros(record.timestamp)
        thread.advance(kind, role, record.ordinal, at)
        if role == "user" and kind not in _RESPONSES and len(record.payload) > instructions.LIMIT_BYTES:
            thread.add_long_message(decode_part(PAYLOAD, record.payload) or Payload(), lines_before + line, at)
        if kind in IGNORED_TYPES:
            continue
        if not kind:
            lines.problems.append((line, UNEXPECTED_SHAPE))
        elif kind not in thread.handlers:
            lines.unknown_types[kind] += 1
        elif payload := lines.decode(PAYLOAD, record.payload, line):
            thread.handlers[kind](payload, lines_before + line, at)


def _id_in_name(name: str) -> str:
    """Returns the thread's id for a file that has lost its header."""
    if match := re.fullmatch(ROLLOUT_NAME, name):
        return match["id"]
    stem = name.partition(".jsonl")[0]
    return stem[-36:] if stem.startswith("rollout-") else stem


class _Thread:
    """Takes in a thread's records, and passes on those that are its own."""

    def __init__(self, path: str, settings: Settings) -> None:
        self._path = path
        self._recorder = Recorder(settings)
        self._calls = Calls(self._recorder)
        self._requests = Requests(self._recorder)
        self._awaits_header = True  # A file's later headers came with a copied history.
        self._transcript = Transcript(_id_in_name(os.path.basename(path)), NAME)
        self._calls.thread_id = self._transcript.transcript_id
        self._has_messages = False
        self._prompt_ids: set[str] = set()
        self._ownership = Ownership(Payload(), None)
        self._failures = ApiFailures(self._recorder)
        self.handlers: dict[str, Callable[[Payload, int, int | None], None]] = {
            "session_meta": self._add_meta,
            "turn_context": self._add_context,
            "thread_settings_applied": self._add_context,
            "task_started": self._add_turn,
            "turn_started": self._add_turn,
            "task_complete": self._end_turn,
            "turn_complete": self._end_turn,
            "error": self._add_error,
            "compacted": lambda _payload, line, at: self._add_event("compaction", line, at),
            "turn_aborted": self._abort_turn,
            "user_message": self._add_prompt,
            "token_count": self._add_tokens,
            "token_usage_record": self._add_tokens,
            **dict.fromkeys(_CALLS, self._add_call),
            **dict.fromkeys(["function_call_output", "custom_tool_call_output"], self._add_output),
            **dict.fromkeys(_ITEMS, self._add_item),
        }

    def begin_file(self) -> None:
        self._awaits_header = True
        self._recorder.timesheet.begin_file()

    def advance(self, kind: str, role: object, ordinal: int | None, at: int | None) -> None:
        """Takes in the type, role, place and time of the next record."""
        self._transcript.first_at = self._transcript.first_at or at
        self._calls.entries.now = at
        self._ownership.advance(kind, ordinal, at)
        if kind in _MESSAGES and self._ownership.is_own:
            self._has_messages = True
            self._recorder.saw_message(at)
            if kind != "message":  # Instructions are written as messages before any history is replayed.
                self._ownership.saw_message()
        if (kind in _RESPONSES or role == "assistant") and self._ownership.is_own:
            self._recorder.timesheet.add("model", at)

    def add_long_message(self, payload: Payload, line: int, at: int | None) -> None:
        if self._transcript.role == "main" and instructions.was_cut(text_of(payload.content)):
            self._add_event("instructions_cut", line, at)

    def readings(self) -> list[Reading]:
        self._calls.finish()
        if self._recorder.is_quoting:
            self._recorder.saw_title(title_of(self._path, self._transcript.transcript_id))
        return [self._recorder.finish(self._transcript)] if self._has_messages else []

    def _add_meta(self, meta: Payload, _line: int, at: int | None) -> None:
        if not self._awaits_header:
            self._ownership.saw_header(meta.id)
            return
        self._awaits_header, transcript = False, self._transcript
        transcript.transcript_id = self._calls.thread_id = meta.id = meta.id or transcript.transcript_id
        if isinstance(meta.source, dict) and "subagent" in meta.source:
            source = meta.source["subagent"]
            is_helper = (source.get("other") if isinstance(source, dict) else source) in _HELPERS
            transcript.role, transcript.parent_id = "helper" if is_helper else "subagent", parent_of(meta)
        self._recorder.cwd, self._recorder.version = self._recorder.cwd or meta.cwd, meta.cli_version
        if isinstance(meta.git, dict) and isinstance(url := meta.git.get("repository_url"), str):
            self._recorder.saw_remote(url)
        if isinstance(meta.git, dict) and isinstance(branch := meta.git.get("branch") or "", str):
            self._recorder.saw_branch(branch)
        transcript.is_fork = transcript.is_fork or bool(meta.forked_from_id) or None
        self._calls.scripts.has_items = meta.history_mode == "paginated"
        self._ownership = Ownership(meta, at)

    def _add_turn(self, payload: Payload, _line: int, _at: int | None) -> None:
        self._ownership.saw_turn(payload.turn_id or "")
        self._failures.is_in_turn = True

    def _end_turn(self, payload: Payload, line: int, at: int | None) -> None:
        if error := payload.error:
            fields = error if isinstance(error, dict) else {"message": error}
            payload.message, payload.codex_error_info = fields.get("message"), fields.get("codex_error_info")
            self._add_error(payload, line, at)
        self._failures.is_in_turn = False

    def _abort_turn(self, payload: Payload, line: int, at: int | None) -> None:
        if self._transcript.role == "main" and payload.reason in (None, "interrupted"):
            self._add_event("interruption", line, at)

    def _add_event(self, kind: EventKind, line: int, at: int | None) -> None:
        if self._ownership.is_own:
            self._recorder.event(f"{self._transcript.transcript_id}:{kind}:{at or line}", kind, line, at)

    def _add_error(self, error: Payload, line: int, at: int | None) -> None:
        if self._ownership.is_own:
            event_id = f"{self._transcript.transcript_id}:error:{at or line}"
            self._failures.add(event_id, error.codex_error_info, error.message, line, at)

    def _add_context(self, payload: Payload, _line: int, _at: int | None) -> None:
        if payload.turn_id:
            self._ownership.saw_turn(payload.turn_id)
        context = payload.thread_settings or payload
        self._calls.entries.model = self._requests.model = context.model or self._requests.model
        if payload.thread_settings or context.service_tier:
            self._requests.service_tier = context.service_tier
        self._recorder.cwd = self._recorder.cwd or context.cwd
        policy = context.sandbox_policy
        sandbox = policy.get("type") or policy.get("mode") if isinstance(policy, dict) else policy
        if self._ownership.is_own and isinstance(sandbox, str):
            approval = context.approval_policy if isinstance(context.approval_policy, str) else "custom"
            rank = 10 * _SANDBOXES.get(sandbox, 1) + _APPROVALS.get(approval, 1)
            self._recorder.saw_permission(name_or(f"{sandbox}/{approval}", "unknown"), rank)

    def _add_prompt(self, payload: Payload, line: int, at: int | None) -> None:
        self._failures.is_in_turn = True
        prompt_id = f"{self._transcript.transcript_id}:{payload.id or at or line}"
        if self._ownership.is_own and self._transcript.role == "main" and prompt_id not in self._prompt_ids:
            self._prompt_ids.add(prompt_id)
            text = payload.message if isinstance(payload.message, str) else text_of(payload.content)
            self._recorder.add_prompt(prompt_id, line, at, text)

    def _add_tokens(self, payload: Payload, line: int, at: int | None) -> None:
        if payload.type == "token_count":
            self._requests.add_count(payload, self._transcript.transcript_id, line, at, self._ownership.is_own)
        else:
            is_own = self._ownership.owns_usage(payload.thread_id)
            self._requests.add_record(payload, self._transcript.transcript_id, line, at, is_own)
            self._has_messages |= bool(self._recorder.requests)

    def _add_call(self, payload: Payload, line: int, at: int | None) -> None:
        if self._ownership.is_own:
            self._calls.add_call(payload, line, at)
        elif payload.name not in ("write_stdin", "wait"):
            self._transcript.copied_calls += 1

    def _add_output(self, payload: Payload, _line: int, _at: int | None) -> None:
        if self._ownership.is_own:
            self._calls.add_output(payload)

    def _add_item(self, payload: Payload, line: int, at: int | None) -> None:
        item = payload.item or payload
        if item.type == "UserMessage":
            self._add_prompt(item, line, at)
        elif self._ownership.is_own:
            self._calls.add_item(item, line, at)


RUNTIME = Runtime(NAME, CATEGORIES, read, recognises, related_files, read_series, resume=("codex", "resume"))
