"""What CI jobs keep: the output of `claude -p` and of `codex exec --json`."""

import json
import os

import pytest

import agent_debrief
from agent_debrief.core.settings import Settings
from agent_debrief.demo.claude_code import ClaudeCodeBuilder
from agent_debrief.demo.codex import CodexBuilder
from agent_debrief.pipeline.ingest.discovery import discover
from agent_debrief.pipeline.readers.quotes import quoting
from agent_debrief.pipeline.readers.registry import read_files

RED, GREEN = ("1 failed in 0.1s", 1), ("2 passed in 0.1s", 0)
THREAD = "019cf5e0-0a80-7000-8000-000000000001"


def stream(session, *helpers, cost=0.42, **result):
    """The records that `claude -p --output-format stream-json` prints of a session."""
    records = [{"type": "system", "subtype": "init", "cwd": session.cwd, "permissionMode": "acceptEdits"}]
    records[0]["uuid"] = f"init-{session.name}"
    for agent in (session, *helpers):
        for record in (each for each in agent.records if each["message"]["content"] != "Make the tests pass."):
            message = json.loads(json.dumps(record["message"]))
            if "usage" in message:
                message["usage"]["output_tokens"], message["stop_reason"] = 1, None
            kept = {key: record[key] for key in ("type", "uuid", "timestamp")}
            kept |= {"request_id": record.get("requestId"), "tool_use_result": record.get("toolUseResult")}
            caller = {"agent_id": agent.agent_id, "parent_tool_use_id": agent.agent_id and "toolu_1"}
            records.append({**kept, **caller, "message": message})
    own, *others = (len({each.get("requestId") for each in agent.records} - {None}) for agent in (session, *helpers))
    totals = {
        "usage": {"output_tokens": 100 * own},
        "modelUsage": {session.model: {"outputTokens": 100 * (own + sum(others))}},
    }
    records.append({"type": "result", "subtype": "success", "uuid": f"end-{session.name}", "total_cost_usd": cost})
    records[-1] |= totals | result
    return [{**record, "session_id": session.session_id} for record in records]


