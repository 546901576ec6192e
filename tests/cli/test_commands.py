"""The listing commands, `sql`, and what all commands have in common."""

import csv
import io
import os
import signal
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

import agent_debrief
from agent_debrief.demo.claude_code import ClaudeCodeBuilder
from agent_debrief.demo.codex import CodexBuilder


@pytest.fixture
def three(root, codex_root, tmp_path):
    """An old red session with a subagent, a recent stuck one of Codex's, and one outside the default folders."""
    old = ClaudeCodeBuilder(root, "old")
    old.edit()
    old.shell("pytest", exit_code=1)
    helper = old.subagent()
    helper.read()
    recent = CodexBuilder(codex_root, cwd="/work/[id]", start=datetime.now(UTC) - timedelta(days=1))
    recent.prompt()
    for _ in range(3):
        recent.shell("make \x1b[2J", exit_code=1)
    apart = ClaudeCodeBuilder(tmp_path / "farm", "apart", cwd="/farm/workshop", start=datetime(2026, 4, 1, tzinfo=UTC))
    apart.reply()
    for builder in (old, helper, recent, apart):
        builder.save()
    return old, recent, apart


def ids(cli, *arguments):
    return [row["session_id"] for row in cli.json("sessions", *arguments)]


def test_roots_narrow_a_command_and_none_covers_the_whole_store(cli, three, tmp_path):
    old, recent, apart = (each.session_id for each in three)
    assert ids(cli, "--no-ingest") == []
    assert ids(cli) == [recent, old]
    assert ids(cli, tmp_path / "farm") == [apart]
    assert ids(cli) == [recent, apart, old]
    (tmp_path / "far").mkdir()
    assert ids(cli, tmp_path / "far") == []


@pytest.mark.parametrize(
    ("flags", "chosen"),
    [
        (["--since", "7d"], [1]),
        (["--since", "2026-04-01", "--until", "2026-04-01"], [2]),
        (["--until", "2026-03-31"], [0]),
        (["--since", "2026-04", "--until", "2026-04"], [2]),
        (["--runtime", "codex"], [1]),
        (["--project", "shop"], [0]),
        (["--project", "/farm/workshop/"], [2]),
        (["--finding", "red_ending"], [0]),
        (["--limit", "2"], [1, 2]),
    ],
)
def test_filters(cli, three, tmp_path, flags, chosen):
    cli("ingest", tmp_path / "farm")
    assert ids(cli, *flags) == [three[index].session_id for index in chosen]


def test_with_subagents_each_row_is_one_agents_own_work(cli, three):
    rows = cli.json("sessions", "--include-subagents", "--project", "shop")
    assert [(row["role"], row["tool_calls"]) for row in rows] == [("subagent", 1), ("main", 2)]
    assert cli.json("sessions", "--project", "shop")[0]["tool_calls"] == 3


@pytest.mark.parametrize("command", [["sessions"], ["loops"], ["cost", "--by", "project"], ["sql", "FROM findings"]])
def test_text_from_transcripts_is_neither_markup_nor_an_escape(cli, three, command):
    cli("ingest")
    shown = cli(*command).stdout
    assert "[id]" in shown or "make …" in shown
    assert "\x1b" not in shown


@pytest.mark.parametrize("command", [["sessions"], ["cost", "--by", "session"], ["sql", "FROM sessions LIMIT 1"]])
def test_tables_fit_80_columns_without_cutting_anything(cli, corpus, monkeypatch, command):
    cli("ingest", corpus)
    monkeypatch.setenv("COLUMNS", "80")
    shown = cli(*command).stdout
    assert max(map(len, shown.splitlines())) <= 80
    assert "…" not in shown


@pytest.mark.parametrize(("width", "kept"), [(100, []), (110, ["Tests"]), (140, ["Runtime", "Tests", "Lines"])])
def test_a_table_gives_up_columns_before_it_breaks_a_name(cli, root, monkeypatch, width, kept):
    builder = ClaudeCodeBuilder(root, cwd=f"/work/{'n' * 30}")
    builder.shell("make")
    builder.save()
    monkeypatch.setenv("COLUMNS", str(width))
    headers, _, row, *_ = cli("sessions").stdout.splitlines()
    assert [name for name in ("Runtime", "Tests", "Lines") if name in headers] == kept
    assert "n" * 30 in row


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["sessions", "/no/such/root"], "No such file or folder: /no/such/root"),
        (["cost", "--since", "last week"], "neither a date"),
        (["cost", "--since", "2026-13"], "neither a date"),
        (["cost", "--since", "1d", "--until", "2d"], "period is empty"),
        (["loops", "--tz", "Mars"], "not a time zone"),
        (["loops", "--loop-window", "5"], "not a duration"),
        (["sessions", "--runtime", "cursor"], "not one of claude-code, codex"),
        (["sessions", "--project", " "], "name is empty"),
        (["analyze", "abc123"], "neither a file nor the id"),
        (["analyze", "gone.jsonl"], "No such file"),
        (["sessoins"], "No such command"),
    ],
)
def test_bad_input_gets_one_sentence_and_exit_2(cli, arguments, words):
    result = cli(*arguments, code=2)
    assert (words in result.stderr, result.stdout) == (True, "")


