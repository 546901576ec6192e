"""Short pieces of a transcript's text, without secrets or control characters. They are shown, and never kept."""

import re
from itertools import pairwise

import msgspec

from agent_debrief.core.words import counted, plain
from agent_debrief.pipeline.diagnosis.diagnose import error_text
from agent_debrief.pipeline.diagnosis.matching import hits_in
from agent_debrief.pipeline.shell import outputs
from agent_debrief.pipeline.shell.marked_secrets import HIDDEN, without_secrets
from agent_debrief.pipeline.shell.redaction import without_bodies
from agent_debrief.queries.questions.story import CallRow

_LINE_CHARACTERS, _COMMAND_CHARACTERS = 200, 1000
_SEARCHED_CHARACTERS, _UNFOLDED_LINES = 200_000, 200  # At each end of an output.
_END_CHARACTERS = 50  # A linter names its rule at the end of a line.
_ESCAPES = re.compile(r"\x1b(?:\[[0-9;?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))|\x08+")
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


def one_line(text: str, length: int = _LINE_CHARACTERS, end: int = 0) -> str:
    """Returns a text on one line. Of a long one, that is its start and its last `end` characters."""
    # Secrets go before the cut, which could leave the start of one that no longer looks like one.
    line = " ".join(without_secrets(_WRAPPERS.sub("", _ESCAPES.sub("", text[:_SEARCHED_CHARACTERS]))).split())
    return plain(line if len(line) <= length else line[: length - end - 1] + HIDDEN + line[len(line) - end :])


def heading_of(plan: str) -> str:
    """Returns a plan's first heading, or else its first line."""
    heading = re.search(r"(?m)^#+ +(\S.*)", plan)
    return one_line(heading[1] if heading else plan.partition("\n")[0])


def action(call: CallRow, given: str) -> str:
    """Returns what a call asked for: its command, its file, or the start of its arguments."""
    if not given or (call.category == "edit" and call.target):
        return plain(call.command or call.target or "")
    if call.category == "shell":
        lines = without_secrets(without_bodies(given[:_SEARCHED_CHARACTERS]).replace("\\\n", " ")).split("\n")
        return one_line(" ↵ ".join(filter(str.strip, lines)), _COMMAND_CHARACTERS)
    try:
        arguments = _ARGUMENTS.decode(given)
    except (ValueError, RecursionError):
        return one_line(given)
    return one_line(" ".join(str(arguments[name]) for name in _WHAT_IT_ASKED if arguments.get(name)) or given)


def shown_text(output: str, command: str) -> str:
    """Returns an output without its secrets, or the command's."""
    if len(output) > 2 * _SEARCHED_CHARACTERS:  # The lines that are cut in two go too.
        start, end = output[:_SEARCHED_CHARACTERS], output[-_SEARCHED_CHARACTERS:]
        output = start.rpartition("\n")[0] + f"\n{HIDDEN}\n" + end.partition("\n")[2]
    return _WRAPPERS.sub("", without_secrets(_ESCAPES.sub("", output), command))


def all_lines(text: str) -> list[str]:
    """Returns the lines of a shown text; of a long one, those at each end."""
    lines = [line for line in text.splitlines() if line.strip()]
    if middle := lines[_UNFOLDED_LINES:-_UNFOLDED_LINES]:
        lines[_UNFOLDED_LINES:-_UNFOLDED_LINES] = [f"({counted(len(middle), 'more line')})"]
    return [one_line(line, _COMMAND_CHARACTERS) for line in lines]


def deciding_lines(call: CallRow, text: str, most: int) -> list[str]:
    """Returns the few lines of a shown text that tell how the call went, in their order; or else its last ones."""
    lines = list(dict.fromkeys(filter(None, map(str.strip, outputs.cleaned(text).split("\n")))))
    errors = [next((line for line in lines if line.endswith(each)), each) for each in _errors(call, text)[:most]]
    chosen = list(dict.fromkeys(_telling(call, lines, errors, most)))[:most] or lines[-most:]
    return [one_line(line, end=_END_CHARACTERS) for line in dict.fromkeys([*lines, *errors]) if line in chosen]


def _errors(call: CallRow, text: str) -> list[str]:
    """Returns the lines that gave the call its cause: the first for each rule, file or program that they name."""
    text, found = error_text(text), dict[str, list[str]]()
    for hit in hits_in(text, lambda error: error.cause == call.cause) if call.error_pattern else ():
        is_wanted, name = call.cause == "lint_failed" or hit.error.name == call.error_pattern, hit.name or hit.line
        if is_wanted and name not in found and not _NO_TROUBLE.match(hit.line):
            # Some linters name the rule a few lines after the place.
            following = text[text.find(hit.line) :].split("\n", 5)[:5]
            found[name] = [hit.line, *[line.strip() for line in following if name in line][:1]]
    return list(dict.fromkeys(line for lines in found.values() for line in lines))


def _telling(call: CallRow, lines: list[str], errors: list[str], most: int) -> list[str]:
    """Returns the lines that bear on a call's outcome, the most telling first."""
    if call.category != "shell":
        return lines[:most]
    if call.cause is None and call.test_outcome != "failed":
        return _summaries("passed", lines)[-most:] if call.test_outcome == "passed" else []
    lines = [line for line in lines if not _NO_TROUBLE.match(line)]
    announced = [following for line, following in pairwise(lines) if line in errors and line.endswith(":")]
    if errors and call.cause == "lint_failed":
        return [*errors, *announced]
    summaries = _summaries("failed", lines) if call.test_outcome == "failed" else []
    # What a search finds looks like a compiler's message too.
    is_check = call.test_outcome == "failed" or call.cause in ("build_failed", "lint_failed")
    reasons = list(filter(_REASON.match, lines)) if is_check else []
    # A test's own message, which seldom has a telling word, tends to follow the line that names the test.
    troubles = [line for at, each in enumerate(lines) if _TROUBLE.search(each) for line in lines[at : at + 2]]
    return [*errors[:2], *announced, *summaries[-1:], *reasons[:2], *errors, *troubles, *reasons]


def _summaries(verdict: str, lines: list[str]) -> list[str]:
    return [line for line in lines if outputs.lines_of(verdict).match(f"\n{line}")]
