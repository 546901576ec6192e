"""Pairs tool calls with their results, by id: a result may come early, late, in parts or never."""

import re
from itertools import chain

from msgspec import Raw, Struct

from agent_debrief.pipeline.diagnosis.diagnose import shows_known_failure
from agent_debrief.pipeline.readers.claude_code.approvals import LONGEST_FILE_TOOL_MS, Approvals
from agent_debrief.pipeline.readers.claude_code.statuses import (
    BY_HOOK,
    OK,
    Outcome,
    is_in_own_words,
    outcome_of_error,
    refused_program,
)
from agent_debrief.pipeline.readers.claude_code.transcript_format import (
    INPUT,
    PATCH,
    SHELL_DIFF,
    Block,
    Details,
    Hunk,
    Input,
    Record,
    text_of,
)
from agent_debrief.pipeline.readers.edits import MAX_PATH, Change, count_lines, count_marked, count_replacement
from agent_debrief.pipeline.readers.jsonl import NULL, canonical, decode_part
from agent_debrief.pipeline.readers.recorder import Recorder, name_or, size_of
from agent_debrief.pipeline.readers.unknown_tools import category_of_unknown_tool
from agent_debrief.pipeline.schema import Call, Category
from agent_debrief.pipeline.shell.classify import Command

_DELEGATES = {"Task", "Agent", "Workflow"}
_QUESTIONS = {"AskUserQuestion", "ExitPlanMode", "EnterPlanMode"}
_POLLS = {"TaskOutput", "BashOutput", "AgentOutputTool"}
_STOPS = {"TaskStop", "KillShell", "KillBash"}
_LOOKS = {
    *("Read", "Grep", "Glob", "LS", "NotebookRead", "LSP", "WebFetch", "WebSearch", "ToolSearch", "TodoRead"),
    *("TaskList", "TaskGet", "CronList", "ListMcpResourcesTool", "ReadMcpResourceTool"),
    *("Monitor", "Sleep", "ScheduleWakeup"),
}
_ACTS = {
    *("SendMessage", "Skill", "SlashCommand", "AskUserQuestion", "TodoWrite"),
    *("TaskCreate", "TaskUpdate", "EnterPlanMode", "ExitPlanMode", "EnterWorktree", "ExitWorktree"),
}
CATEGORIES: dict[str, Category] = {
    **dict.fromkeys(_ACTS | _DELEGATES | _STOPS, "other"),
    **dict.fromkeys(["Bash", "PowerShell"], "shell"),
    **dict.fromkeys(["Edit", "MultiEdit", "Write", "NotebookEdit"], "edit"),
    **dict.fromkeys(_LOOKS | _POLLS, "read"),
}

_EXIT_CODE = re.compile(r"(?:Error: )?Exit code (-?\d{1,10})\b")
_IN_BACKGROUND = re.compile(r"Command (?:running in|was [\w ]+|did not [^\n]+) background(?:ed)?[^\n]*?ID: (\w+)")
_OUTPUT_FILE = re.compile(r"tasks[/\\](\w+)\.output")
_LINE_NUMBERS = re.compile(r"(?m)^ *\d+[→\t]")
_NO_DETAILS = Details()
_NO_INPUT = Input()


class _Pending(Struct, gc=False):
    call: Call
    arguments: Raw
    input: Input = _NO_INPUT
    command: Command | None = None
    shows_task: str | None = None  # The background task whose output this call fetches.


class _Task(Struct, gc=False):
    """A command that runs in the background."""

    call: Call
    command: Command
    output: str = ""
    exit_code: int | None = None