def test_an_empty_result_says_why(cli, home, transcript):
    assert str(home / ".codex" / "sessions") in cli("sessions").stderr
    assert "debrief report --demo" in cli("ingest").stderr
    assert "without --no-ingest" in cli("loops", "--no-ingest").stderr
    transcript.save()
    assert "No loop is stuck" in cli("loops").stderr
    assert (
        "matches these filters. Without them: 1 session, from 16 March 2026 to" in cli("cost", "--since", "1d").stderr
    )


def test_ingest_counts_what_it_read_and_skipped(cli, transcript):
    transcript.save().write_text(transcript.text() + "oops\n")
    result = cli("ingest")
    assert ("Read 1 of 1 file" in result.stdout, "skipped: 1" in result.stderr) == (True, True)
    assert cli.json("ingest")["files_read"] == 0


def test_analyze_by_path_writes_nothing_and_leads_with_the_findings(cli, three, store):
    shown = cli("analyze", three[0].path).stdout
    places = [shown.index(part) for part in ("Findings", f"{three[0].path}:5", "Tools", "Tests", "Gates", "Cost")]
    assert places == sorted(places)
    assert not store.exists()


def test_an_ambiguous_prefix_is_refused(cli, codex_root):
    threads = [CodexBuilder(codex_root, name) for name in "ab"]
    for thread in threads:
        thread.prompt()
        thread.save()
    assert "2 sessions start with" in cli("analyze", threads[0].session_id[:8], code=2).stderr
    shown = [line.split()[0] for line in cli("sessions").stdout.splitlines()[2:4]]
    assert {agent_debrief.analyze(prefix).session_id for prefix in shown} == {thread.session_id for thread in threads}


def test_sql_formats(cli, three):
    cli("ingest")
    query = "SELECT '=1+1' AS text, -1.5 AS number, NULL AS nothing, [1] AS list, 1 < 2 AS late"
    assert cli.json("sql", query) == [{"text": "=1+1", "number": -1.5, "nothing": None, "list": [1], "late": True}]
    rows = list(csv.reader(io.StringIO(cli("sql", "-", "--format", "csv", input=query).stdout)))
    assert rows[1] == ["'=1+1", "-1.5", "", "[1]", "true"]
    assert len(cli.json("sql", "FROM range(20001)")) == 20001
    assert cli.json("sql", "FROM range(0)") == []
    assert "first 200 rows" in cli("sql", "FROM range(201)").stderr


def test_a_bug_is_not_a_traceback(cli, monkeypatch):
    monkeypatch.delenv("DEBRIEF_TRACEBACK")
    monkeypatch.setattr("agent_debrief.cli.listings.listed", None)
    assert cli("sessions", code=2).stderr.startswith("Error: Debrief has a bug (TypeError)")


def test_a_closed_pipe_ends_the_command_quietly(cli, transcript):
    agent_debrief.ingest(transcript.save())
    with cli.start("sql", "FROM range(1000000)", "--format", "csv") as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_ctrl_c_ends_the_command_quietly(cli):
    with cli.start("sql", "SELECT sum(hash(range)) FROM range(1000000000000)") as process:
        assert b"is empty" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == (b"", 130)


def test_an_emoji_does_not_crash_a_cp1252_console(cli, root):
    session = ClaudeCodeBuilder(root, cwd="/work/🚀")
    session.reply()
    session.save()
    env = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    assert b"?" in cli.start("sessions", env=env).communicate()[0]
    assert "🚀" in cli.start("sessions", "--json", env=env).communicate()[0].decode()


def test_a_terminal_gets_a_progress_bar_and_no_color_is_obeyed(cli, corpus, monkeypatch):
    monkeypatch.setattr("agent_debrief.cli.output._WORTH_A_BAR_BYTES", 0)
    monkeypatch.setattr("click.testing._NamedTextIOWrapper.isatty", lambda _: True, raising=False)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "140")
    result = cli("sessions", corpus)
    assert ("Reading" in result.stderr, "32mgreen" in result.stdout) == (True, True)
    monkeypatch.setenv("NO_COLOR", "1")
    assert "32mgreen" not in cli("sessions", corpus).stdout


def test_help_and_version_import_nothing_heavy():
    for flag, shown in (("--help", "fixes"), ("--version", agent_debrief.__version__)):
        command = [sys.executable, "-X", "importtime", "-m", "agent_debrief", flag]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        assert shown in done.stdout
        assert not [name for name in ("duckdb", "pyarrow", "polars", "rich", "msgspec") if name in done.stderr]


def test_the_help_is_the_same_however_it_is_reached(cli):
    assert cli(code=2).stderr == cli.start("--help", text=True).communicate()[0]


def test_shell_completion(cli):
    env = {**os.environ, "_DEBRIEF_COMPLETE": "bash_complete", "COMP_WORDS": "debrief cost --by mo", "COMP_CWORD": "3"}
    assert cli.start(env=env, text=True).communicate()[0].split() == ["plain,month", "plain,model"]


def test_the_python_api_explains_bad_arguments(corpus):
    for call in (
        lambda: agent_debrief.view("nothing"),
        lambda: agent_debrief.ingest(workers=0),
        lambda: agent_debrief.analyze(corpus),
        lambda: agent_debrief.analyze(corpus, loop_threshold=1),
    ):
        with pytest.raises(agent_debrief.DebriefError):
            call()
