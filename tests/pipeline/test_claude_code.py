"""The quirks of Claude Code's format."""

import pytest

from agent_debrief.core.settings import Settings
from agent_debrief.demo.claude_code import ClaudeCodeBuilder
from agent_debrief.pipeline.readers.registry import read_source
from agent_debrief.pipeline.readers.sources import Source


def reading_of(builder):
    rows = read_source(Source(str(builder.save())), Settings())
    assert rows.problems == []
    return rows.readings[0]


def outcomes(builder):
    return [(call.status, call.test_outcome) for call in reading_of(builder).calls]


@pytest.mark.parametrize(
    ("text", "fields", "expected"),
    [
        ("PreToolUse:Bash hook error: no", {}, ("refused", "hook", None)),
        ("Bash operation blocked by hook: no", {}, ("refused", "hook", None)),
        ("its own words", {"permissionDecision": {"decision": "reject", "source": "hook"}}, ("refused", "hook", None)),
        ("Exit code 1", {"permissionDecision": {"decision": "accept", "source": "hook"}}, ("failed", None, "failed")),
        ("The user doesn't want to proceed with this", {}, ("refused", "person", None)),
        ("The user doesn't want to proceed", {"toolCallEnded": "stopped_during_run"}, ("interrupted", None, "unknown")),
        ("Permission to use Bash has been denied.", {}, ("refused", "rule", None)),
        ("<tool_use_error>Blocked: sleep 60", {}, ("refused", "rule", None)),
        ("cd to '/etc' was blocked. For security", {}, ("refused", "rule", None)),
        ("new wording", {"toolDenialKind": "user-rejected"}, ("refused", "rule", None)),
        ("This command requires approval", {"toolDenialKind": "user-rejected"}, ("refused", "approval", None)),
        ("Exit code 137\n[Request interrupted by user]", {}, ("interrupted", None, "unknown")),
        ("<tool_use_error>Sibling tool call errored", {}, ("interrupted", None, None)),
        ("<tool_use_error>InputValidationError: x", {}, ("failed", None, None)),
        ("Exit code 1\nPermission to use the port was denied", {}, ("failed", None, "failed")),
        ("Command timed out after 2m", {}, ("failed", None, "unknown")),
    ],
)
def test_an_error_is_not_always_a_failure(transcript, text, fields, expected):
    transcript.result(transcript.call("Bash", command="pytest"), text, error=True, **fields)
    [call] = reading_of(transcript).calls
    assert (call.status, call.refused_by, call.test_outcome) == expected


def test_a_refusals_words_in_ordinary_output_mean_nothing(transcript):
    transcript.shell("cat log", "Permission to use Bash has been denied.")
    assert outcomes(transcript) == [("ok", None)]


@pytest.mark.parametrize(("event", "status"), [("PreToolUse", "refused"), ("PostToolUse", "failed")])
def test_an_attachment_may_name_the_call_that_a_hook_blocked(transcript, event, status):
    call = transcript.call("Bash", command="make")
    transcript.add("attachment", attachment={"type": "hook_blocking_error", "toolUseID": call, "hookEvent": event})
    transcript.result(call, "Exit code 2\nits own words", error=True)
    assert outcomes(transcript) == [(status, None)]


@pytest.mark.parametrize(
    ("version", "tool", "error", "fields", "status"),
    [
        ("2.0.76", "Write", "writes are frozen", {}, "refused"),
        ("2.1.39", "Bash", "Use the release script instead.", {}, "refused"),
        ("2.1.39", "Bash", "Exit code 1\nUse the release script instead.", {}, "failed"),
        ("2.1.39", "Bash", "Command timed out after 2m 0s", {}, "failed"),
        ("2.1.39", "Write", "<tool_use_error>It is too long.</tool_use_error>", {}, "failed"),
        ("2.1.39", "Write", "EACCES: open '/etc/hosts'", {}, "failed"),
        ("2.1.39", "Edit", "String to replace not found in file.", {}, "failed"),
        ("2.1.39", "WebFetch", "It went wrong.", {}, "failed"),
        ("2.1.358", "Write", "It went wrong.", {"permissionDecision": {"decision": "accept"}}, "failed"),
        ("2.0.5", "Bash", "It went wrong.", {}, "failed"),  # No failure had an exit code yet.
    ],
)
def test_an_error_that_is_not_the_runtimes_own_is_a_hooks_refusal(transcript, version, tool, error, fields, status):
    transcript.version = version
    transcript.result(transcript.call(tool, command="make", file_path="/work/shop/a.py"), error, error=True, **fields)
    [call] = reading_of(transcript).calls
    assert (call.status, call.refused_by) == (status, "hook" if status == "refused" else None)