class Calls:
    def __init__(self, recorder: Recorder) -> None:
        self.directory: str | None = None  # Where the shell stands now.
        self.approvals = Approvals(recorder.timesheet)
        self._recorder = recorder
        self._seen: dict[str, list[Call]] = {}
        self._pending: dict[str, _Pending] = {}
        self._early_results: dict[str, tuple[Block, Record, int | None]] = {}
        self._early_notices: list[tuple[str, int | None]] = []
        self._tasks: dict[str, _Task] = {}
        self._blocked: set[tuple[str, int]] = set()  # Each call by its id, and its place among those with that id.
        self._agent_ids: set[str] = set()

    def add_call(self, block: Block, line: int, at: int | None, model: str | None, origin: int) -> None:
        call_id = block.id or f"{origin}:{line}"
        namesakes = self._seen.setdefault(call_id, [])
        if namesakes and any(call.origin == origin for call in namesakes):
            return
        tool = block.name if block.name and block.name in CATEGORIES else name_or(block.name, "?")
        category = CATEGORIES.get(tool) or category_of_unknown_tool(tool)
        recorder = self._recorder
        call = recorder.call(call_id, tool, category, line, at, model, origin)
        namesakes.append(call)
        pending = self._pending[call_id] = _Pending(call, block.input)
        recorder.quote(call, block.input)
        if category == "shell":
            text = (decode_part(INPUT, block.input) or _NO_INPUT).command or ""
            pending.command = recorder.start_command(call, text, self.directory)
            pending.shows_task = _task_named_in(text) if self._tasks else None
        elif category == "edit":
            given = pending.input = decode_part(INPUT, block.input) or _NO_INPUT
            call.target = (given.file_path or given.notebook_path or "")[:MAX_PATH] or None
            recorder.set_action(call, tool, given if call.target else canonical(block.input))
        elif self._tasks and (tool == "Read" or tool in _POLLS or tool in _STOPS):
            given = decode_part(INPUT, block.input) or _NO_INPUT
            pending.shows_task = given.task_id or given.bash_id or given.shell_id or _task_named_in(given.file_path)
        if tool == "Read":
            recorder.actions.saw_file(block.input)
        elif category == "other":
            recorder.set_action(call, block.name, canonical(block.input))
        if self._early_results and call_id in self._early_results:
            self.add_result(*self._early_results.pop(call_id))

    def add_result(self, block: Block, record: Record, at: int | None) -> None:
        call_id = block.tool_use_id or ""
        pending = self._pending.pop(call_id, None)
        if pending is None:
            if call_id not in self._seen:
                self._early_results.setdefault(call_id, (block, record, at))
            return
        call = pending.call
        text = text_of(block.content)
        self._recorder.quote(call, output=text)
        outcome = self._outcome_of_error(call, text, record) if block.is_error else OK
        call.status, call.refused_by = outcome.status, outcome.refused_by
        if outcome.status == "refused" and pending.command:
            call.subject = refused_program(text)
            call.sign = "sleep_guard" if call.subject == "sleep" and "Blocked: " in text[:40] else None
        call.finished_at, call.result_bytes = at, size_of(text)
        waited = self._recorder.timesheet.add_result(call, at, is_answer=call.tool in _QUESTIONS)
        approver = record.permission_decision and record.permission_decision.source
        if waited and (approver.startswith("user") if approver else waited > LONGEST_FILE_TOOL_MS):
            given = decode_part(INPUT, pending.arguments) if call.tool == "Read" else None
            subject = pending.command or (given.file_path if given else call.target)
            wait = self._recorder.timesheet.last_wait(waited)
            self.approvals.add(call, wait, bool(approver), subject, self._recorder.cwd or "")
        if call.status == "failed" and not (outcome.started and pending.command):
            self._recorder.record_failure(call, text, bytes(pending.arguments).decode(errors="replace"))
        if not outcome.started:
            call.test_outcome = None
        elif pending.command:
            self._finish_command(call, pending.command, text, record)
        elif call.category == "edit" and outcome is OK:
            self._recorder.record_changes(call, [_change(call, pending.input, block, record)])
        elif outcome is OK and (call.tool in _DELEGATES or call.tool == "Skill"):
            call.starts_agent = self._started_agent(pending, _details(record)) or None
        if pending.shows_task and outcome is OK and (task := self._tasks.get(pending.shows_task)):
            self._take_output(task, call.tool, text, call.finished_at)

    def add_notice(self, text: str, at: int | None) -> None:
        """Takes in the runtime's word that background tasks have ended."""
        for notice in re.split(r"<(?:task|bash)-notification>", text)[1:]:
            if task := self._tasks.get(_tag(notice, "(?:task|shell)-id") or ""):
                code = re.search(r"exit code (-?\d{1,10})\D*$", _tag(notice, "summary") or "")
                if task.call.status == "unknown":  # Each notice is written up to three times.
                    self._update(task, _tag(notice, "status"), int(code[1]) if code else None, at)
            else:
                self._early_notices.append(("<task-notification>" + notice[:2000], at))

    def add_hook_block(self, call_id: str) -> None:
        self._blocked.add((call_id, max(len(self._seen.get(call_id, ())) - 1, 0)))

    def finish(self) -> None:
        self.approvals.finish()
        notices, self._early_notices = self._early_notices, []
        for notice in notices:
            self.add_notice(*notice)
        for call_id, place in self._blocked:
            for call in self._seen.get(call_id, [])[place : place + 1]:
                if call.status != "ok":
                    call.status, call.refused_by, call.test_outcome = BY_HOOK.status, BY_HOOK.refused_by, None

    def _outcome_of_error(self, call: Call, text: str, record: Record) -> Outcome:
        outcome = outcome_of_error(text, record)
        may_be_refusal = (
            call.category in ("shell", "edit") and outcome == Outcome("failed") and not record.permission_decision
        )
        if may_be_refusal and is_in_own_words(text, self._recorder.version) and not shows_known_failure(text):
            return BY_HOOK
        return outcome

    def _started_agent(self, pending: _Pending, details: Details) -> bool:
        """Returns whether a call that succeeded started a new subagent, whose transcript belongs to this session."""
        given = decode_part(INPUT, pending.arguments) or _NO_INPUT
        is_new = not (given.resume or given.resumeFromRunId)
        if isinstance(details.agent_id, str):
            is_new = is_new and details.agent_id not in self._agent_ids
            self._agent_ids.add(details.agent_id)
        elif pending.call.tool == "Skill":  # Only a forked skill runs as an agent.
            return False
        # A teammate may be a session of its own, and a remote agent leaves no file.
        return is_new and details.status not in ("teammate_spawned", "remote_launched")

    def _finish_command(self, call: Call, command: Command, text: str, record: Record) -> None:
        details = _details(record)
        exit_code = None
        if call.status == "failed":
            # Before 2.0.37 a failure gave no code. A timeout is not the command's own status.
            code = _EXIT_CODE.match(text)
            exit_code = None if "Command timed out" in text[:100] else int(code[1]) if code else 1
        elif call.status == "ok":
            started = _IN_BACKGROUND.match(text)
            if task_id := details.background_task_id or (started and started[1]):
                call.status, call.finished_at = "unknown", None
                self._tasks[str(task_id)] = _Task(call, command)
                return
            if details.interrupted:
                call.status = "interrupted"
            elif not details.return_code_interpretation:  # Set where a status such as grep's 1 was let pass.
                exit_code = 0
        if text.startswith("<persisted-output>"):
            text = f"{text}\n{text_of(details.stdout)}\n{text_of(details.stderr)}"
        if details.bash_edit_diff != NULL and (diff := decode_part(SHELL_DIFF, details.bash_edit_diff)):
            changes = [Change(file.file_path, *_count(file.hunks), bool(file.created)) for file in diff.files]
            self._recorder.record_changes(call, changes)
        self._recorder.finish_command(call, command, text, exit_code)
        if call.status == "ok" and details.return_code_interpretation == "No matches found":
            call.cause = call.cause or ("no_match" if call.test_outcome is None else None)
        if isinstance(details.git_operation, dict) and details.git_operation.get("commit"):
            call.commits = call.commits or 1

    def _take_output(self, task: _Task, tool: str, text: str, at: int | None) -> None:
        if tool in _STOPS:
            self._update(task, "killed" if task.call.status == "unknown" else None, None, at)
            return
        task.output = f"{task.output[-200_000:]}\n{_LINE_NUMBERS.sub('', text) if tool == 'Read' else text}"
        header = text[:500] if tool in _POLLS else ""
        code = re.search(r"<exit_code>(-?\d{1,10})<", header)
        self._update(task, _tag(header, "status"), int(code[1]) if code else None, at)

    def _update(self, task: _Task, state: str | None, exit_code: int | None, at: int | None) -> None:
        if state in ("killed", "stopped"):
            task.call.status = "interrupted"
        elif state in ("completed", "failed"):
            known = exit_code if exit_code is not None else task.exit_code
            task.exit_code = known if known is not None else int(state == "failed")
            task.call.status = "failed" if task.exit_code else "ok"
        if task.call.status != "unknown":
            task.call.finished_at = task.call.finished_at or at
        self._recorder.finish_command(task.call, task.command, task.output, task.exit_code)


