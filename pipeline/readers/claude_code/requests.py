"""Groups assistant lines into requests. One response spans several lines, and each repeats its usage."""

import re
from zlib import crc32

from msgspec import Struct

from agent_debrief.pipeline import ids
from agent_debrief.pipeline.prices import names_region
from agent_debrief.pipeline.readers.claude_code.transcript_format import (
    DIAGNOSTICS,
    ITERATIONS,
    Message,
    Record,
    Usage,
    id_of,
)
from agent_debrief.pipeline.readers.jsonl import NULL, decode_part
from agent_debrief.pipeline.readers.recorder import Recorder
from agent_debrief.pipeline.schema import Request

_REASON = re.compile(r"[a-z_]{1,40}")
_STANDARD_TIERS = {None, "", "standard", "default", "auto"}
_OTHER_TIERS = {"batch", "priority", "flex"}
# A response's first lines repeat the count from the start of its stream, which in real transcripts is under 90.
_ABOVE_ANY_OPENING_COUNT = 100
_FEWEST_TOKENS_OF_A_CALL = 30
_MOST_BYTES_PER_TOKEN = 8


class _Response(Struct, gc=False):
    row: Request
    checksum: int
    has_request_id: bool
    turn: int = 0  # How many user records had come before its latest line.
    ended: bool = False
    usage: Usage | None = None  # The latest that was taken.


class Requests:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._latest: dict[str, _Response] = {}
        self._known: dict[tuple[str, str | None], _Response] = {}  # By message id, and the request's or record's id.
        self._extras: dict[tuple[str, int], Request] = {}
        self._skill: object = None
        self.just_happened: str | None = None  # What the next request follows, if that may lose the cache.
        self.user_records = 0
        self.last_id: str | None = None

    def add(self, record: Record, message: Message, line: int, at: int | None) -> int:
        """Takes in an assistant line. Returns a checksum that tells its response from any other."""
        message_id = message.id or record.request_id or id_of(record, line)
        key = message_id, record.request_id or record.uuid or str(line)
        response = self._known.get(key)
        if response is None:
            response = self._latest.get(message_id)
            # Some gateways give every response the same id.
            if (
                response is None
                or (record.request_id and response.has_request_id)
                or self._is_another(response, message)
            ):
                response = self._latest[message_id] = self._start(message_id, record, message.model, line, at)
            response.turn, response.ended = self.user_records, message.stop_reason == "end_turn"
            self._known[key] = response
        row, usage = response.row, message.usage
        if len(message.diagnostics) > len(NULL) and (found := decode_part(DIAGNOSTICS, message.diagnostics)):
            row.miss_detail = (
                found.cache_miss_reason.type if _REASON.fullmatch(found.cache_miss_reason.type) else "other"
            )
        if usage and (usage.output_tokens or 0) >= row.output_tokens:
            if not row.is_output_final:
                row.is_output_final = _is_final(usage.output_tokens or 0, message, row)
            row.reported_usd = record.costUSD
            if usage != response.usage:
                response.usage = usage
                _fill(row, usage)
                # Nearly all are of the type `message`, and need no decoding.
                if b"_message" in (iterations := bytes(usage.iterations)) or b"compaction" in iterations:
                    self._add_iterations(row, decode_part(ITERATIONS, iterations) or [])
        return response.checksum

    def _start(self, message_id: str, record: Record, model: str | None, line: int, at: int | None) -> _Response:
        origin = crc32((record.uuid or f"{record.session_id}{at}{line}").encode())
        is_issued = record.request_id or re.match(r"msg_(?!\d+$)", message_id) or ids.is_random(message_id)
        reuses_id = message_id in self._latest or not is_issued
        row = Request(message_id, origin, reuses_id, line, at, model, branch=self._recorder.branch)
        row.is_regional = names_region(model or "") or None
        # A skill may switch the model, and switches it back when it ends.
        row.follows = self.just_happened or ("a_skill" if record.attribution_skill != self._skill else None)
        self.just_happened, self._skill = None, record.attribution_skill
        self._recorder.requests.append(row)
        self.last_id = message_id
        return _Response(row, origin if reuses_id else crc32(message_id.encode()), bool(record.request_id))

    def _is_another(self, known: _Response, message: Message) -> bool:
        """Returns whether a line without a request id begins a new response."""
        row, usage = known.row, message.usage
        before = (row.input_tokens, row.cache_read_tokens)
        if usage and any(before) and before != (usage.input_tokens or 0, usage.cache_read_input_tokens or 0):
            return True
        # Results may stand between the parallel calls of one response, but never before its text.
        blocks = message.content
        continues = not known.ended and isinstance(blocks, list) and bool(blocks) and blocks[0].type == "tool_use"
        return known.turn != self.user_records and not continues

    def _add_iterations(self, main: Request, iterations: list[Usage]) -> None:
        """Adds a request for each part of a response that is billed but left out of the response's own counts."""
        fallbacks = [usage for usage in iterations if usage.type == "fallback_message"]
        if fallbacks:
            main.model = fallbacks[-1].model or main.model  # The stream began under the first model's name.
        for index, usage in enumerate(iterations):
            was_declined = fallbacks and usage.type in ("message", "fallback_message") and usage is not fallbacks[-1]
            if usage.type == "advisor_message":
                request_id, model = f"{main.request_id}/advisor-{index}", usage.model
            elif usage.type == "compaction":
                request_id, model = f"{main.request_id}/{index}", usage.model or main.model
            # An attempt that was declined before any output is mostly free.
            elif was_declined and usage.output_tokens and usage.model != main.model:
                request_id, model = f"{main.request_id}/{index}", usage.model
            else:
                continue
            if (row := self._extras.get((request_id, main.origin))) is None:
                row = Request(request_id, main.origin, main.reuses_id, main.line_number, main.requested_at, model)
                row.branch, row.is_aside = main.branch, True
                self._extras[request_id, main.origin] = row
                self._recorder.requests.append(row)
            _fill(row, usage)
            row.is_output_final, row.is_regional = True, main.is_regional


def _is_final(tokens: int, message: Message, before: Request) -> bool | None:
    """Returns whether a line's output count is its response's final one, or None if that is not known.

    Many versions write no stop reason even beside a final count, so there the count itself has to show it.
    """
    if message.stop_reason or 0 < before.output_tokens < tokens or tokens >= _ABOVE_ANY_OPENING_COUNT:
        return True
    size = 0
    for block in () if isinstance(message.content, str) else message.content:
        size += max(len(block.text), len(block.thinking), len(block.input))
        if size > tokens * _MOST_BYTES_PER_TOKEN or (block.type == "tool_use" and tokens < _FEWEST_TOKENS_OF_A_CALL):
            return False
    return before.is_output_final


def _fill(row: Request, usage: Usage) -> None:
    row.input_tokens = usage.input_tokens or 0
    row.output_tokens = usage.output_tokens or 0
    row.cache_read_tokens = usage.cache_read_input_tokens or 0
    row.cache_write_tokens = usage.cache_creation_input_tokens or 0
    if usage.cache_creation:
        row.cache_write_1h_tokens = min(usage.cache_creation.ephemeral_1h_input_tokens or 0, row.cache_write_tokens)
    if usage.server_tool_use:
        row.web_searches = usage.server_tool_use.web_search_requests or 0
    if usage.speed == "fast":
        row.speed = "fast"
    elif usage.service_tier not in _STANDARD_TIERS:
        row.speed = usage.service_tier if usage.service_tier in _OTHER_TIERS else "other"
    if usage.inference_geo == "us":
        row.is_regional = True
