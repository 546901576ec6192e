"""Follows one session's messages, wherever they were kept."""

import re
from collections import Counter
from zlib import crc32

from agent_debrief.core.settings import Settings
from agent_debrief.core.times import to_micros
from agent_debrief.pipeline.readers.api_errors import kind_of_api_error
from agent_debrief.pipeline.readers.edits import Change
from agent_debrief.pipeline.readers.jsonl import decode_part
from agent_debrief.pipeline.readers.opencode import NAME, tools
from agent_debrief.pipeline.readers.opencode.session_format import (
    IGNORED_PARTS,
    METADATA,
    Error,
    Info,
    Message,
    Metadata,
    Part,
    State,
    Usage,
)
from agent_debrief.pipeline.readers.recorder import Recorder
from agent_debrief.pipeline.readers.tokens import Tokens
from agent_debrief.pipeline.readers.tool_calls import Result, Started, ToolCalls
from agent_debrief.pipeline.schema import Reading, Transcript

_READ_PARTS = {"text", "file", "tool", "compaction", "subtask"}
_REASONING_INSIDE_OUTPUT = ("0.", "1.0.", "1.1.", "1.2.", "1.3.")
_BY_THE_PERSON = "The following tool was executed by the user"
# Plugins send notices as if the person had typed them. These end in a plugin's marker, or are nothing but a reminder.
_NOTICE = re.compile(r".*<!-- ?\w*INTERNAL_INITIATOR ?-->|<system-reminder>.*</system-reminder>", re.DOTALL)


