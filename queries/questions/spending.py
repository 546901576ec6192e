"""Where one session's money and time went, as typed records. Their fields are keys of `analyze --json`."""

from msgspec import Struct

from agent_debrief.pipeline.sharing import Private, Public, Tool


class KindOfSpend(Struct, frozen=True):
    kind: Public
    tokens: int
    cost_usd: float | None


class _Placed(Struct, frozen=True):
    path: Private | None
    line_number: int


class CacheMiss(_Placed, frozen=True):
    reason: Public
    tokens: int
    cost_usd: float | None
    pause_seconds: float | None
    detail: Public | None = None  # The reason that the runtime recorded.
    follows: Public | None = None  # What came just before.


class LargeResult(_Placed, frozen=True):
    tool: Tool
    program: Private | None
    result_bytes: int
    later_requests: int
    cost_usd: float | None  # An estimate.


class SlowCommand(_Placed, frozen=True):
    tool: Tool
    program: Private | None
    seconds: float


class Spending(Struct, frozen=True):
    """`by_kind` adds up to the session's cost. The other amounts are parts of that, and overlap."""

    by_kind: list[KindOfSpend]
    subagents_usd: float | None
    cache_misses: int
    cache_miss_usd: float | None
    largest_misses: list[CacheMiss]
    largest_results: list[LargeResult]
    slowest_commands: list[SlowCommand]
    # The rest is the main agent's alone.
    requests: int
    mean_context_tokens: int | None
    context_growth: list[int]  # The context after each twentieth of the requests.
    opening_usd: float | None  # An estimate of reading the first request's context again with each later one.
    long_requests: int  # Those of over 200,000 tokens.
    long_requests_usd: float | None
    approval_seconds: float | None
    opening_parts: dict[Public, int] = {}  # The tokens of those that the runtime recorded, at four bytes each.
