"""The store is the only copy of a user's history."""

import errno
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import agent_debrief
from agent_debrief import DebriefError
from agent_debrief.core import versions
from agent_debrief.pipeline.ingest import incremental, workers
from agent_debrief.pipeline.readers import registry
from agent_debrief.pipeline.store import parts, upsert
from agent_debrief.pipeline.store.layout import Store
from agent_debrief.pipeline.store.transaction import transaction
from tests.builders.claude_code import ClaudeCodeBuilder
from tests.support import rows_in

CALLS = "SELECT tool_calls, failed_calls FROM sessions"


def everything(store):
    views = ("transcripts", "tool_calls", "requests", "loops", "findings", "ingest_problems")
    return dict(zip(views, rows_in(store, [f"FROM {view} ORDER BY ALL" for view in views]), strict=True))


def files_of(store):
    return {path: path.read_bytes() for path in store.rglob("*") if path.is_file()}


def test_only_files_that_changed_are_read(transcript, root):
    other = ClaudeCodeBuilder(root, "other")
    other.prompt()
    other.save()
    transcript.save()
    assert [agent_debrief.ingest().files_read for _ in range(2)] == [2, 0]
    transcript.shell("make")
    transcript.save()
    assert agent_debrief.ingest().files_read == 1


def test_changes_that_keep_the_time_or_the_size_are_seen(transcript, query):
    transcript.shell("make", exit_code=None)
    query(CALLS, transcript)
    before = transcript.path.stat()
    transcript.shell("make a", exit_code=1)
    os.utime(transcript.save(), ns=(before.st_atime_ns, before.st_mtime_ns))
    assert query(CALLS) == [(2, 1)]
    swapped = transcript.path.with_suffix(".new")
    swapped.write_text(transcript.text().replace("make a", "nake a"))
    os.utime(swapped, ns=(before.st_atime_ns, before.st_mtime_ns))
    swapped.replace(transcript.path)
    assert query("SELECT target FROM tool_calls ORDER BY 1") == [("make",), ("nake",)]


@settings(max_examples=8)
@given(st.randoms(use_true_random=False))
def test_while_files_grow_the_store_equals_a_fresh_ingest(corpus, tmp_path_factory, random):
    folder = tmp_path_factory.mktemp("growing")
    (folder / "root").mkdir()
    files = {
        folder / "root" / path.name: path.read_bytes() for path in random.sample(sorted(corpus.rglob("*.jsonl")), 12)
    }
    cuts = {path: [*sorted(random.randint(0, len(data)) for _ in range(3)), len(data)] for path, data in files.items()}
    for step in range(4):
        for path, data in files.items():
            path.write_bytes(data[: cuts[path][step]])
        agent_debrief.ingest(folder / "root", store=folder / "grown")
    agent_debrief.ingest(folder / "root", store=folder / "fresh")
    assert everything(folder / "grown") == everything(folder / "fresh")


def test_a_rebuild_that_merges_in_rounds_changes_nothing(corpus, store, monkeypatch):
    agent_debrief.ingest(corpus)
    before = everything(store)
    monkeypatch.setattr(upsert, "_LEAST_ROUND_ROWS", 1)
    monkeypatch.setattr(workers, "_CHUNK_FILES", 11)
    assert agent_debrief.ingest(corpus, rebuild=True).files_read > 60
    assert everything(store) == before


def test_workers_and_the_order_of_files_change_nothing(corpus, transcript, root, tmp_path):
    transcript.shell("make")
    fork = transcript.fork()
    fork.shell("make")
    (root / "older-copy.jsonl").write_text(transcript.text())
    transcript.shell("make")
    sources = [corpus / "codex", fork.save(), root / "older-copy.jsonl", transcript.save(), corpus / "claude"]
    agent_debrief.ingest(*sources, store=tmp_path / "one", workers=1)
    agent_debrief.ingest(*reversed(sources), store=tmp_path / "three", workers=3)
    for source in reversed(sources):
        agent_debrief.ingest(source, store=tmp_path / "singly")
    assert everything(tmp_path / "one") == everything(tmp_path / "three") == everything(tmp_path / "singly")