def exec_events(*items, thread=THREAD, input_tokens=1000):
    usage = {"input_tokens": input_tokens, "cached_input_tokens": 800, "output_tokens": input_tokens // 10}
    events = [{"type": "item.completed", "item": {"id": f"item_{index}", **item}} for index, item in enumerate(items)]
    start = [{"type": "thread.started", "thread_id": thread}, {"type": "turn.started"}]
    return [*start, *events, {"type": "turn.completed", "usage": usage}]


def pytest_item(output, exit_code):
    command = "/bin/bash -lc 'pytest -q'"
    return {"type": "command_execution", "command": command, "aggregated_output": output, "exit_code": exit_code}


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def write(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(lines(records))
    return path


def run_of(root, name, ending):
    session = ClaudeCodeBuilder(root, name)
    session.prompt()
    session.edit()
    session.shell("pytest -q", *ending)
    return session


@pytest.mark.parametrize("names", [("a/out.jsonl", "b/out.jsonl"), ("a.json", "b.json"), ("both.jsonl",)])
def test_a_green_run_does_not_hide_a_red_one(tmp_path, cli, names):
    red, green = (stream(run_of(tmp_path, name, ending)) for name, ending in (("a", RED), ("b", GREEN)))
    for name, records in zip(names, [red, green] if names[1:] else [red + green], strict=True):
        write(tmp_path / "ci" / name, records)
    sessions = [each["session"] for each in cli.json("analyze", tmp_path / "ci", "--strict", code=1)["sessions"]]
    assert sorted(each["ended_green"] for each in sessions) == [False, True]


def test_tokens_and_cost_come_from_the_result(tmp_path, cli):
    session = run_of(tmp_path, "a", GREEN)
    helper = session.subagent()
    helper.shell("ls")
    records = stream(session, helper)
    for text in (lines(records), json.dumps(records, indent=2)):  # The second is what `json --verbose` prints.
        found = cli("analyze", "-", "--json", input=text)
        got = json.loads(found.stdout)["sessions"][0]["session"]
        assert [got[key] for key in ("output_tokens", "cost_usd", "cost_is_lower_bound")] == [300, 0.42, False]
        assert [got[key] for key in ("human_turns", "subagents", "lines_added", "project")] == [1, 1, 1, session.cwd]
    killed = agent_debrief.analyze(write(tmp_path / "killed.jsonl", records[:-1])).session
    assert (killed.cost_is_lower_bound, killed.unrecorded) == (True, ["output"])


def test_a_resumed_run_in_a_second_file_adds_to_the_first(root, tmp_path, query):
    first, second = run_of(tmp_path, "a", RED), ClaudeCodeBuilder(tmp_path, "b")
    second.session_id, second.now = first.session_id, first.now
    second.shell("pytest -q", *GREEN)
    write(root / "1.jsonl", stream(first, cost=0.4))
    write(root / "2.jsonl", stream(second, cost=0.5))
    assert query("SELECT human_turns, output_tokens, cost_usd, ended_green FROM sessions") == [(2, 300, 0.5, True)]


def test_an_api_error_and_a_background_tasks_end_are_seen(tmp_path):
    session = ClaudeCodeBuilder(tmp_path)
    session.result(session.call("Bash", command="make"), "Command running in background with ID: b1")
    records = stream(session, is_error=True, api_error_status=529, result="API Error: 529")
    notice = {"subtype": "task_notification", "task_id": "b1", "status": "failed", "summary": "exit code 2"}
    records[-1:-1] = [{"type": "system", **notice}, {"type": "system", "subtype": "new", "message": "Odd."}]
    found = agent_debrief.analyze(write(tmp_path / "out.jsonl", records))
    assert (found.session.failed_calls, "(overloaded)" in found.findings[0].message) == (1, True)


def test_totals_alone_are_refused_unless_their_session_is_there_too(root, cli):
    session = run_of(root, "a", GREEN)
    path = write(root / "result.json", stream(session)[-1:])
    assert "--output-format stream-json" in cli("analyze", path, code=2).stderr
    run_of(root, "other", GREEN).save()
    cli("analyze", root, "--strict", code=2)
    session.save()
    assert cli("analyze", root, "--strict").stderr == ""


def test_a_run_that_is_also_there_as_a_transcript_counts_once(root, codex_root, query):
    claude, codex = run_of(root, "a", RED), CodexBuilder(codex_root)
    codex.prompt()
    codex.shell("pytest -q", *RED)
    write(root / "claude.jsonl", stream(claude))
    write(root / "codex.jsonl", exec_events(pytest_item(*RED), thread=codex.session_id))
    figures = "SELECT runtime, human_turns, tool_calls, output_tokens FROM sessions ORDER BY 1"
    expected = [("claude-code", 1, 2, 200), ("codex", 1, 1, 100)]
    assert (query(figures), query(figures, claude, codex)) == (expected, expected)


def test_codex_tells_its_ending_and_tokens_but_no_cost_lines_or_time(cli):
    change = {"type": "file_change", "changes": [{"path": "/w/a.py", "kind": "update"}], "status": "completed"}
    declined = {"type": "command_execution", "command": "rm a", "status": "declined"}
    failed = {"type": "mcp_tool_call", "server": "db", "tool": "drop", "status": "failed", "error": {"message": "No."}}
    text = lines(exec_events(change, change, change, declined, failed, pytest_item(*RED)))
    [found] = json.loads(cli("analyze", "-", "--strict", "--json", input=text, code=1).stdout)["sessions"]
    session = found["session"]
    assert [each["kind"] for each in found["findings"]] == ["red_ending"]
    assert [session[f"{kind}_calls"] for kind in ("tool", "failed", "refused")] == [6, 2, 1]
    assert [session[key] for key in ("input_tokens", "output_tokens", "cost_usd", "lines_added")] == [
        200,
        100,
        None,
        None,
    ]
    assert (session["unrecorded"], session["started_at"][:10]) == (["lines", "time"], "2026-03-16")


def test_codexs_total_belongs_to_its_turn(tmp_path, cli):
    story = cli.json("show", write(tmp_path / "run.jsonl", exec_events(pytest_item(*RED))))
    assert [(turn["number"], turn["calls"]) for turn in story["turns"]] == [(1, 1)]


def test_codex_that_gave_up_has_no_tokens(tmp_path):
    events = [*exec_events()[:-1], {"type": "turn.failed", "error": {"message": "You've hit your usage limit."}}]
    found = agent_debrief.analyze(write(tmp_path / "out.jsonl", events))
    assert ([each.kind for each in found.findings], found.session.output_tokens) == (["api_failure"], None)


@pytest.mark.parametrize("endings", [(GREEN, RED), (RED, GREEN)])
def test_a_resumed_threads_runs_follow_each_other_although_they_number_their_items_alike(root, query, endings):
    write(root / "b.jsonl", exec_events(pytest_item(*endings[0])))
    second = exec_events(pytest_item(*endings[1]), input_tokens=3000)
    running = {"type": "item.started", "item": second[2]["item"] | {"status": "in_progress", "exit_code": None}}
    write(root / "a.jsonl", [*second[:2], running])
    agent_debrief.ingest()
    write(root / "a.jsonl", second)
    assert query("SELECT human_turns, test_runs, output_tokens, ended_green FROM sessions") == [
        (2, 2, 300, endings[1] is GREEN)
    ]


def test_commands_that_overlap_count_once_as_the_file_grows(root, query):
    start, turn, slow, quick, end = exec_events(pytest_item(*RED), pytest_item(*GREEN))
    running = {"type": "item.started", "item": slow["item"] | {"status": "in_progress", "exit_code": None}}
    figures = "SELECT human_turns, tool_calls, unknown_calls FROM sessions"
    write(root / "a.jsonl", [start, turn, running, quick])
    assert query(figures) == [(1, 2, 1)]
    write(root / "a.jsonl", [start, turn, running, quick, slow, end])
    assert query(figures) == [(1, 2, 0)]


def test_a_printed_runs_text_is_there_for_whoever_asks(tmp_path):
    write(tmp_path / "ci/a.jsonl", stream(run_of(tmp_path, "a", RED)))
    write(tmp_path / "ci/b.jsonl", exec_events(pytest_item(*RED)))
    with quoting() as quoted:
        for source in discover([tmp_path / "ci"]):
            read_files(source, Settings())
    last_calls = [list(quotes.calls.values())[-1] for quotes in quoted.values()]
    assert [(call.given, RED[0] in call.output) for call in last_calls] == [("pytest -q", True)] * 2


def resumed(tmp_path, *, has_times, costs=(0.4, 0.5), contexts=(20_000, 20_000)):
    """The records of a green run, and of the red one that resumed it."""
    first, second = ClaudeCodeBuilder(tmp_path, "a"), ClaudeCodeBuilder(tmp_path, "b")
    first.tokens["cache_read"], second.tokens["cache_read"] = contexts
    for command in ("ls", "pwd", "pytest -q"):
        first.shell(command, *GREEN)
    second.session_id, second.now = first.session_id, first.now
    second.shell("pytest -q", *RED)
    runs = [stream(each, cost=cost) for each, cost in zip((first, second), costs, strict=True)]
    return [[{k: v for k, v in record.items() if has_times or k != "timestamp"} for record in run] for run in runs]


def write_in_order(folder, runs):
    for seconds, (name, records) in enumerate(runs.items(), 1):
        os.utime(write(folder / name, records), (seconds, seconds))


RED_PLACE = "SELECT parse_filename(path), line_number FROM findings WHERE kind = 'red_ending'"


@pytest.mark.parametrize(
    "options",
    [{"has_times": True}, {"has_times": False}, {"has_times": False, "costs": (0.4, 0.1), "contexts": (100, 200)}],
    ids=["by time", "by cost", "by context"],
)
@pytest.mark.parametrize("at_once", [True, False])
def test_a_resumed_run_ends_as_its_last_file_does(root, tmp_path, query, cli, options, at_once):
    first, second = resumed(tmp_path, **options)
    write_in_order(root, {"z.jsonl": first})
    if not at_once:
        agent_debrief.ingest()
    write_in_order(root, {"z.jsonl": first, "a.jsonl": second, "copy.jsonl": first})
    os.utime(root / "copy.jsonl", (1, 1))
    assert query(RED_PLACE) == [("a.jsonl", 3)]
    assert query("SELECT human_turns, tool_calls, round(cost_usd, 6) FROM sessions") == [(2, 4, 0.5)]
    cli("analyze", root, "--strict", code=1)


@pytest.mark.parametrize("has_times", [True, False])
def test_a_resumed_run_may_overwrite_the_file_of_the_first(root, tmp_path, query, has_times):
    for records in resumed(tmp_path, has_times=has_times):
        write(root / "out.jsonl", records)
        agent_debrief.ingest()
    assert query("SELECT tool_calls, ended_green FROM sessions") == [(4, False)]
    assert query(RED_PLACE) == [("out.jsonl", 3)]


def test_runs_whose_order_cannot_be_told_have_no_ending(root, tmp_path, query, cli):
    first, second = resumed(tmp_path, has_times=False, costs=(0.4, 0.1))
    write_in_order(root, {"1.jsonl": first, "2.jsonl": second})
    assert query("SELECT ended_green, unrecorded FROM sessions") == [(None, ["order"])]
    cli("analyze", root, "--strict", code=2)


def test_a_resumed_threads_ending_leads_to_its_own_file(root, query):
    write(root / "b.jsonl", exec_events(pytest_item(*GREEN), pytest_item(*GREEN)))
    write(root / "a.jsonl", exec_events(pytest_item(*RED), input_tokens=3000))
    assert query(RED_PLACE) == [("a.jsonl", 3)]


def test_a_gate_does_not_pass_a_run_that_was_cut_before_its_result(tmp_path, cli):
    for records in (stream(run_of(tmp_path, "a", GREEN)), exec_events(pytest_item(*GREEN))):
        cli("analyze", "-", "--strict", input=lines(records))
        assert "ends before its result" in cli("analyze", "-", "--strict", input=lines(records[:-1]), code=2).output


def test_without_times_the_lines_order_the_test_runs_of_all_agents(tmp_path):
    session = run_of(tmp_path, "a", GREEN)
    helper = session.subagent()
    helper.shell("pytest -q", *RED)
    records = [{**record, "timestamp": None} for record in stream(session, helper)]
    assert agent_debrief.analyze(write(tmp_path / "out.jsonl", records)).session.ended_green is False


def test_a_failure_in_runs_without_times_has_no_date_and_has_not_gone(root, tmp_path, cli):
    for number in range(12):
        agent = ClaudeCodeBuilder(root, str(number))
        agent.shell("python a.py", *(("bash: python: command not found", 127) if number < 4 else ("", 0)))
        if number < 4:
            write(root / f"{number}.jsonl", [{**record, "timestamp": None} for record in stream(agent)])
        else:
            agent.save()
    found = cli.json("fixes")
    assert [fix["evidence"] for fix in found["observations"]] == ["In 4 of 12 sessions: 4 times, with no dates."]
    assert (found["mended"], found["observations"][0]["last_at"]) == ([], None)
    assert "1970" not in cli("report", "--json").stdout


@pytest.mark.parametrize("has_times", [True, False])
def test_a_resumed_runs_lines_are_its_own_files_when_the_first_file_is_gone(root, tmp_path, query, has_times):
    for name, records in zip("za", resumed(tmp_path, has_times=has_times), strict=True):
        (root / "z.jsonl").unlink(missing_ok=True)
        write(root / f"{name}.jsonl", records)
        agent_debrief.ingest()
    assert query(RED_PLACE) == [("a.jsonl", 3)]
    agent_debrief.ingest(rebuild=True)
    assert query(RED_PLACE) == [("a.jsonl", 3)]


USAGE_LIMIT = {"type": "turn.failed", "error": {"message": "You've hit your usage limit."}}


@pytest.mark.parametrize(
    ("runs", "figures"),
    [
        ([[RED], [GREEN], [RED]], (3, 3, False)),
        ([[RED, GREEN], [RED, RED]], (2, 4, False)),
        ([[RED, None], [GREEN]], (2, 2, True)),
        ([[GREEN], [RED, None]], (2, 2, False)),
    ],
    ids=["the same again", "the same start", "after a failed turn", "before a failed turn"],
)
def test_a_threads_runs_count_in_order_although_they_look_alike(root, query, runs, figures):
    files = {}
    for number, run in enumerate(runs, 1):
        events = exec_events(*(pytest_item(*each) for each in run if each), input_tokens=1000 * number)
        files[f"{9 - number}.jsonl"] = [*events[:-1], USAGE_LIMIT] if None in run else events
        write_in_order(root, files)
        agent_debrief.ingest()
    assert query("SELECT human_turns, tool_calls, ended_green FROM sessions") == [figures]


def test_a_run_that_is_cut_within_its_first_line_does_not_pass_on_the_run_before(root, cli):
    write(path := root / "runs.jsonl", exec_events(pytest_item(*GREEN)))
    path.write_text(path.read_text() + '{"type": "thread.sta')
    assert "ends before its result" in cli("analyze", path, "--strict", code=2).stderr
