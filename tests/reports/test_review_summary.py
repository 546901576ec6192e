from datetime import timedelta

import pytest

import agent_debrief
from agent_debrief.core.settings import Settings
from agent_debrief.demo.claude_code import ClaudeCodeBuilder
from agent_debrief.pipeline.reviews.ledger import Ledger
from agent_debrief.pipeline.store.layout import Store
from agent_debrief.queries.database import Database
from agent_debrief.queries.questions.reviews import MeanRatings, Measured, covered_ids, queue, summarize
from agent_debrief.queries.scope import Scope
from tests.support import MEASURED, NOON, RATINGS, get_stuck, review


def measured(review_id, completion="yes", job_type="feature", session_id=None, recorded_at=NOON, **figures):
    fields = {"completion": completion, "job_type": job_type, "recorded_at": recorded_at}
    return review(review_id, session_id=session_id or review_id, measurements=MEASURED | figures, **fields)


def summary_of(*reviews, job_type=None):
    Ledger(Store()).save_all(reviews)
    with Database.of_store(Store(), Settings()) as database:
        return summarize(database, job_type)


def test_no_review_gives_no_rate():
    summary = summary_of()
    assert (summary.count, summary.completion_rate, summary.measured) == (0, None, None)
    assert summary.mean_ratings == MeanRatings(None, None, None, None)
    assert summary.by_job_type == summary.by_finding == []


def test_ratings_are_grouped_by_job_type():
    low = review("b", completion="no", ratings=RATINGS | {"overall": 1})
    summary = summary_of(review("a"), low, review("c", job_type=" "))
    assert (summary.count, summary.completed, summary.mean_ratings) == (3, 2, MeanRatings(3, 5, 3, 2))
    groups = [(each.job_type, each.completion_rate, each.mean_ratings.overall) for each in summary.by_job_type]
    assert groups == [("other", 0.5, 2.5), (None, 1, 4)]
    assert [(each := summary_of(job_type=name)).count for name in ("other", " ", "docs", "unknown")] == [2, 3, 0, 1]
    assert each.job_type == "unknown"


def test_a_session_counts_once_as_it_last_stood():
    earlier = measured("a", job_type="docs", session_id="s", recorded_at=NOON - timedelta(hours=1), cost_usd=1.0)
    later = measured("b", session_id="s", cost_usd=3.0, failed_calls=5, problem_loops=2, ended_green=False)
    summary = summary_of(earlier, later, measured("no-cost", finished_calls=30), review("lost", session_id="lost"))
    assert summary.measured == Measured(
        sessions=2, with_loop=1, loops=2, ended_green=0, ended_red=1, finished_calls=40, failed_calls=5,
        failure_rate=0.125, sessions_with_cost=1, cost_usd=3, mean_cost_usd=3, cost_is_lower_bound=False,
    )  # fmt: skip
    assert [each.measured for each in summary.by_job_type] == [summary.measured, None, None]


def test_completion_is_split_by_each_finding():
    summary = summary_of(
        measured("stuck", "no", problem_kinds=["loop"]),
        measured("stuck-but-done", problem_kinds=["loop"], note_kinds=["untested_edit"]),
        measured("merely-redundant", note_kinds=["loop"]),
        review("unmeasured", completion="no"),
    )
    outcomes = {each.kind: each for each in summary.by_finding}
    with_loop, without = outcomes["loop"].with_finding, outcomes["loop"].without_finding
    assert (with_loop.completed, with_loop.count, without.completed, without.count) == (1, 2, 1, 1)
    assert (with_loop.low, with_loop.high) == pytest.approx((0.0945, 0.9055), abs=1e-4)
    assert outcomes["untested_edit"].with_finding.count == 1
    assert (outcomes["hook_block"].with_finding.completion_rate, outcomes["hook_block"].with_finding.low) == (
        None,
        None,
    )


def test_filters_cover_a_review_with_its_session_or_else_by_itself(transcript, root):
    transcript.save()
    agent_debrief.ingest()
    next_year = NOON + timedelta(days=365)
    stored = review("stored", session_id=transcript.session_id, recorded_at=next_year)
    gone = measured("gone", project="/work/blog", recorded_at=next_year)
    Ledger(Store()).save_all([stored, gone, review("loose", context={"runtime": "codex"})])

    def covered(roots=(), **filters):
        with Database.of_store(
            Store(), Settings(), Scope.parse(roots, Settings(timezone="UTC"), **filters)
        ) as database:
            return covered_ids(database)

    assert covered() == {"stored", "gone", "loose"}
    assert covered(roots=(root,)) == covered(project="shop") == {"stored"}
    assert covered(project="blog") == covered(since=next_year) == {"gone"}
    assert covered(until=next_year) == {"stored", "loose"}
    assert covered(runtime="codex") == {"loose"}


def test_the_queue_has_flagged_sessions_first_and_then_others(root):
    builders = [ClaudeCodeBuilder(root, str(n), start=NOON + timedelta(hours=n)) for n in range(30)]
    for number, builder in enumerate(builders):
        builder.prompt()
        if number >= 10:
            get_stuck(builder)
        builder.save()
    agent_debrief.ingest()
    Ledger(Store()).save(review(session_id=builders[-1].session_id))
    with Database.of_store(Store(), Settings()) as database:
        shown, waiting, _ = queue(database, Ledger(Store()).closed_sessions(), set())
    assert [each.session_id for each in shown[:15]] == [each.session_id for each in builders[28:13:-1]]
    assert (len(shown), waiting) == (20, 29)
