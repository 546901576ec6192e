"""Where one session's money and time went, in sentences."""

from collections.abc import Iterator
from typing import NamedTuple

from agent_debrief.core import words
from agent_debrief.pipeline.changes.places import COMPACT_AT_TOKENS
from agent_debrief.queries.questions.analysis import Analysis
from agent_debrief.queries.questions.sessions import Session
from agent_debrief.queries.questions.spending import CacheMiss, LargeResult, SlowCommand, Spending
from agent_debrief.reports.sessions.text import SessionText

CAVEAT = (
    f"{words.COST_CAVEAT} Cache misses, the opening context, long requests and large results are parts of the cost,"
    " and overlap."
)
_BARS = "▁▂▃▄▅▆▇█"
_REASONS = {
    "expired": "the cache had expired",
    "model_changed": "the model changed",
    "prefix_changed": "the prefix changed",
}


class Line(NamedTuple):
    text: str
    about: CacheMiss | LargeResult | SlowCommand | None = None  # If so, it is a detail of the line before it.
    bars: str = ""  # Stands before the text, where there is no chart.


def sections(analysis: Analysis) -> dict[str, list[Line]]:
    """Returns the lines under each title."""
    parts = {"Cost": _cost, "Context": _context, "Time": _time}
    return {
        title: list(part(analysis.session, analysis.spending)) for title, part in parts.items() if analysis.spending
    }


def describe_miss(miss: CacheMiss) -> str:
    pause = f" after {words.span(miss.pause_seconds)}" if miss.reason == "expired" else ""
    return words.joined(
        ", ",
        f"{words.dollars(miss.cost_usd)} for {words.compact(miss.tokens)} tokens, as {_REASONS[miss.reason]}{pause}",
        miss.follows and miss.reason != "expired" and f"right after {words.spaced(miss.follows)}",
        miss.detail and f"recorded as {words.spaced(miss.detail)}",
    )


def _cost(session: Session, spending: Spending) -> Iterator[Line]:
    kinds = [
        f"{each.kind} {words.dollars(each.cost_usd)}"
        + (f" ({words.compact(each.tokens)} tokens)" if each.tokens else "")
        for each in spending.by_kind
    ]
    if kinds:
        yield Line(f"By kind: {', '.join(kinds)}")
    if spending.subagents_usd is not None:
        yield Line(f"Subagents: {SessionText(session).dollars(spending.subagents_usd)} of it")
    if spending.cache_misses:
        extra = spending.cache_miss_usd is not None and f"{words.dollars(spending.cache_miss_usd)} more than reads"
        yield Line(words.joined(", ", f"Cache misses: {spending.cache_misses:,}", extra))
        yield from (Line(describe_miss(miss), miss) for miss in spending.largest_misses)


def _context(session: Session, spending: Spending) -> Iterator[Line]:
    if not spending.context_growth or not (peak := session.peak_context_tokens):
        return
    bars = "".join(_BARS[min(len(_BARS) * tokens // peak, len(_BARS) - 1)] for tokens in spending.context_growth)
    mean, requests = words.compact(spending.mean_context_tokens or 0), words.counted(spending.requests, "request")
    compactions = f"; {words.counted(session.compactions, 'compaction')}" if session.compactions else ""
    yield Line(f"{mean} tokens on average over {requests}, {words.compact(peak)} at the peak{compactions}", bars=bars)
    if session.opening_tokens:
        carried = f", about {words.dollars(spending.opening_usd)} to re-read" if spending.opening_usd else ""
        parts = ", ".join(f"{name} {words.compact(tokens)}" for name, tokens in spending.opening_parts.items())
        yield Line(f"Opening: {words.compact(session.opening_tokens)} tokens{parts and f' ({parts})'}{carried}")
    if spending.long_requests:
        long = words.counted(spending.long_requests, "request")
        yield Line(f"Over {COMPACT_AT_TOKENS:,} tokens: {long}, {words.dollars(spending.long_requests_usd)}")
    if spending.largest_results:
        yield Line("Largest results:")
    for result in spending.largest_results:
        size = f"{result.result_bytes / 1000:,.0f} kB from {result.program or result.tool}"
        cost = f", about {words.dollars(result.cost_usd)}" if result.cost_usd else ""
        yield Line(f"{size}, carried through {words.counted(result.later_requests, 'request')}{cost}", result)


def _time(session: Session, spending: Spending) -> Iterator[Line]:
    parts = {
        "Model": session.model_seconds,
        "tools": session.tool_seconds,
        "waiting for the person": session.person_seconds,
    }
    if known := [f"{name} {words.span(seconds)}" for name, seconds in parts.items() if seconds is not None]:
        approvals = spending.approval_seconds and f"(about {words.span(spending.approval_seconds)} of it for approvals)"
        yield Line(words.joined(" ", ", ".join(known), approvals))
    if spending.slowest_commands:
        yield Line("Slowest commands, which may include time waiting for approval:")
    for command in spending.slowest_commands:
        yield Line(f"{words.span(command.seconds)} for {command.program or command.tool}", command)
