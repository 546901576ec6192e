"""Reviews and their summary, for the terminal."""

from collections.abc import Sequence
from datetime import tzinfo

from rich.text import Text

from agent_debrief.pipeline.reviews.cards import RATING_NAMES, Review
from agent_debrief.reports import review_words, words
from agent_debrief.reports.review_summary import ReviewSummary
from agent_debrief.reports.review_words import spaced
from agent_debrief.reports.terminal.layout import Terminal


def show_reviews(terminal: Terminal, reviews: Sequence[Review], zone: tzinfo) -> None:
    for review in reviews:
        verdict = ("done", "green") if review.completion == "yes" else ("not done", "red")
        terminal.heading(Text.assemble(words.plain(review.review_id), "  ", verdict))
        if review.task:
            terminal.line(words.plain(review.task))
        terminal.line(", ".join(f"{spaced(name)} {getattr(review.ratings, name)}" for name in RATING_NAMES))
        if review.gap_reasons:
            terminal.line(f"Fell short: {', '.join(map(spaced, review.gap_reasons))}")
        about = [words.minute(review.recorded_at.astimezone(zone)), *filter(None, [review.job_type])]
        if review.measurements:
            problems = ", ".join(map(spaced, review.measurements.problem_kinds))
            about.append(f"problems: {problems}" if problems else "no problem found")
        terminal.line(", ".join(map(words.plain, about)), style="dim")
    terminal.note(f"{words.counted(len(reviews), 'review')}. Times are in {zone}.")


def show_review_summary(terminal: Terminal, summary: ReviewSummary) -> None:
    for title, (headers, rows) in review_words.tables(summary).items():
        terminal.heading(title)
        names = [header.replace(" ", "\n") if header in review_words.RATING_HEADERS else header for header in headers]
        terminal.table([f"{names[0]}~", *(f"{name}>" for name in names[1:])], rows, indent=2)
    if summary.trials:
        terminal.line(review_words.trials(summary.trials))
    if summary.count and not summary.measured:
        terminal.line("No review is linked to a session that could be read.")
    terminal.note(review_words.caveats(summary) + (f" {words.COST_CAVEAT}" if summary.measured else ""))
