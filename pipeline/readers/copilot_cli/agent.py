"""Follows one agent's events: its prompts, requests and calls."""

import re
from zlib import crc32

from agent_debrief.core.settings import Settings
from agent_debrief.pipeline import ids
from agent_debrief.pipeline.readers.api_errors import kind_of_api_error
from agent_debrief.pipeline.readers.copilot_cli import tools
from agent_debrief.pipeline.readers.copilot_cli.event_format import Data, Outcome, Usage
from agent_debrief.pipeline.readers.copilot_cli.usage import Row, UsageRows
from agent_debrief.pipeline.readers.recorder import Recorder
from agent_debrief.pipeline.readers.tokens import Tokens
from agent_debrief.pipeline.readers.tool_calls import Result, Started, ToolCalls, refused
from agent_debrief.pipeline.schema import Refuser, Request

_HOOK_EVENT = re.compile(r"(?:pre|post|session|user|agent|subagent|error|notification|permission)[A-Za-z]{0,24}")
_DENIALS: dict[str, Refuser] = {
    "cancelled": "person",
    "denied-interactively-by-user": "person",
    "denied-no-approval-rule-and-could-not-request-from-user": "approval",
    "denied-by-permission-request-hook": "hook",
}


def tokens_of(row: Row) -> Tokens:
    return Tokens.with_cache(row.whole_input, row.output, row.cache_read, row.cache_write)


