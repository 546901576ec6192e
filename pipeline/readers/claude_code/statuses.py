"""Tells a failure from a refusal or an interruption. The runtime flags all three as errors."""

import re
from typing import NamedTuple

from agent_debrief.pipeline.readers.claude_code.transcript_format import Record
from agent_debrief.pipeline.schema import Refuser, Status
from agent_debrief.pipeline.shell.vocabulary import PROGRAMS


class Outcome(NamedTuple):
    status: Status
    refused_by: Refuser | None = None
    started: bool = True


OK = Outcome("ok")
INTERRUPTED = Outcome("interrupted")
BY_HOOK = Outcome("refused", "hook", started=False)
_BY_RULE = Outcome("refused", "rule", started=False)
_NOT_APPROVED = Outcome("refused", "approval", started=False)
_CANCELLED = Outcome("interrupted", started=False)

# Values of `toolDenialKind` that go before the text: the model that approves calls gave no verdict.
_NO_VERDICT = {"automode-unavailable", "automode-parsing-error"}
# Values of it that count only where the text is not known.
_STOPS = {"interrupted": INTERRUPTED, "cancelled": _CANCELLED}

# Each is matched at the start of an error's text.
_ERRORS = {
    r"(?:PreToolUse|PermissionRequest):\S+ hook (?:blocking )?error|\S+ operation blocked by hook"
    r"|Hook PreToolUse:\S+ denied": BY_HOOK,
    r"The user doesn't want to (?:proceed|take this action)|The agent proposed a plan|User rejected": Outcome(
        "refused", "person", started=False
    ),
    r"Permission to use|Permission for this (?:action|tool use) (?:was|has been) denied|Blocked:"
    r"|[\w ]{1,30} (?:to|in|from) [^\n]{1,500}? was blocked": _BY_RULE,
    r"Claude requested permissions to|This (?:\w+ )?command (?:requires approval|contains multiple operations)"
    r"|Error checking permissions|Tool permission request failed"
    r"|[^\n]{1,100} is temporarily unavailable[^\n]{0,60}, so auto mode cannot determine": _NOT_APPROVED,
    r"(?:Exit code \d+\n)?(?:\[Request interrupted by user|Interrupted by user)": INTERRUPTED,
    r"Sibling tool call errored|Cancelled: parallel": _CANCELLED,
    r"InputValidationError|No such tool available": Outcome("failed", started=False),
}
_OUTCOMES = list(_ERRORS.values())
_ERROR = re.compile(rf"\s*(?:<tool_use_error>)?(?:Error: )?(?:{'|'.join(f'({pattern})' for pattern in _ERRORS)})")
_FIRST_WITH_EXIT_CODES = (2, 0, 37)
# From that version on, the runtime opens a failure of its own in one of these ways.
_RUNTIMES_ERROR = re.compile(
    r"\s*(?:Error: )?(?:<tool_use_error>|<error>|Exit code |Command |Shell |Working directory |spawn |E[A-Z]{3,}\b"
    r"|\w+Error\b|Cannot read prop|Error calling tool|Tool result missing)"
)
_NAMED_PROGRAM = re.compile(
    r"(?:<tool_use_error>)?(?:Error: )?(?:Blocked: (?:standalone )?(sleep)\b|(\S+) (?:to|in|from) .* was blocked"
    r"|.* The following parts? requires? approval: (\S+))"
)


def outcome_of_error(text: str, record: Record) -> Outcome:
    """Returns what became of a call whose result is flagged as an error."""
    if record.tool_call_ended == "stopped_during_run":
        return INTERRUPTED
    decision = record.permission_decision
    rejected = decision is not None and decision.decision == "reject"
    if decision and decision.source == "hook" and decision.decision != "accept":
        return BY_HOOK
    if record.tool_denial_kind in _NO_VERDICT:
        return _NOT_APPROVED
    if found := _ERROR.match(text):
        return _OUTCOMES[(found.lastindex or 1) - 1]
    if record.tool_denial_kind:  # Its other values show that a call was denied, but mislead about who denied it.
        return _STOPS.get(record.tool_denial_kind, _BY_RULE)
    return _BY_RULE if rejected else Outcome("failed")


def is_in_own_words(text: str, version: str | None) -> bool:
    """Returns whether the error of a command or an edit is not the runtime's own, but that of a hook."""
    release = tuple(map(int, re.findall(r"\d{1,9}", version or "")[:3]))
    return release >= _FIRST_WITH_EXIT_CODES and bool(text.strip()) and not _RUNTIMES_ERROR.match(text)


def refused_program(text: str) -> str | None:
    """Returns the program that a refusal names as its reason, which need not be the line's first."""
    named = _NAMED_PROGRAM.match(text[:1000])
    return next(filter(PROGRAMS.__contains__, named.groups()), None) if named else None
