"""Copilot CLI tells a request's tokens in up to three places, and each counts once."""

import sqlite3
from contextlib import closing

import pytest

import agent_debrief
from tests.formats import started, told_in

FIGURES = "SELECT input_tokens, output_tokens, cost_is_lower_bound FROM sessions ORDER BY started_at, tool_calls"
COMPACTION = {"inputTokens": 21_010, "outputTokens": 100, "cacheReadTokens": 20_000, "cacheWriteTokens": 1000}
TABLE = """CREATE TABLE IF NOT EXISTS assistant_usage_events (
    id INTEGER PRIMARY KEY, session_id, model, input_tokens, output_tokens, cache_read_tokens, cache_write_tokens,
    initiator, created_at
)"""


@pytest.fixture
def events(home):
    return started("copilot-totals", home)


def database_of(events):
    events.root.mkdir(parents=True, exist_ok=True)
    return events.root.parent / "session-store.db"


def note_request(events, initiator=None):
    with closing(sqlite3.connect(database_of(events))) as owner, owner:
        owner.execute(TABLE)
        row = [events.session_id, events.model, *COMPACTION.values(), initiator, events.now.isoformat()]
        owner.execute("INSERT INTO assistant_usage_events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", row)


def reply(events, times=1):
    for _ in range(times):
        note_request(events)
        events.reply()


@told_in("copilot-cli", "copilot-totals")
def test_a_killed_run_a_compaction_and_the_totals_count_once(agent, query):
    reply(agent, 2)
    assert query(FIGURES, agent) == [(20, 200, False)]
    note_request(agent, "compaction")
    agent.add("session.compaction_complete", success=True, compactionTokensUsed=COMPACTION)
    reply(agent)
    agent.shut_down()
    assert query(FIGURES, agent) == [(40, 400, False)]


@told_in("copilot-cli", "copilot-totals")
def test_a_request_that_is_read_before_its_event_is_written_counts_once(agent, query):
    reply(agent)
    assert query(FIGURES, agent) == [(10, 100, False)]
    note_request(agent)
    assert query(FIGURES) == [(20, 200, False)]
    agent.reply()
    assert query(FIGURES, agent) == [(20, 200, False)]


@pytest.mark.parametrize("shuts_down", [False, True])
@pytest.mark.parametrize("comes_late", [False, True])
def test_a_database_that_comes_or_goes_changes_no_known_figure(events, query, tmp_path, shuts_down, comes_late):
    reply(events, 3)
    if shuts_down:
        events.shut_down()
    places = [database_of(events), tmp_path / "away.db"]
    if comes_late:
        places[0].rename(places[1])
        places.reverse()
    query(FIGURES, events)
    places[0].rename(places[1])
    agent_debrief.ingest(rebuild=True)
    assert query(FIGURES) == [(30, 300, False)]
    assert query("SELECT count(context_tokens), count(*) FROM requests") == [(3, 3)]


def test_a_fork_does_not_count_its_parents_totals_again(events, query):
    reply(events, 2)
    events.shut_down()
    fork = events.fork()
    reply(fork)
    assert sorted(query(FIGURES, events, fork)) == [(10, 100, False), (20, 200, False)]


@pytest.mark.parametrize(("restarts", "figures"), [(True, (20, 400, True)), (False, (40, 400, False))])
def test_without_the_database_totals_that_start_again_at_a_compaction_are_a_lower_bound(
    events, query, restarts, figures
):
    events.reply()
    events.reply()
    events.add("session.compaction_complete", success=True, compactionTokensUsed=COMPACTION)
    if restarts:
        events.total.clear()
    events.reply()
    events.shut_down()
    assert query(FIGURES, events) == [figures]


def test_a_damaged_database_is_a_problem_and_the_events_are_still_read(events, query):
    events.reply()
    database_of(events).write_text("This is no database, although it is long enough to be one. " * 5)
    assert query(FIGURES, events) == [(None, 100, True)]
    assert query("SELECT parse_filename(path), is_unread FROM ingest_problems") == [("session-store.db", True)]
