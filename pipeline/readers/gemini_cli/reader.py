"""Reads a chat, whether it is one document or JSON lines."""

import re
from collections.abc import Iterator
from pathlib import Path
from zlib import crc32

from agent_debrief.core.settings import Settings
from agent_debrief.core.times import to_micros
from agent_debrief.pipeline.readers.api_errors import kind_of_api_error
from agent_debrief.pipeline.readers.documents import opened
from agent_debrief.pipeline.readers.edits import Change
from agent_debrief.pipeline.readers.gemini_cli import tools
from agent_debrief.pipeline.readers.gemini_cli.chat_format import (
    DISPLAY,
    RECORD,
    Display,
    Record,
    ToolCall,
    parts_of,
    text_of,
)
from agent_debrief.pipeline.readers.gemini_cli.folders import folder_of
from agent_debrief.pipeline.readers.jsonl import NULL, UNEXPECTED_SHAPE, Lines, decode_part
from agent_debrief.pipeline.readers.recorder import Recorder
from agent_debrief.pipeline.readers.runtime import Contents, Runtime
from agent_debrief.pipeline.readers.sources import SNIFFED_BYTES, Source
from agent_debrief.pipeline.readers.tool_calls import Result, ToolCalls
from agent_debrief.pipeline.schema import Transcript

NAME = "gemini-cli"
_STATUS = re.compile(r"(?:code|status)\W{1,5}([45]\d\d)\b", re.IGNORECASE)


def recognises(record: dict[str, object]) -> bool:
    return ("sessionId" in record and "projectHash" in record) or (record.get("type") == "gemini" and "id" in record)


def subagent_files(path: Path, session_id: str) -> Iterator[Path]:
    """Yields the subagents' files, and those of the chat itself: a newer version resumes a document as JSON lines."""
    yield from (path.parent / session_id).rglob("*.json*")
    yield from (each for each in path.parent.glob("session-*") if f"-{session_id[:8]}.json" in each.name)


def read(source: Source, settings: Settings) -> Contents:
    file = opened(source)
    header, messages = _gather(file)
    path = Path(source.path)
    if path.suffix == ".json" and not messages and b'"messages"' not in file.head(SNIFFED_BYTES):
        file.problems.append((None, UNEXPECTED_SHAPE))
    transcript = Transcript(header.session_id or path.name.partition(".json")[0], NAME)
    transcript.first_at = to_micros(header.start_time)
    if header.kind == "subagent" and path.parent.parent.name == "chats":  # Only its folder names its parent.
        transcript.role, transcript.parent_id = "subagent", path.parent.name
    elif header.kind == "subagent" and path.name.startswith("session-") and messages:
        # In older versions it lies beside its parent's chat, and has the same id.
        transcript.role, transcript.parent_id = "subagent", transcript.transcript_id
        transcript.transcript_id += f"/{messages[0][1].id}"
    chat = _Chat(transcript, settings)
    chat.recorder.cwd = folder_of(source.path, header.project_hash, _paths_in(header, messages))
    chat.recorder.saw_title(header.summary)
    for line, message in messages:
        if message.type in ("gemini", "user", "info", "warning", "error"):
            chat.add(message, line)
        else:
            file.unknown_types[message.type] += 1
    has_work = chat.recorder.prompts or chat.recorder.requests
    return Contents.of(file, [chat.recorder.finish(transcript)] if has_work else [])


def _gather(file: Lines) -> tuple[Record, list[tuple[int, Record]]]:
    """Returns the header, and each message in its last state with the place where it first stood.

    What is removed or rewritten for the model's sake has still happened, so rewinds and patches change nothing.
    """
    header = Record()
    messages: dict[str, tuple[int, Record]] = {}
    call_lines: dict[tuple[str, str], int] = {}
    last_place = 0
    for line, record in file.usable(RECORD):
        fields = record.update or record
        header = record if record.session_id and not header.session_id else header
        header.summary = fields.summary or header.summary
        listed = [file.decode(RECORD, raw, place) for place, raw in enumerate(fields.messages, line)]
        for message in filter(None, listed or [record]):
            if not (message.id and message.type):
                if listed or not (record.session_id or record.update or record.patch != NULL or record.rewind != NULL):
                    file.problems.append((line, UNEXPECTED_SHAPE))
                continue
            if message.id not in messages:
                last_place = max(last_place + 1, line)
                messages[message.id] = last_place, message
            elif not record.update:
                messages[message.id] = messages[message.id][0], message
            for call in message.tool_calls or ():
                call.line = call_lines.setdefault((message.id, call.id), max(line, messages[message.id][0]))
    return header, list(messages.values())