@pytest.mark.parametrize(("source", "approval_ms"), [("config", None), ("hook", None), ("user_temporary", 9000)])
def test_a_slow_edit_is_no_approval_if_the_runtime_says_that_nobody_was_asked(transcript, source, approval_ms):
    call = transcript.call("Write", file_path="/work/shop/a.py", content="a")
    transcript.wait(seconds=8)
    transcript.result(call, "File created", permissionDecision={"decision": "accept", "source": source})
    assert reading_of(transcript).calls[0].approval_ms == approval_ms


def test_a_result_may_stand_before_its_call(transcript):
    transcript.shell("pytest", exit_code=1)
    transcript.records.insert(0, transcript.records.pop())
    assert outcomes(transcript) == [("failed", "failed")]


def test_an_orphan_among_parallel_calls_leaves_the_ending_unknown(transcript, analyze):
    commands = ["pytest a", "ls", "pytest b"]
    transcript.respond(
        *({"type": "tool_use", "id": each, "name": "Bash", "input": {"command": each}} for each in commands)
    )
    transcript.result("ls")
    transcript.result("pytest a", "1 passed in 0.1s")
    assert analyze(transcript).session.ended_green is None


def test_order_goes_by_line_when_the_clock_goes_backwards(transcript, analyze):
    transcript.shell("pytest", exit_code=1)
    transcript.wait(hours=-1)
    transcript.shell("pytest -q")
    assert analyze(transcript).session.ended_green is True


def test_copies_of_tool_blocks_in_other_records_do_not_count(transcript):
    transcript.shell("make")
    message = {**transcript.records[2]["message"], "id": "msg_other"}
    for kind in ("progress", "api-request-blob", "call-started"):
        transcript.add(kind, message=message)
    transcript.add("system", message="a string")
    transcript.model = "<synthetic>"
    transcript.reply("API Error")
    reading = reading_of(transcript)
    assert (len(reading.calls), len(reading.requests)) == (1, 1)


def test_long_output_is_judged_by_more_than_its_preview(transcript):
    call = transcript.call("Bash", command="pytest | cat")
    transcript.result(call, "<persisted-output>\nPreview: ....", toolUseResult={"stdout": "....\n1 failed in 9s"})
    assert outcomes(transcript) == [("ok", "failed")]


def notice(status, summary="", kind="task", name="task-id"):
    return f"<{kind}-notification>\n<{name}>b1</{name}>\n<status>{status}</status>\n<summary>{summary}</summary>"


def poll(tool, text, **arguments):
    return lambda builder: builder.result(builder.call(tool, **arguments), text)


@pytest.mark.parametrize(
    ("command", "ending", "expected"),
    [
        ("pytest", lambda builder: None, ("unknown", "unknown")),
        ("pytest", lambda builder: builder.prompt(notice("failed", "failed with exit code 1")), ("failed", "failed")),
        ("pytest", lambda builder: builder.prompt(notice("killed")), ("interrupted", "unknown")),
        (
            "pytest",
            lambda builder: builder.add(
                "attachment", attachment={"type": "queued_command", "prompt": notice("completed")}
            ),
            ("ok", "passed"),
        ),
        (
            "pytest",
            lambda builder: builder.add(
                "queue-operation", content=notice("failed", "exit code 2.", "bash", "shell-id")
            ),
            ("failed", "failed"),
        ),
        ("pytest", poll("TaskOutput", "<status>running</status>", task_id="b1"), ("unknown", "unknown")),
        ("pytest", poll("TaskStop", "Stopped", task_id="b1"), ("interrupted", "unknown")),
        (
            "pytest | tail",
            poll("BashOutput", "<status>completed</status><exit_code>0</exit_code>\n1 failed in 1s", bash_id="b1"),
            ("ok", "failed"),
        ),
        (
            "pytest | tail",
            poll("Read", "     1→3 passed in 1s", file_path="/tmp/tasks/b1.output"),
            ("unknown", "passed"),
        ),
    ],
)
def test_a_background_command_takes_its_final_result(transcript, command, ending, expected):
    transcript.result(transcript.call("Bash", command=command), "Started.", toolUseResult={"backgroundTaskId": "b1"})
    ending(transcript)
    assert outcomes(transcript)[0] == expected
    assert len(reading_of(transcript).prompts) == 1


