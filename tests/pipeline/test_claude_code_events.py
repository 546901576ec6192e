"""What Claude Code's reader observes beside calls: API failures, broken hooks, delegation and final token counts."""

import pytest

from agent_debrief.core.settings import Settings
from agent_debrief.core.times import to_micros
from agent_debrief.pipeline.readers.registry import read_source
from agent_debrief.pipeline.readers.sources import Source


def reading_of(builder):
    rows = read_source(Source(str(builder.save())), Settings())
    assert rows.problems == []
    return rows.readings[0]


def events_of(builder):
    return [(event.kind, event.detail, event.subject) for event in reading_of(builder).events]


def hook(builder, kind="hook_non_blocking_error", event="Stop", **fields):
    builder.add("attachment", attachment={"type": kind, "hookEvent": event, "toolUseID": "run-1", **fields})


@pytest.mark.parametrize(
    ("text", "fields", "detail"),
    [
        ("You've hit your limit · resets 3pm", {"error": "rate_limit", "apiErrorStatus": 429}, "usage_limit"),
        ("Claude AI usage limit reached|1750000000", {"isApiErrorMessage": None}, "usage_limit"),
        ("5-hour limit reached ∙ resets 2am", {}, "usage_limit"),
        ("API Error: Rate limit reached", {}, "rate_limit"),
        ("API Error: Server is limiting requests (not your usage limit)", {"error": "rate_limit"}, "rate_limit"),
        ("API Error: 529 {}", {"error": "server_error"}, "overloaded"),
        ("API Error: 503 upstream connect error", {}, "overloaded"),
        ("Something new.", {"apiErrorStatus": 502}, "server_error"),
        ("Something new.", {"error": "authentication_failed"}, "auth"),
        ("Invalid API key · Please run /login", {}, "auth"),
        ("Credit balance is too low", {}, "billing"),
        ("Prompt is too long", {"error": "invalid_request"}, "context_too_long"),
        ("API Error: Unable to connect to API (ECONNRESET)", {"error": "server_error"}, "network"),
        ("Request timed out", {}, "network"),
        ("API Error: 400 a tool call has no result", {"error": {"odd": 1}}, "other"),
    ],
)
def test_giving_up_is_one_event_with_its_kind(transcript, text, fields, detail):
    transcript.api_failure(text=text, **fields)
    transcript.records.append(transcript.records[-1])
    assert events_of(transcript) == [("api_failure", detail, None)]


@pytest.mark.parametrize("kind", ["usage_limit", "rate_limit", "overloaded", "server_error", "network", "other"])
def test_the_builder_writes_the_kind_that_it_is_asked_for(transcript, kind):
    transcript.api_failure(kind)
    assert events_of(transcript) == [("api_failure", kind, None)]


def test_other_notices_and_retries_are_no_failures(transcript):
    transcript.add("system", subtype="api_error", error={"status": 529}, retryAttempt=1)
    transcript.api_failure(text="No response requested.", isApiErrorMessage=False)
    transcript.api_failure(text="API Error: Request was aborted.")
    transcript.reply("API Error: 500 is what your server prints.")
    assert events_of(transcript) == []


@pytest.mark.parametrize(
    ("command", "subject"),
    [
        ('"$CLAUDE_PROJECT_DIR"/.claude/hooks/format.sh --all', "format.sh"),
        ("TOKEN=hunter2 uv run python3 -u ~/hooks/guard.py", "guard.py"),
        ("cd web && npx prettier --write app.js", "prettier"),
        ("python3 -c 'print(1)'", "python3"),
        ("curl -H 'Authorization: hunter2' https://example.com/a.sh", "curl"),
        ("Check whether the work is done.", None),
        (None, None),
    ],
)
def test_a_broken_hook_is_named_by_its_script_or_program(transcript, command, subject):
    hook(transcript, command=command, exitCode=127, stderr="not found")
    assert events_of(transcript) == [("hook_failure", "Stop", subject)]


def test_a_hook_that_timed_out_broke_and_an_unknown_event_is_not_kept(transcript):
    hook(transcript, "hook_cancelled", "SomethingPrivate", command="lint", timedOut=True)
    assert events_of(transcript) == [("hook_failure", None, "lint")]


def test_a_hook_that_blocks_on_purpose_or_is_stopped_did_not_break(transcript):
    hook(transcript, "hook_cancelled", command="lint")
    hook(transcript, "hook_success", command="lint", exitCode=0)
    hook(transcript, event="SessionStart", command="lint", exitCode=2, stderr="Update your branch.")
    hook(transcript, "hook_blocking_error", blockingError={"blockingError": "[lint]: a.py: syntax error"})
    transcript.add("system", subtype="stop_hook_summary", hookErrors=["[lint]: Fix the tests first."])
    transcript.refused("rm -r src", "PreToolUse:Bash hook error: [python3 guard.py]: not allowed")
    assert events_of(transcript) == []


def test_a_missing_script_that_blocks_by_accident_broke_once(transcript):
    error = "[python3 guard.py]: python3: can't open file '/work/shop/guard.py': [Errno 2] No such file"
    call_id = transcript.refused("ls", f"PreToolUse:Bash hook error: {error}")
    hook(transcript, "hook_blocking_error", "PreToolUse", toolUseID=call_id, blockingError={"blockingError": error})
    assert events_of(transcript) == [("hook_failure", "PreToolUse", "guard.py")]


