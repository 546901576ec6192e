"""Gemini CLI's tools, and what the text of their results says."""

import re

from agent_debrief.pipeline.readers.tool_calls import Result, Toolset, exited, refused
from agent_debrief.pipeline.schema import Refuser

SHELL = "run_shell_command"
_LOOKS = (
    *("read_file", "read_many_files", "list_directory", "glob", "grep_search", "search_file_content", "web_fetch"),
    *("google_web_search", "get_internal_docs", "read_background_output", "list_background_processes"),
)
_QUESTIONS = ("ask_user", "exit_plan_mode")
_ACTS = (
    *("write_todos", "save_memory", "activate_skill", "enter_plan_mode", "update_topic", "complete_task"),
    *("invoke_agent", "delegate_to_agent", "generalist", "codebase_investigator", "cli_help"),
)
TOOLSET = Toolset(
    {
        SHELL: "shell",
        **dict.fromkeys(["replace", "write_file"], "edit"),
        **dict.fromkeys(_LOOKS, "read"),
        **dict.fromkeys(_ACTS + _QUESTIONS, "other"),
    },
    _QUESTIONS,
    polls=["read_background_output"],
)

_REFUSALS: dict[str, Refuser] = {
    r"Tool execution blocked|Agent execution stopped by hook": "hook",
    r"Tool execution (?:for .{1,200} )?denied by policy|Path not in workspace|Command rejected because": "rule",
    r"Tool execution for .{1,200} requires user confirmation": "approval",
    r"\[Operation Cancelled\] Reason: User (?:denied|did not allow)": "person",
}
_WRAPPING = re.compile(r"\A<untrusted_context>\n|\n</untrusted_context>\s*\Z")
_OPENING = re.compile(r"(?s:Command: .*?\nDirectory: [^\n]*\n)?Output: (?:\(empty\))?")
# Newer versions leave out the lines that would say `(none)`, and an exit code of 0.
_TRAILER = re.compile(
    r"(?:\nError: \(none\))?(?P<exit>\nExit Code: (?:(?P<code>-?\d{1,10})|\(none\)))?(?:\nSignal: (?P<signal>\S+))?"
    r"(?:\nBackground PIDs: .*)?(?:\nProcess Group PGID: \S+)?\s*\Z"
)
_IN_BACKGROUND = re.compile(r"Command (?:moved to|is running in) background\W+PID: (\d+)")
_TIMED_OUT = "Command was automatically cancelled because it exceeded the timeout"
_CANCELLED = "Command was cancelled by user"
_DELEGATED = re.compile(r"Subagent '[^\n]{1,200}' finished")


def result_of_error(error: str, shown: str = "", is_cancelled: bool = False) -> Result:
    """Returns the result of a call that ended in an error. Some versions name a hook only in what the person saw."""
    for pattern, who in _REFUSALS.items():
        if re.match(pattern, error) or re.match(pattern, shown):
            return refused(who, error)
    return Result("interrupted", error) if is_cancelled else Result("failed", error, has_run=False)


def result_of_output(tool: str, output: str, shown: str = "") -> Result:
    """Returns the result of a call that the runtime counts as a success, as it does any command that ran."""
    text = _WRAPPING.sub("", output)
    if tool != SHELL:
        return Result("ok", text, starts_agent=bool(_DELEGATED.match(text)))
    if started := _IN_BACKGROUND.match(text):
        return Result("unknown", process=started[1])
    if text.startswith((_TIMED_OUT, _CANCELLED)):
        return Result("failed" if text.startswith(_TIMED_OUT) else "interrupted", text)
    opening, trailer = _OPENING.match(text), _TRAILER.search(text, max(len(text) - 1000, 0))
    if not trailer or not (opening or trailer[0].strip()):
        return Result("unknown", text)
    printed = text[opening.end() if opening else 0 : trailer.start()]
    if trailer["signal"] not in (None, "(none)", "0"):
        return Result("failed", printed)
    # The person is shown only what the command printed, which may end in the trailer's very words.
    if trailer["exit"] and shown.rstrip() == (printed + trailer["exit"]).rstrip():
        return exited(0, shown)
    return (
        Result("unknown", printed)
        if trailer["exit"] and not trailer["code"]
        else exited(int(trailer["code"] or 0), printed)
    )


def is_typed(text: str) -> bool:
    """Returns whether a user message came from a person."""
    made_up = ("<session_context>", "<scratchpad>", "<hook_context>", "<state_snapshot>", "System: ")
    reports = ("I ran the following shell command", "This is the Gemini CLI. We are setting up")
    return bool(text.strip()) and not text.lstrip().startswith(made_up + reports)
