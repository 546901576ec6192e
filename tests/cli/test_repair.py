"""No command reports from a damaged file, and `doctor --repair` keeps all that is intact."""

import shutil

import pytest

import agent_debrief
from agent_debrief.demo.claude_code import ClaudeCodeBuilder
from agent_debrief.pipeline.reviews.ledger import Ledger
from agent_debrief.pipeline.store.layout import Store
from tests.promises.test_stored_formats import DATA
from tests.support import everything_in, fill_disk, get_stuck, review


@pytest.fixture
def sessions(root):
    """Two stored sessions of three calls each. The transcript of the first is gone."""
    old, new = ClaudeCodeBuilder(root, "old"), ClaudeCodeBuilder(root, "new")
    for builder in (old, new):
        builder.prompt()
        get_stuck(builder)
        builder.save()
    agent_debrief.ingest()
    old.path.unlink()
    return old, new


def work():
    return agent_debrief.sql("SELECT session_id, project, tool_calls, cost_usd FROM sessions ORDER BY ALL").rows()


def flip(file, place):
    content = bytearray(file.read_bytes())
    content[place] ^= 1
    file.write_bytes(content)


def cut(file):
    file.write_bytes(file.read_bytes()[:-40])


def test_no_flipped_bit_of_a_part_or_of_the_manifest_gives_a_figure(sessions, store):
    for file in (store / "manifest.json", *store.glob("tables/requests-*")):
        for place in range(0, size := file.stat().st_size, size // 12):
            flip(file, place)
            with pytest.raises(agent_debrief.DebriefError, match="doctor --repair"):
                work()
            flip(file, place)
    assert len(work()) == 2


@pytest.mark.parametrize("command", ["sessions", "cost", "report", "export {} --label me", "backup {}"])
def test_commands_refuse_a_damaged_part(sessions, store, cli, tmp_path, command):
    flip(next(store.glob("tables/requests-*")), 100)
    result = cli(*(word.format(tmp_path / "out") for word in command.split()), code=2)
    assert (result.stdout, "is damaged" in result.stderr, list(tmp_path.glob("*out*"))) == ("", True, [])


def test_a_part_from_before_whole_checksums_is_checked_too(store):
    shutil.copytree(DATA / "store-1", store)
    flip(next(store.glob("tables/requests-*")), 60)
    with pytest.raises(agent_debrief.DebriefError, match="doctor --repair"):
        work()


def test_a_whole_store_is_left_as_it_is(sessions, store, cli):
    before = everything_in(store)
    assert "Found nothing to repair." in cli("doctor", "--repair").stdout
    assert everything_in(store) == before


@pytest.mark.parametrize("spoil", [cut, lambda file: file.unlink()], ids=["cut", "lost"])
def test_the_manifest_is_rebuilt_with_every_row_and_the_same_pseudonyms(sessions, store, cli, spoil):
    before, salt = work(), Store(store).manifest().salt
    spoil(store / "manifest.json")
    assert "doctor --repair" in cli("sessions", code=2).stderr
    assert "No row was lost." in cli("doctor", "--repair").stdout
    assert (work(), Store(store).manifest().salt) == (before, salt)


def test_a_damaged_part_is_set_aside_what_has_a_transcript_is_read_again_and_the_loss_is_named(sessions, store, cli):
    old, new = sessions
    costs = {row[0]: row[3] for row in work()}
    [part] = store.glob("tables/calls-*")
    cut(part)
    repair = cli.json("doctor", "--repair")["repair"]
    assert (repair["damaged_files"], repair["files_read"]) == ([f"tables/{part.name}"], 1)
    assert repair["losses"] == [{"table": "calls", "rows": 3, "transcript_ids": [old.session_id]}]
    assert {file.name for file in store.glob("damaged/*/*")} == {part.name, "repair.json"}
    assert {row[0]: row[2:] for row in work()} == {
        old.session_id: (0, costs[old.session_id]),
        new.session_id: (3, costs[new.session_id]),
    }
    cli("ingest")
    assert "rows were lost to damage" in cli("doctor").stdout


def test_calls_and_requests_outlive_their_transcripts_own_row(sessions, store, cli):
    old, _ = sessions
    before = work()
    next(store.glob("tables/transcripts-*")).unlink()
    assert "Lost: 1 row of `transcripts`" in cli("doctor", "--repair").stdout
    assert work() == [(key, None if key == old.session_id else project, *rest) for key, project, *rest in before]


@pytest.mark.parametrize("lost", ["manifest.json", "spare.json", "tables/forgotten-*", "tables/calls-*"])
def test_nothing_that_was_forgotten_comes_back(sessions, store, cli, tmp_path, lost):
    old, new = sessions
    shutil.copytree(store / "tables", tmp_path / "earlier")
    cli("forget", new.session_id, "--yes")
    next(store.glob(lost)).unlink()
    shutil.copytree(tmp_path / "earlier", store / "tables", dirs_exist_ok=True)  # As a stopped write leaves them.
    cli("doctor", "--repair")
    cli("ingest", "--rebuild")
    assert [(row[0], row[2]) for row in work()] == [(old.session_id, 3)]


def test_a_changed_review_stops_no_report_and_costs_only_itself(sessions, store, cli):
    Ledger(Store(store)).save_all([review("one", task="the first task"), review("two")])
    ledger = store / "reviews.sqlite"
    flip(ledger, ledger.read_bytes().index(b"first task"))
    assert "is damaged" in cli("reviews", "summary", code=2).stderr
    assert "The reviews are left out." in cli("report").stderr
    assert "Kept 1 review, and lost 1." in cli("doctor", "--repair").stdout
    assert Ledger(Store(store)).reviews() == [review("two")]


def test_a_lost_ledger_is_not_taken_for_an_empty_one(sessions, store, cli):
    Ledger(Store(store)).save_all([review()])
    (store / "reviews.sqlite").unlink()
    assert "it is missing" in cli("reviews", "summary", code=2).stderr
    assert cli.json("doctor", "--repair")["repair"]["reviews_kept"] == 0
    cli("reviews", "summary")


def test_a_listing_on_a_full_disk_shows_what_is_there_with_a_warning(sessions, root, cli, monkeypatch):
    later = ClaudeCodeBuilder(root, "later")
    later.shell("make")
    later.save()
    fill_disk(monkeypatch, "tables")
    result = cli("sessions")
    assert [each.session_id[:8] in result.stdout for each in (*sessions, later)] == [True, True, False]
    assert "No space left on device. This shows it as it is" in result.stderr


def test_forget_leaves_nothing_of_a_session_among_the_files_that_a_repair_moved_aside(sessions, store, cli):
    flip(next(store.glob("tables/calls-*")), 100)
    cli("doctor", "--repair")
    assert list(store.glob("damaged/*/*.parquet"))
    cli("forget", sessions[0].session_id, "--yes")
    [record] = store.glob("damaged/*/*")
    assert sessions[0].session_id not in record.read_text()
