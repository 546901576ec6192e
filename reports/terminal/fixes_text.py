"""Fixes, for the terminal."""

from rich.text import Text

from agent_debrief.reports import fix_words, words
from agent_debrief.reports.fixes import Fixes
from agent_debrief.reports.terminal.layout import Terminal


def show_fixes(terminal: Terminal, found: Fixes) -> None:
    places = fix_words.places(found)
    terminal.heading(fix_words.headline(found))
    for number, fix in enumerate(found.fixes, 1):
        new = ("  new" if fix.trend == "new" else "", "yellow")
        terminal.heading(Text.assemble(f"{number}. {words.plain(fix.title)}", new))
        evidence = f"{places[fix.repository]}: {fix.evidence} {fix.cost or ''}"
        terminal.line(words.plain(evidence), indent=3)
        if fix.also_in:
            terminal.line(f"Also in {fix_words.also_in(fix, places)}.", style="dim", indent=3)
        terminal.line(Text.assemble(("Change: ", "bold green"), words.plain(fix.change)), indent=3)
        for example in fix.examples:
            place = words.place(example.path, example.line_number)
            terminal.path(place if example.path else f"{words.plain(example.session_id)}, {place}", indent=3)
    if found.mended:
        terminal.heading("Resolved")
    for fix in found.mended:
        terminal.line(words.plain(fix.title), style="green")
        terminal.line(words.plain(f"{places[fix.repository]}: {fix.evidence}"), indent=4)
    terminal.note(fix_words.remarks(found))
