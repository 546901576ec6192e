"""What is forgotten leaves the files themselves, and does not come back."""

from datetime import UTC, datetime

import pyarrow.parquet as pq
import pytest

import agent_debrief
from agent_debrief.pipeline.reviews.cards import Ratings, Review
from agent_debrief.pipeline.reviews.ledger import Ledger
from agent_debrief.pipeline.store.layout import Store
from tests.builders.claude_code import ClaudeCodeBuilder
from tests.support import fill_disk, review

WORK = "SELECT session_id, tool_calls, human_turns, cost_usd FROM sessions"


@pytest.fixture
def secret(root):
    """A stuck session with a subagent, beside a recent one that is to stay."""
    builder = ClaudeCodeBuilder(root, "secret", cwd="/work/skunkworks")
    builder.prompt()
    for _ in range(3):
        builder.shell("./launch.sh", exit_code=1)
    helper = builder.subagent()
    helper.edit("warhead.py")
    builder.rollup(5.0)
    innocent = ClaudeCodeBuilder(root, "innocent", start=datetime.now(UTC))
    innocent.shell("ls")
    for each in (builder, helper, innocent):
        each.save()
    return builder


def contents_of(store):
    files = [file for file in store.rglob("*") if file.is_file()]
    return "".join(
        str(pq.read_table(file).to_pylist() if file.suffix == ".parquet" else file.read_bytes()) for file in files
    )


def remaining():
    return agent_debrief.view("sessions")["project"].to_list()


@pytest.mark.parametrize("choice", ["id", "project", "age"])
def test_no_trace_stays_in_the_store_or_its_reports(cli, secret, store, choice):
    traces = [secret.session_id, "skunkworks", "launch.sh", "warhead"]
    cli("report")
    assert all(trace in contents_of(store) for trace in traces)
    flags = {"id": [secret.session_id[:8]], "project": ["--project", "skunkworks"], "age": ["--older-than", "30d"]}
    assert "Forgot 1 session." in cli("forget", *flags[choice], input="y\n").stdout
    assert [trace for trace in traces if trace in contents_of(store)] == []
    assert (remaining(), secret.path.exists()) == (["/work/shop"], True)


@pytest.mark.parametrize("answer", ["n\n", ""])
def test_it_asks_first(cli, secret, answer):
    result = cli("forget", secret.session_id, input=answer, code=2)
    assert (secret.session_id in result.stderr, "nothing was forgotten" in result.stderr) == (True, True)
    assert len(remaining()) == 2


def test_it_needs_a_choice_and_says_when_nothing_fits(cli, secret):
    assert "Name the sessions" in cli("forget", "--yes", code=2).stderr
    assert "No session matches" in cli("forget", "--project", "works", "--yes").stdout
    assert len(remaining()) == 2


def test_the_work_does_not_come_back_through_an_ingest_or_an_import(cli, secret, store, tmp_path):
    cli("export", tmp_path / "bundle", "--label", "me")
    cli("forget", secret.session_id, "--yes")
    assert agent_debrief.ingest().files_read == 0
    secret.shell("./launch.sh")
    late = secret.subagent("late")
    late.read()
    late.save()
    secret.save()
    cli("ingest", "--rebuild")
    assert "Left out as forgotten: 2 transcripts" in cli("import", tmp_path / "bundle").stderr
    assert (remaining(), secret.session_id in contents_of(store)) == (["/work/shop"], False)


@pytest.mark.parametrize("forked_first", [True, False])
def test_a_fork_keeps_its_own_work_and_none_of_the_forgotten(cli, secret, query, forked_first):
    fork = secret.fork()
    fork.prompt()
    fork.shell("make")
    fork.rollup(5.5)
    if forked_first:
        fork.save()
    cli("forget", secret.session_id, "--yes")
    [(_, calls, turns, cost)] = query(f"{WORK} WHERE session_id = '{fork.session_id}'", fork)
    assert (calls, turns, cost < 0.1) == (1, 1, True)
    assert agent_debrief.view("loops").is_empty()


def test_forgetting_a_fork_leaves_its_parent_whole(cli, secret, query):
    before = query(WORK)
    fork = secret.fork()
    fork.shell("make")
    fork.save()
    cli("forget", fork.session_id, "--yes")
    assert query(WORK) == before


@pytest.mark.parametrize(("answer", "kept"), [("y", []), ("n", [None])])
def test_it_asks_about_linked_reviews(cli, secret, store, answer, kept):
    ledger = Ledger(Store(store))
    card = {"review_id": "r1", "job_type": "other", "task": "t", "action": "a", "result": "r"}
    ledger.save(
        Review(
            **card, session_id=secret.session_id, completion="yes", ratings=Ratings(5, 5, 5, 5), recorded_at=secret.now
        )
    )
    assert "--delete-reviews or --keep-reviews" in cli("forget", secret.session_id, "--yes", code=2).stderr
    assert "1 linked review" in cli("forget", secret.session_id, input=f"y\n{answer}\n").stderr
    assert [review.session_id for review in ledger.reviews()] == kept
    assert secret.session_id not in contents_of(store)


@pytest.mark.parametrize(
    ("full_at", "reviews", "told"),
    [
        ("tables", 1, "still in the store. Run it again"),
        ("reports", 0, "had already deleted 1 review. Run it again"),
        ("manifest", 0, "had already deleted 1 review and rewritten 1 report. Run it again"),
    ],
)
def test_one_that_fails_halfway_says_what_it_did_and_finishes_when_run_again(
    cli, secret, store, monkeypatch, full_at, reviews, told
):
    cli("report")
    Ledger(Store(store)).save_all([review(session_id=secret.session_id)])
    command = ("forget", secret.session_id, "--delete-reviews", "--yes")
    with monkeypatch.context() as patch:
        fill_disk(patch, full_at)
        assert told in cli(*command, code=2).stderr
    assert (len(Ledger(Store(store)).reviews()), len(remaining())) == (reviews, 2)
    cli(*command)
    assert [trace for trace in (secret.session_id, "skunkworks") if trace in contents_of(store)] == []


def test_one_that_takes_long_says_how_far_it_is(cli, secret, monkeypatch):
    cli("report")
    monkeypatch.setattr("agent_debrief.workspace.forgetting._QUIET_SECONDS", 0)
    assert "Went through 1 of 1 report." in cli("forget", secret.session_id, "--yes").stderr
