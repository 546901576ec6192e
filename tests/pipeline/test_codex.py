"""The quirks of Codex's format."""

import json

import pyarrow as pa
import pytest

from agent_debrief.core.settings import Settings
from agent_debrief.demo.codex import exited
from agent_debrief.pipeline.readers.registry import read_source
from agent_debrief.pipeline.readers.sources import Source
from tests.builders.codex import CodexBuilder

RUNNING = "Wall time: 1 seconds\nProcess running with session ID 7\nOutput:\n"
COMPLETED = "Script completed\nWall time 0.1 seconds\nOutput:\n"


@pytest.fixture
def legacy(codex_root):
    builder = CodexBuilder(codex_root)
    builder.prompt()
    return builder


@pytest.fixture
def paginated(codex_root):
    builder = CodexBuilder(codex_root, paginated=True)
    builder.prompt()
    return builder


def reading_of(builder):
    rows = read_source(Source(str(builder.save())), Settings())
    assert rows.problems == []
    return rows.readings[0]


def outcomes(builder):
    return [(call.tool, call.status, call.test_outcome) for call in reading_of(builder).calls]


def count(builder, total, last):
    info = {"total_token_usage": {"input_tokens": total}, "last_token_usage": last and {"input_tokens": last}}
    builder.add("event_msg", type="token_count", info=info)


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (json.dumps({"output": "", "metadata": {"exit_code": 1}}), ("failed", None)),
        ("Exit code: 0\nWall time: 1 seconds\nOutput:\nExit code: 1\nrejected by user", ("ok", None)),
        ("Command: bash -lc 'a\nb'\nProcess exited with code 2\nOutput:\n", ("failed", None)),
        ("Wall time: 1 seconds\nOutput:\nProcess exited with code 0\n", ("unknown", None)),
        ("exec command rejected by user", ("refused", "person")),
        ("patch rejected: writing outside of the project; rejected by user approval settings", ("refused", "rule")),
        ("exec_command failed for `rm -rf x`: CreateProcess { SandboxDenied }", ("refused", "rule")),
        ("aborted by user after 3.1s", ("interrupted", None)),
        ("failed to parse function arguments: x", ("failed", None)),
    ],
)
def test_a_commands_status_is_in_its_header(legacy, output, expected):
    legacy.result(legacy.call("shell", command=["bash", "-lc", "make all"]), output)
    [call] = reading_of(legacy).calls
    assert (call.status, call.refused_by, call.target) == (*expected, "make")


def test_polls_fold_into_the_call_that_opened_the_process(legacy):
    legacy.result(legacy.call("exec_command", cmd="pytest | cat"), RUNNING + "1 fai")
    assert outcomes(legacy) == [("exec_command", "unknown", "unknown")]
    legacy.result(legacy.call("write_stdin", session_id=7, chars="x"), "write_stdin failed: stdin is closed")
    legacy.result(legacy.call("write_stdin", session_id=7, chars=""), exited(0, "led in 2s"))
    assert outcomes(legacy) == [("exec_command", "ok", "failed")]


def test_an_end_event_is_a_second_view_of_the_same_call(legacy):
    call = legacy.result(legacy.call("exec_command", cmd="pytest"), RUNNING)
    legacy.add("event_msg", type="exec_command_end", call_id=call, exit_code=1, aggregated_output="1 failed in 2s")
    legacy.add("event_msg", type="exec_command_end", call_id="typed", exit_code=0, source="user_shell", command=["ls"])
    assert outcomes(legacy) == [("exec_command", "failed", "failed")]


def test_other_tools(legacy):
    legacy.result(legacy.call("update_plan", plan=[]), "Plan updated")
    legacy.result(legacy.call("spawn_agent", message="x"), "collab spawn failed: agent thread limit reached")
    legacy.add("response_item", type="web_search_call", status="completed", action={"type": "search"})
    call = legacy.call("mcp__db__query", sql="x")
    legacy.add("event_msg", type="mcp_tool_call_end", call_id=call, result={"Ok": {"isError": True}})
    legacy.result(call, "no such table")
    assert [status for _, status, _ in outcomes(legacy)] == ["ok", "failed", "ok", "failed"]


