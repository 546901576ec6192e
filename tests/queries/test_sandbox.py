"""`sql` reads the views and nothing else."""

import os
import subprocess
import sys
import zoneinfo
from datetime import UTC, datetime, timedelta
from importlib import resources

import polars as pl
import pytest

import agent_debrief
from agent_debrief import DebriefError
from agent_debrief.core.settings import parse_zone
from agent_debrief.pipeline.schema import TABLES, fields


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


@pytest.mark.parametrize(
    ("sql", "limit", "message"),
    [
        ("SELECT sum(hash(range)) FROM range(1000000000000)", "--timeout=0.2", "time limit of 0.2 s"),
        ("SELECT levenshtein(repeat('a', 300000), repeat('b', 300000))", "--timeout=0.2", "time limit of 0.2 s"),
        ("SELECT md5(range::VARCHAR) FROM range(1000000000)", "--memory=64", "memory limit of 64 MB"),
        ("SELECT len(range(100000000))", "--memory=64", "memory limit of 64 MB"),
    ],
    ids=["many rows", "one slow value", "a large result", "one huge value"],
)
def test_a_query_stops_at_its_limits(cli, sql, limit, message):
    with cli.start("sql", sql, limit, text=True) as process:  # Not in this process, which the watchdog would end.
        printed, told = process.communicate()
    assert (process.returncode, printed, message in told) == (2, "", True), told


def test_pythons_function_stops_at_one_huge_value_too_and_serves_the_next_query(monkeypatch):
    monkeypatch.setattr("agent_debrief.queries.sandbox.MEGABYTES", 64)
    with pytest.raises(DebriefError, match="memory limit of 64 MB"):
        agent_debrief.sql("SELECT len(range(100000000))")
    assert agent_debrief.sql("SELECT 42").item() == 42


def test_every_stored_table_can_be_queried(transcript, query):
    assert query("SELECT count(*) FROM stored.transcripts", transcript) == [(1,)]
    for name in TABLES:
        assert agent_debrief.sql(f"FROM stored.{name}").columns == [field.name for field in fields(name)]


def test_parquet_keeps_the_rows_and_their_types(transcript, query, cli):
    transcript.shell("make")
    sql = "SELECT tool, line_number, called_at, test_outcome FROM tool_calls"
    rows = query(sql, transcript)
    assert pl.read_parquet(cli("sql", sql, "--format", "parquet").stdout_bytes).rows() == rows
    assert "different things" in cli("sql", sql, "--format", "parquet", "--json", code=2).stderr


@pytest.mark.parametrize("zone", ["America/Vancouver", "Africa/Casablanca", "Europe/Amsterdam", "Asia/Almaty"])
def test_python_and_sql_agree_on_a_zone_whatever_the_system_says(zone, tmp_path):
    (tmp_path / zone).parent.mkdir()
    (tmp_path / zone).write_bytes(resources.files("tzdata.zoneinfo").joinpath("UTC").read_bytes())
    zoneinfo.reset_tzpath([tmp_path])
    zoneinfo.ZoneInfo.clear_cache()
    moment = datetime(2026, 12, 1, tzinfo=UTC)
    in_python = moment.astimezone(parse_zone(zone)).replace(tzinfo=None)
    assert agent_debrief.sql(f"SELECT '{moment}'::TIMESTAMPTZ::TIMESTAMP", tz=zone).item() == in_python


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


def test_pythons_function_gives_an_interval_as_a_duration():
    assert agent_debrief.sql("SELECT INTERVAL 36 HOUR, NULL::INTERVAL").row(0) == (timedelta(hours=36), None)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="It needs fork.")
def test_a_script_ends_although_its_own_child_holds_the_querys_process_open():
    script = """
import multiprocessing, pathlib, sys, agent_debrief
sys.path.append(pathlib.Path("."))
multiprocessing.get_context("fork").Pool(1).close()
print(agent_debrief.sql("SELECT 7").item())
pool = multiprocessing.get_context("fork").Pool(1)
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60, check=True).stdout == b"7\n"
