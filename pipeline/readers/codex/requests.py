"""Makes requests of Codex's token records. Input there includes the cached tokens; here it does not."""

from agent_debrief.pipeline import ids
from agent_debrief.pipeline.readers.codex.rollout_format import Payload, Usage
from agent_debrief.pipeline.readers.recorder import Recorder, name_or


class Requests:
    def __init__(self, recorder: Recorder) -> None:
        self.model: str | None = None
        self.service_tier: str | None = None
        self._recorder = recorder
        self._total = Usage()
        self._ids: set[str] = set()
        self._has_records = False
        self._last_counted: Usage | None = None
        self._last_inherited: Usage | None = None

    def add_record(self, payload: Payload, thread_id: str, line: int, at: int | None, is_own: bool) -> None:
        """Takes in a `token_usage_record`. From the first on, the running counts only repeat these."""
        if not payload.usage:
            return
        if not is_own:
            self._last_inherited = payload.usage
            return
        is_first, self._has_records = not self._has_records, True
        if is_first and payload.usage == self._last_counted:  # Its count came before it.
            return
        request_id = payload.response_id or f"{payload.turn_id}:{at}"
        if not ids.is_random(request_id):  # Other threads, and this one's other responses, may have it too.
            request_id = f"{thread_id}:{at}:{request_id}"
        self._add(request_id, payload.usage, payload.model, line, at)

    def add_count(self, payload: Payload, thread_id: str, line: int, at: int | None, is_own: bool) -> None:
        """Takes in a `token_count`, which is written again whenever anything else about it changes."""
        if not payload.info or payload.info.total_token_usage == self._total:
            return
        before, total = self._total, payload.info.total_token_usage or self._total
        self._total = total
        usage = payload.info.last_token_usage or Usage(
            *(max(getattr(total, name) - getattr(before, name), 0) for name in Usage.__struct_fields__)
        )
        inherited, self._last_inherited = self._last_inherited, None
        if is_own and not self._has_records and usage != inherited:
            self._last_counted = usage
            self._add(f"{thread_id}:{at}:{total.input_tokens + total.output_tokens}", usage, None, line, at)

    def _add(self, request_id: str, usage: Usage, model: str | None, line: int, at: int | None) -> None:
        if request_id in self._ids or not (usage.input_tokens or usage.output_tokens):
            return
        self._ids.add(request_id)
        speed = "standard" if self.service_tier in (None, "default", "auto") else name_or(self.service_tier, "standard")
        self._recorder.request(request_id, line, at, model or self.model, usage.tokens).speed = speed
