"""Reviews and their summary in words, the same in the terminal, in reports and on the pages."""

from collections.abc import Sequence
from datetime import tzinfo

from msgspec.structs import astuple

from agent_debrief.core import words
from agent_debrief.pipeline.reviews.cards import RATING_NAMES, Measurements, Review
from agent_debrief.queries.questions.reviews import Completion, Measured, Outcome, ReviewSummary
from agent_debrief.reports.render.document import (
    Document,
    Heading,
    Items,
    Note,
    Paragraph,
    Span,
    Table,
    sentences,
)


class SummaryText:
    caveat = (
        "Ratings are the judgments of people on this computer. Intervals are 95%; a finding that goes with unfinished "
        "jobs need not be their cause."
    )
    trial_caveat = (
        "A trial passes with a reward of 1 or more. Intervals are 95%; a finding that goes with failed trials need not "
        "be their cause."
    )

    def __init__(self, summary: ReviewSummary) -> None:
        self.summary = summary

    @property
    def trials(self) -> str:
        if not (found := self.summary.trials):
            return ""
        passed = words.share(found.completed, found.count)
        return f"Of the trials with a reward, {passed} passed; the mean reward is {found.mean_reward:.3g}."

    @property
    def headline(self) -> str:
        done = words.share(self.summary.completed, self.summary.count)
        return words.joined(
            " ", self.summary.count and f"Of the jobs that people reviewed, {done} got done.", self.trials
        )

    def by_job_type(self) -> Document:
        summary = self.summary
        groups = [*((each.job_type or "unknown", each) for each in summary.by_job_type), ("Total", summary)]
        if summary.count:
            rows = [
                [name, words.share(each.completed, each.count), *map(self.mean, astuple(each.mean_ratings))]
                for name, each in groups
            ]
            yield Heading("Mean ratings, of 5", 3)
            yield Table(["Job type", "Done", *(words.spaced(name).capitalize() for name in RATING_NAMES)], rows)
        if summary.measured:
            yield Heading("Their sessions, as measured when reviewed", 3)
            headers = ["Job type", "Sessions", "Loops", "Ended red", "Failure rate", "Cost", "Mean cost"]
            yield Table(headers, [[name, *_measured_cells(each.measured)] for name, each in groups])
            yield Note(words.LOWER_BOUND if "≥" in "".join(_measured_cells(summary.measured)) else "")

    def document(self) -> Document:
        summary = self.summary
        yield Paragraph(self.headline)
        yield from self.by_job_type()
        if summary.count and not summary.measured:
            yield Paragraph("No review is linked to a session that could be read.")
        yield from self._outcomes("How often the job got done", summary.by_finding)
        yield from self._outcomes("How often a trial passed", summary.trials.by_finding if summary.trials else [])
        yield Note(
            sentences(
                summary.count and self.caveat,
                summary.trials and self.trial_caveat,
                summary.measured and words.COST_CAVEAT,
            )
        )

    def mean(self, rating: float | None) -> str:
        return words.UNKNOWN if rating is None else f"{rating:.1f}"

    def cells(self, done: Completion) -> list[str]:
        """Returns the share of jobs that got done, and its interval."""
        interval = words.UNKNOWN if done.low is None else f"{done.low:.0%}–{done.high:.0%}"
        return [words.share(done.completed, done.count), interval]

    def _outcomes(self, title: str, outcomes: Sequence[Outcome]) -> Document:
        if rows := [
            [words.spaced(each.kind), *self.cells(each.with_finding), *self.cells(each.without_finding)]
            for each in outcomes
        ]:
            yield from (Heading(title, 3), Table(["Finding", "With it", "Interval", "Without it", "Interval"], rows))


def listing(reviews: Sequence[Review], zone: tzinfo) -> Document:
    for review in reviews:
        yield Heading(
            [f"{review.review_id}  ", Span("done", "good") if review.completion == "yes" else Span("not done", "bad")]
        )
        ratings = ", ".join(f"{words.spaced(name)} {getattr(review.ratings, name)}" for name in RATING_NAMES)
        gaps = ", ".join(map(words.spaced, review.gap_reasons))
        found = review.measurements and _found(review.measurements)
        about = words.joined(", ", words.minute(review.recorded_at.astimezone(zone)), review.job_type, found)
        yield Items([review.task or "", ratings, gaps and f"Fell short: {gaps}", Span(about, "quiet")])
    yield Note(f"{words.counted(len(reviews), 'review')}. Times are in {zone}.")


def _found(measured: Measurements) -> str:
    kinds = {"problems": measured.problem_kinds, "warnings": measured.warning_kinds}
    found = (f"{name}: {', '.join(map(words.spaced, each))}" for name, each in kinds.items() if each)
    return "; ".join(found) or "no problem found"


def _measured_cells(measured: Measured | None) -> list[str]:
    if measured is None:
        return ["0", *[words.UNKNOWN] * 5]
    endings, is_partial = measured.ended_red + measured.ended_green, measured.cost_is_lower_bound
    return [
        f"{measured.sessions:,}",
        f"{measured.loops:,}",
        f"{measured.ended_red:,} of {endings:,}" if endings else words.UNKNOWN,
        words.percent(measured.failure_rate),
        words.dollars(measured.cost_usd, lower_bound=is_partial or measured.sessions_with_cost < measured.sessions),
        words.dollars(measured.mean_cost_usd, lower_bound=is_partial),
    ]
