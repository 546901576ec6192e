"""Work that stands on several lines or in several files counts once, and for whoever did it."""

import copy

import pytest

import agent_debrief
from tests.builders.claude_code import ClaudeCodeBuilder
from tests.formats import NATIVE, told_in

WORK = "SELECT tool_calls, inherited_calls, human_turns, output_tokens FROM sessions ORDER BY started_at"


@pytest.mark.parametrize("has_request_id", [True, False])
def test_the_lines_of_one_response_are_one_request(transcript, query, has_request_id):
    calls = [{"type": "tool_use", "id": f"toolu_{n}", "name": "Read", "input": {}} for n in range(3)]
    for line, tokens in zip(transcript.respond(*calls), (3, 3, 150), strict=True):
        line["message"]["usage"]["output_tokens"] = tokens
        if not has_request_id:
            del line["requestId"]
    transcript.result("toolu_0")
    transcript.records.insert(-2, transcript.records.pop())  # A quick tool answers before the response has ended.
    assert query("SELECT output_tokens FROM requests", transcript) == [(150,)]
    assert query("SELECT count(*) FROM tool_calls") == [(3,)]


@pytest.mark.parametrize("has_request_id", [True, False])
def test_responses_that_a_gateway_gave_one_id_each_count(root, query, has_request_id):
    sessions = [ClaudeCodeBuilder(root, name) for name in "ab"]
    for session in sessions:
        for command in ("ls", "pwd"):
            session.shell(command)
        for record in session.records:
            message = record["message"]
            message["id"] = "msg_gateway"
            message["content"][0].update(
                {key: "call_0" for key in ("id", "tool_use_id") if key in message["content"][0]}
            )
            record["requestId"] = record.get("requestId") if has_request_id else None
    assert query("SELECT count(*) FROM requests", *sessions) == [(4,)]


def test_call_ids_that_a_gateway_reuses_are_different_calls(root, query):
    sessions = [ClaudeCodeBuilder(root, name) for name in "ab"]
    for session in sessions:
        for error in (True, False):
            session.respond({"type": "tool_use", "id": "call_0", "name": "Bash", "input": {"command": "make"}})
            session.result("call_0", error=error)
    assert query("SELECT tool_calls, failed_calls FROM sessions", *sessions) == [(2, 1), (2, 1)]


@told_in(*NATIVE)
def test_a_fork_has_only_its_own_work(agent, query):
    agent.shell("make")
    fork = agent.fork()
    fork.wait(seconds=5)
    fork.prompt()
    fork.shell("make docs")
    inherited = 0 if getattr(agent, "paginated", False) else 1
    assert query(WORK, agent, fork) == [(1, 0, 1, 100), (1, inherited, 1, 100)]


def test_a_fork_by_path_includes_its_history_and_by_id_does_not(transcript, query, analyze):
    transcript.shell("make")
    fork = transcript.fork()
    fork.shell("make docs")
    query("SELECT 1", transcript, fork)
    assert analyze(fork).session.tool_calls == 2
    session = agent_debrief.analyze(fork.session_id[:8]).session
    assert (session.tool_calls, session.inherited_calls) == (1, 1)
    assert session.started_at > transcript.now


def test_a_subagent_that_repeats_its_parents_message_does_not_own_it(transcript, query):
    transcript.reply()
    helper = transcript.subagent()
    helper.records.append(
        {**copy.deepcopy(transcript.records[-1]), "requestId": "req_new", "uuid": "new", "isSidechain": True}
    )
    helper.records[0]["timestamp"] = transcript.records[0]["timestamp"]
    helper.reply(output_tokens=7)
    assert query("SELECT role, output_tokens FROM transcripts ORDER BY role", transcript, helper) == [
        ("main", 100),
        ("subagent", 7),
    ]


def test_records_appended_again_keep_their_first_place(transcript, analyze):
    transcript.shell("pytest", "1 failed in 0.1s", exit_code=1)
    red_run = list(transcript.records)
    transcript.shell("pytest", "1 passed in 0.1s")
    transcript.records += red_run * 2
    analysis = analyze(transcript)
    session = analysis.session
    assert (session.tool_calls, session.human_turns, session.output_tokens, session.ended_green) == (2, 1, 200, True)
    assert analysis.loops == []


@pytest.mark.parametrize(
    "name", ["backup.jsonl", "00000000-0000-4000-8000-000000000000.jsonl", "ffffffff-0000-4000-8000-000000000000.jsonl"]
)
def test_a_copied_file_changes_no_total(transcript, root, query, name):
    transcript.edit()
    transcript.rollup(1.0)
    totals = "SELECT count(*), sum(tool_calls), sum(human_turns), sum(lines_added), sum(cost_usd) FROM sessions"
    before = query(totals, transcript)
    (root / name).write_text(transcript.text())
    assert query(totals) == before == [(1, 1, 1, 1, 1.0)]


@told_in(*NATIVE[:-2])  # The others have none, or keep a subagent in its parent's file.
def test_a_subagent_keeps_its_session_when_that_file_is_missing(agent, query):
    helper = agent.subagent()
    helper.prompt()
    helper.shell("make")
    assert query("SELECT session_id, subagents, human_turns, tool_calls FROM sessions", helper) == [
        (agent.session_id, 1, 0, 1)
    ]


def test_an_id_that_a_gateway_made_up_does_not_join_two_sessions(root, query):
    sessions = [ClaudeCodeBuilder(root, name) for name in "ab"]
    for session in sessions:
        [line] = session.respond({"type": "tool_use", "id": "call_0", "name": "Read", "input": {}})
        line["message"]["id"], line["requestId"] = "chatcmpl-0", None
    assert query("SELECT tool_calls, output_tokens FROM sessions", *sessions) == [(1, 100), (1, 100)]


def test_a_result_that_only_forks_hold_counts_once_for_the_owner(transcript, query):
    for _ in range(2):
        transcript.shell("pytest", "1 failed in 0.1s", exit_code=1)
    call_id = transcript.shell("pytest", exit_code=None)
    forks = [transcript.fork(name) for name in ("first", "second", "without")]
    for fork in forks[:2]:
        fork.result(call_id, "Exit code 1\n1 failed in 0.1s", error=True)
        fork.prompt()
    calls = query("SELECT session_id, status, test_outcome FROM tool_calls", transcript, *forks)
    assert calls == [(transcript.session_id, "failed", "failed")] * 3
    assert query("SELECT session_id, count FROM loops") == [(transcript.session_id, 3)]


def test_a_copy_does_not_replace_a_known_result(transcript, query):
    transcript.shell("make")
    fork = transcript.fork()
    fork.records[-1]["message"]["content"][0]["is_error"] = True
    assert query("SELECT status FROM tool_calls", transcript, fork) == [("ok",)]


def test_a_final_count_that_only_a_fork_holds_counts_for_the_owner(transcript, query):
    transcript.reply(output_tokens=900)
    fork = transcript.fork()
    fork.prompt()
    fork.reply()
    message = transcript.records[-1]["message"]
    message["stop_reason"], message["usage"]["output_tokens"] = None, 1
    assert query(WORK, transcript, fork) == [(0, 0, 1, 900), (0, 0, 1, 100)]


def test_a_subagents_copy_does_not_raise_its_parents_final_count(transcript, query):
    transcript.reply()
    helper = transcript.subagent()
    helper.reply(output_tokens=900)
    helper.records[-1]["message"]["id"] = transcript.records[-1]["message"]["id"]
    assert query("SELECT output_tokens FROM requests", transcript, helper) == [(100,)]