class Session:
    """Builds one session's rows. A message's number in its session stands for its line."""

    def __init__(self, session_id: str, info: Info, settings: Settings) -> None:
        self.unknown: Counter[str | None] = Counter()
        self._recorder = recorder = Recorder(settings)
        self._calls = ToolCalls(recorder, tools.TOOLSET)
        self._transcript = Transcript(session_id, NAME, first_at=to_micros(info.time.created))
        if info.parentID and info.parentID != session_id:
            self._transcript.role, self._transcript.parent_id = "subagent", info.parentID
        recorder.cwd, recorder.version = info.directory, info.version
        recorder.saw_title(info.title)
        self._agents: set[str | None] = set()
        self._is_persons_own = False  # Whether the next message only holds a command that the person ran.

    def add(self, message_id: str, message: Message, parts: list[Part], line: int) -> None:
        at, transcript = to_micros(message.time.created), self._transcript
        self.unknown.update(part.type for part in parts if part.type not in _READ_PARTS | IGNORED_PARTS)
        if at and transcript.first_at and at < transcript.first_at:  # A fork's copies keep only their times.
            transcript.is_fork = True
            transcript.copied_calls += sum(part.type == "tool" for part in parts)
            return
        self._recorder.saw_message(at)
        if message.role == "user":
            self._add_user(message_id, parts, line, at)
        elif message.role != "assistant":
            self.unknown[message.role] += 1
        elif self._is_persons_own:
            self._is_persons_own = False
        else:
            self._add_response(message_id, message, parts, line, at)

    def readings(self) -> list[Reading]:
        has_work = self._recorder.prompts or self._recorder.requests
        return [self._recorder.finish(self._transcript)] if has_work else []

    def _add_user(self, message_id: str, parts: list[Part], line: int, at: int | None) -> None:
        self._is_persons_own = any(part.synthetic and part.text == _BY_THE_PERSON for part in parts)
        typed = [part for part in parts if part.type in ("text", "subtask") and not (part.synthetic or part.ignored)]
        typed = [part for part in typed if not _NOTICE.fullmatch((part.text or "").strip())]
        has_only_files = bool(parts) and all(part.type == "file" for part in parts)
        if self._transcript.role == "main" and (typed or has_only_files):
            self._recorder.add_prompt(message_id, line, at, "\n".join(part.text or part.prompt or "" for part in typed))
        else:
            self._recorder.timesheet.add("person" if self._is_persons_own else "model", at)

    def _add_response(self, message_id: str, message: Message, parts: list[Part], line: int, at: int | None) -> None:
        recorder, ended_at = self._recorder, to_micros(message.time.completed)
        # A message of several steps has the cost of all, but the tokens of only the last.
        steps = [(part.tokens, part.cost) for part in parts if part.type == "step-finish" and part.tokens]
        for number, (usage, cost) in enumerate(steps if len(steps) > 1 else [(message.tokens, message.cost)], 1):
            tokens = self._tokens(usage) if usage else Tokens()
            if any(tokens) or parts:  # One that is stopped during its calls keeps its zeros.
                request_id = message_id if number == 1 else f"{message_id}/{number:03}"
                request = recorder.request(request_id, line, at, message.modelID, tokens if any(tokens) else None)
                request.reported_usd = cost or None  # Zero means that the runtime had no price.
        calls = {part.callID or f"{message_id}/{index}": part for index, part in enumerate(parts) if part.state}
        for call_id, part in calls.items():
            self._add_call(call_id, crc32(message_id.encode()), part, line, at, message.modelID)
        recorder.saw_message(ended_at)
        recorder.timesheet.add("model", ended_at)
        if message.error:
            self._add_error(message_id, message.error, line, ended_at)
        elif bytes(message.summary) == b"true":
            recorder.event(message_id, "compaction", line, ended_at)

    def _tokens(self, usage: Usage) -> Tokens:
        tokens = Tokens(usage.input, usage.output, usage.cache.read, usage.cache.write)
        if usage.total:
            is_inside = usage.total < sum(tokens) + usage.reasoning
        else:
            is_inside = (self._recorder.version or "").startswith(_REASONING_INSIDE_OUTPUT)
        is_inside = is_inside and usage.reasoning <= usage.output
        return tokens if is_inside else tokens._replace(output=usage.output + usage.reasoning)

    def _add_error(self, message_id: str, error: Error, line: int, at: int | None) -> None:
        if error.name != "MessageAbortedError":
            kind = kind_of_api_error(error.name, error.data.statusCode, error.data.message)
            self._recorder.event(message_id, "api_failure", line, at, kind)
        elif self._transcript.role == "main":
            self._recorder.event(message_id, "interruption", line, at)

    def _add_call(self, call_id: str, origin: int, part: Part, line: int, at: int | None, model: str | None) -> None:
        state = part.state or State()
        at, ended_at = to_micros(state.time.start) or at, to_micros(state.time.end)
        self._recorder.timesheet.add("model", at)
        self._recorder.saw_message(ended_at or at)
        started = self._calls.start(call_id, part.tool, state.input, line, at, model, origin)
        if state.status == "error":
            self._calls.finish(started, tools.result_of_error(state.error or "", state.error_type), ended_at)
        elif state.status == "completed":
            self._calls.finish(started, self._result_of(started, state), ended_at)

    def _result_of(self, started: Started, state: State) -> Result:
        details = decode_part(METADATA, state.metadata) or Metadata()
        result = tools.result_of_output(started.call.tool, state.output or "", details.exit)
        if started.call.tool in tools.DELEGATES:  # It may also go on with an agent that it started before.
            agent = details.sessionId or details.sessionID
            is_new = agent is None or agent not in self._agents
            self._agents.add(agent)
            return result._replace(starts_agent=is_new)
        changes = [
            Change(
                each.filePath or each.file or started.call.target or "",
                each.additions,
                each.deletions,
                each.type == "add" or each.status == "added",
            )
            for each in ([details.filediff] if details.filediff else details.files)
        ]
        # Version 2 says only in words whether a file was there before.
        if not changes and (details.exists or (details.exists is None and result.output.startswith("Wrote file"))):
            changes = [change._replace(created=False, lacks_lines=True) for change in started.requested_changes()]
        return result._replace(changes=changes)