def test_an_output_may_stand_before_its_call_and_a_call_may_stand_twice(legacy):
    legacy.shell("make", exit_code=2)
    legacy.records[-3:] = [legacy.records[-1], *legacy.records[-3:-1] * 2]
    assert outcomes(legacy) == [("exec_command", "failed", None)]


def test_a_script_counts_as_the_calls_inside_it(paginated):
    source = (
        "// tools.apply_patch(x)\nfor (const cmd of all) await tools.exec_command({cmd});\nawait tools.update_plan({})"
    )
    script = paginated.call("exec", source)
    ids = [paginated.item("CommandExecution", command=["bash", "-lc", "pytest"], exit_code=code) for code in (1, 0)]
    paginated.result(script, COMPLETED)
    assert outcomes(paginated) == [
        ("exec_command", "failed", "failed"),
        ("update_plan", "ok", None),
        ("exec_command", "ok", "passed"),
    ]
    assert [call.call_id for call in reading_of(paginated).calls if call.category == "shell"] == ids


def test_an_item_that_comes_late_completes_its_call_in_the_store_too(paginated, query):
    script = paginated.call("exec", "await tools.exec_command({cmd: 'pytest -k \\u0061'})")
    paginated.result(script, "Script running with cell ID 3\nOutput:\n")
    paginated.result(paginated.call("wait", cell_id="3"), COMPLETED)
    paginated.shell("ls")
    calls = "SELECT target, status FROM tool_calls ORDER BY line_number"
    assert query(calls, paginated) == [("pytest", "unknown"), ("ls", "ok")]
    paginated.item("CommandExecution", command=["zsh", "-lc", "pytest -k a"], status="failed", exit_code=1)
    assert query(calls, paginated) == [("pytest", "failed"), ("ls", "ok")]


def test_a_script_that_failed_at_a_patch_did_not_go_on(paginated):
    script = paginated.call(
        "exec", "const p = `*** Begin Patch`;\nawait tools.apply_patch(p);\nawait tools.exec_command({cmd: 'pytest'})"
    )
    paginated.result(script, "Script failed\nOutput:\nScript error:\napply_patch verification failed: no such lines")
    assert outcomes(paginated) == [("apply_patch", "failed", None)]


def test_a_branch_that_was_not_taken_is_no_call(paginated):
    source = 'r = tools.exec_command({cmd: "pytest"}); if (r.exit_code) tools.exec_command({cmd: "pytest --lf"})'
    script = paginated.call("exec", source)
    paginated.item("CommandExecution", command=["sh", "-c", "pytest"], exit_code=0)
    paginated.result(script, COMPLETED)
    assert outcomes(paginated) == [("exec_command", "ok", "passed")]


def test_a_scripts_error_is_put_down_to_the_call_that_it_names(paginated):
    failed = "Script failed\nOutput:\nScript error:\n"
    paginated.result(
        paginated.call("exec", 'tools.update_plan({}); tools.apply_patch("x")'),
        failed + "apply_patch verification failed",
    )
    paginated.result(
        paginated.call("exec", 'tools.exec_command({cmd: "pytest"}); oops'), failed + "ReferenceError: oops"
    )
    paginated.item("CommandExecution", command=["sh", "-c", "pytest"], exit_code=0)
    assert [status for _, status, _ in outcomes(paginated)] == ["ok", "failed", "ok"]


def test_a_patch_whose_error_was_caught_did_not_land(legacy):
    script = legacy.call("exec", 'try { await tools.apply_patch("*** Add File: a\\n+a") } catch (e) { text(e) }')
    legacy.result(script, COMPLETED + "Error: apply_patch verification failed")
    [call] = reading_of(legacy).calls
    assert (call.status, call.lines_added) == ("failed", 0)


