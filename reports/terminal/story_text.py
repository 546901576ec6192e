"""A session's story, for the terminal."""

from rich.text import Text

from agent_debrief.queries.results import Session
from agent_debrief.reports import session_words, story_words, words
from agent_debrief.reports.story import Evidence, Place, QuotedCall, Story
from agent_debrief.reports.terminal.analysis_text import finding_line
from agent_debrief.reports.terminal.layout import Terminal

_FILES_SHOWN = 8


def show_story(terminal: Terminal, story: Story, zone: str) -> None:
    session = story.session
    terminal.heading(story_words.title(story))
    terminal.line(story_words.whereabouts(story))
    terminal.line(session_words.describe_extent(session, zone))
    terminal.line(story_words.totals(session))
    terminal.path(words.place(session.path, None) if session.path else words.plain(session.session_id), indent=2)
    if story.missing_text:
        terminal.line(story.missing_text, style="yellow")
    if story.at:
        _show_place(terminal, session, story.at)
        return
    _show_facts(terminal, story)
    terminal.heading("Findings")
    for evidence in story.findings:
        _show_evidence(terminal, session, evidence)
    if not story.findings:
        terminal.line("None.")
    _show_turns(terminal, story)
    terminal.note("--at LINE shows more of one call. `debrief analyze` says where the money and the time went.")


def _show_facts(terminal: Terminal, story: Story) -> None:
    if story.first_prompt:
        terminal.heading("First prompt")
        terminal.line(story.first_prompt)
    if files := story.files_changed:
        more = f", and {len(files) - _FILES_SHOWN:,} more" if len(files) > _FILES_SHOWN else ""
        terminal.heading(f"{words.counted(len(files), 'file')} changed")
        terminal.line(", ".join(map(words.plain, files[:_FILES_SHOWN])) + more)
    for address in story.session.pull_requests or ():
        terminal.path(words.plain(address), indent=2)
    if story.resume_command:
        terminal.heading("To resume it")
        terminal.path(words.plain(story.resume_command), indent=2)


def _show_turns(terminal: Terminal, story: Story) -> None:
    terminal.heading("Turns")
    figures = [f"{header}>" for header in story_words.TURN_HEADERS]
    terminal.table(
        ["Line>", "Started", *figures, "Prompt~"],
        (
            [
                str(turn.line_number or ""),
                words.minute(turn.started_at).partition("-")[2],
                *story_words.turn_figures(story.session, turn),
                story_words.prompt(turn),
            ]
            for turn in story.turns
        ),
        indent=2,
        spare=["Lines>", "Failed>", "Calls>"],
    )
    terminal.line(story_words.turns_note(story), style="dim")


def _show_evidence(terminal: Terminal, session: Session, evidence: Evidence) -> None:
    terminal.line(finding_line(evidence.finding))
    terminal.path(session_words.describe_place(evidence.finding, session))
    for number, call in enumerate(evidence.calls):
        if evidence.calls_left_out and number == len(evidence.calls) // 2:
            terminal.line(f"({words.counted(evidence.calls_left_out, 'more call')})", style="dim", indent=4)
        _show_call(terminal, session, call, evidence.calls[number - 1] if number else None)


def _show_place(terminal: Terminal, session: Session, place: Place) -> None:
    terminal.heading(words.place(place.path, place.line_number))
    for sentence in story_words.request(place):
        terminal.line(sentence)
    if nearness := story_words.nearness(place):
        terminal.line(nearness, style="yellow")
    if place.turn:
        terminal.line(f"In turn {place.turn.number}{f': {place.turn.prompt}' if place.turn.prompt else ''}")
    for call in filter(None, (place.before, place.call, place.after)):
        _show_call(terminal, session, call, pointer="> " if call is place.call else "  ")


def _show_call(
    terminal: Terminal, session: Session, call: QuotedCall, earlier: QuotedCall | None = None, pointer: str = "  "
) -> None:
    """What a call has in common with the `earlier` one is not said again."""
    spot = (f"{pointer}{words.plain(story_words.spot(session, call.path, call.line_number))} ", "dim")
    outcome = (story_words.outcome(call), "red" if story_words.is_bad(call) else "green")
    terminal.line(Text.assemble(spot, (words.plain(call.tool), "bold"), ", ", outcome))
    if call.action and not (earlier and earlier.action == call.action):
        terminal.line(call.action, indent=6)
    for line in ["(the same lines)"] if earlier and call.output and earlier.output == call.output else call.output:
        terminal.line(f"| {line}", style="dim", indent=6)
