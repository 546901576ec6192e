"""Makes events of the errors on which Codex gave up a turn."""

import re
from typing import Any

from agent_debrief.pipeline.readers.api_errors import kind_of_api_error
from agent_debrief.pipeline.readers.recorder import Recorder
from agent_debrief.pipeline.schema import Event

# Codex has words of its own: "high demand" is its text for a server error, and "quota exceeded" for spent credit.
_KINDS_BY_CODE = {
    "usage_limit_exceeded": "usage_limit",
    "session_budget_exceeded": "usage_limit",
    "rate_limit_exceeded": "rate_limit",
    "server_overloaded": "overloaded",
    "internal_server_error": "server_error",
    "unauthorized": "auth",
    "context_window_exceeded": "context_too_long",
}
# For errors without a telling code. The first that matches decides.
_KINDS_BY_WORDS = {
    "usage_limit": r"usage limit",
    "billing": r"quota exceeded|exceeded your current quota|insufficient_quota|out of credits",
    "context_too_long": r"context (?:window|length)",
    "rate_limit": r"rate limit",
    "overloaded": r"overloaded|at capacity",
    "server_error": r"high demand|internal server error",
    "auth": r"unauthorized|access token|api key",
    "network": r"stream disconnected|connection (?:failed|reset|refused)|error sending request|timed out",
}
_CONNECTION_CODES = {"http_connection_failed", "response_stream_connection_failed", "response_stream_disconnected"}
_LOCAL_CODES = {"thread_rollback_failed", "active_turn_not_steerable", "sandbox_error"}  # The API had no part in these.
_STATUS = re.compile(r"\bstatus:? ([45]\d\d)\b")


class ApiFailures:
    """Records at most one failure a turn, since a rollout may tell of it both in an event and at the turn's end."""

    def __init__(self, recorder: Recorder) -> None:
        self.is_in_turn = True  # Until a turn is seen to end.
        self._recorder = recorder
        self._ids: set[str] = set()

    def add(self, event_id: str, info: Any, message: Any, line: int, at: int | None) -> None:
        """Takes in an error. It ends the turn, unless it is none of the API's."""
        kind = _kind_of(info, message[:2000].lower() if isinstance(message, str) else "")
        if kind and self.is_in_turn and event_id not in self._ids:
            self.is_in_turn = False
            self._ids.add(event_id)
            self._recorder.events.append(Event(event_id, "api_failure", line, self._recorder.tick(at), kind))


def _kind_of(info: Any, message: str) -> str | None:
    """Returns the kind of API error, or None for another error. `info` is a code, or holds details under a code."""
    code, details = next(iter(info.items()), ("", None)) if isinstance(info, dict) else (str(info), None)
    if code in _LOCAL_CODES:
        return None
    worded = next((kind for kind, words in _KINDS_BY_WORDS.items() if re.search(words, message)), None)
    if code in _KINDS_BY_CODE:
        # An API key that has run out of credit gets the code of a plan's usage limit.
        return "billing" if worded == "billing" else _KINDS_BY_CODE[code]
    status = details.get("http_status_code") if isinstance(details, dict) else None
    if not isinstance(status, int):
        status = int(match[1]) if (match := _STATUS.search(message)) else 0
    if worded not in ("usage_limit", "billing") and (kind := kind_of_api_error(None, status, "")) != "other":
        return kind
    return worded or ("network" if code in _CONNECTION_CODES else "other")
