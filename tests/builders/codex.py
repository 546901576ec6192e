"""The demo's builder of Codex rollouts, with what only tests need."""

import copy
from typing import Self

from agent_debrief.demo import codex
from agent_debrief.demo.builder import Record

_API_ERRORS: dict[str, tuple[str | Record, str]] = {
    "usage_limit": ("usage_limit_exceeded", "The usage limit is reached."),
    "rate_limit": ({"response_too_many_failed_attempts": {"http_status_code": 429}}, "Too many attempts."),
    "overloaded": ("server_overloaded", "The model is busy."),
    "server_error": ("internal_server_error", "The server failed."),
    "auth": ("unauthorized", "Sign in again."),
    "billing": ("usage_limit_exceeded", "Quota exceeded."),
    "context_too_long": ("context_window_exceeded", "The thread is too long."),
    "network": ({"response_stream_disconnected": {"http_status_code": None}}, "The stream broke off."),
    "other": ("bad_request", "The request is not valid."),
}


class CodexBuilder(codex.CodexBuilder):
    def api_failure(self, kind: str = "overloaded") -> None:
        """Ends the turn on an API error of this kind, such as `usage_limit`."""
        code, message = _API_ERRORS[kind]
        error: Record = {"message": message, "codex_error_info": code}
        if not self.paginated:
            self.add("event_msg", type="error", **error)
        self.add("event_msg", type="task_complete", **({"error": error} if self.paginated else {}))

    def fork(self, name: str = "fork") -> Self:
        """A legacy fork copies this thread's records under new timestamps; a paginated one only its totals."""
        child = self._relative(name)
        child.meta["forked_from_id"], child.total = self.session_id, self.total.copy()
        for record in [] if self.paginated else copy.deepcopy(self.records):
            child.records.append({**record, "timestamp": child.records[0]["timestamp"]})
        return child

    def sequel(self) -> Self:
        """Returns a builder for a new file in which this thread goes on, as it may once it is resumed."""
        self.wait(seconds=1)
        sequel = copy.copy(self)
        sequel.name, sequel.records, sequel.total = f"{self.name}/sequel", [], self.total.copy()
        name = f"rollout-{self.now:%Y-%m-%dT%H-%M-%S}-{self.session_id}_{sequel._time_ordered_id()}.jsonl"
        sequel.path = self.root / f"{self.now:%Y/%m/%d}" / name
        sequel.meta = sequel.add("session_meta", **self.meta | {"history_base": {"thread_id": self.session_id}})
        return sequel
