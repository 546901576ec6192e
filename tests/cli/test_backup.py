"""`debrief backup` makes a copy that opens as a store."""

import pytest

import agent_debrief
from agent_debrief.demo.claude_code import ClaudeCodeBuilder
from agent_debrief.pipeline.reviews.ledger import Ledger
from agent_debrief.pipeline.store import backup
from agent_debrief.pipeline.store.layout import Store
from agent_debrief.pipeline.store.locking import write_lock
from tests.support import everything_in, review


@pytest.fixture
def stored(transcript):
    transcript.shell("make")
    agent_debrief.ingest(transcript.save())
    return transcript


def test_the_copy_has_the_rows_reviews_and_reports_and_keeps_out_what_was_forgotten(stored, root, store, cli, tmp_path):
    secret = ClaudeCodeBuilder(root, "secret")
    secret.shell("ls")
    secret.save()
    cli("forget", secret.session_id, "--yes")
    cli("report")
    Ledger(Store(store)).save_all([review()])
    copy = tmp_path / "copy"
    with write_lock(Store(store), None):  # It waits for no writer.
        assert "Copied 1 transcript and 1 review" in cli("backup", copy).stdout

    agent_debrief.ingest(store=copy, rebuild=True)
    for view in ("sessions", "reviews"):
        assert agent_debrief.view(view, store=copy).equals(agent_debrief.view(view))
    assert everything_in(copy / "reports") == everything_in(store / "reports")


def test_an_ingest_that_ends_meanwhile_is_copied_whole(stored, cli, tmp_path, monkeypatch):
    read_part = backup.read_part

    def ingest_first(*arguments):
        monkeypatch.setattr(backup, "read_part", read_part)
        stored.shell("make test")
        agent_debrief.ingest(stored.save())
        return read_part(*arguments)

    monkeypatch.setattr(backup, "read_part", ingest_first)
    cli("backup", tmp_path / "copy")
    health = cli.json("doctor", "--store", tmp_path / "copy")["store"]
    assert (health["faults"], health["leftover_files"]) == ([], 0)
    assert agent_debrief.view("tool_calls", store=tmp_path / "copy").height == 2


def test_it_needs_a_store_and_a_folder_of_its_own(stored, store, root, home, cli, tmp_path):
    assert "inside the store" in cli("backup", store / "copy", code=2).stderr
    assert "is not empty" in cli("backup", home, code=2).stderr
    assert "nothing to back up" in cli("backup", tmp_path / "copy", "--store", tmp_path / "none", code=2).stderr
    cli("backup", root / "copy", code=2)
    assert not (root / "copy").exists()


@pytest.mark.parametrize("command", [["backup"], ["export", "--label", "me"], ["report", "--out"]])
def test_nothing_is_written_under_a_root_that_the_settings_name(cli, transcript, tmp_path, settings_file, command):
    cli("ingest", transcript.save())
    (tmp_path / "logs").mkdir()
    settings_file(f"roots = [{str(tmp_path / 'logs')!r}]")
    assert "inside the transcript folder" in cli(*command, tmp_path / "logs" / "out", code=2).stderr
    assert not (tmp_path / "logs" / "out").exists()
