"""Where one session's money and time went, in sentences: the same in the terminal and in Markdown."""

from typing import NamedTuple

from agent_debrief.queries.results import Session
from agent_debrief.queries.spending import CacheMiss, LargeResult, SlowCommand, Spending
from agent_debrief.reports import words
from agent_debrief.reports.session_words import is_lower_bound

OVERLAP = "Cache misses, the opening context, long requests and large results are parts of the cost, and overlap."
_BARS = "▁▂▃▄▅▆▇█"
_REASONS = {
    "expired": "the cache had expired",
    "model_changed": "the model changed",
    "prefix_changed": "the prefix changed",
}


class Line(NamedTuple):
    text: str
    about: CacheMiss | LargeResult | SlowCommand | None = None  # If so, it is a detail of the line before it.

    @property
    def place(self) -> str | None:
        return words.place(self.about.path, self.about.line_number) if self.about else None


def cost_lines(session: Session, spending: Spending) -> list[Line]:
    def dollars(amount: float | None) -> str:
        return words.dollars(amount, lower_bound=is_lower_bound(session))

    kinds = [
        f"{each.kind} {words.dollars(each.cost_usd)}"
        + (f" ({words.compact(each.tokens)} tokens)" if each.tokens else "")
        for each in spending.by_kind
    ]
    lines = [Line(f"By kind: {', '.join(kinds)}")] if kinds else []
    if spending.subagents_usd is not None:
        lines.append(Line(f"Subagents: {dollars(spending.subagents_usd)} of it"))
    if spending.cache_misses:
        extra = (
            f", {words.dollars(spending.cache_miss_usd)} more than reads" if spending.cache_miss_usd is not None else ""
        )
        lines += [Line(f"Cache misses: {spending.cache_misses:,}{extra}"), *map(_miss, spending.largest_misses)]
    return lines


def context_lines(session: Session, spending: Spending) -> list[Line]:
    if not spending.context_growth or not (peak := session.peak_context_tokens):
        return []
    bars = "".join(_BARS[min(len(_BARS) * tokens // peak, len(_BARS) - 1)] for tokens in spending.context_growth)
    mean, requests = words.compact(spending.mean_context_tokens or 0), words.counted(spending.requests, "request")
    compactions = f"; {words.counted(session.compactions, 'compaction')}" if session.compactions else ""
    lines = [Line(f"{bars} {mean} tokens on average over {requests}, {words.compact(peak)} at the peak{compactions}")]
    if session.opening_tokens:
        carried = f", about {words.dollars(spending.opening_usd)} to re-read" if spending.opening_usd else ""
        lines.append(Line(f"Opening: {words.compact(session.opening_tokens)} tokens{carried}"))
    if spending.long_requests:
        long = words.counted(spending.long_requests, "request")
        lines.append(Line(f"Over 200,000 tokens: {long}, {words.dollars(spending.long_requests_usd)}"))
    if spending.largest_results:
        lines += [Line("Largest results:"), *map(_result, spending.largest_results)]
    return lines


def time_lines(session: Session, spending: Spending) -> list[Line]:
    parts = {
        "Model": session.model_seconds,
        "tools": session.tool_seconds,
        "waiting for the person": session.person_seconds,
    }
    known = [f"{name} {words.span(seconds)}" for name, seconds in parts.items() if seconds is not None]
    approvals = f" (about {words.span(spending.approval_seconds or 0)} of it for approvals)"
    lines = [Line(", ".join(known) + (approvals if spending.approval_seconds else ""))] if known else []
    if spending.slowest_commands:
        lines += [
            Line("Slowest commands, which may include time waiting for approval:"),
            *map(_command, spending.slowest_commands),
        ]
    return lines


def describe_miss(miss: CacheMiss) -> str:
    pause = f" after {words.span(miss.pause_seconds or 0)}" if miss.reason == "expired" else ""
    return f"{words.dollars(miss.cost_usd)} for {words.compact(miss.tokens)} tokens, as {_REASONS[miss.reason]}{pause}"


def _miss(miss: CacheMiss) -> Line:
    return Line(describe_miss(miss), miss)


def _result(result: LargeResult) -> Line:
    cost = f", about {words.dollars(result.cost_usd)}" if result.cost_usd else ""
    carried = f"carried through {words.counted(result.later_requests, 'request')}{cost}"
    text = f"{result.result_bytes / 1000:,.0f} kB from {words.plain(result.program or result.tool)}, {carried}"
    return Line(text, result)


def _command(command: SlowCommand) -> Line:
    text = f"{words.span(command.seconds)} for {words.plain(command.program or command.tool)}"
    return Line(text, command)
