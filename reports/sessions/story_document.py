"""A session's story in words, for the terminal and for its page."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from agent_debrief.core import words
from agent_debrief.reports.render.document import (
    Document,
    Heading,
    Items,
    Note,
    Paragraph,
    Span,
    Table,
    Text,
)
from agent_debrief.reports.sessions.spending import describe_miss
from agent_debrief.reports.sessions.story import Evidence, QuotedCall, Story, Turn
from agent_debrief.reports.sessions.text import SessionText, finding_line

_FILES_SHOWN = 8
_EVENTS = {
    "hook_failure": "A hook failed",
    "hook_run": "Hooks ran",
    "listing": "The runtime added to the context",
    "api_failure": "A request to the model failed",
    "compaction": "The context was compacted",
    "clearing": "Earlier context was cleared",
    "interruption": "The person interrupted the agent",
    "instructions_cut": "The instructions were cut short",
}


class StoryText(NamedTuple):
    story: Story

    @property
    def figures(self) -> SessionText:
        return SessionText(self.story.session)

    @property
    def title(self) -> str:
        place = self.story.session.repository or self.story.session.project
        return self.story.title or words.joined(" in ", "A session", place and (place.rpartition("/")[2] or place))

    @property
    def whereabouts(self) -> str:
        session, branches = self.story.session, self.story.branches
        return words.joined(
            " · ", session.repository, branches and f"on {words.listed(branches)}", self.figures.runtime, session.model
        )

    @property
    def turns_note(self) -> str:
        beyond = (self.story.session.cost_usd or 0) - sum(turn.cost_usd or 0 for turn in self.story.turns)
        rest = (
            f" The runtime's own total differs from theirs by {words.dollars(beyond)}." if abs(beyond) >= 0.005 else ""
        )
        return f"A turn's time is the model's and the tools'; its cost includes its subagents.{rest}"

    @property
    def request(self) -> str:
        """What the request at the chosen place carried and cost, and whether it missed the cache."""
        if not (made := self.story.at and self.story.at.request):
            return ""
        cost = "" if made.cost_usd is None else f", and cost {words.dollars(made.cost_usd)}"
        miss = f" It missed the cache: {describe_miss(made.cache_miss)}." if made.cache_miss else ""
        return f"The request here had a context of {made.context_tokens:,} tokens{cost}.{miss}"

    @property
    def event(self) -> str:
        if not (event := self.story.at and self.story.at.event):
            return ""
        return words.joined(" ", _EVENTS[event.kind], "here", event.detail and f"({words.spaced(event.detail)})") + "."

    @property
    def nearness(self) -> str:
        if not ((at := self.story.at) and at.call):
            return ""
        if at.call.line_number == at.line_number:
            return f"It holds {len(at.other_calls) + 1} calls; any that failed come first." if at.other_calls else ""
        return f"No call starts on line {at.line_number}; the nearest is on line {at.call.line_number}."

    def spot(self, path: str | None, line_number: int) -> str:
        """Returns what `--at` takes for a place: its line, and outside the main agent's file also that file's name."""
        return words.spot(None if path == self.story.session.path else path, line_number)

    def cost_of(self, turn: Turn) -> str:
        return words.dollars(turn.cost_usd, lower_bound=self.story.session.cost_source == "partial")

    def prompt_of(self, turn: Turn) -> str:
        return turn.prompt or ("" if turn.number else "(before the first prompt)")


def document(story: Story, zone: str, is_whole: bool = False) -> Document:
    text, session = StoryText(story), story.session
    totals = words.joined(
        " · ",
        session.cost_usd is not None and text.figures.cost,
        session.active_seconds is not None and f"{words.span(session.active_seconds)} active",
        words.counted(session.tool_calls, "call"),
        session.lines_added is not None and f"+{session.lines_added:,} -{session.lines_removed:,} lines",
        f"tests {text.figures.ending.text}",
        session.reward is not None and f"reward {session.reward:g}",
    )
    yield Heading(text.title)
    yield Items(
        [text.whereabouts, text.figures.extent(zone), totals, Span(session.path or session.session_id, "verbatim")]
    )
    yield Paragraph(Span(story.missing_text or "", "warning"))
    if at := story.at:
        turn = words.joined(": ", f"In turn {at.turn.number}", at.turn.prompt) if at.turn else ""
        yield Heading(words.place(at.path, at.line_number))
        yield Items([text.request, Span(text.nearness, "warning"), turn])
        if at.event:
            yield Items([Span(text.event, "strong"), _quote(at.event.command, at.event.output)])
        for call in at.calls:
            pointer = "  " if call is at.before or call is at.after else "> "
            shown = replace(call, output=call.whole_output) if is_whole and call.whole_output else call
            yield Items(_call(text, shown, pointer=pointer))
        if not is_whole and any(call.whole_output for call in at.calls):
            yield Note("--whole shows more of the output.")
    else:
        yield from _whole(story, text)


def _whole(story: Story, text: StoryText) -> Document:
    if story.first_prompt:
        yield from (Heading("First prompt"), Paragraph(story.first_prompt))
    if files := story.files_changed:
        more = len(files) > _FILES_SHOWN and f"and {len(files) - _FILES_SHOWN:,} more"
        yield Heading(f"{words.counted(len(files), 'file')} changed")
        yield Paragraph(words.joined(", ", *files[:_FILES_SHOWN], more))
    yield Items([Span(address, "verbatim") for address in story.session.pull_requests or ()])
    if story.resume_command:
        yield from (Heading("To resume it"), Paragraph(Span(story.resume_command, "verbatim")))
    yield Heading("Findings")
    for evidence in story.findings:
        place = Span(text.figures.place_of(evidence.finding), "verbatim")
        yield Items([finding_line(evidence.finding), Items([place, *_evidence(text, evidence)])])
    yield Paragraph("" if story.findings else "None.")
    yield Heading("Turns")
    rows = [
        [
            str(turn.line_number or ""),
            words.minute(turn.started_at).partition("-")[2],
            words.span(turn.seconds),
            text.cost_of(turn),
            *map(words.number, (turn.calls, turn.failures, turn.lines)),
            text.prompt_of(turn),
        ]
        for turn in story.turns
    ]
    headers = ["Line", "Started", "Time", "Cost", "Calls", "Failed", "Lines", "Prompt"]
    yield Table(headers, rows, names=["Line", "Started"], prose=["Prompt"], spare=["Lines", "Failed", "Calls"])
    yield Paragraph(Span(text.turns_note, "quiet"))
    yield Note("--at LINE shows more of one call. `debrief analyze` says where the money and the time went.")


def _evidence(text: StoryText, evidence: Evidence) -> Iterator[Text | Items]:
    for number, call in enumerate(evidence.calls):
        if evidence.calls_left_out and number == len(evidence.calls) // 2:
            yield Span(f"({words.counted(evidence.calls_left_out, 'more call')})", "quiet")
        yield from _call(text, call, evidence.calls[number - 1] if number else None)


def _call(
    text: StoryText, call: QuotedCall, earlier: QuotedCall | None = None, pointer: str = ""
) -> list[Text | Items]:
    """What a call has in common with the `earlier` one is not said again."""
    spot = Span(f"{pointer}{text.spot(call.path, call.line_number)} ", "quiet")
    action = "" if earlier and earlier.action == call.action else call.action
    output = ["(the same lines)"] if earlier and call.output and earlier.output == call.output else call.output
    return [
        [spot, Span(call.tool, "strong"), ", ", Span(call.outcome, "bad" if call.is_bad else "good")],
        _quote(action, output),
    ]


def _quote(action: str, output: list[str]) -> Items:
    return Items([action, *(Span(f"| {line}", "quiet") for line in output)])