def test_a_script_without_a_main_guard_can_use_workers(corpus, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(f"import agent_debrief\nprint(agent_debrief.ingest({str(corpus)!r}, workers=2).problems)")
    assert subprocess.run([sys.executable, script], capture_output=True, text=True, check=True).stdout == "0\n"


@pytest.mark.parametrize(
    "mishap",
    [
        lambda path: path.unlink(),
        lambda path: path.write_text(""),
        lambda path: path.write_text("".join(path.read_text().splitlines(keepends=True)[:-4])),
        lambda path: path.write_text(path.read_text().replace("1 failed", '"')),
    ],
    ids=["deleted", "emptied", "cut", "damaged"],
)
def test_rows_survive_what_happens_to_their_file(agent, query, mishap):
    for _ in range(3):
        agent.shell("pytest", "1 failed in 1s", exit_code=1)
    state = "SELECT tool_calls, failed_test_runs, output_tokens, (SELECT list(kind) FROM loops) FROM sessions"
    assert query(state, agent) == [(3, 3, 300, ["stuck"])]
    mishap(agent.path)
    assert query(state) == [(3, 3, 300, ["stuck"])]
    agent_debrief.ingest(rebuild=True)
    assert query(state) == [(3, 3, 300, ["stuck"])]
    assert query("SELECT file_exists FROM transcripts") == [(agent.path.exists(),)]


def test_a_file_that_lost_its_head_and_went_on_keeps_its_actions_apart(transcript, query):
    for command in ("make a", "make a", "make b", "make b"):
        transcript.shell(command, exit_code=1)
    query(CALLS, transcript)
    transcript.records = transcript.records[-3:]
    for command in ("make b", "make c", "make c"):
        transcript.shell(command, exit_code=1)
    assert query("SELECT signature, count FROM loops", transcript) == [("make b", 3)]
    assert query(CALLS) == [(7, 7)]


def test_new_rules_read_existing_files_again_and_keep_the_rest(transcript, root, query, monkeypatch):
    gone = ClaudeCodeBuilder(root, "gone")
    for session in (transcript, gone):
        session.prompt("Nudge")
    assert query("SELECT sum(human_turns) FROM sessions", transcript, gone) == [(3,)]
    gone.path.unlink()
    for module in (incremental, registry):
        monkeypatch.setattr(module, "READER_RULES", versions.READER_RULES + 1)
    monkeypatch.setattr("agent_debrief.pipeline.readers.claude_code.prompts._NOT_TYPED", re.compile("Nudge"))
    assert query("SELECT human_turns, file_exists FROM transcripts ORDER BY 2") == [(1, False), (1, True)]


def test_new_test_commands_apply_to_files_already_read(transcript, query, settings_file):
    transcript.shell("./check", exit_code=1)
    assert query("SELECT ended_green FROM sessions", transcript) == [(None,)]
    settings_file('test_commands = ["./check"]')
    assert query("SELECT ended_green FROM sessions") == [(False,)]


def test_files_stay_few_over_many_runs(root, store, monkeypatch):
    monkeypatch.setattr(parts, "MIN_PART_ROWS", 8)
    for night in range(60):
        session = ClaudeCodeBuilder(root, str(night))
        for _ in range(5):
            session.shell("ls")
        agent_debrief.ingest(session.save())
    assert agent_debrief.sql("SELECT count(*) FROM tool_calls").item() == 300
    assert 1 < len(list(store.rglob("calls-*"))) <= 25


@pytest.mark.parametrize("failing_write", range(1, 8))
def test_a_full_disk_leaves_the_last_snapshot(transcript, query, store, monkeypatch, failing_write):
    transcript.shell("make")
    query(CALLS, transcript)
    before, writes, fsync = files_of(store), iter(range(1, 99)), os.fsync

    def fill_up(descriptor):
        if next(writes) >= failing_write:
            raise OSError(errno.ENOSPC, "No space left on device")
        fsync(descriptor)

    transcript.shell("make docs")
    with monkeypatch.context() as patch, pytest.raises(DebriefError, match="No space left on device"):  # noqa: PT012
        patch.setattr(os, "fsync", fill_up)
        query(CALLS, transcript)
    assert files_of(store) == before
    assert query(CALLS) == [(2, 0)]


@pytest.mark.parametrize(("moment", "calls"), [("fsync", 1), ("replace", 1), ("unlink", 2)])
def test_a_kill_leaves_a_whole_snapshot_and_the_next_run_tidies_up(transcript, query, store, moment, calls):
    transcript.shell("make")
    query(CALLS, transcript)
    transcript.shell("make docs")
    transcript.save()
    code = f"import os, agent_debrief, filelock, pyarrow; os.{moment} = lambda *_: os._exit(9); agent_debrief.ingest()"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 9
    assert agent_debrief.sql(CALLS).rows() == [(calls, 0)]
    assert Store(store).leftovers(Store(store).manifest())
    assert query(CALLS) == [(2, 0)]
    assert not Store(store).leftovers(Store(store).manifest())


def test_a_dead_worker_is_an_error_and_loses_nothing(transcript, corpus, query, monkeypatch):
    query(CALLS, transcript)
    with monkeypatch.context() as patch, pytest.raises(DebriefError, match="worker process died"):  # noqa: PT012
        patch.setattr("agent_debrief.pipeline.ingest.workers._prepare_worker", sys.exit)
        agent_debrief.ingest(corpus, workers=2)
    assert agent_debrief.sql("SELECT count(*) FROM sessions").item() == 1


def test_writers_take_turns_and_a_reader_does_not_wait(transcript, query, store, cli):
    transcript.shell("make")
    query(CALLS, transcript)
    transcript.shell("make docs")
    transcript.save()
    with transaction(Store(store)):
        second = cli.start("ingest", text=True)
        assert "Waiting for another writer" in second.stderr.readline()
        listing, warning = cli.start("sessions", "--json", text=True).communicate(timeout=60)
        assert (json.loads(listing)[0]["tool_calls"], "Another ingest is running" in warning) == (1, True)
    second.communicate(timeout=60)
    assert (second.returncode, agent_debrief.sql(CALLS).rows()) == (0, [(2, 0)])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_text('{"format": 9, "tables": "otherwise"}'), "format 9, which is newer"),
        (lambda path: path.write_text('{"format": 1, "tab'), "damaged"),
        (lambda path: path.write_text('{"format": 1, "tables": 3}'), "damaged"),
        (lambda path: path.write_text('{"format": 0}'), "damaged"),
        (Path.unlink, "damaged"),
    ],
)
def test_a_newer_or_damaged_store_is_refused_untouched(transcript, query, store, cli, spoil, message):
    query(CALLS, transcript)
    spoil(store / "manifest.json")
    before = files_of(store)
    for command in (["ingest", "--rebuild"], ["sessions"], ["sql", "FROM sessions"]):
        assert message in cli(*command, code=2).stderr
    assert files_of(store) == before


def test_nothing_is_written_under_a_transcript_folder(transcript, root, cli, home):
    transcript.save()
    before = files_of(root)
    assert "inside the transcript folder" in cli("ingest", "--store", root / "store", code=2).stderr
    cli("ingest", home, "--store", home / "store")
    cli("report")
    assert files_of(root) == before


def test_a_known_verdict_and_count_outlive_a_file_that_lost_them_and_grew(transcript, query):
    transcript.shell("pytest | tail", "1 failed in 1s")
    query(CALLS, transcript)
    for record in transcript.records[1:3]:
        record["message"]["usage"]["output_tokens"] = 3
    transcript.records[-1]["message"]["content"][0]["content"] = "[cleared]"
    transcript.prompt("Go on. " * 20)
    assert query("SELECT ended_green, output_tokens FROM sessions", transcript) == [(False, 100)]
