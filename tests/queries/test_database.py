"""A database sees one snapshot or one batch, whatever else goes on."""

import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import agent_debrief
from agent_debrief.core.settings import Settings
from agent_debrief.demo.claude_code import ClaudeCodeBuilder
from agent_debrief.pipeline.store.layout import Store
from agent_debrief.queries import catalog
from agent_debrief.queries.base import stored as stored_rows
from agent_debrief.queries.database import Database
from agent_debrief.workspace import Workspace, sessions
from tests.support import rows_in

CALLS = "SELECT count(*) FROM tool_calls"


@pytest.fixture(params=["scanned", "copied"])
def stored(request, transcript, query, monkeypatch):
    """A session of one call, in a store that counts as large and is read as on Linux, or as elsewhere."""
    monkeypatch.setattr("agent_debrief.queries.database._FEW_ROWS", 0)
    if request.param == "copied":
        monkeypatch.setattr(stored_rows, "_OPEN_FILES", "/nowhere")
    transcript.shell("make")
    assert query(CALLS, transcript) == [(1,)]
    return transcript


def test_a_reader_keeps_its_snapshot_when_the_files_are_retired(stored, query, store):
    [part] = (store / "tables").glob("calls-*")
    with Database.of_store(Store(), Settings()) as database:
        stored.shell("make docs")
        assert query(CALLS, stored) == [(2,)]
        assert os.name == "nt" or not part.exists()
        assert database.column(CALLS.replace("FROM ", "FROM main."), int) == [1]


def test_a_reader_whose_files_are_retired_before_it_has_them_takes_the_newer_snapshot(stored, monkeypatch):
    stored.shell("make docs")
    stored.save()
    load = stored_rows.of_snapshot

    def load_late(*arguments):
        writer = threading.Thread(target=agent_debrief.ingest)
        writer.start()
        writer.join()
        return load(*arguments)

    monkeypatch.setattr(stored_rows, "of_snapshot", load_late)
    assert agent_debrief.view("tool_calls").height == 2


@pytest.mark.parametrize(
    "spoil",
    [
        lambda path: path.unlink(),
        lambda path: path.write_bytes(path.read_bytes()[:-20]),
        lambda path: path.write_bytes(b"PAR1" + b"\xff" * 600 + path.read_bytes()[604:]),
    ],
    ids=["missing", "cut", "overwritten"],
)
def test_a_damaged_part_is_named_as_such(stored, store, cli, spoil):
    spoil(*(store / "tables").glob("calls-*"))
    for command in (["sessions"], ["cost"], ["sql", "FROM sessions"], ["sql", "FROM stored.calls"]):
        assert f"The store at {store} is damaged" in cli(*command, code=2).stderr


@pytest.mark.parametrize(
    "source",
    ["tool_calls", '"Stored"."Calls"', "query_table('tool' || '_calls')", "sessions, tool_calls"],
)
def test_a_sealed_query_still_reaches_every_row(stored, source, cli):
    assert cli("sql", f"SELECT count(*) AS n FROM {source}", "--format", "csv").stdout.split() == ["n", "1"]


def test_the_plans_for_few_rows_and_for_many_give_the_same_views(corpus, store, monkeypatch):
    def views(few_rows):
        monkeypatch.setattr("agent_debrief.queries.database._FEW_ROWS", few_rows)
        shutil.rmtree(store / "cache", ignore_errors=True)
        names = catalog.view_names()
        return dict(zip(names, rows_in(store, [f"FROM {name} ORDER BY ALL" for name in names]), strict=True))

    agent_debrief.ingest(corpus)
    planned = views(0)
    assert len(planned["findings"]) > 5
    assert views(10**9) == planned


def test_sessions_that_are_analyzed_at_once_keep_their_own_rows_and_settings(root):
    all_open = threading.Barrier(4)

    def loops_in(calls):
        builder = ClaudeCodeBuilder(root, str(calls))
        for _ in range(calls):
            builder.shell("make")
        with sessions.opened(Workspace(Store(), Settings(loop_threshold=calls)), [str(builder.save())]) as [
            (database, _)
        ]:
            all_open.wait(60)
            return database.column("SELECT count FROM main.loops", int)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(loops_in, [2, 3, 4, 5])) == [[2], [3], [4], [5]]
