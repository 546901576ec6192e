"""Reads a trajectory's calls. The format has no field for a status or an edit, so each agent's own words must tell."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import msgspec
from msgspec import Raw
from msgspec.json import Decoder

from agent_debrief.pipeline.readers.atif import other_agents
from agent_debrief.pipeline.readers.atif.trajectory_format import Observed, ResultExtra, ToolCall
from agent_debrief.pipeline.readers.claude_code import calls as claude_calls
from agent_debrief.pipeline.readers.claude_code import transcript_format as claude
from agent_debrief.pipeline.readers.codex import calls as codex_calls
from agent_debrief.pipeline.readers.codex.rollout_format import Payload
from agent_debrief.pipeline.readers.copilot_cli import tools as copilot
from agent_debrief.pipeline.readers.gemini_cli import tools as gemini
from agent_debrief.pipeline.readers.jsonl import ANY, NULL, decode_part
from agent_debrief.pipeline.readers.opencode import tools as opencode
from agent_debrief.pipeline.readers.recorder import Recorder
from agent_debrief.pipeline.readers.tool_calls import Result, Started, ToolCalls, Toolset

_BLOCK, _DETAILS = Decoder(claude.Block), Decoder(claude.Details)
_CLAUDE_ERROR = "\n\n[error] tool reported failure"
_APPENDED_JSON = re.compile(r'(?:\A|\n)(\{"(?:detailedContent|code)": [^\n]*\})\Z')
_Judge = Callable[[Started, str, ResultExtra], Result]


class Place(NamedTuple):
    line: int
    at: int | None
    model: str | None
    origin: int


class Dialect(ABC):
    @abstractmethod
    def add(self, call: ToolCall, observed: Observed | None, place: Place) -> None: ...

    def add_notice(self, text: str, at: int | None) -> None:  # noqa: B027
        """Takes in the runtime's word that a background task has ended."""

    def finish(self) -> None:  # noqa: B027
        """Settles what was left open."""


class _ClaudeCode(Dialect):
    """Turns calls back into a transcript's blocks. The converter keeps the original result beside its own text."""

    def __init__(self, recorder: Recorder) -> None:
        self._calls = claude_calls.Calls(recorder)

    def add(self, call: ToolCall, observed: Observed | None, place: Place) -> None:
        self._calls.add_call(claude.Block("tool_use", call.tool_call_id, call.function_name, call.arguments), *place)
        if observed is None:
            return
        extra, text = observed.extra or ResultExtra(), claude.text_of(observed.content)
        native = extra.tool_result_metadata
        block = decode_part(_BLOCK, native.raw_tool_result) if native else None
        if block is None:
            block = claude.Block(content=Raw(msgspec.json.encode(text.replace(_CLAUDE_ERROR, ""))))
            block.is_error = extra.tool_result_is_error or _CLAUDE_ERROR in text
        block.tool_use_id = call.tool_call_id
        details = decode_part(_DETAILS, native.tool_use_result) if native else None
        self._calls.add_result(block, claude.Record("user", tool_use_result=details), None)

    def add_notice(self, text: str, at: int | None) -> None:
        self._calls.add_notice(text, at)

    def finish(self) -> None:
        self._calls.finish()


class _Codex(Dialect):
    """Turns calls back into a rollout's records, as in a history that has no items."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder, self._calls = recorder, codex_calls.Calls(recorder)

    def add(self, call: ToolCall, observed: Observed | None, place: Place) -> None:
        arguments, known = decode_part(ANY, call.arguments), len(self._recorder.calls)
        if isinstance(arguments, dict) and list(arguments) == ["input"]:  # A custom tool takes bare text.
            arguments = arguments["input"]
        self._calls.entries.model = place.model
        call_id = f"{call.tool_call_id}:{place.origin}"
        payload = Payload("function_call", call_id=call_id, name=call.function_name, arguments=arguments)
        self._calls.add_call(payload, place.line, place.at)
        for row in self._recorder.calls[known:]:
            row.call_id, row.origin = row.call_id.replace(call_id, call.tool_call_id), place.origin
        if observed and observed.content != NULL:
            self._calls.add_output(Payload(call_id=call_id, output=observed.content))

    def finish(self) -> None:
        self._calls.finish()


class _Plain(Dialect):
    def __init__(self, recorder: Recorder, tools: Toolset, judge: _Judge) -> None:
        self._calls, self._judge = ToolCalls(recorder, tools), judge

    def add(self, call: ToolCall, observed: Observed | None, place: Place) -> None:
        arguments = decode_part(ANY, call.arguments)
        category = other_agents.category_of(call.function_name, arguments)
        started = self._calls.start(call.tool_call_id, call.function_name, arguments, *place, category)
        # Gemini CLI's converter leaves a result empty both for an error and for a refusal.
        if observed and (observed.content != NULL or observed.extra):
            result = self._judge(started, claude.text_of(observed.content), observed.extra or ResultExtra())
            self._calls.finish(started, result, None)


def _opencode_result(started: Started, text: str, extra: ResultExtra) -> Result:
    if extra.error:
        return opencode.result_of_error(str(extra.error))
    return opencode.result_of_output(started.call.tool, text, None)._replace(starts_agent=started.call.tool == "task")


def _copilot_result(started: Started, text: str, extra: ResultExtra) -> Result:
    fields: dict[str, object] = {}
    if appended := _APPENDED_JSON.search(text):
        text, fields = text[: appended.start()], decode_part(ANY, appended[1]) or {}
    if extra.success is False or "code" in fields:
        return copilot.result_of_error(text, fields.get("code"))
    code, diff = (extra.shellExecution or {}).get("exitCode"), str(fields.get("detailedContent"))
    return copilot.result_of_output(started, text, diff, code if isinstance(code, int) else None)


_PLAIN: dict[str, tuple[Toolset, _Judge]] = {
    "gemini-cli": (gemini.TOOLSET, lambda started, text, _extra: gemini.result_of_output(started.call.tool, text)),
    "opencode": (opencode.TOOLSET, _opencode_result),
    "copilot-cli": (copilot.TOOLSET, _copilot_result),
}


def dialect_of(agent_name: str, recorder: Recorder) -> Dialect:
    if agent_name in ("claude-code", "codex"):
        return _Codex(recorder) if agent_name == "codex" else _ClaudeCode(recorder)
    return _Plain(recorder, *_PLAIN.get(agent_name, (other_agents.TOOLSET, other_agents.result_of)))
