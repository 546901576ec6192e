"""Recognises Copilot CLI's files, and gives each event to the session or to one of its agents."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from agent_debrief.core.settings import Settings
from agent_debrief.core.times import to_micros
from agent_debrief.pipeline import ids
from agent_debrief.pipeline.readers.copilot_cli import tools
from agent_debrief.pipeline.readers.copilot_cli.agent import Agent, tokens_of
from agent_debrief.pipeline.readers.copilot_cli.event_format import (
    DATA,
    EVENT,
    IGNORED_TYPES,
    Context,
    Data,
    Event,
    ModelMetrics,
)
from agent_debrief.pipeline.readers.copilot_cli.usage import UsageRows
from agent_debrief.pipeline.readers.jsonl import Lines
from agent_debrief.pipeline.readers.runtime import Contents, Runtime
from agent_debrief.pipeline.readers.sources import Source
from agent_debrief.pipeline.readers.tokens import Tokens
from agent_debrief.pipeline.schema import Reading, Request, Transcript

NAME = "copilot-cli"
_FORKED_FROM = re.compile(f'"Forked from .*?({ids.UUID})'.encode())
_AGENT_EVENTS: dict[str, Callable[[Agent, Data, str, int, int | None], None]] = {
    "user.message": Agent.add_prompt,
    "session.usage_record": Agent.add_usage,
    "assistant.message": Agent.add_response,
    "tool.execution_start": Agent.add_call,
    "tool.execution_complete": Agent.add_result,
    "permission.requested": Agent.ask_permission,
    "permission.completed": Agent.add_permission,
    "abort": Agent.abort,
    "session.error": Agent.add_error,
    "hook.end": Agent.end_hook,
    "session.compaction_complete": Agent.compact,
    "session.truncation": Agent.truncate,
}
_SESSION_EVENTS = {
    *("session.start", "session.resume", "session.context_changed", "session.model_change", "session.info"),
    *("session.permissions_changed", "session.title_changed", "session.shutdown", "subagent.started"),
}


def recognises(record: dict[str, object]) -> bool:
    kind = record.get("type")
    return "data" in record and "id" in record and kind in ("session.start", "user.message", "assistant.message")


def read(source: Source, settings: Settings) -> Contents:
    lines, path = Lines.of(source), Path(source.path)
    events = list(lines.usable(EVENT))
    own_id = path.parent.name if path.parent.parent.name == "session-state" else None
    # A fork's copies must get the tokens that they have in its parent, or the parent's totals would count again.
    forks = (_FORKED_FROM.search(event.data) for _, event in events if event.type == "session.info")
    session_ids = list(dict.fromkeys([own_id, *(found[1].decode() for found in forks if found)])) if own_id else []
    session = _Session(own_id, UsageRows(source.path, session_ids), settings)
    seen: set[str] = set()
    for line, event in events:
        if event.type in _AGENT_EVENTS or event.type in _SESSION_EVENTS:
            if event.id not in seen and (data := lines.decode(DATA, event.data, line)):
                seen.add(event_id := event.id or f"{session.id}:{line}")
                session.add(event, data, event_id, line)
        elif event.type not in IGNORED_TYPES:
            lines.unknown_types[event.type] += 1
    return Contents.of(lines, session.readings())


class _Session:
    def __init__(self, folder_name: str | None, usage: UsageRows, settings: Settings) -> None:
        self.id = folder_name
        self._usage, self._settings = usage, settings
        self._main = Agent(settings, usage, is_main=True)
        self._subagents: dict[str, Agent] = {}  # By the call that started each, which every version names.
        self._starting_calls: dict[str, str] = {}  # By agent id.
        self._first_at: int | None = None
        self._is_fork: bool | None = None
        self._earlier_totals: dict[str, Tokens] = {}  # By model.
        self._lacks_totals = False

    def add(self, event: Event, data: Data, event_id: str, line: int) -> None:
        at, recorder = to_micros(event.timestamp), self._main.recorder
        self.id, self._first_at = self.id or event_id, self._first_at or at
        if handler := _AGENT_EVENTS.get(event.type):
            handler(self._agent_of(event, data), data, event_id, line, at)
        elif event.type == "subagent.started":
            self._starting_calls[event.agent_id or ""] = data.tool_call_id or event.agent_id or ""
        elif event.type == "session.shutdown":
            self._add_unclaimed(at)
            self._add_totals(data, event_id, at)
        elif event.type == "session.info":
            self._is_fork = self._is_fork or (data.message or "").startswith("Forked from") or None
        elif data.allow_all_permissions is not None:
            recorder.saw_permission(*(("allow-all", 1) if data.allow_all_permissions else ("manual", 0)))
        elif not event.agent_id:
            if event.type == "session.start":
                self.id = data.session_id or self.id
            elif event.type == "session.resume":
                self._end_run(at)
            recorder.version = data.copilot_version or recorder.version
            self._main.model = data.new_model or data.selected_model or self._main.model
            recorder.saw_title(data.title)
            self._add_context(data.context or data)

    def readings(self) -> Iterator[Reading]:
        self._end_run(None)
        main = self._main.recorder
        transcript = Transcript(self.id or "", NAME, first_at=self._first_at, is_fork=self._is_fork)
        transcript.unrecorded = "input" if self._lacks_totals else None
        if main.prompts or main.requests or main.calls:
            yield main.finish(transcript)
        for key, agent in self._subagents.items():
            if agent.recorder.requests or agent.recorder.calls:
                yield agent.recorder.finish(
                    Transcript(f"{self.id}/{key}", NAME, "subagent", self.id, first_at=self._first_at)
                )

    def _agent_of(self, event: Event, data: Data) -> Agent:
        key = data.parent_tool_call_id or (event.agent_id and self._starting_calls.get(event.agent_id, event.agent_id))
        if not key:
            return self._main
        if key not in self._subagents:
            own = self._subagents[key] = Agent(self._settings, self._usage, is_main=False)
            main = self._main.recorder
            own.recorder.cwd, own.recorder.version, own.recorder.branch = main.cwd, main.version, main.branch
            own.has_usage_records = self._main.has_usage_records
        return self._subagents[key]

    def _add_context(self, context: Context) -> None:
        recorder = self._main.recorder
        if context.cwd:
            recorder.cwd = recorder.cwd or context.cwd
            recorder.saw_branch(context.branch or "")
        host = context.repository_host or ("github.com" if context.host_type in (None, "github") else None)
        if host and context.repository:
            recorder.saw_remote(f"https://{host}/{context.repository}")

    def _add_unclaimed(self, until: int | None) -> None:
        """Adds the requests that only the database has. In a run that lacks tokens, they may be its events' own."""
        rows = self._usage.take_before(until)
        if all(row.is_output_final for _, row in self._run_requests()):
            for row in (each for each in rows if each.session_id == self.id):
                self._main.recorder.total(f"{self.id}:{row.id}", row.at, row.model, tokens_of(row))

    def _add_totals(self, data: Data, event_id: str, at: int | None) -> None:
        """Takes in a run's totals, which are the only count of its input without usage records and the database."""
        agents = [self._main, *self._subagents.values()]
        if len(data.accounting_snapshot) or any(agent.has_usage_records for agent in agents):
            return
        totals = {model: each for model, each in (data.model_metrics or {}).items() if each.usage}
        covered = self._covered_by(list(totals.values()))
        is_counted = bool(covered) and all(row.is_output_final for _, row in covered)
        for _, row in covered if len(totals) == 1 and not is_counted else ():
            row.model = next(iter(totals))  # It may have been recorded as `auto`, or not at all.
        for model, metrics in totals.items():
            # Output under a name that the totals lack is within one of them, and must not count twice.
            own = [(agent, row) for agent, row in covered if row.model == model or row.model not in totals]
            seen, earlier = Tokens.of(row for _, row in own), self._earlier_totals.get(model)
            total = self._earlier_totals[model] = metrics.usage.tokens if metrics.usage else Tokens()
            if earlier and total.less(earlier).output >= seen.output and not any(earlier.less(total)):
                total = total.less(earlier)  # This version counts on through a resume.
            if any(rest := total.less(seen)) and not is_counted:
                (own[0][0] if own else self._main).recorder.total(f"{event_id}/{model}", at, model, rest)
        if totals:
            for _, row in covered:
                row.is_output_final = True
            self._close_run()

    def _covered_by(self, totals: list[ModelMetrics]) -> list[tuple[Agent, Request]]:
        """Returns the run's requests that its totals hold. In some versions, these start again at a compaction."""
        run = self._run_requests()
        output = sum(each.usage.output_tokens for each in totals if each.usage)
        counts = [each.requests.count for each in totals if each.requests and each.requests.count is not None]
        is_short = output < sum(row.output_tokens for _, row in run) or (bool(counts) and sum(counts) < len(run))
        return [(agent, row) for agent, row in run if not is_short or row.line_number > self._main.compacted_at_line]

    def _run_requests(self) -> list[tuple[Agent, Request]]:
        return [(agent, row) for agent in (self._main, *self._subagents.values()) for row in agent.run_requests]

    def _end_run(self, at: int | None) -> None:
        self._add_unclaimed(at)
        self._close_run()

    def _close_run(self) -> None:
        self._lacks_totals |= not all(row.is_output_final for _, row in self._run_requests())
        for agent in (self._main, *self._subagents.values()):
            agent.run_requests = []


RUNTIME = Runtime(NAME, tools.TOOLSET.categories, read, recognises, resume=("copilot", "--resume"))