def test_a_summary_of_stop_hooks_counts_only_without_an_attachment(transcript):
    summary = {"subtype": "stop_hook_summary", "hookErrors": ["Failed with non-blocking status code: no such file"]}
    hook(transcript, command="lint", exitCode=1)
    transcript.add("system", toolUseID="run-1", hookInfos=[{"command": "lint"}], **summary)
    transcript.add("system", toolUseID="run-2", hookInfos=[{"command": "notify"}], **summary)
    transcript.add("system", toolUseID="run-3", hookInfos=[{"command": "lint"}, {"command": "notify"}], **summary)
    assert [subject for *_, subject in events_of(transcript)] == ["lint", "notify", None]


def test_the_first_versions_tell_of_a_broken_hook_in_prose(transcript):
    for outcome in ("completed successfully", "failed with non-blocking status code 127: not found"):
        transcript.add("system", content=f"\x1b[1mPostToolUse:Edit\x1b[22m [ruff format] {outcome}")
    assert events_of(transcript) == [("hook_failure", "PostToolUse", "ruff")]


@pytest.mark.parametrize(
    ("tool", "arguments", "result", "starts"),
    [
        ("Task", {}, {}, True),
        ("Agent", {}, {"toolUseResult": {"status": "async_launched", "agentId": "a2"}}, True),
        ("Workflow", {}, {}, True),
        ("Skill", {}, {"toolUseResult": {"status": "forked", "agentId": "a2"}}, True),
        ("Skill", {}, {}, None),
        ("Agent", {"resume": "a0"}, {}, None),
        ("Agent", {}, {"toolUseResult": {"agentId": "a1"}}, None),
        ("Agent", {}, {"toolUseResult": {"status": "remote_launched"}}, None),
        ("Agent", {}, {"text": "Agent type 'helper' not found", "error": True}, None),
        ("SendMessage", {}, {"toolUseResult": {"agentId": "a2"}}, None),
    ],
)
def test_only_a_new_subagent_is_started(transcript, tool, arguments, result, starts):
    transcript.result(transcript.call("Agent"), toolUseResult={"agentId": "a1"})
    transcript.result(transcript.call(tool, **arguments), **result)
    assert [call.starts_agent for call in reading_of(transcript).calls] == [True, starts]


@pytest.mark.parametrize(
    ("stop_reason", "counts", "text", "is_final"),
    [
        ("end_turn", [1], "Yes.", True),
        (None, [2, 60], "A short answer.", True),
        (None, [400], "A long answer. " * 100, True),
        (None, [2, 2], "A long answer. " * 100, False),
        (None, [60], "A long answer. " * 100, False),
        (None, [4], "Done.", None),
    ],
)
def test_an_output_count_is_not_final_only_where_it_cannot_be(transcript, stop_reason, counts, text, is_final):
    for line, count in zip(transcript.respond(*[{"type": "text", "text": text}] * len(counts)), counts, strict=True):
        line["message"]["stop_reason"], line["message"]["usage"]["output_tokens"] = stop_reason, count
    assert [request.is_output_final for request in reading_of(transcript).requests] == [is_final]


def test_a_background_command_finishes_with_its_first_notice(transcript):
    transcript.result(transcript.call("Bash", command="make"), toolUseResult={"backgroundTaskId": "b1"})
    assert reading_of(transcript).calls[0].finished_at is None
    for _ in range(2):
        transcript.prompt("<task-notification><task-id>b1</task-id><status>completed</status></task-notification>")
    assert reading_of(transcript).calls[0].finished_at == to_micros(transcript.records[-2]["timestamp"])


@pytest.mark.parametrize(
    ("url", "remote"),
    [
        ("https://github.com/acme/shop/pull/7", "github.com/acme/shop"),
        ("https://git.example.com/web/team/shop/-/merge_requests/7", "git.example.com/web/team/shop"),
        ("https://example.com/review?id=7", None),
    ],
)
def test_a_pull_request_names_the_repository(transcript, url, remote):
    transcript.add("pr-link", prUrl=url)
    assert reading_of(transcript).transcript.remote == remote


@pytest.mark.parametrize(
    ("folder", "name"),
    [("/src/shop", "shop"), ("/src/library/Shop/web", "shop"), ("C:\\src\\shop", "shop"), ("/src/other", "library")],
)
def test_of_several_pull_requests_the_one_named_like_the_folder_tells(transcript, folder, name):
    transcript.records[0]["cwd"] = folder
    for each in ("library", "shop", "docs"):
        transcript.add("pr-link", prUrl=f"https://github.com/acme/{each}/pull/7")
    assert reading_of(transcript).transcript.remote == f"github.com/acme/{name}"


def test_the_clones_own_remote_goes_before_a_pull_request(transcript, tmp_path):
    (tmp_path / "shop/.git").mkdir(parents=True)
    (tmp_path / "shop/.git/config").write_text('[remote "origin"]\nurl = git@github.com:acme/shop.git\n')
    transcript.records[0]["cwd"] = str(tmp_path / "shop")
    transcript.add("pr-link", prUrl="https://github.com/acme/docs/pull/7")
    assert reading_of(transcript).transcript.remote == "github.com/acme/shop"
