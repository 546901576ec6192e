"""Follows one agent's conversation: its prompts, requests, calls and cost rollups."""

import re

from agent_debrief.core.settings import Settings
from agent_debrief.core.times import to_micros
from agent_debrief.pipeline.readers.claude_code.api_failures import api_failure_in
from agent_debrief.pipeline.readers.claude_code.calls import Calls
from agent_debrief.pipeline.readers.claude_code.hooks import Hooks
from agent_debrief.pipeline.readers.claude_code.listings import PARTS, Listings
from agent_debrief.pipeline.readers.claude_code.prompts import is_typed, plan_in, without_reminders
from agent_debrief.pipeline.readers.claude_code.requests import Requests
from agent_debrief.pipeline.readers.claude_code.transcript_format import (
    Attachment,
    Message,
    Origin,
    Record,
    id_of,
    text_of,
)
from agent_debrief.pipeline.readers.jsonl import NULL
from agent_debrief.pipeline.readers.recorder import Recorder, name_or
from agent_debrief.pipeline.readers.remotes import likeliest_remote, remote_of_folder
from agent_debrief.pipeline.schema import EventKind, Prompt, Reading, Rollup, Transcript

# From the least permissive to the most. A mode that is not known ranks with `default`.
_MODES = {"plan": 0, "default": 1, "dontAsk": 2, "acceptEdits": 3, "auto": 4, "bypassPermissions": 5}
_RESETS: dict[str | None, EventKind] = {"compact_boundary": "compaction", "microcompact_boundary": "clearing"}
_PLAIN_TOOLS = {"Bash", "Read", "Edit", "Write", "Grep", "Glob"}
_MAY_LOSE_CACHE: dict[str | None, str] = {"ToolSearch": "a_tool_search", "Skill": "a_skill"}
_COMMAND_NAME = re.compile(r"<command-name>([^<]{1,200})<")
_INTERRUPTION = "[Request interrupted by user"
_BY_THE_PERSON = re.compile(
    r"\s*(?:<(?:command-name|command-message|bash-input)>|\[Request interrupted|Implement the following plan)"
)
_SLASH_COMMAND = re.compile(r"\s*<command-(?:name|message)>")
_NOTICE = re.compile(r"\s*<(?:task|bash)-notification>")
_PULL_REQUEST = re.compile(r"/(?:pull|pulls|pull-requests|(?:-/)?merge_requests)/\d+(?:[/?#].*)?$")