class Agent:
    """Builds one agent's rows. Each handler takes an event's data, id, line and time."""

    def __init__(self, settings: Settings, usage: UsageRows, is_main: bool) -> None:
        self.recorder = Recorder(settings)
        self.model: str | None = None
        self.has_usage_records = False
        self.run_requests: list[Request] = []  # Those of this run that have no usage record.
        self.compacted_at_line = 0
        self._usage, self._is_main = usage, is_main
        self._calls = ToolCalls(self.recorder, tools.TOOLSET)
        self._pending: dict[str, Started] = {}
        self._call_ids: set[str] = set()
        self._denials: dict[str, Refuser] = {}
        self._usage_ids: set[str] = set()
        self._has_unclaimed_usage = False

    def add_prompt(self, data: Data, event_id: str, line: int, at: int | None) -> None:
        self.recorder.saw_message(at)
        # Skills, other agents and the runtime's own reminders name themselves as the source.
        if self._is_main and data.source in (None, "user"):
            self.recorder.add_prompt(event_id, line, at, data.content or "")

    def add_usage(self, data: Data, event_id: str, line: int, at: int | None) -> None:
        if not data.usage or (usage_id := str(data.usage.accounting or event_id)) in self._usage_ids:
            return
        self._usage_ids.add(usage_id)
        self.has_usage_records = self._has_unclaimed_usage = True
        self._usage.claim(at, data.usage.output_tokens)
        self.recorder.request(event_id, line, at, data.usage.model or self.model, data.usage.tokens)
        self.recorder.timesheet.add("model", at)

    def add_response(self, data: Data, event_id: str, line: int, at: int | None) -> None:
        self.model = data.model or self.model
        self.recorder.saw_message(at)
        if not self.has_usage_records or (data.output_tokens and not self._has_unclaimed_usage):
            row = self._usage.claim(at, data.output_tokens)
            model, tokens = (row.model, tokens_of(row)) if row else (self.model, Tokens(output=data.output_tokens or 0))
            request = self.recorder.request(event_id, line, at, model, tokens)
            request.is_output_final = bool(row)  # Otherwise only the run's totals can tell its input.
            self.run_requests.append(request)
        self._has_unclaimed_usage = False
        self.recorder.timesheet.add("model", at)
        for each in data.tool_requests or ():
            self._start(each.tool_call_id, each.name, each.arguments, event_id, line, at)

    def add_call(self, data: Data, event_id: str, line: int, at: int | None) -> None:
        if data.tool_call_id not in self._pending and not data.is_user_requested:
            self._start(data.tool_call_id or "", data.tool_name or "", data.arguments, event_id, line, at)

    def add_result(self, data: Data, _event_id: str, _line: int, at: int | None) -> None:
        if data.model and not self.model:  # Some versions name the model only here.
            self.model = data.model
            for request in self.recorder.requests:
                request.model = request.model or data.model
            for call in self.recorder.calls:
                call.model = call.model or data.model
        if started := self._pending.pop(data.tool_call_id or "", None):
            self.recorder.saw_message(at)
            self._calls.finish(started, self._result_of(started, data), at)

    def ask_permission(self, _data: Data, _event_id: str, _line: int, at: int | None) -> None:
        self.recorder.timesheet.add("tool", at)

    def add_permission(self, data: Data, _event_id: str, _line: int, at: int | None) -> None:
        call_id, who = data.tool_call_id or "", _DENIALS.get((data.result and data.result.kind) or "")
        if who:
            self._denials[call_id] = who
        if who in (None, "person"):
            started = None if who else self._pending.get(call_id)
            self.recorder.timesheet.add_approval(started.call if started else None, at)

    def abort(self, data: Data, event_id: str, line: int, at: int | None) -> None:
        """Takes in the end of a turn whose calls get no result."""
        for call_id, started in self._pending.items():
            who = self._denials.pop(call_id, None)
            self._calls.finish(started, refused(who, "") if who else Result("interrupted"), at)
        self._pending.clear()
        if self._is_main and (data.reason or "user").startswith("user"):
            self.recorder.event(event_id, "interruption", line, at)

    def add_error(self, data: Data, event_id: str, line: int, at: int | None) -> None:
        text = f"{data.message or ''} {'usage limit' if data.error_type == 'quota' else ''}"
        kind = kind_of_api_error(data.error_type, data.status_code, text)
        if kind != "other" or data.status_code or data.error_type in ("query", "model_call"):
            self.recorder.event(event_id, "api_failure", line, at, kind)

    def end_hook(self, data: Data, event_id: str, line: int, at: int | None) -> None:
        if data.success is False:
            name = data.hook_type if _HOOK_EVENT.fullmatch(data.hook_type or "") else None
            self.recorder.event(event_id, "hook_failure", line, at, name)
            error = data.error.message if isinstance(data.error, Outcome) else data.error
            self.recorder.quote_hook(event_id, "", error or "")

    def compact(self, data: Data, event_id: str, line: int, at: int | None) -> None:
        """Takes in a compaction with its own request, which neither a usage record nor a run's totals hold."""
        usage = data.compaction_tokens_used or Usage()
        row = self._usage.claim(at, usage.output_tokens, is_compaction=True)
        model, tokens = (row.model, tokens_of(row)) if row else (usage.model or self.model, usage.tokens)
        if any(tokens) or data.success is not False:
            self.recorder.request(event_id, line, at, model, tokens if any(tokens) else None).is_aside = True
        if data.success is not False:
            self.compacted_at_line = line
            self.recorder.event(event_id, "compaction", line, at)

    def truncate(self, _data: Data, event_id: str, line: int, at: int | None) -> None:
        self.recorder.event(event_id, "clearing", line, at)

    def _start(self, call_id: str, tool: str, arguments: object, event_id: str, line: int, at: int | None) -> None:
        if call_id in self._call_ids and ids.is_random(call_id):
            return
        self._call_ids.add(call_id)
        origin = crc32(event_id.encode())
        self._pending[call_id] = self._calls.start(call_id or event_id, tool, arguments, line, at, self.model, origin)

    def _result_of(self, started: Started, data: Data) -> Result:
        who = self._denials.pop(data.tool_call_id or "", None)
        if data.success is False or data.error:
            error = data.error if isinstance(data.error, Outcome) else Outcome(message=data.error)
            return refused(who, error.message or "") if who else tools.result_of_error(error.message or "", error.code)
        result, exit_code = data.result or Outcome(), data.shell_execution.exit_code if data.shell_execution else None
        return tools.result_of_output(started, result.content or "", result.detailed_content, exit_code)
