"""Reads the events of `codex exec --json`. They have no model, folder, time or diff, and omit a patch that failed."""

import shlex
import uuid
from contextlib import suppress
from typing import Any
from zlib import crc32

import msgspec
from msgspec import Struct
from msgspec.json import Decoder

from agent_debrief.core.settings import Settings
from agent_debrief.core.times import to_micros
from agent_debrief.pipeline.readers.codex.api_failures import ApiFailures
from agent_debrief.pipeline.readers.codex.entries import CATEGORIES
from agent_debrief.pipeline.readers.codex.reader import NAME
from agent_debrief.pipeline.readers.codex.results import refusal_in
from agent_debrief.pipeline.readers.codex.rollout_format import Usage
from agent_debrief.pipeline.readers.edits import Change
from agent_debrief.pipeline.readers.jsonl import Lines
from agent_debrief.pipeline.readers.recorder import Recorder
from agent_debrief.pipeline.readers.runtime import CUT_RUN, Contents, Runtime
from agent_debrief.pipeline.readers.sources import Source
from agent_debrief.pipeline.readers.tool_calls import Result, ToolCalls, Toolset, exited, refused
from agent_debrief.pipeline.schema import Reading, Transcript
from agent_debrief.pipeline.shell.launchers import inline_script

_TOOLS = {"command_execution": "exec_command", "file_change": "apply_patch", "web_search": "web_search"}
_IGNORED_ITEMS = {"agent_message", "reasoning", "todo_list", "error"}


class _File(Struct):
    path: str
    kind: str | None = None


class _Error(Struct):
    message: str = ""


class _Item(Struct):
    type: str
    id: str = ""
    status: str | None = None
    command: str | None = None
    aggregated_output: str | None = None
    exit_code: int | None = None
    changes: list[_File] = []
    server: str | None = None
    tool: str | None = None
    arguments: Any = None
    error: _Error | None = None


class _Event(Struct):
    type: str
    thread_id: str | None = None
    item: _Item | None = None
    usage: Usage | None = None
    error: _Error | None = None


_EVENT = Decoder(_Event)
_Events = list[tuple[int, _Event]]


def recognises(record: dict[str, object]) -> bool:
    return record.get("type") == "thread.started" and "thread_id" in record


def read(source: Source, settings: Settings) -> Contents:
    lines = Lines.of(source)
    threads: dict[str, _Events] = {}
    events: _Events = []
    for line, event in lines.usable(_EVENT):
        if event.type == "thread.started" and event.thread_id:  # A job may append several runs to one file.
            events = threads.setdefault(event.thread_id, [])
        else:
            events.append((line, event))
    readings = [_Thread(key, settings, lines).read(events) for key, events in threads.items() if events]
    have_ended = (events and events[-1][1].type in ("turn.completed", "turn.failed") for events in threads.values())
    if lines.ends_in_a_record or not all(have_ended):
        lines.problems.append((None, CUT_RUN))
    return Contents.of(lines, readings)


class _Thread:
    def __init__(self, thread_id: str, settings: Settings, lines: Lines) -> None:
        self._id, self._unknown = thread_id, lines.unknown_types
        self._recorder = Recorder(settings)
        self._calls = ToolCalls(self._recorder, Toolset(CATEGORIES))
        self._failures = ApiFailures(self._recorder)
        # Each run numbers its items from 0. What has happened in it so far tells it from the thread's other runs.
        self._history = crc32(thread_id.encode())

    def read(self, events: _Events) -> Reading:
        recorder, started_at = self._recorder, _time_in(self._id)
        recorder.saw_message(started_at)
        starts = [0, *(index for index, (_, event) in enumerate(events) if index and event.type == "turn.started")]
        usage = None
        for start, end in zip(starts, [*starts[1:], len(events)], strict=True):
            usage = self._add_turn(events[start:end], started_at) or usage
        if usage:  # It counts from the thread's start, so the latest run's replaces the others'.
            recorder.total(f"{self._id}:total", started_at, None, usage.tokens)
        unrecorded = "lines,time" if events[-1][1].usage else "input,lines,output,time"
        return recorder.finish(Transcript(self._id, NAME, first_at=started_at, form="output", unrecorded=unrecorded))

    def _add_turn(self, events: _Events, started_at: int | None) -> Usage | None:
        recorder = self._recorder
        usage = next((event.usage for _, event in events if event.usage), None)
        # With no times, only the rising total of tokens orders the runs of a thread that lie in several files.
        recorder.tick((started_at or 0) + (usage.input_tokens if usage else 10**9))
        prompt = recorder.prompt("", events[0][0], None, "")
        items: dict[str, tuple[int, _Item]] = {}
        histories: dict[str, int] = {}  # In the order of completion, which holds as the file grows.
        for line, event in events:
            if event.item:
                items[event.item.id] = items.get(event.item.id, (line,))[0], event.item
                if event.type == "item.completed":
                    self._history = histories[event.item.id] = crc32(msgspec.json.encode(event.item), self._history)
            elif event.type not in ("turn.started", "turn.completed", "turn.failed", "error"):
                self._unknown[event.type] += 1
        for line, item in items.values():
            self._add_item(item, line, histories.get(item.id))
        # Until an item or the turn has ended, nothing tells its prompt from that of another run.
        if histories or events[-1][1].type in ("turn.completed", "turn.failed"):
            prompt.prompt_id = f"{self._id}:{prompt.line_number}:{next(iter(histories.values()), self._history)}"
            recorder.prompts.append(prompt)
        for line, event in events:
            if event.type == "turn.failed":
                self._failures.is_in_turn = True
                self._failures.add(
                    f"{self._id}:{self._history}:{line}", None, event.error and event.error.message, line, None
                )
        return usage

    def _add_item(self, item: _Item, line: int, history: int | None) -> None:
        """Takes in an item in its last state. One that has not been completed has no `history`."""
        tool = _TOOLS.get(item.type) or (f"mcp__{item.server}__{item.tool}" if item.server else item.tool)
        if tool is None:
            self._unknown.update({item.type} - _IGNORED_ITEMS)
            return
        arguments = item.arguments
        if item.command:
            arguments = {"command": _unwrapped(item.command)}
        elif item.changes:
            arguments = {"path": item.changes[0].path}
        started = self._calls.start(f"{self._id}/{item.id}", tool, arguments, line, None, None, history or 0)
        if item.changes or arguments is None:
            started.call.action = None  # Nothing shows whether two such calls were alike.
        if history is None or item.status == "in_progress":
            started.call.provisional = True
        else:
            self._calls.finish(started, _result_of(item), None)


def _result_of(item: _Item) -> Result:
    text = item.aggregated_output or (item.error.message if item.error else "")
    if item.status == "declined":
        return refused(((found := refusal_in(text)) and found.refused_by) or "approval", text)
    if item.exit_code is not None:
        return exited(item.exit_code, text)
    if item.status == "failed":
        return Result("failed", text)
    changes = [Change(file.path, created=file.kind == "add") for file in item.changes]
    return Result("unknown" if item.command else "ok", text, changes=changes)


def _unwrapped(command: str) -> str:
    """Returns a command without the `bash -lc` around it."""
    with suppress(ValueError):
        return inline_script(shlex.split(command)) or command
    return command


def _time_in(thread_id: str) -> int | None:
    """Returns when a thread began, which its id tells if that is a UUID of version 7."""
    with suppress(ValueError):
        parsed = uuid.UUID(thread_id)
        return to_micros(parsed.int >> 80) if parsed.version == 7 else None
    return None


RUNTIME = Runtime(NAME, (), read, recognises)