def _paths_in(header: Record, messages: list[tuple[int, Record]]) -> Iterator[str]:
    yield from header.directories or ()
    for _, message in messages:
        for call in message.tool_calls or ():
            if isinstance(call.args, dict):
                yield from (value for name, value in call.args.items() if "path" in name and isinstance(value, str))


class _Chat:
    def __init__(self, transcript: Transcript, settings: Settings) -> None:
        self.recorder = Recorder(settings)
        self._transcript = transcript
        self._calls = ToolCalls(self.recorder, tools.TOOLSET)

    def add(self, message: Record, line: int) -> None:
        at, message_id = to_micros(message.timestamp), message.id or ""
        if message.type == "gemini":
            self._add_response(message, message_id, line, at)
        elif message.type == "user":
            self._add_user(message, message_id, line, at)
        else:
            self._add_notice(text_of(message.content), message_id, line, at)

    def _add_user(self, message: Record, message_id: str, line: int, at: int | None) -> None:
        parts = parts_of(message.content)
        if any(part.function_response for part in parts):
            return
        texts = [part.text or "image" for part in parts]
        if any("<state_snapshot>" in text[:100] for text in texts):
            self.recorder.event(message_id, "compaction", line, at)
        elif texts and tools.is_typed(texts[0]):
            self.recorder.saw_message(at)
            if self._transcript.role == "main":
                # The content also holds the files that the person mentioned.
                self.recorder.add_prompt(message_id, line, at, text_of(message.display_content) or "\n".join(texts))

    def _add_notice(self, text: str, message_id: str, line: int, at: int | None) -> None:
        if text.startswith("Imported session from"):
            self._transcript.is_fork = True
        elif text.startswith(("Request cancelled", "User cancelled the request")):
            self.recorder.event(message_id, "interruption", line, at)
        elif text.startswith(("Chat history compressed", "Context compressed")):
            self.recorder.event(message_id, "compaction", line, at)
        elif text.startswith("[API Error"):
            status = found[1] if (found := _STATUS.search(text)) else None
            self.recorder.event(message_id, "api_failure", line, at, kind_of_api_error(None, status, text))

    def _add_response(self, message: Record, message_id: str, line: int, at: int | None) -> None:
        recorder, usage = self.recorder, message.tokens
        recorder.saw_message(at)
        request = recorder.request(message_id, line, at, message.model, usage.tokens if usage else None)
        if not usage:  # Calls that follow a response's text may get a message of their own.
            request.is_output_final = None
        recorder.timesheet.add("model", at)
        # A call's id is only a name and a millisecond, which another session may have too.
        origin = crc32(message_id.encode())
        calls = {each.id or str(index): each for index, each in enumerate(message.tool_calls or ())}
        for call_id, each in calls.items():
            started = self._calls.start(call_id, each.name, each.args, each.line, at, message.model, origin)
            if result := _result_of(each, started.argument("path")):
                recorder.saw_message(finished_at := to_micros(each.timestamp))
                self._calls.finish(started, result, finished_at)


def _result_of(call: ToolCall, path: str | None) -> Result | None:
    if call.status not in ("success", "error", "cancelled"):
        return None
    responses = [part.function_response.response for part in parts_of(call.result) if part.function_response]
    text = "\n".join(str(each.error or each.output or "") for each in responses if each) or text_of(call.result)
    display = decode_part(DISPLAY, call.result_display)
    shown = display if isinstance(display, str) else ""
    if call.status != "success":
        return tools.result_of_error(text or shown, shown, is_cancelled=call.status == "cancelled")
    result = tools.result_of_output(call.name, text, shown)
    if isinstance(display, Display) and (stat := display.diff_stat) and path:
        created = text.startswith(("Successfully created", "Created new file")) or bool(display.is_new_file)
        return result._replace(changes=[Change(path, stat.model_added_lines, stat.model_removed_lines, created)])
    return result


RUNTIME = Runtime(
    NAME,
    tools.TOOLSET.categories,
    read,
    recognises,
    subagent_files,
    resume=("gemini", "--resume"),
    reads_documents=True,
)
