"""How Codex's calls and turns end: errors, refusals, kills and their times."""

import json

import pytest

from agent_debrief.core.settings import Settings
from agent_debrief.core.times import to_micros
from agent_debrief.demo.codex import exited
from agent_debrief.pipeline.readers.recorder import Recorder
from agent_debrief.pipeline.readers.registry import read_source
from agent_debrief.pipeline.readers.sources import Source
from tests.builders.codex import CodexBuilder

RUNNING = "Wall time: 1 seconds\nProcess running with session ID 7\nOutput:\n"
COMPLETED = "Script completed\nOutput:\n"
FAILED = "Script failed\nOutput:\nScript error:\n"
DENIED = "This action was rejected due to unacceptable risk.\nReason: nobody asked for it."
MISMATCH = "apply_patch verification failed: Failed to find expected lines in /work/shop/b.py:\nx = 1"
API_ERRORS = "usage_limit rate_limit overloaded server_error auth billing context_too_long network other"


def started(root, **options):
    builder = CodexBuilder(root, **options)
    builder.prompt()
    return builder


@pytest.fixture
def legacy(codex_root):
    return started(codex_root)


@pytest.fixture
def paginated(codex_root):
    return started(codex_root, paginated=True)


@pytest.fixture
def errors(monkeypatch):
    """The error and the arguments of each failure that reached the recorder."""
    seen = {}
    monkeypatch.setattr(Recorder, "record_failure", lambda _, call, *texts: seen.update({call.tool: texts}))
    return seen


def reading_of(builder):
    rows = read_source(Source(str(builder.save())), Settings())
    assert (rows.problems, rows.unknown_records) == ([], [])
    return rows.readings[0]


def statuses(builder):
    return [call.refused_by or call.status for call in reading_of(builder).calls]


def patch(*paths):
    return "\n".join(["*** Begin Patch", *(f"*** Update File: {path}\n@@\n-a\n+b" for path in paths), "*** End Patch"])


@pytest.mark.parametrize("is_paginated", [False, True])
def test_each_kind_of_api_error_is_an_event(codex_root, is_paginated):
    thread = CodexBuilder(codex_root, paginated=is_paginated)
    for kind in API_ERRORS.split():
        thread.prompt()
        thread.api_failure(kind)
    assert [event.detail for event in reading_of(thread).events] == API_ERRORS.split()
    fork = thread.fork()
    fork.prompt()
    assert reading_of(fork).events == []


@pytest.mark.parametrize(
    ("message", "code", "expected"),
    [
        ("stream disconnected before completion: error sending request", None, ["network"]),
        ("exceeded retry limit, last status: 429 Too Many Requests", "other", ["rate_limit"]),
        ("unexpected status 502 Bad Gateway", None, ["server_error"]),
        ("You've hit your usage limit. Buy more credits.", None, ["usage_limit"]),
        ("", {"http_connection_failed": {"http_status_code": 401}}, ["auth"]),
        (["odd"], {}, ["other"]),
        ("Cannot roll back", "thread_rollback_failed", []),
    ],
)
def test_an_error_without_a_telling_code_goes_by_its_status_or_words(legacy, message, code, expected):
    legacy.add("event_msg", type="error", message=message, codex_error_info=code)
    legacy.add("event_msg", type="task_complete", error={"message": message, "codex_error_info": code})
    assert [event.detail for event in reading_of(legacy).events] == expected


def test_an_error_between_turns_ends_none(legacy):
    legacy.add("event_msg", type="task_complete")
    legacy.add("event_msg", type="error", message="Could not rename the thread")
    assert reading_of(legacy).events == []


def test_a_polled_call_finishes_with_its_last_poll(legacy):
    legacy.result(legacy.call("exec_command", cmd="make"), RUNNING)
    assert reading_of(legacy).calls[0].finished_at is None
    legacy.result(legacy.call("write_stdin", session_id=7), exited(0))
    reading = reading_of(legacy)
    assert reading.calls[0].finished_at == to_micros(legacy.records[-1]["timestamp"])
    assert {request.is_output_final for request in reading.requests} == {True}


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ('{"agent_id": "1"}', ("ok", True)),
        ("collab spawn failed: agent thread limit reached", ("failed", None)),
        ("Agent depth limit reached.", ("failed", None)),
        ("No such role", ("ok", None)),
    ],
)
def test_only_a_spawn_that_worked_starts_an_agent(paginated, output, expected):
    call = paginated.call("spawn_agent", message="x")
    paginated.item("SubAgentActivity", id=call)
    paginated.result(call, output)
    paginated.item("CollabAgentToolCall", tool="wait", status="completed")
    assert [(call.status, call.starts_agent) for call in reading_of(paginated).calls] == [expected]


@pytest.mark.parametrize(
    ("cwd", "exit_code", "output", "expected"),
    [
        ("/work/shop", -1, "", ("interrupted", "unknown")),
        ("/work/shop", -1, "execution error: no such shell", ("failed", "unknown")),
        ("/work/shop", 124, "", ("failed", "unknown")),
        ("C:\\shop", -1, "1 failed in 1s", ("failed", "failed")),
    ],
)
def test_a_command_that_was_killed_did_not_fail(codex_root, cwd, exit_code, output, expected):
    thread = started(codex_root, cwd=cwd, paginated=True)
    thread.shell("sleep 9 && make && pytest", output, exit_code)
    [call] = reading_of(thread).calls
    assert (call.status, call.test_outcome) == expected


