"""Reads a Codex tool's result. There is no error flag: the status is in a header, in JSON or in the first words."""

import re
from typing import NamedTuple

from msgspec import Struct
from msgspec.json import Decoder

from agent_debrief.pipeline.readers.jsonl import decode_part
from agent_debrief.pipeline.schema import Refuser, Status


class Result(NamedTuple):
    status: Status | None  # None where the text does not say.
    output: str = ""
    exit_code: int | None = None
    process: str | None = None  # The id under which it is still running.
    refused_by: Refuser | None = None
    is_assumed: bool = False  # Nothing told the status, so a later record may correct it.


class _Metadata(Struct):
    exit_code: int | None = None


class _Wrapped(Struct):
    output: str
    metadata: _Metadata | None = None
    exit_code: int | None = None
    session_id: int | None = None


_WRAPPED = Decoder(_Wrapped)
_HEADER_START = ("Exit code:", "Chunk ID:", "Command:", "Wall time", "Process ")
_STATE = re.compile(
    r"(?m)^(?:(?:Exit code:|Process exited with code) (-?\d{1,10})|Process running with session ID (\d+))\r?$"
)
_BODY = re.compile(r"(?m)^Output:\r?\n?")
_REVIEWER_DENIED = "This action was rejected due to unacceptable risk"
_REVIEW_FAILED = ("The automatic permission approval review did not finish", "Automatic approval review failed")
_REFUSALS: list[tuple[re.Pattern[str], Refuser]] = [
    (re.compile("|".join(_REVIEW_FAILED)), "approval"),
    (re.compile(_REVIEWER_DENIED), "rule"),
    (re.compile(r"rejected by user approval settings|blocked by policy|SandboxDenied|failed in sandbox"), "rule"),
    (re.compile(r"(?i)blocked by (?:\w+ )?hook"), "hook"),
    (re.compile(r"rejected by user|user (?:rejected|cancelled) MCP tool call"), "person"),
    (re.compile(r"^approval policy is \w+; reject"), "approval"),
]
_ABORTED = re.compile(r"(?:Wall time[^\n]*\n)?aborted\b")
# The runtime's own errors open with a tool's name. A tool's output may open with "The build failed".
_FAILED = re.compile(
    r"(?:\w+[_/][\w/]+|collab \w+|tool call|exec|shell)(?: verification)? failed\b|failed to "
    r"|unsupported (?:custom tool )?call|(?:execution|tool call) error:|unable to (?:locate|process) image"
    r"|\w+_\w+ is unavailable in \w+ mode|[Aa]gent depth limit reached|agent with id \S+ not found|invalid agent id"
)
# A command that ran until the sandbox stopped it. Its status and output are quoted twice over.
_STOPPED = re.compile(r"Sandbox\(Denied(?= \{ output: ExecToolCallOutput \{ exit_code: (-?\d{1,10}))")
_STOPPED_OUTPUT = 'aggregated_output: StreamOutput { text: \\"'
_ESCAPE = re.compile(r"\\(u\{1b\}|.)")
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "u{1b}": "\x1b"}


def result_of(text: str) -> Result:
    """Returns what a tool's output says of the call."""
    if text.startswith("{") and (wrapped := decode_part(_WRAPPED, text)):
        exit_code = wrapped.metadata.exit_code if wrapped.metadata else wrapped.exit_code
        if exit_code is not None:
            return exited(exit_code, wrapped.output)
        return Result(None, wrapped.output, process=str(wrapped.session_id) if wrapped.session_id else None)
    if text.startswith(_HEADER_START) and (state := _STATE.search(text)):
        body = _BODY.search(text)
        if not body or body.start() > state.start():  # A look-alike in the command's own output does not count.
            output = text[body.end() :] if body else ""
            return exited(int(state[1]), output) if state[1] else Result(None, output, process=state[2])
    if _ABORTED.match(text):
        return Result("interrupted")
    return failure(text) if is_runtime_error(text) else refusal_in(text) or Result(None, text)


def is_runtime_error(text: str) -> bool:
    """Returns whether the text is an error of Codex's own, and not something that a tool printed."""
    return bool(_FAILED.match(text))


def failure(error: str) -> Result:
    """Returns the result of a call that ended with this error, which may turn out to be a refusal."""
    if stopped := _STOPPED.search(error):
        output = error.partition(_STOPPED_OUTPUT)[2].partition('\\", truncated_after_lines')[0]
        for _ in range(2):
            output = _ESCAPE.sub(lambda escape: _ESCAPED.get(escape[1], escape[1]), output)
        return Result("failed", f"{error[: stopped.end()]}\n{output}" if output else error, int(stopped[1]))
    return refusal_in(error) or Result("failed", error)


def exited(exit_code: int, output: str) -> Result:
    return Result("failed" if exit_code else "ok", output, exit_code)


def refusal_in(text: str) -> Result | None:
    """Returns the refusal that the text tells of, if any."""
    # The runtime's own errors are one line, or open with the command that they concern.
    is_runtimes = text.startswith((_REVIEWER_DENIED, *_REVIEW_FAILED)) or is_runtime_error(text)
    if is_runtimes or not (text.startswith(("{", "[")) or "\n" in text.strip()):
        return next((Result("refused", refused_by=who) for pattern, who in _REFUSALS if pattern.search(text)), None)
    return None