class Agent:
    def __init__(self, settings: Settings, is_main: bool) -> None:
        self.recorder = Recorder(settings)
        self.calls = Calls(self.recorder)
        self.is_main = is_main
        self.has_messages = False
        self.is_warm_up = False
        self._requests = Requests(self.recorder)
        self._hooks = Hooks(self.recorder)
        self._listings = Listings(self.recorder)
        self._prompt_ids: set[str] = set()
        self._pull_request_remotes: dict[str, None] = {}
        self._slash_command: Prompt | None = None  # It counts once the model answers it.
        self._local_command: Prompt | None = None  # The runtime answered it, and may yet hand it on to the model.
        self._open_rollups: list[Rollup] = []

    def add_message(self, record: Record, message: Message, line: int) -> None:
        recorder = self.recorder
        at = to_micros(record.timestamp)
        recorder.saw_message(at)
        recorder.cwd = recorder.cwd or record.cwd
        recorder.version = record.version or recorder.version
        if record.git_branch != recorder.branch:
            recorder.saw_branch(record.git_branch)
        while self._open_rollups and at:
            self._open_rollups.pop().resumed_at = at
        if record.type == "user":
            self._add_user(record, message, line, at)
        elif message.model == "<synthetic>":  # That model's lines are the runtime's own notices.
            if kind := api_failure_in(record, message):
                recorder.timesheet.add("model", at)
                recorder.event(id_of(record, line), "api_failure", line, at, kind)
        else:
            if self._slash_command:
                recorder.prompts.append(self._slash_command)
            self._slash_command = self._local_command = None
            origin = self._requests.add(record, message, line, at)
            recorder.timesheet.add("model", at)
            if record.attribution_skill:  # This names its plugin, also where the call did not.
                self._listings.add_use(record, str(record.attribution_skill), line)
            if not isinstance(message.content, str):
                for block in message.content:
                    if block.type == "tool_use":
                        self.calls.directory = record.cwd or self.calls.directory
                        self.calls.add_call(block, line, at, message.model, origin)
                        if block.name not in _PLAIN_TOOLS:
                            self._listings.add_call(record, block, line)
                            self._requests.just_happened = _MAY_LOSE_CACHE.get(block.name, self._requests.just_happened)
        self.has_messages = True

    def add_state(self, record: Record, line: int) -> None:
        """Takes in a record that is no part of the conversation."""
        if record.attachment:
            self._add_attachment(record, record.attachment, line)
        elif record.type == "call-started":
            self.calls.approvals.started_at[record.tool_use_id] = to_micros(record.timestamp)
        elif record.type == "queue-operation":
            if _NOTICE.match(text := text_of(record.content)):
                self.calls.add_notice(text, to_micros(record.timestamp))
        elif kind := _RESETS.get(record.subtype):
            self.recorder.event(id_of(record, line), kind, line, to_micros(record.timestamp))
        elif record.type == "system":
            self._hooks.add_system_record(record, line)
        elif title := record.custom_title or record.ai_title:
            self.recorder.saw_title(title)
        elif record.pr_url:
            self.recorder.saw_pull_request(record.pr_url)
            if found := _PULL_REQUEST.search(record.pr_url[:1000]):
                self._pull_request_remotes[record.pr_url[: found.start()]] = None
        elif record.type == "cost-state" and record.totalCostUSD is not None:
            rollup = Rollup(line, record.totalCostUSD, to_micros(record.start_time), self._requests.last_id)
            self.recorder.rollups.append(rollup)
            self._open_rollups.append(rollup)
        elif record.permission_mode:
            self.add_mode(record.permission_mode)

    def finish(self, transcript: Transcript) -> Reading:
        """Returns the agent's rows, once all its records were added."""
        self.calls.finish()
        # A pull request may go to another repository than the clone's own, so the folder is believed first.
        folder = self.recorder.cwd or ""
        if self._pull_request_remotes and not remote_of_folder(folder):
            self.recorder.saw_remote(likeliest_remote(self._pull_request_remotes, folder))
        return self.recorder.finish(transcript)

    def add_mode(self, mode: str) -> None:
        self.recorder.saw_permission(name_or(mode, "unknown"), _MODES.get(mode, 1))
        self.calls.approvals.mode = mode

    def _add_user(self, record: Record, message: Message, line: int, at: int | None) -> None:
        self._requests.user_records += 1
        if record.permission_mode:
            self.add_mode(record.permission_mode)
        content = message.content
        if isinstance(content, str):
            texts = [content]
        elif results := [block for block in content if block.type == "tool_result"]:
            for block in results:
                self.calls.add_result(block, record, at)
                if block.is_error:
                    self._hooks.add_refusal(record, block.tool_use_id, text_of(block.content), line)
            return
        else:
            texts = [text_of(block.text) if block.type == "text" else block.type for block in content]
        self.is_warm_up = self.is_warm_up or (not self.has_messages and texts == ["Warmup"])
        for text in filter(_NOTICE.match, map(without_reminders, texts)):
            self.calls.add_notice(text, at)
            self.recorder.timesheet.add("tool", at)
        if record.is_meta:
            if self._local_command and any(map(is_typed, texts)):
                self._slash_command, self._local_command = self._local_command, None
            return
        self._note_arrival(record, texts, line, at)
        self.recorder.saw_plan(next(filter(None, map(plan_in, texts)), None))
        is_answer = any(text.startswith("<local-command-stdout>") for text in texts)
        self._slash_command, self._local_command = None, self._slash_command if is_answer else None
        if not record.is_compact_summary and record.plan_content == NULL:
            self._add_prompt(record, record.origin, texts, line, at)

    def _note_arrival(self, record: Record, texts: list[str], line: int, at: int | None) -> None:
        """Takes in what a message that is no result tells of time, interruptions and compactions."""
        recorder = self.recorder
        if record.is_compact_summary:  # Old versions write no other sign of a compaction.
            recorder.timesheet.add("model", at)
            recorder.event(id_of(record, line), "clearing", line, at)
        elif any(is_typed(text) or _BY_THE_PERSON.match(text) for text in map(without_reminders, texts)):
            recorder.timesheet.add(
                "person" if not record.origin or record.origin.kind in (None, "human") else "tool", at
            )
        if self.is_main and any(text.startswith(_INTERRUPTION) for text in texts):
            recorder.event(id_of(record, line), "interruption", line, at)

    def _add_attachment(self, record: Record, attachment: Attachment, line: int) -> None:
        if attachment.type == "queued_command":
            text = text_of(attachment.prompt)
            if _NOTICE.match(text):
                self.calls.add_notice(text, to_micros(record.timestamp))
            elif attachment.command_mode == "prompt" and not attachment.is_meta:
                self._add_prompt(record, attachment.origin, [text or "image"], line, to_micros(record.timestamp))
        elif attachment.type in PARTS:
            self._listings.add(record, attachment, line)
            if attachment.type.endswith("_delta") and self.recorder.requests:
                self._requests.just_happened = self._requests.just_happened or "a_change_of_tools"
        elif attachment.type.startswith("hook_"):
            if (event := attachment.hook_event or "") not in ("Stop", "SubagentStop"):  # Their summary has those too.
                took = self._hooks.add_run(record, line, event, text_of(attachment.command), attachment.duration_ms)
                longest = self.calls.approvals.hook_ms
                longest[attachment.toolUseID, event] = max(took, longest.get((attachment.toolUseID, event), 0))
            if attachment.type != "hook_success":
                self._hooks.add_attachment(record, attachment, line)
            if attachment.type == "hook_blocking_error" and attachment.hook_event in (None, "PreToolUse"):
                self.calls.add_hook_block(attachment.toolUseID or "")

    def _add_prompt(self, record: Record, origin: Origin | None, texts: list[str], line: int, at: int | None) -> None:
        prompt_id = id_of(record, line)
        if not self.is_main or (origin and origin.kind not in (None, "human")) or prompt_id in self._prompt_ids:
            return
        if typed := list(filter(is_typed, map(without_reminders, texts))):
            self._prompt_ids.add(prompt_id)
            prompt = self.recorder.prompt(prompt_id, line, at, "\n".join(typed))
            if _SLASH_COMMAND.match(typed[0]):
                self._slash_command = prompt
                self._listings.add_use(record, "".join(_COMMAND_NAME.findall(typed[0])[:1]), line)
            else:
                self.recorder.prompts.append(prompt)
