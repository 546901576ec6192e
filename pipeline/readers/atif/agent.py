"""Follows one agent's steps: its prompts, requests and calls."""

import re
from zlib import crc32

from agent_debrief.core.settings import Settings
from agent_debrief.core.times import to_micros
from agent_debrief.pipeline.readers.atif.dialects import Place, dialect_of
from agent_debrief.pipeline.readers.atif.trajectory_format import (
    AgentExtra,
    AgentInfo,
    Git,
    Metrics,
    MetricsExtra,
    Observed,
    Step,
    StepExtra,
    ToolCall,
)
from agent_debrief.pipeline.readers.claude_code import prompts
from agent_debrief.pipeline.readers.claude_code.transcript_format import text_of
from agent_debrief.pipeline.readers.gemini_cli import tools as gemini
from agent_debrief.pipeline.readers.jsonl import ANY, decode_part
from agent_debrief.pipeline.readers.recorder import Recorder
from agent_debrief.pipeline.readers.tokens import Tokens
from agent_debrief.pipeline.schema import Reading, Transcript
from agent_debrief.pipeline.shell.classify import classify

_INJECTED = re.compile(
    r"\s*(?:<(?:environment_context|user_instructions|turn_aborted|subagent_notification|skill)>|# AGENTS\.md instr)"
)
_CALLS_IN_TEXT = re.compile(r'<function=|"keystrokes"|<keystrokes|```(?:mswea_)?bash')


def tokens_of(metrics: Metrics, agent_name: str) -> Tokens:
    extra = metrics.extra or MetricsExtra()
    inside = extra.cache_creation_input_tokens or extra.cache_write_input_tokens or 0
    output = (metrics.completion_tokens or 0) + ((extra.reasoning_tokens or 0) if agent_name == "opencode" else 0)
    tokens = Tokens.with_cache(metrics.prompt_tokens or 0, output, metrics.cached_tokens or 0, inside)
    return tokens._replace(cache_write=inside or extra.cache_write_tokens or 0)


def cost_of(metrics: Metrics) -> float | None:
    """Returns the agent's own figure. A converter's estimate is no better than list prices, and misses some rates."""
    return None if metrics.extra and "estimate" in (metrics.extra.cost_source or "") else metrics.cost_usd or None


class Agent:
    """Builds one agent's rows. A step has one time, so nothing tells the model's time from that of its tools."""

    def __init__(self, transcript: Transcript, info: AgentInfo, settings: Settings) -> None:
        self.transcript, self.info = transcript, info
        self.recorder = recorder = Recorder(settings)
        self._dialect = dialect_of(transcript.runtime, recorder)
        self._has_calls_in_text = False
        extra = info.extra or AgentExtra()
        recorder.version, recorder.cwd = info.version, extra.cwd or next(iter(extra.cwds), None)
        git = extra.git or Git()
        recorder.saw_branch(extra.git_branches[0] if len(extra.git_branches) == 1 else git.branch)
        recorder.saw_remote(git.repository_url)

    def add(self, step: Step, line: int) -> None:
        recorder, at, extra = self.recorder, to_micros(step.timestamp), step.extra or StepExtra()
        step_id = f"{self.transcript.transcript_id}:{line}"
        self.transcript.first_at = self.transcript.first_at or at
        recorder.saw_message(at)
        recorder.cwd = recorder.cwd or extra.cwd
        if extra.context_management:
            is_compaction = extra.context_management.get("type") == "compaction"
            recorder.event(step_id, "compaction" if is_compaction else "clearing", line, at)
        if step.source == "agent":
            self._add_response(step, step_id, line, at)
        elif step.source == "user":
            self._add_user(text_of(step.message), extra, step_id, line, at)

    def finish(self) -> Reading:
        self._dialect.finish()
        recorder, lacking = self.recorder, []
        if self._has_calls_in_text and not recorder.calls:
            lacking += ["calls", "lines"]
        if not any(Tokens.of(recorder.requests)):
            lacking += ["input", "output"]
        self.transcript.unrecorded = ",".join(sorted(lacking)) or None
        for call in recorder.calls:
            call.waited_ms = None
        return recorder.finish(self.transcript)

    def _add_user(self, text: str, extra: StepExtra, step_id: str, line: int, at: int | None) -> None:
        text = prompts.without_reminders(text)
        if text.lstrip().startswith("<task-notification>"):
            self._dialect.add_notice(text, at)
        is_typed = prompts.is_typed(text) and gemini.is_typed(text) and not _INJECTED.match(text)
        if is_typed and self.transcript.role == "main" and extra.source in (None, "user"):
            self.recorder.prompts.append(self.recorder.prompt(step_id, line, at, text))

    def _add_response(self, step: Step, step_id: str, line: int, at: int | None) -> None:
        model, metrics = step.model_name or self.info.model_name, step.metrics or Metrics()
        request = self.recorder.request(step_id, line, at, model, tokens_of(metrics, self.transcript.runtime))
        request.reported_usd = cost_of(metrics)
        if (extra := metrics.extra) and extra.cache_creation:
            hour = extra.cache_creation.ephemeral_1h_input_tokens or 0
            request.cache_write_1h_tokens = min(hour, request.cache_write_tokens)
        if extra and extra.speed == "fast":
            request.speed = "fast"
        calls = list({call.tool_call_id or index: call for index, call in enumerate(step.tool_calls or ())}.items())
        results = self._results_by_call(step)
        # Ids such as `call_1` stand in many trials, and in many steps of one.
        place = Place(line, at, model, crc32(step_id.encode()))
        for key, call in calls:
            observed = results.get(id(call))
            if observed and not observed.extra and len(calls) == 1 and step.extra and step.extra != StepExtra():
                observed.extra = step.extra
            call.tool_call_id = str(key)
            self._dialect.add(call, observed, place)
        if not calls and step.observation and _CALLS_IN_TEXT.search(text_of(step.message)):
            self._has_calls_in_text = True

    def _results_by_call(self, step: Step) -> dict[int, Observed]:
        """Returns each call's result under the call's id(). Results need not name their calls."""
        calls, results = step.tool_calls or [], step.observation.results if step.observation else []
        named = {each.source_call_id: each for each in results if each.source_call_id}
        found = {id(call): named[call.tool_call_id] for call in calls if call.tool_call_id in named}
        calls = [call for call in calls if id(call) not in found]
        results = [each for each in results if not each.source_call_id]
        if len(calls) == len(results):
            found.update(zip(map(id, calls), results, strict=True))
        elif calls and len(results) == 1:  # One screen of a terminal shows what all of them printed.
            found[id(max(reversed(calls), key=self._claim_to_screen))] = results[0]
        return found

    def _claim_to_screen(self, call: ToolCall) -> tuple[bool, bool]:
        arguments = decode_part(ANY, call.arguments)
        keys = str(arguments.get("keystrokes") or "").strip() if isinstance(arguments, dict) else ""
        return bool(classify(keys, self.recorder.settings.test_commands).runs_tests), bool(keys)
