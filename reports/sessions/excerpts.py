"""Short pieces of a transcript's text, without secrets or control characters. They are shown, and never kept."""

import re
from itertools import pairwise

import msgspec

from agent_debrief.core.words import plain
from agent_debrief.pipeline.diagnosis.matching import hits_in
from agent_debrief.pipeline.shell import outputs
from agent_debrief.pipeline.shell.marked_secrets import HIDDEN, without_secrets
from agent_debrief.pipeline.shell.redaction import without_bodies
from agent_debrief.queries.questions.story import CallRow

_LINE_CHARACTERS, _COMMAND_CHARACTERS = 200, 1000
_SEARCHED_CHARACTERS = 100_000  # At each end of an output.
_ESCAPES = re.compile(r"\x1b(?:\[[0-9;?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))")
_WRAPPERS = re.compile(r"</?(?:tool_use_error|command-(?:name|args))>|<command-message>[^<]*</command-message>")
_TROUBLE = re.compile(r"(?i)error|fail|fatal|panic|exception|assert|expected|denied|cannot|unable|not found|[✗✕✘×]")
# A line that says why: an exception, a failed assertion, or a message about a place in a file.
_REASON = re.compile(
    r"E |panic: |(?:\*\* \()?[\w.]*(?:Error|Exception)(?: \[\w+\])?[:)] |error(?:\[\w+\])?: "
    r"|[^\s:]+\.\w+(?::\d+){1,2}: (?!in \S+$|\w+$|\()"
)
# Tests that passed, were skipped or only began, whose names may well hold "error"; and a stack's frames.
_NO_TROUBLE = re.compile(
    r"[✓✔√○↓] |(?:ok|PASS|\?) |--- (?:PASS|SKIP): |=== [A-Z]+ |- +\d+ .* › |at \S.*:\d+\)?(?: \{)?$"
    r"|\S+::.* (?:PASSED|SKIPPED|XFAIL)\b|(?:PASSED|SKIPPED|XFAIL) |.* \.\.\. (?:ok$|ignored|skipped)"
)
_WHAT_IT_ASKED = ("file_path", "filePath", "path", "pattern", "url", "query", "skill", "description")
_ARGUMENTS = msgspec.json.Decoder(dict[str, object])


def one_line(text: str, length: int = _LINE_CHARACTERS) -> str:
    """Returns the start of a text, on one line."""
    # Secrets go before the cut, which could leave the start of one that no longer looks like one.
    line = " ".join(without_secrets(_WRAPPERS.sub("", _ESCAPES.sub("", text[:_SEARCHED_CHARACTERS]))).split())
    return plain(line if len(line) <= length else line[: length - 1] + HIDDEN)


def action(call: CallRow, given: str) -> str:
    """Returns what a call asked for: its command, its file, or the start of its arguments."""
    if not given or (call.category == "edit" and call.target):
        return plain(call.command or call.target or "")
    if call.category == "shell":
        return one_line(without_bodies(given).replace("\\\n", " "), _COMMAND_CHARACTERS)
    try:
        arguments = _ARGUMENTS.decode(given)
    except (ValueError, RecursionError):
        return one_line(given)
    return one_line(" ".join(str(arguments[name]) for name in _WHAT_IT_ASKED if arguments.get(name)) or given)


def deciding_lines(call: CallRow, given: str, output: str, most: int) -> list[str]:
    """Returns the few lines of a call's output that tell how it went, in their order; failing those, its last ones."""
    if len(output) > 2 * _SEARCHED_CHARACTERS:  # The lines that are cut in two go too.
        start, end = output[:_SEARCHED_CHARACTERS], output[-_SEARCHED_CHARACTERS:]
        output = start.rpartition("\n")[0] + "\n" + end.partition("\n")[2]
    text = without_secrets(_ESCAPES.sub("", output), given if call.category == "shell" else "")
    lines = list(dict.fromkeys(filter(None, map(str.strip, outputs.cleaned(_WRAPPERS.sub("", text)).split("\n")))))
    chosen = list(dict.fromkeys(_telling(call, lines, most)))[:most] or lines[-most:]
    return [one_line(line) for line in lines if line in chosen]


def _telling(call: CallRow, lines: list[str], most: int) -> list[str]:
    """Returns the lines that bear on a call's outcome, the most telling first."""
    if call.category != "shell":
        return lines[:most]
    if call.cause is None and call.test_outcome != "failed":
        return _summaries("passed", lines)[-most:] if call.test_outcome == "passed" else []
    lines = [line for line in lines if not _NO_TROUBLE.match(line)]
    errors = [hit.line for hit in hits_in("\n".join(["", *lines]), lambda error: error.name == call.error_pattern)][:2]
    announced = [following for line, following in pairwise(lines) if line in errors and line.endswith(":")]
    summaries = _summaries("failed", lines) if call.test_outcome == "failed" else []
    # What a search finds looks like a compiler's message too.
    is_check = call.test_outcome == "failed" or call.cause in ("build_failed", "lint_failed")
    reasons = list(filter(_REASON.match, lines)) if is_check else []
    # A test's own message, which seldom has a telling word, tends to follow the line that names the test.
    troubles = [line for at, each in enumerate(lines) if _TROUBLE.search(each) for line in lines[at : at + 2]]
    return [*errors, *announced, *summaries[-1:], *reasons[:2], *troubles, *reasons]


def _summaries(verdict: str, lines: list[str]) -> list[str]:
    return [line for line in lines if outputs.lines_of(verdict).match(f"\n{line}")]