def test_a_notice_may_come_before_the_result_that_names_its_task(transcript):
    call = transcript.call("Bash", command="make")
    transcript.add("queue-operation", content=notice("failed", "exit code 2"))
    transcript.result(call, "Command running in background with ID: b1. Output is being written")
    assert outcomes(transcript) == [("failed", None)]


@pytest.mark.parametrize(
    ("tool", "arguments", "details", "expected"),
    [
        ("Edit", {"old_string": "a\nb\nc", "new_string": "a\nB\nB\nc"}, None, (2, 1)),
        ("Edit", {"old_string": "a\n" * 2000, "new_string": "a\n" * 2001}, "a string", (1, 0)),
        ("MultiEdit", {"edits": [{"old_string": "a", "new_string": "b"}, {"old_string": "c\n"}]}, [1], (1, 2)),
        ("Edit", {}, {"structuredPatch": [{"lines": [" x", "+++i;", "---j;", "+x;", "\\ No newline"]}]}, (2, 1)),
        ("Write", {"content": "a\nb"}, None, (2, 0)),
        ("Write", {"content": "a\nb"}, {"type": "update", "structuredPatch": []}, (0, 0)),
        ("NotebookEdit", {"new_source": "a\nb\n"}, {}, (2, 0)),
        (
            "Bash",
            {"command": "./fix"},
            {"bashEditDiff": {"files": [{"filePath": "a.py", "hunks": [{"lines": ["-a"]}]}]}},
            (0, 1),
        ),
    ],
)
def test_lines_come_from_the_patch_or_else_from_the_input(transcript, tool, arguments, details, expected):
    transcript.result(transcript.call(tool, file_path="/work/shop/a.py", **arguments), toolUseResult=details)
    [call] = reading_of(transcript).calls
    assert (call.lines_added, call.lines_removed) == expected


@pytest.mark.parametrize(
    ("content", "fields", "counts"),
    [
        ("Fix it.", {"promptSource": "sdk"}, True),
        ([{"type": "text", "text": "<ide_selection>x</ide_selection>"}, {"type": "text", "text": "Why?"}], {}, True),
        ([{"type": "image", "source": {}}], {}, True),
        ([{"type": "text", "text": "<ide_opened_file>x</ide_opened_file>"}], {}, False),
        ("Fix it.", {"isMeta": True}, False),
        ("Fix it.", {"isCompactSummary": True}, False),
        ("Fix it.", {"planContent": "x"}, False),
        ("Fix it.", {"origin": {"kind": "cron"}}, False),
        ("<bash-input>ls</bash-input>", {}, False),
        ("<system-reminder>x", {}, False),
        ("[Request interrupted by user]", {}, False),
    ],
)
def test_only_what_a_person_gave_is_a_turn(transcript, content, fields, counts):
    transcript.prompt(content, **fields)
    assert len(reading_of(transcript).prompts) == 1 + counts


def test_a_prompt_typed_mid_turn_counts_once(transcript):
    transcript.add("queue-operation", operation="enqueue", content="And the docs.")
    transcript.add(
        "attachment", attachment={"type": "queued_command", "commandMode": "prompt", "prompt": "And the docs."}
    )
    assert len(reading_of(transcript).prompts) == 2


def test_a_slash_command_counts_only_if_the_model_answers_it(transcript):
    transcript.prompt("<command-name>/model</command-name>")
    transcript.prompt("<local-command-stdout>Set</local-command-stdout>")
    transcript.reply()
    assert len(reading_of(transcript).prompts) == 1
    transcript.prompt("<command-message>review</command-message>")
    transcript.prompt("Review this.", isMeta=True)
    transcript.reply()
    assert len(reading_of(transcript).prompts) == 2
    transcript.prompt("<command-name>/goal</command-name><command-args>Be green.</command-args>")
    transcript.prompt("<local-command-stdout>Goal set</local-command-stdout>")
    transcript.prompt("A goal is active: be green.", isMeta=True)
    transcript.reply()
    assert len(reading_of(transcript).prompts) == 3


def test_the_most_permissive_mode_stands(transcript):
    assert reading_of(transcript).transcript.permission_mode is None
    transcript.add("permission-mode", permissionMode="acceptEdits")
    transcript.prompt(permissionMode="plan")
    assert reading_of(transcript).transcript.permission_mode == "acceptEdits"


