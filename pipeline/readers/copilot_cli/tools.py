"""Copilot CLI's tools, and what the text of their results says."""

import re

from agent_debrief.pipeline.readers.edits import Change, count_unified
from agent_debrief.pipeline.readers.tool_calls import Result, Started, Toolset, exited, refused
from agent_debrief.pipeline.schema import Refuser

_SHELLS = ("bash", "powershell")
_POLLS = [f"{verb}_{shell}" for verb in ("read", "write") for shell in _SHELLS]
_STOPS = [f"stop_{shell}" for shell in _SHELLS]
_QUESTIONS = ("ask_user", "exit_plan_mode")
_LOOKS = (
    *("view", "glob", "grep", "rg", "lsp", "web_fetch", "web_search", "list_bash", "list_powershell", "read_agent"),
    *("list_agents", "report_intent", "fetch_copilot_cli_documentation", "show_file"),
)
_ACTS = ("task", "skill", "sql", "store_memory", "update_todo", "task_complete", "write_agent")
TOOLSET = Toolset(
    {
        **dict.fromkeys(_SHELLS, "shell"),
        **dict.fromkeys(["edit", "create", "apply_patch", "str_replace", "insert", "str_replace_editor"], "edit"),
        **dict.fromkeys([*_LOOKS, *_POLLS], "read"),
        **dict.fromkeys([*_ACTS, *_QUESTIONS, *_STOPS], "other"),
    },
    _QUESTIONS,
    _POLLS,
    _STOPS,
)

_REFUSALS: dict[str, Refuser] = {
    r"Denied by \w+ hook": "hook",
    r"Permission to run this tool was denied": "rule",
    r"Permission denied (?:and could not request|because no interactive)": "approval",
    r"The user rejected": "person",
}
_EXITED = re.compile(
    r"<(?:shellId: .{1,200} completed|(?:command with id: .{1,200} )?exited) with exit code (-?\d{1,10})>"
)
_RUNNING = re.compile(r"<command (?:started in [\w ]*background )?with (?:shellId|sessionId|id): ([^\s>]+)")
_FILE_DIFF = re.compile(r"(?m)^(?=diff --git )")


def result_of_error(message: str, code: object) -> Result:
    if who := next((who for pattern, who in _REFUSALS.items() if re.match(pattern, message)), None):
        return refused(who, message)
    if code in ("denied", "rejected"):
        return refused("rule" if code == "denied" else "person", message)
    return Result("failed", message, has_run=False)


def result_of_output(started: Started, content: str, diff: str | None, exit_code: int | None) -> Result:
    """Returns the result of a call that the runtime counts as a success, as it does any command that ran."""
    tool = started.call.tool
    if started.call.category == "edit":
        return Result("ok", content, changes=_changes(started, diff or ""))
    if tool not in (*_SHELLS, *_POLLS):
        return Result("ok", content, starts_agent=tool == "task")
    printed, _, last_line = content.rstrip().rpartition("\n")
    if ended := _EXITED.fullmatch(last_line):
        return exited(int(ended[1]) if exit_code is None else exit_code, printed)
    if exit_code is not None:
        return exited(exit_code, content)
    running = _RUNNING.match(last_line)
    output = printed if running else content
    return (
        Result("ok", output) if tool in _POLLS else Result("unknown", output, process=running[1] if running else None)
    )


def _changes(started: Started, diff: str) -> list[Change]:
    """Returns what an edit changed. A new file's diff may end in a line too many, so there the arguments tell."""
    asked, diffs = started.requested_changes(), _FILE_DIFF.split(diff)[1:]
    changes = []
    for change in asked:
        name = "/" + change.path.replace("\\", "/").removeprefix("./").lstrip("/")
        own = [each for each in diffs if len(asked) == 1 or each.partition("\n")[0].endswith(name)]
        changes.append(Change(change.path, *count_unified(own[0])) if own and not change.created else change)
    return changes
