"""How reviews and their summary are spelled, the same in the terminal and on the pages."""

from collections.abc import Sequence

from agent_debrief.pipeline.reviews.cards import RATING_NAMES
from agent_debrief.reports import words
from agent_debrief.reports.review_summary import Completion, Group, Measured, Outcome, ReviewSummary, Trials
from agent_debrief.reports.words import Table

CAVEAT = (
    "Ratings are the judgments of people on this computer. Intervals are 95%; a finding that goes with unfinished "
    "jobs need not be their cause."
)
TRIAL_CAVEAT = (
    "A trial passes with a reward of 1 or more. Intervals are 95%; a finding that goes with failed trials need not be "
    "their cause."
)
RATINGS_TITLE = "Mean ratings, of 5"
MEASURED_TITLE = "Their sessions, as measured when reviewed"
RATING_HEADERS = [name.replace("_", " ").capitalize() for name in RATING_NAMES]
MEASURED_HEADERS = ["Sessions", "Loops", "Ended red", "Failure rate", "Cost", "Mean cost"]


def spaced(name: str | None) -> str:
    return words.plain(name or "unknown").replace("_", " ")


def heading(name: str) -> str:
    return spaced(name).capitalize().replace("Api ", "API ")


def mean(rating: float | None) -> str:
    return words.UNKNOWN if rating is None else f"{rating:.1f}"


def rating_cells(group: Group) -> list[str]:
    return [mean(getattr(group.mean_ratings, name)) for name in RATING_NAMES]


def measured_cells(measured: Measured | None) -> list[str]:
    if measured is None:
        return ["0", *[words.UNKNOWN] * (len(MEASURED_HEADERS) - 1)]
    endings, is_partial = measured.ended_red + measured.ended_green, measured.cost_is_lower_bound
    return [
        f"{measured.sessions:,}",
        f"{measured.loops:,}",
        f"{measured.ended_red:,} of {endings:,}" if endings else words.UNKNOWN,
        words.percent(measured.failure_rate),
        words.dollars(measured.cost_usd, lower_bound=is_partial or measured.sessions_with_cost < measured.sessions),
        words.dollars(measured.mean_cost_usd, lower_bound=is_partial),
    ]


def ratings_table(summary: ReviewSummary) -> Table:
    rows = [[name, words.share(each.completed, each.count), *rating_cells(each)] for name, each in _groups(summary)]
    return Table(["Job type", "Done", *RATING_HEADERS], rows)


def measured_table(summary: ReviewSummary) -> Table:
    return Table(
        ["Job type", *MEASURED_HEADERS], [[name, *measured_cells(each.measured)] for name, each in _groups(summary)]
    )


def outcomes_table(outcomes: Sequence[Outcome]) -> Table:
    def cells(completion: Completion) -> list[str]:
        return [words.share(completion.completed, completion.count), interval(completion)]

    rows = [[spaced(each.kind), *cells(each.with_finding), *cells(each.without_finding)] for each in outcomes]
    return Table(["Finding", "With it", "Interval", "Without it", "Interval"], rows)


def tables(summary: ReviewSummary) -> dict[str, Table]:
    """Returns the tables that have something to show, by title."""
    found = {}
    if summary.count:
        found[RATINGS_TITLE] = ratings_table(summary)
    if summary.measured:
        found[MEASURED_TITLE] = measured_table(summary)
    if summary.by_finding:
        found["How often the job got done"] = outcomes_table(summary.by_finding)
    if summary.trials and summary.trials.by_finding:
        found["How often a trial passed"] = outcomes_table(summary.trials.by_finding)
    return found


def caveats(summary: ReviewSummary) -> str:
    return " ".join(text for text, applies in ((CAVEAT, summary.count), (TRIAL_CAVEAT, summary.trials)) if applies)


def _groups(summary: ReviewSummary) -> list[tuple[str, Group]]:
    return [*((words.plain(each.job_type or "unknown"), each) for each in summary.by_job_type), ("Total", summary)]


def trials(found: Trials) -> str:
    passed = words.share(found.completed, found.count)
    return f"Of the trials with a reward, {passed} passed; the mean reward is {found.mean_reward:.3g}."


def interval(completion: Completion) -> str:
    return words.UNKNOWN if completion.low is None else f"{completion.low:.0%}–{completion.high:.0%}"