@pytest.mark.parametrize("layout", ["inline", "beside", "folder", "workflow"])
def test_subagents_roll_up_in_every_layout(transcript, analyze, query, layout):
    helpers = [transcript.subagent(name) for name in "ab"]
    for helper in helpers:
        helper.prompt()
        helper.shell("make")
        if layout == "inline":
            transcript.records += [{**record, "agentId": None} for record in helper.records]
        elif layout == "beside":
            helper.path = transcript.path.with_name(helper.path.name)
        elif layout == "workflow":
            helper.path = helper.path.parent / "workflows" / "wf_1" / helper.path.name
            helper.save().with_name("journal.jsonl").write_text('{"type": "started"}\n')
    files = [transcript] if layout == "inline" else [transcript, *helpers]
    session = analyze(*files).session
    assert (session.subagents, session.tool_calls, session.human_turns) == (2, 2, 1)
    assert query("SELECT subagents, tool_calls, (SELECT count(*) FROM ingest_problems) FROM sessions") == [(2, 2, 0)]


def test_helpers_cost_tokens_but_are_not_subagents(transcript, analyze):
    warm_up, compaction = transcript.subagent("a"), transcript.subagent("b")
    compaction.agent_id = "acompact-1"
    warm_up.prompt("Warmup")
    for helper in (warm_up, compaction):
        helper.reply()
    session = analyze(transcript, warm_up, compaction).session
    assert (session.subagents, session.output_tokens) == (0, 200)


def test_a_subagent_belongs_to_the_last_session_in_its_file(transcript, root, query):
    helper, resumed = transcript.subagent(), ClaudeCodeBuilder(root, "resumed")
    helper.shell("make")
    query("SELECT 1", helper)
    helper.session_id = resumed.session_id
    helper.shell("make docs")
    assert query("SELECT session_id, tool_calls FROM sessions", helper) == [(resumed.session_id, 2)]


def test_a_file_with_no_message_is_no_session(root, query):
    (root / "a.jsonl").write_text('{"type":"summary","summary":"x","leafUuid":"1"}\n')
    (root / "b.jsonl").write_text("")
    assert query("SELECT count(*) FROM sessions UNION ALL SELECT count(*) FROM ingest_problems") == [(0,), (0,)]


REMINDER = "<system-reminder>\nThe date has changed.\n</system-reminder>\n"


@pytest.mark.parametrize(
    ("text", "is_typed"),
    [
        (f"{REMINDER}{REMINDER}Build it.", True),
        (f"{REMINDER}Build it.{REMINDER}", True),
        (REMINDER * 2, False),
        ("<system-reminder>It is never closed.", False),
        (f"{REMINDER}<task-notification></task-notification>", False),
        ('Another Claude session sent a message:\n<teammate-message teammate_id="api">Done.</teammate-message>', False),
        ("Another Claude session sent a message while you were working:\nDone.", False),
        ("Another Claude session sent a message to me. Why?", True),
    ],
)
def test_a_prompt_is_what_follows_the_reminders_unless_an_agent_sent_it(transcript, text, is_typed):
    transcript.prompt(text)
    assert len(reading_of(transcript).prompts) == 1 + is_typed


@pytest.mark.parametrize(
    ("kind", "status", "refused_by"),
    [
        ("automode-unavailable", "refused", "approval"),
        ("automode-parsing-error", "refused", "approval"),
        ("automode-blocked", "refused", "rule"),
        ("cancelled", "interrupted", None),
    ],
)
def test_no_rule_refused_if_the_approving_model_gave_no_verdict(transcript, kind, status, refused_by):
    transcript.result(transcript.call("Bash", command="make"), "Not now.", error=True, toolDenialKind=kind)
    assert [(call.status, call.refused_by) for call in reading_of(transcript).calls] == [(status, refused_by)]


def test_an_mcp_tool_that_only_looks_makes_no_loop(transcript, query):
    for tool in ("mcp__browser__take_snapshot", "mcp__browser__click") * 3:
        transcript.result(transcript.call(tool, page=1), "No such page.", error=True)
    assert query("SELECT tool FROM loops", transcript) == [("mcp__browser__click",)]


@pytest.mark.parametrize(("said", "lacks_lines"), [("The file a.py has been updated.", True), ("File created", None)])
def test_a_file_that_is_replaced_without_a_patch_has_incomplete_lines(transcript, said, lacks_lines):
    transcript.result(transcript.call("Write", file_path="/work/shop/a.py", content="a"), said)
    assert reading_of(transcript).calls[0].lacks_lines == lacks_lines


def test_lines_that_an_overwrite_hides_are_not_put_down_to_a_command(transcript, cli):
    transcript.result(transcript.call("Write", file_path="/work/shop/a.py", content="a"), "The file has been updated.")
    assert "1 line added, 0 removed, and more that are not recorded" in cli("analyze", transcript.save()).stdout