def _details(record: Record) -> Details:
    return record.tool_use_result if isinstance(record.tool_use_result, Details) else _NO_DETAILS


def _count(hunks: list[Hunk]) -> tuple[int, int]:
    return count_marked(chain.from_iterable(hunk.lines for hunk in hunks))


def _tag(text: str, name: str) -> str | None:
    found = re.search(rf"<{name}>(.{{0,2000}}?)</{name}>", text, re.DOTALL)
    return found[1] if found else None


def _task_named_in(text: str | None) -> str | None:
    return found[1] if text and (found := _OUTPUT_FILE.search(text)) else None


def _change(call: Call, given: Input, block: Block, record: Record) -> Change:
    """Returns what an edit changed, from its recorded patch or else from its input.

    A created file has an empty patch, and a subagent's results often have none.
    """
    path = call.target or ""
    details = _details(record)
    patch = decode_part(PATCH, details.structured_patch)
    if patch:
        return Change(path, *_count(patch), details.type == "create")
    if details.type == "update" and patch is not None:  # Written again, unchanged.
        return Change(path)
    if call.tool == "Write":
        created = details.type == "create" or not text_of(block.content).startswith("The file ")
        return Change(path, count_lines(given.content or text_of(details.content)), 0, created, not created)
    if call.tool == "NotebookEdit":
        return Change(path, 0 if given.edit_mode == "delete" else count_lines(given.new_source or ""))
    pairs = [(edit.old_string, edit.new_string) for edit in given.edits or ()]
    counts = [count_replacement(*pair) for pair in pairs or [(given.old_string or "", given.new_string or "")]]
    return Change(path, sum(added for added, _ in counts), sum(removed for _, removed in counts))
