"""Fixes as Markdown, to paste into a ticket."""

from collections.abc import Iterator

from agent_debrief.reports import fix_words, markdown
from agent_debrief.reports.fixes import Fixes
from agent_debrief.reports.markdown import code, text, text_with_code


def render(found: Fixes) -> str:
    remarks = fix_words.remarks(found)
    return markdown.document([f"# {fix_words.headline(found)}", *lists(found, "##"), text(remarks)])


def lists(found: Fixes, heading: str, most: int | None = None) -> Iterator[str]:
    """Yields the blocks of the fixes and of those that were resolved, under headings with this mark."""
    places = fix_words.places(found)
    for number, fix in enumerate(found.fixes[:most], 1):
        yield f"{heading} {number}. {text_with_code(fix.title)}" + (" (new)" if fix.trend == "new" else "")
        # A ticket is read on other machines, so it names sessions, and no path of this one.
        sessions = ", ".join(f"{code(each.session_id)} (line {each.line_number})" for each in fix.examples)
        facts = {
            "Repository": text(places[fix.repository]),
            "Evidence": text(fix.evidence),
            "Also in": text(fix_words.also_in(fix, places)),
            "Cost": text(fix.cost or "Unknown."),
            "Change": text_with_code(fix.change),
            "Sessions to open": sessions,
        }
        yield "\n".join(f"- **{name}:** {value}" for name, value in facts.items() if value)
    if found.mended:
        yield f"{heading} Resolved"
        yield "\n".join(
            f"- {text_with_code(fix.title)} ({text(places[fix.repository])}). {text(fix.evidence)}"
            for fix in found.mended
        )
