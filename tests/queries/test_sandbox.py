"""`sql` reads the views and nothing else."""

import pytest

import agent_debrief
from agent_debrief import DebriefError


@pytest.mark.parametrize(
    "sql",
    [
        "COPY (SELECT 1) TO '{folder}/out.csv'",
        "SELECT 1; COPY (SELECT 1) TO '{folder}/out.csv'",
        "EXPORT DATABASE '{folder}/out.csv'",
        "ATTACH '{folder}/out.csv' AS db",
        "FROM read_text('{folder}/private.txt')",
        "FROM read_parquet('{folder}/store/tables/*.parquet')",
        "FROM read_blob('/proc/self/fd/*')",
        "FROM glob('{folder}/*')",
        "FROM query('FROM read_blob(''{folder}/private.txt'')')",
        "SET enable_external_access = true",
        "DELETE FROM stored.calls",
        "INSTALL httpfs",
    ],
)
def test_a_query_can_neither_read_nor_write_a_file(transcript, query, tmp_path, sql):
    (tmp_path / "private.txt").write_text("private")
    with pytest.raises(DebriefError, match=r"single SELECT|use a file"):
        query(sql.format(folder=tmp_path), transcript)
    assert not (tmp_path / "out.csv").exists()


def test_a_query_stops_at_the_time_limit(cli):
    result = cli("sql", "SELECT sum(hash(range)) FROM range(1000000000000)", "--timeout", "0.2", code=2)
    assert "time limit of 0.2 s" in result.stderr


def test_a_query_stops_at_the_memory_limit_even_if_only_its_result_is_large(cli):
    result = cli("sql", "SELECT md5(range::VARCHAR) FROM range(1000000000)", "--memory", "64", code=2)
    assert "memory limit of 64 MB" in result.stderr


def test_mistakes_are_explained():
    with pytest.raises(DebriefError, match=r"sesions does not exist; the views are .*sessions"):
        agent_debrief.sql("FROM sesions")
    with pytest.raises(DebriefError, match="The query failed: Parser Error"):
        agent_debrief.sql("SELEC 1")


@pytest.mark.parametrize("folder", ["a[1]", "tool=7", "it's é"])
def test_a_store_may_lie_in_any_folder(transcript, tmp_path, folder):
    transcript.shell("make")
    agent_debrief.ingest(transcript.save(), store=tmp_path / folder)
    assert agent_debrief.view("tool_calls", store=tmp_path / folder)["tool"].to_list() == ["Bash"]