def test_an_aborted_command_ends_when_it_was_aborted_although_its_item_comes_later(paginated):
    paginated.result(paginated.call("exec", "tools.exec_command({cmd: 'pytest'})"), "aborted by user after 3.0s")
    aborted_at = to_micros(paginated.records[-1]["timestamp"])
    paginated.item("CommandExecution", command=["sh", "-c", "pytest"], status="failed", exit_code=-1)
    [call] = reading_of(paginated).calls
    assert (call.status, call.cause, call.finished_at) == ("interrupted", None, aborted_at)


@pytest.mark.parametrize(("keys", "expected"), [("\x03", "interrupted"), ("y\n", "failed")])
def test_a_command_that_the_agent_stopped_with_control_c_did_not_fail(legacy, keys, expected):
    legacy.result(legacy.call("exec_command", cmd="npm run dev"), RUNNING)
    legacy.result(legacy.call("write_stdin", session_id=7, chars=keys), RUNNING)
    legacy.result(legacy.call("write_stdin", session_id=7, chars=""), exited(1))
    assert statuses(legacy) == [expected]


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (DENIED, "rule"),
        (f"exec_command failed: CreateProcess {{ message: {json.dumps(DENIED)} }}", "rule"),
        ("The automatic permission approval review did not finish before its deadline.", "approval"),
        (exited(1, DENIED), "failed"),
    ],
)
def test_the_automatic_reviewer_refuses(legacy, output, expected):
    legacy.refused("git push", output)
    legacy.result(legacy.call("apply_patch", patch("a.py")), output)
    assert statuses(legacy) == [expected] * 2


def test_a_script_stops_at_the_call_that_was_declined(paginated):
    script = paginated.call("exec", "tools.exec_command({cmd: 'git push'}); tools.exec_command({cmd: 'pytest'})")
    paginated.item("CommandExecution", command=["sh", "-c", "git push"], status="declined")
    paginated.result(script, FAILED + DENIED)
    assert statuses(paginated) == ["rule"]


def test_a_command_that_ran_into_the_sandbox_keeps_its_output(legacy):
    stream = (
        f"StreamOutput {{ text: {json.dumps('rejected by user' + chr(10) + '1 failed in 1s')}, truncated_after_lines"
    )
    message = f"Codex(Sandbox(Denied {{ output: ExecToolCallOutput {{ exit_code: 1, aggregated_output: {stream}"
    legacy.refused("pytest | cat", f"exec_command failed for `pytest`: CreateProcess {{ message: {json.dumps(message)}")
    [call] = reading_of(legacy).calls
    assert (call.status, call.test_outcome) == ("failed", "failed")


@pytest.mark.parametrize(
    ("error", "target"),
    [
        ("Failed to find expected lines in /work/shop/b.py:\nFailed to read c.py", "/work/shop/b.py"),
        ("Failed to find context 'for x in y:' in C:\\my shop\\b.py", "C:\\my shop\\b.py"),
        ("Failed to read file to update /work/shop/b.py: No such file or directory (os error 2)", "/work/shop/b.py"),
        ("invalid hunk at line 5, Unexpected line", "a.py"),
    ],
)
def test_a_failed_patch_is_about_the_file_that_its_error_names(legacy, errors, error, target):
    legacy.result(legacy.call("apply_patch", patch("a.py", "b.py")), f"apply_patch verification failed: {error}")
    assert reading_of(legacy).calls[0].target == target
    assert errors == {"apply_patch": (f"apply_patch verification failed: {error}", patch("a.py", "b.py"))}


def test_of_a_scripts_patches_the_one_that_the_error_names_failed(legacy, errors):
    source = ";".join(f"await tools.apply_patch({json.dumps(patch(path))})" for path in ("a.py", "b.py", "c.py"))
    legacy.result(legacy.call("exec", source), FAILED + MISMATCH)
    assert statuses(legacy) == ["ok", "failed", "unknown"]
    assert errors == {"apply_patch": (MISMATCH, patch("b.py"))}


def test_the_error_of_each_tool_reaches_the_recorder(paginated, errors):
    paginated.result(paginated.call("exec_command", cmd=7), "failed to parse function arguments: no text")
    paginated.result(paginated.call("exec", "tools.view_image({})"), FAILED + "unable to locate image at `a`")
    script = paginated.call("exec", "tools.mcp__my_db__list({})")
    paginated.item("McpToolCall", server="my-db", tool="list", status="failed", error={"message": "timed out"})
    paginated.result(script, COMPLETED)
    call = paginated.call("mcp__ci__retry")
    paginated.item("McpToolCall", id=call, status="failed")
    paginated.result(call, "no such job")
    assert statuses(paginated) == ["failed"] * 4
    assert {tool: error for tool, (error, _) in errors.items()} == {
        "exec_command": "failed to parse function arguments: no text",
        "view_image": "unable to locate image at `a`",
        "mcp__my_db__list": "timed out",
        "mcp__ci__retry": "no such job",
    }


def test_an_mcp_calls_event_outranks_its_words(legacy):
    for result, output in [({"Ok": {}}, "Draft rejected by user ann"), ({"Err": "user cancelled MCP tool call"}, "")]:
        call = legacy.call("mcp__wiki__get_page")
        legacy.add("event_msg", type="mcp_tool_call_end", call_id=call, result=result)
        legacy.result(call, output)
    assert statuses(legacy) == ["ok", "person"]
