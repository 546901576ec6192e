"""A Codex thread that lies in several files is one transcript."""

import json
from itertools import permutations

import pyarrow as pa
import pytest

import agent_debrief
from agent_debrief.pipeline.readers import jsonl
from tests.builders.codex import CodexBuilder
from tests.support import rows_in

RED = "FAILED tests/test_cart.py::test_total - assert 1 == 2\n1 failed in 0.1s"
VIEWS = [
    "SELECT * EXCLUDE (path) FROM sessions",
    "FROM tool_calls ORDER BY line_number",
    "SELECT * EXCLUDE (path) FROM loops",
    "SELECT * EXCLUDE (path, line_number, last_line) FROM findings",
]


@pytest.fixture(params=[False, True], ids=["legacy", "paginated"])
def files(request, codex_root):
    """Three files on three days, each with an edit and the same red run."""
    builders = [CodexBuilder(codex_root, paginated=request.param)]
    for day in range(3):
        if day:
            builders[-1].wait(days=1)
            builders.append(builders[-1].sequel())
        builders[-1].prompt()
        builders[-1].edit(new=f"attempt {day}")
        builders[-1].shell("pytest", RED, exit_code=1)
    return builders


def stored(store):
    agent_debrief.ingest(store=store)
    return rows_in(store, VIEWS)


def test_a_loop_carries_across_files(files, query):
    assert query("SELECT kind, count FROM loops", *files) == [("failing", 3)]
    assert query("SELECT tool_calls, human_turns, path FROM sessions") == [(6, 3, str(files[0].path))]
    assert agent_debrief.ingest().files_read == 0


def test_a_failing_test_carries_across_files_whatever_the_commands(files, query):
    files[-1].edit(new="once more")
    files[-1].shell("pytest -x tests/test_cart.py", RED, exit_code=1)
    for file in files:
        file.records = json.loads(json.dumps(file.records).replace("pytest", f"pytest -k x{len(file.name)}"))
    assert ("failed_fixes",) in query("SELECT kind FROM findings", *files)


@pytest.mark.parametrize("named", [0, 2])
def test_any_of_its_files_gives_the_whole_thread_with_its_subagents(files, analyze, named):
    child = files[0].subagent()
    child.shell("ls")
    analysis = analyze(files[named], *files, child)
    assert (analysis.session.tool_calls, [loop.count for loop in analysis.loops]) == (7, [3])


@pytest.mark.parametrize("order", list(permutations(range(3)))[::2])
def test_the_order_in_which_files_arrive_does_not_matter(files, store, tmp_path, order):
    for index in order:
        files[index].save()
        agent_debrief.ingest()
    assert stored(store) == stored(tmp_path / "fresh")


@pytest.mark.parametrize("deleted", [[0], [1], [0, 1]])
def test_a_thread_goes_on_after_some_of_its_files_were_deleted(files, store, tmp_path, deleted):
    last = files[-1]
    last.shell("pytest", RED, exit_code=1)
    whole, last.records = last.records, last.records[:-2]  # The last call has no result yet.
    for file in files:
        file.save()
    agent_debrief.ingest()
    for index in deleted:
        files[index].path.unlink()
    agent_debrief.ingest()
    last.records = whole
    last.shell("pytest", RED, exit_code=1)
    last.save()
    after_deletion = stored(store)
    for file in files:
        file.save()
    assert after_deletion == stored(tmp_path / "fresh")


def test_a_file_that_comes_after_the_first_was_deleted_is_still_later(files, query):
    files[0].reply()
    files[0].api_failure()
    assert ("api_failure",) in query("SELECT kind FROM findings", files[0])
    files[0].path.unlink()
    assert ("api_failure",) not in query("SELECT kind FROM findings", files[1])


def test_files_that_were_ingested_one_by_one_are_joined_later(files, store, tmp_path):
    for file in reversed(files):
        agent_debrief.ingest(file.save())
    assert stored(store) == stored(tmp_path / "fresh")


def test_a_compressed_copy_of_one_file_adds_nothing(files, store, tmp_path):
    for file in files:
        file.save()
    plain = stored(tmp_path / "plain")
    files[1].path.with_suffix(".jsonl.zst").write_bytes(pa.compress(files[1].text().encode(), "zstd", asbytes=True))
    assert stored(store) == plain


def test_a_bad_line_is_reported_in_its_own_file(files, query):
    for file in files:
        file.save()
    files[1].path.write_text(files[1].text() + "oops\n")
    expected = [(str(files[1].path), len(files[1].records) + 1)]
    assert query("SELECT path, line_number FROM ingest_problems") == expected
    assert query("SELECT path, line_number FROM ingest_problems", files[2]) == expected


def test_a_file_that_cannot_be_opened_costs_only_itself_and_is_tried_again(files, query, monkeypatch):
    def open_file(path, original=jsonl.FileIO):
        if path == str(files[1].path):
            raise PermissionError(13, "Permission denied")
        return original(path)

    with monkeypatch.context() as patch:
        patch.setattr(jsonl, "FileIO", open_file)
        assert query("SELECT tool_calls FROM sessions", *files) == [(4,)]
    assert query("SELECT count FROM loops") == [(3,)]
    assert query("FROM ingest_problems") == []


def test_headers_and_not_names_decide_which_files_belong_together(files, query):
    files[2].meta["id"] = "another"
    assert query("SELECT tool_calls FROM sessions ORDER BY 1", *files) == [(2,), (4,)]


def test_a_forgotten_thread_leaves_none_of_its_files(files, query, cli):
    query("FROM sessions", *files)
    cli("forget", files[0].session_id, "--yes")
    assert agent_debrief.ingest().files_read == 0
    files[2].reply()
    assert query("FROM sessions", files[2]) == []


def test_a_finding_leads_to_its_own_file_and_line_also_once_the_first_file_is_gone(files, query):
    files[1].shell("pytest")
    files[2].api_failure()
    line = len(files[2].records) - (not files[2].paginated)
    place = "SELECT path, line_number FROM findings WHERE kind = 'api_failure'"
    assert query(place, *files) == [(str(files[2].path), line)]
    files[0].path.unlink()
    assert query(place) == [(str(files[2].path), line)]
