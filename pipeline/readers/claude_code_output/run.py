"""Follows one session's printed records. Its messages are a transcript's, but its tokens and cost come at the end."""

from collections.abc import Iterator

from agent_debrief.core.settings import Settings
from agent_debrief.core.times import to_micros
from agent_debrief.pipeline.line_order import TICKS_PER_LINE
from agent_debrief.pipeline.readers.api_errors import kind_of_api_error
from agent_debrief.pipeline.readers.claude_code.agent import Agent
from agent_debrief.pipeline.readers.claude_code.reader import NAME
from agent_debrief.pipeline.readers.claude_code.transcript_format import Message
from agent_debrief.pipeline.readers.claude_code_output.output_format import Printed, tokens_of
from agent_debrief.pipeline.readers.jsonl import ANY, decode_part
from agent_debrief.pipeline.readers.tokens import Tokens
from agent_debrief.pipeline.schema import Reading, Request, Rollup, Transcript


class Run:
    def __init__(self, settings: Settings) -> None:
        self.session_id = ""
        self.has_result = False
        self.is_cut = False  # Whether the main agent has been at work since the last result.
        self._settings = settings
        self._main = Agent(settings, is_main=True)
        self._subagents: dict[str, Agent] = {}
        self._first_at: int | None = None
        self._start: tuple[Printed, int] | None = None  # Of a turn whose prompt has not been seen.
        self._settled: set[int] = set()  # The id() of each request that a result has covered.

    def add(self, record: Printed, line: int) -> None:
        record.timestamp = record.timestamp or record.written_at or record.audited_at
        self.session_id = record.session_id or self.session_id
        self._first_at = self._first_at or to_micros(record.timestamp)
        if record.type == "result":
            self._add_result(record, line)
        elif record.message:
            self._add_message(record, record.message, line)
        elif record.subtype == "init":
            recorder = self._main.recorder
            recorder.cwd, recorder.version = recorder.cwd or record.cwd, record.version
            self._start, self.is_cut = None if record.audited_at else (record, line), not record.audited_at
            if record.permission_mode:
                self._main.add_mode(record.permission_mode)
        elif record.subtype == "task_notification":
            fields = {"task-id": record.task_id, "status": record.status, "summary": record.summary}
            notice = "<task-notification>" + "".join(f"<{name}>{value}</{name}>" for name, value in fields.items())
            for agent in (self._main, *self._subagents.values()):
                agent.calls.add_notice(notice, to_micros(record.timestamp))
        else:
            self._agent_of(record).add_state(record, line)

    def readings(self) -> Iterator[Reading]:
        rollups = self._main.recorder.rollups
        if rollups and not self._unsettled(self._main):
            # A subagent may work on after the main agent's last message.
            ended_at = max(agent.recorder.ended_at or 0 for agent in (self._main, *self._subagents.values()))
            rollups[-1].resumed_at = ended_at + 1 if ended_at else None
        for key, agent in {"": self._main, **self._subagents}.items():
            transcript = Transcript(self.session_id, NAME, first_at=self._first_at, form="output")
            if key:
                transcript.transcript_id += f"/{key}"
                transcript.role, transcript.parent_id = "subagent", self.session_id
            if any(row.is_output_final is False for row in self._unsettled(agent)):
                transcript.unrecorded = "output"
            if agent.has_messages:
                yield agent.finish(transcript)

    def _agent_of(self, record: Printed) -> Agent:
        if not record.parent_tool_use_id:
            return self._main
        key = record.agent_id or record.parent_tool_use_id
        if key not in self._subagents:
            recorder = self._subagents.setdefault(key, Agent(self._settings, is_main=False)).recorder
            recorder.cwd, recorder.version = self._main.recorder.cwd, self._main.recorder.version
        return self._subagents[key]

    def _add_message(self, record: Printed, message: Message, line: int) -> None:
        if self._start and record.type == "assistant":  # The prompt itself is printed only on request.
            start, start_line = self._start
            at = to_micros(start.timestamp or record.timestamp)
            self._main.recorder.tick(start_line * TICKS_PER_LINE)
            self._main.recorder.saw_message(at)
            self._main.recorder.add_prompt(start.uuid or f"{self.session_id}:{start_line}", start_line, at, "")
        self._start = None
        if record.tool_result_meta:
            record.permission_decision = record.tool_result_meta[0].permission_decision
        if record.type == "assistant" and decode_part(ANY, record.error):
            record.is_api_error_message = True
        agent = self._agent_of(record)
        self.is_cut |= agent is self._main and record.type == "assistant" and not record.audited_at
        if not record.timestamp:  # Then only its line puts it in order with the other agents' messages.
            agent.recorder.tick(line * TICKS_PER_LINE)
        agent.add_message(record, message, line)

    def _add_result(self, record: Printed, line: int) -> None:
        self.has_result, self.is_cut = True, False
        recorder, at = self._main.recorder, to_micros(record.timestamp)
        recorder.saw_message(at)
        status = decode_part(ANY, record.api_error_status)
        last_request = recorder.requests[-1] if recorder.requests else None
        last_line = last_request.line_number if last_request else 0
        is_known = any(each.kind == "api_failure" and each.line_number > last_line for each in recorder.events)
        if record.is_error and (status or record.subtype == "success") and not is_known:
            kind = kind_of_api_error(None, status, record.result or "")
            recorder.event(record.uuid or f"{self.session_id}:{line}", "api_failure", line, at, kind)
        if record.total_cost_usd:
            recorder.rollups.append(
                Rollup(line, record.total_cost_usd, None, last_request.request_id if last_request else None)
            )
        self._add_tokens(record, record.uuid or f"{self.session_id}:{line}", at)

    def _add_tokens(self, record: Printed, result_id: str, at: int | None) -> None:
        """Adds the output that the messages lack, since each has only the count from the start of its reply."""
        if record.usage and (own := self._unsettled(self._main)):
            self._settle(self._main, own, result_id, at, tokens_of(record.usage).less(Tokens.of(own)))
        recent = record.model_usage_since_last_result
        agents = [self._main, *self._subagents.values()]
        for model, usage in (record.modelUsage or {}).items():
            name = model.partition("[")[0]
            waiting = {each: [row for row in self._unsettled(each) if row.model == name] for each in agents}
            if owner := next((each for each in agents if waiting[each]), None):
                seen = Tokens.of(row for each in agents for row in each.recorder.requests if row.model == name)
                # The totals of a resumed session also hold its earlier runs, which other files tell of.
                rest = min(tokens_of(usage).less(seen), tokens_of((recent or {}).get(model, usage)), key=sum)
                self._settle(owner, [row for rows in waiting.values() for row in rows], f"{result_id}/{name}", at, rest)

    def _settle(self, agent: Agent, requests: list[Request], total_id: str, at: int | None, rest: Tokens) -> None:
        if any(rest):
            requests.append(agent.recorder.total(total_id, at or requests[-1].requested_at, requests[-1].model, rest))
        for request in requests:
            request.is_output_final = True
            self._settled.add(id(request))

    def _unsettled(self, agent: Agent) -> list[Request]:
        return [row for row in agent.recorder.requests if id(row) not in self._settled]