def test_an_mcp_calls_event_decides_its_status_whenever_it_comes(legacy):
    legacy.result(legacy.call("mcp__ci__status"), "Last build failed")
    late = legacy.result(legacy.call("mcp__ci__retry"), "no")
    legacy.add("event_msg", type="mcp_tool_call_end", call_id=late, result={"Err": "no"})
    script = legacy.call("exec", "await tools.mcp__ci__cancel({})")
    legacy.add(
        "event_msg",
        type="mcp_tool_call_end",
        call_id="1",
        invocation={"server": "ci", "tool": "cancel"},
        result={"Err": ""},
    )
    legacy.result(script, COMPLETED)
    assert [status for _, status, _ in outcomes(legacy)] == ["ok", "failed", "failed"]


def test_call_ids_that_a_gateway_reuses_are_different_calls(legacy):
    for code in (0, 1):
        legacy.add(
            "response_item", type="function_call", name="exec_command", arguments='{"cmd": "pytest"}', call_id="call_0"
        )
        legacy.result("call_0", exited(code))
    assert [verdict for _, _, verdict in outcomes(legacy)] == ["passed", "failed"]


def test_a_count_before_its_record_is_the_same_request(paginated):
    paginated.request()
    paginated.records[-2:] = reversed(paginated.records[-2:])
    paginated.request()
    assert len(reading_of(paginated).requests) == 2


def test_a_declined_item_is_refused(paginated):
    paginated.item("CommandExecution", command=["pytest"], status="declined", exit_code=-1)
    assert outcomes(paginated) == [("exec_command", "refused", None)]


@pytest.mark.parametrize(
    ("printed", "expected"),
    [
        ("1 failed in 1s", ("unknown", "failed")),
        ("", ("unknown", "unknown")),
        ('{"exit_code":1,"output":""}', ("failed", "failed")),
    ],
)
def test_script_completed_never_makes_a_command_ok(legacy, printed, expected):
    legacy.result(legacy.call("exec", 'text(await tools.exec_command({"cmd": "pytest"}))'), COMPLETED + printed)
    assert outcomes(legacy) == [("exec_command", *expected)]


def test_a_legacy_script_may_poll_an_earlier_ones_process(legacy):
    legacy.result(
        legacy.call("exec", 'tools.exec_command({cmd: "pytest"})'), COMPLETED + '{"session_id":7,"output":""}'
    )
    legacy.result(legacy.call("exec", "tools.write_stdin({session_id: 7})"), COMPLETED + "2 passed in 1s")
    assert outcomes(legacy) == [("exec_command", "unknown", "passed")]


def test_lines_come_from_the_recorded_changes_and_else_from_the_patch(legacy):
    patch = "*** Begin Patch\n*** Update File: a.c\n@@\n+++i;\n---j;\n+x;\n*** Delete File: b.c\n*** End Patch"
    legacy.result(
        legacy.call("shell", command=["bash", "-lc", f"cd src && apply_patch <<'EOF'\n{patch}\nEOF"]), exited(0)
    )
    call = legacy.result(legacy.call("apply_patch", patch), "Success. Updated the following files:")
    update = {"type": "update", "unified_diff": "--- a/a.c\n+++ b/a.c\n@@ -1 +1,2 @@\n+++i;\n---j;\n+x;\n"}
    legacy.add(
        "event_msg",
        type="patch_apply_end",
        call_id=call,
        changes={"a.c": update, "b.c": {"type": "delete", "content": "a\nb\n"}},
    )
    assert [(call.lines_added, call.lines_removed) for call in reading_of(legacy).calls] == [(2, 1), (2, 3)]


def test_the_same_command_in_other_folders_is_no_loop(legacy, analyze):
    for folder in ("a", "b", "c"):
        legacy.result(legacy.call("exec_command", cmd="make", workdir=f"/work/shop/{folder}"), exited(1))
    assert analyze(legacy).loops == []


