"""A session's story in sentences, the same in the terminal and on its page."""

from agent_debrief.queries.results import Session
from agent_debrief.reports import session_words, words
from agent_debrief.reports.spending_words import describe_miss
from agent_debrief.reports.story import Place, QuotedCall, Story, Turn


def title(story: Story) -> str:
    place = story.session.repository or story.session.project
    return story.title or (f"A session in {words.folder_name(place)}" if place else "A session")


def whereabouts(story: Story) -> str:
    session = story.session
    branches = f"on {words.listed(story.branches)}" if story.branches else None
    runtime = session_words.runtime(session)
    return " · ".join(words.plain(part) for part in (session.repository, branches, runtime, session.model) if part)


def outcome(call: QuotedCall) -> str:
    verdict = {"passed": "tests passed", "failed": "tests failed"}.get(call.test_outcome or "")
    cause = call.cause not in (None, "other", "test_failed") and str(call.cause).replace("_", " ")
    status = "failed" if call.cause else "no result" if call.status == "unknown" else call.status
    return f"{verdict or status}{f': {cause}' if cause else ''}"


def is_bad(call: QuotedCall) -> bool:
    return bool(call.cause) or call.status in ("failed", "refused") or call.test_outcome == "failed"


def spot(session: Session, path: str | None, line_number: int) -> str:
    """Returns what `--at` takes for a place: its line, and outside the main agent's file also that file's name."""
    return words.spot(None if path == session.path else path, line_number)


def prompt(turn: Turn) -> str:
    return turn.prompt or ("" if turn.number else "(before the first prompt)")


def turn_figures(session: Session, turn: Turn) -> list[str]:
    """Returns the cells under `TURN_HEADERS`."""
    return [
        words.UNKNOWN if turn.seconds is None else words.span(turn.seconds),
        words.dollars(turn.cost_usd, lower_bound=session.cost_source == "partial"),
        *(f"{count:,}" for count in (turn.calls, turn.failures, turn.lines)),
    ]


TURN_HEADERS = ["Time", "Cost", "Calls", "Failed", "Lines"]


def turns_note(story: Story) -> str:
    beyond = (story.session.cost_usd or 0) - sum(turn.cost_usd or 0 for turn in story.turns)
    rest = f" The runtime's own total differs from theirs by {words.dollars(beyond)}." if abs(beyond) >= 0.005 else ""
    return f"A turn's time is the model's and the tools'; its cost includes its subagents.{rest}"


def totals(session: Session) -> str:
    active = session.active_seconds
    parts = [
        session.cost_usd is not None and session_words.cost(session),
        active is not None and f"{words.span(active)} active",
        words.counted(session.tool_calls, "call"),
        session.lines_added is not None and f"+{session.lines_added:,} -{session.lines_removed:,} lines",
        f"tests {words.ending(session.ended_green, session.test_runs)}",
        session.reward is not None and f"reward {session.reward:g}",
    ]
    return " · ".join(part for part in parts if part)


def request(place: Place) -> list[str]:
    """Returns what the request at a place carried and cost, and whether it missed the cache."""
    if not (made := place.request):
        return []
    cost = "" if made.cost_usd is None else f", and cost {words.dollars(made.cost_usd)}"
    sentences = [f"The request here had a context of {made.context_tokens:,} tokens{cost}."]
    return sentences + ([f"It missed the cache: {describe_miss(made.cache_miss)}."] if made.cache_miss else [])


def nearness(place: Place) -> str:
    if not place.call or place.call.line_number == place.line_number:
        return ""
    return f"No call starts on line {place.line_number}; the nearest is on line {place.call.line_number}."
