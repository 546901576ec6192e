"""Tells what a person typed from what the runtime wrote in the person's place."""

import re

_REMINDERS = re.compile(r"(?>(?:\s*+<system-reminder>.*?</system-reminder>)*)", re.DOTALL)
_PLAN = re.compile(r"\s*Implement the following plan:?\s*(.+)", re.DOTALL)
_NOT_TYPED = re.compile(
    r"\s*(?:$|<(?:local-command-|bash-|task-notification>|system-reminder>|ci-monitor-event>"
    r"|(?:teammate|cross-session|agent)-message|user-prompt-submit-hook>|ide_\w+>(?s:.*)</ide_\w+>\s*$)"
    r"|\[Request interrupted|Implement the following plan|Operation stopped by hook|Stop hook feedback:"
    r"|Caveat: The messages below|This session is being continued from"
    r"|(?:Another Claude|A peer) session sent a message[^\n]{0,40}:\s*\n)"
)


def without_reminders(text: str) -> str:
    """Returns a message without the reminders that the runtime put before it."""
    return text[found.end() :] if (found := _REMINDERS.match(text)) else text


def plan_in(text: str) -> str | None:
    """Returns the plan, if this is the message with which the runtime hands over one that the person approved."""
    return found[1] if (found := _PLAN.match(without_reminders(text))) else None


def is_typed(text: str) -> bool:
    """Returns whether a message, without its reminders, came from a person."""
    return not _NOT_TYPED.match(text)