def test_a_total_that_did_not_move_is_no_request(legacy):
    legacy.add("event_msg", type="token_count", info=None)
    for total, last in [(1000, 1000), (1000, 1000), (1000, 1000), (3000, None)]:
        count(legacy, total, last)
    assert [request.input_tokens for request in reading_of(legacy).requests] == [1000, 2000]


def test_input_includes_the_cache_and_output_the_reasoning(paginated):
    usage = {"input_tokens": 1000, "cached_input_tokens": 800, "output_tokens": 100, "reasoning_output_tokens": 40}
    paginated.add("event_msg", type="thread_settings_applied", thread_settings={"service_tier": "priority"})
    paginated.add("token_usage_record", response_id="resp_1", usage=usage)
    paginated.add("event_msg", type="token_count", info={"total_token_usage": usage, "last_token_usage": usage})
    [request] = reading_of(paginated).requests
    assert (request.input_tokens, request.cache_read_tokens, request.output_tokens) == (200, 800, 100)
    assert (request.model, request.speed) == ("gpt-5.4", "priority")


@pytest.mark.parametrize("has_turn_ids", [True, False])
def test_a_fork_does_not_count_the_tokens_that_it_replays(legacy, has_turn_ids):
    count(legacy, 100, 100)
    fork = legacy.fork()
    fork.wait(seconds=3)
    fork.prompt()
    count(fork, 150, None)
    if not has_turn_ids:
        fork.records = [record for record in fork.records if record["payload"].get("type") != "task_started"]
    reading = reading_of(fork)
    assert (reading.transcript.transcript_id, len(reading.prompts)) == (fork.session_id, 1)
    assert [request.input_tokens for request in reading.requests] == [50]


def test_inherited_ordinals_and_imported_turns_are_another_agents(paginated):
    paginated.shell("make inherited")
    paginated.meta["subagent_history_start_ordinal"] = len(paginated.records)
    paginated.add("event_msg", type="task_started", turn_id="external-import-turn-1")
    paginated.shell("make imported")
    paginated.prompt()
    paginated.shell("pytest")
    reading = reading_of(paginated)
    assert ([call.target for call in reading.calls], len(reading.requests), len(reading.prompts)) == (["pytest"], 1, 1)


def test_nested_subagents_roll_up_to_the_top_thread(legacy, analyze, query):
    child = legacy.subagent()
    child.wait(days=1)
    grandchild, compaction = child.subagent("a"), child.subagent("b")
    compaction.meta.update(source={"subagent": "compact"}, parent_thread_id=child.session_id)
    for thread in (child, grandchild, compaction):
        thread.prompt(sandbox="danger-full-access")
        thread.shell("make")
    session = analyze(legacy, child, grandchild, compaction).session
    assert (session.subagents, session.tool_calls, session.permission_mode) == (2, 3, "danger-full-access/on-request")
    assert query("SELECT session_id, subagents, human_turns FROM sessions") == [(legacy.session_id, 2, 1)]


def test_a_rollout_stays_one_session_when_compressed_and_archived(legacy, codex_root, query):
    legacy.shell("make")
    state = "SELECT tool_calls, path, file_exists FROM transcripts"
    assert query(state, legacy) == [(1, str(legacy.path), True)]
    packed = legacy.path.with_suffix(".jsonl.zst")
    packed.write_bytes(pa.compress(legacy.text().encode(), "zstd", asbytes=True))
    assert query(state) == [(1, str(legacy.path), True)]
    archived = codex_root.with_name("archived_sessions") / packed.name
    archived.parent.mkdir()
    legacy.path.unlink()
    packed.rename(archived)
    assert query(state) == [(1, str(archived), True)]


def test_a_thread_may_own_several_files(paginated, query):
    paginated.shell("pytest", "long " * 999, exit_code=1)
    paginated.save()
    paginated.path, paginated.records = paginated.path.with_name("second.jsonl"), paginated.records[:1]
    paginated.edit(fails=True)
    paginated.shell("pytest")
    assert query("SELECT tool_calls, output_tokens, ended_green FROM sessions", paginated) == [(3, 300, True)]


