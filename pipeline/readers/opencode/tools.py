"""OpenCode's tools, and what the text of their results says."""

import re

from agent_debrief.pipeline.readers.tool_calls import Result, Toolset, exited, refused
from agent_debrief.pipeline.schema import Refuser

SHELLS = ("bash", "shell")
DELEGATES = ("task", "subagent")
_LOOKS = ("read", "glob", "grep", "list", "webfetch", "websearch", "codesearch", "todoread", "lsp")
_QUESTIONS = ("question", "plan_enter", "plan_exit")
TOOLSET = Toolset(
    {
        **dict.fromkeys(SHELLS, "shell"),
        **dict.fromkeys(["edit", "multiedit", "write", "apply_patch", "patch"], "edit"),
        **dict.fromkeys(_LOOKS, "read"),
        **dict.fromkeys([*DELEGATES, "todowrite", "skill", "batch", "invalid", *_QUESTIONS], "other"),
    },
    _QUESTIONS,
)

_REFUSALS: dict[str, Refuser] = {
    "The user has specified a rule which prevents": "rule",
    "The user rejected permission": "person",
    "The user dismissed this question": "person",
}
_NOTE = re.compile(r"<(?:shell|bash)_metadata>((?:(?!_metadata>).)*)</(?:shell|bash)_metadata>\s*\Z", re.DOTALL)


def result_of_error(error: str, error_type: str | None = None) -> Result:
    error = error.removeprefix("Error: ")
    if error_type == "permission.rejected":
        is_rule, is_unattended = error.startswith("Permission denied"), "non-interactive" in error[:100]
        return refused("rule" if is_rule else "approval" if is_unattended else "person", error)
    if who := next((who for pattern, who in _REFUSALS.items() if error.startswith(pattern)), None):
        return refused(who, error)
    if error_type == "aborted" or error.startswith(("Tool execution aborted", "Cancelled", "Command cancelled")):
        return Result("interrupted", error)
    return Result("failed", error, has_run=False)


def result_of_output(tool: str, output: str, exit_code: int | None) -> Result:
    """Returns the result of a call that the runtime counts as completed, as it does any command that ran."""
    if tool == "invalid":  # It stands in for a tool that does not exist.
        return Result("failed", output, has_run=False)
    if tool not in SHELLS:
        return Result("ok", output)
    if exit_code is not None:
        return exited(exit_code, output)
    note = found[1] if (found := _NOTE.search(output[-2000:])) else ""
    return Result(
        "interrupted" if "User aborted" in note else "failed" if "exceeding timeout" in note else "unknown", output
    )