def test_a_runtime_is_recognised_by_content_and_a_strange_file_is_reported(legacy, transcript, root, query):
    legacy.path = root / "notes.jsonl"
    (root / "rollout-1.jsonl").write_text('{"type": "user", "name": "x"}\n[1]\n')
    assert query("SELECT runtime FROM sessions ORDER BY 1", legacy, transcript) == [("claude-code",), ("codex",)]
    [(path, reason)] = query("SELECT path, reason FROM ingest_problems")
    assert (path, reason.startswith("not a transcript")) == (str(root / "rollout-1.jsonl"), True)


@pytest.mark.parametrize(
    ("servers", "name", "loops"), [("abc", "publish", 0), ("aaa", "publish", 1), ("aaa", "search", 0)]
)
def test_an_mcp_tool_is_its_servers_and_one_that_only_looks_makes_no_loop(legacy, analyze, servers, name, loops):
    for server in servers:
        call = legacy.call(name, page="refunds")
        legacy.records[-2]["payload"]["namespace"] = f"mcp__{server}__"
        legacy.result(call, "tool call error: no access")
    assert [tool for tool, _, _ in outcomes(legacy)] == [f"mcp__{server}__{name}" for server in servers]
    assert len(analyze(legacy).loops) == loops


@pytest.mark.parametrize("sign", ["time", "turn id", "header"])
def test_a_subagent_does_not_count_the_history_that_it_replays(legacy, sign):
    legacy.shell("make inherited")
    child = legacy.subagent()
    for record in legacy.records:
        kept = {"session_meta": "header", "task_started": "turn id"}.get(record["payload"].get("type", record["type"]))
        if kept in (None, sign):
            child.records.append(record if sign == "time" else record | {"timestamp": child.records[0]["timestamp"]})
    child.wait(seconds=2)
    child.total = legacy.total.copy()
    child.prompt()
    child.shell("pytest")
    reading = reading_of(child)
    assert ([call.target for call in reading.calls], len(reading.requests)) == (["pytest"], 1)


def test_a_subagent_whose_clock_goes_back_later_keeps_its_work(legacy):
    child = legacy.subagent()
    child.prompt()
    child.wait(hours=-1)
    child.shell("pytest")
    assert outcomes(child) == [("exec_command", "ok", "passed")]


def test_usage_that_names_its_thread_counts_for_it_however_it_is_stamped(legacy):
    fork = legacy.fork()
    for tokens, thread in [(1, legacy), (2, fork), (3, fork)]:
        fork.add(
            "token_usage_record", thread_id=thread.session_id, response_id=str(tokens), usage={"input_tokens": tokens}
        )
    fork.records = [record | {"timestamp": fork.records[0]["timestamp"]} for record in fork.records]
    assert [request.input_tokens for request in reading_of(fork).requests] == [2, 3]


def test_a_guess_at_a_call_that_never_ran_leaves_the_store(paginated, query):
    script = paginated.call("exec", "if (wanted) await tools.exec_command({cmd: 'pytest'})")
    assert query("SELECT tool_calls FROM sessions", paginated) == [(1,)]
    paginated.result(script, COMPLETED)
    assert query("SELECT tool_calls FROM sessions", paginated) == [(0,)]


def test_xcodes_rollouts_are_found_unless_a_home_is_named(home, query, monkeypatch):
    thread = CodexBuilder(
        home / "Library/Developer/Xcode/CodingAssistant/codex/sessions", remote="git@host.test:a/b.git"
    )
    thread.prompt()
    monkeypatch.setenv("CODEX_HOME", str(home / "elsewhere"))
    assert query("SELECT repository FROM sessions", thread) == []
    monkeypatch.delenv("CODEX_HOME")
    assert query("SELECT repository FROM sessions") == [("host.test/a/b",)]
