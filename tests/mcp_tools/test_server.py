"""The server as a client meets it, over stdio."""

import json
import re
import subprocess

import mcp.client.session
import pytest

from tests.mcp_tools.playback import raw_server, request
from tests.support import ANSWER, CARD, RATINGS, Tools, answers, eventually, fetch, get_stuck, submit

READERS = {
    "list_sessions",
    "analyze_session",
    "find_loops",
    "cost_report",
    "list_fixes",
    "read_evidence",
    "compare_periods",
    "review_summary",
}


@pytest.mark.parametrize("version", ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"])
def test_all_tools_work_under_each_protocol(version, transcript, monkeypatch, store):
    get_stuck(transcript)
    transcript.save()
    mode = version if version >= "2026" else "legacy"
    if mode == "legacy":
        monkeypatch.setattr(mcp.client.session, "LATEST_HANDSHAKE_VERSION", version)
    with Tools(mode=mode, CLAUDE_CODE_SESSION_ID=transcript.session_id) as tools:
        assert tools.client.protocol_version == version
        listed = tools.listed()
        assert listed.keys() == READERS | {"request_rating", "record_review"}
        assert {name for name, tool in listed.items() if tool.annotations.read_only_hint} == READERS
        assert not store.exists()  # Nothing is ingested, and no form is served, until it is asked for.

        assert tools("find_loops")["result"][0]["kind"] == "stuck"
        assert next(iter(tools("analyze_session").items()))[1][0]["kind"] == "loop"
        [session] = tools("list_sessions")["result"]
        assert (session["session_id"], session["problem_kinds"]) == (transcript.session_id, ["loop"])
        assert tools("cost_report")["total"]["cost_usd"] == pytest.approx(session["cost_usd"])

        assert tools("list_fixes", repository="shop")["sessions"] == 1
        assert [group["sessions"] for group in tools("compare_periods", around="1d")["groups"]] == [1, 0]

        ready = tools("request_rating", **CARD)
        assert (ready["status"], ready["review_id"], ready["expires_in_seconds"]) == ("ready", CARD["review_id"], 86400)
        assert re.fullmatch(r"http://127\.0\.0\.1:\d+/review/[\w-]{32}/", ready["rating_url"])
        assert CARD["task"] in fetch(ready["rating_url"]).text
        saved = tools("record_review", **CARD, **ANSWER)
        assert (saved["status"], saved["scope"], saved["ledger"]) == (
            "recorded",
            "local",
            str(store / "reviews.sqlite"),
        )
        assert tools("record_review", **CARD, **ANSWER) == saved | {"status": "already_recorded"}
        summary = tools("review_summary", job_type="other")
        assert (summary["count"], summary["mean_ratings"], summary["job_type"]) == (1, RATINGS, "other")


def test_an_appended_loop_shows_in_the_next_call_and_in_a_review(transcript, store):
    path = str(transcript.save())
    with Tools() as tools:
        assert tools("find_loops", path=path)["result"] == []
        get_stuck(transcript)
        transcript.save()
        assert [loop["count"] for loop in tools("find_loops", path=path)["result"]] == [3]
        assert tools("find_loops", path=path, threshold=4)["result"] == []
        assert not store.exists()

        tools("record_review", **CARD, **ANSWER, session_id=transcript.session_id[:8])
        assert tools("review_summary")["measured"]["loops"] == 1
        link = tools("request_rating", **CARD | {"review_id": "next"}, session_id=transcript.session_id[:8])
        assert "failed 3 of 3 times" in fetch(link["rating_url"]).text


def test_bad_calls_are_refused_by_name_and_the_server_lives(transcript, home):
    path = str(transcript.save())
    with Tools() as tools:
        assert tools("record_review", **CARD, **ANSWER, session_id="nowhere")["note"].startswith("No session nowhere")
        for name, arguments, named in [
            ("analyze_session", {"path": "~/none.jsonl"}, str(home / "none.jsonl")),
            ("analyze_session", {"path": "no-such-id"}, "no-such-id"),
            ("analyze_session", {"path": "./a\0b"}, "No such file"),
            ("find_loops", {"path": path, "threshold": True}, "threshold"),
            ("find_loops", {"path": path, "threshold": 10**30}, "threshold"),
            ("find_loops", {"path": path, "treshold": 2}, "treshold"),
            ("list_sessions", {"root": path}, f"Not a directory: {path}"),
            ("list_sessions", {"include_subagents": 1}, "include_subagents"),
            ("list_sessions", {"since": "soon"}, "'soon' is neither a date"),
            ("list_sessions", {"runtime": "emacs"}, "claude-code"),
            ("list_sessions", {"sort": "key"}, "sort"),
            ("cost_report", {"by": "colour"}, "by"),
            ("cost_report", {"sort": "key"}, "Without `by`"),
            ("cost_report", {"by": "day", "sort": "calls"}, "With `by`"),
            ("cost_report", {"by": "day", "include_subagents": True}, "does not go with"),
            ("compare_periods", {}, "around"),
            ("compare_periods", {"around": "soon"}, "neither a date"),
            ("list_fixes", {"repository": " "}, "empty"),
            ("cost_report", {"root": "~/none"}, str(home / "none")),
            ("request_rating", CARD | {"resources": {"tokens": True}}, "resources"),
            ("request_rating", CARD, "already saved"),
            ("record_review", CARD, "completion"),
            ("record_review", CARD | ANSWER, "different review"),
            ("review_summary", {"job_type": 3}, "job_type"),
            ("grade_session", {}, "the tools are list_sessions"),
        ]:
            assert named in tools.refusal(name, **arguments)
        for tool in tools.listed().values():
            assert tool.input_schema["additionalProperties"] is False
            assert "$ref" not in json.dumps([tool.input_schema, tool.output_schema])
        assert "Pass only the answer and the ratings that the person" in tools.listed()["record_review"].description


def test_the_prompt_leads_to_the_fixes_and_a_rating_link_outlives_the_client():
    with raw_server() as send:
        [message] = send(request("prompts/get", name="mend_instructions"))["messages"]
        assert "`list_fixes`" in message["content"]["text"]
        link = send(request("tools/call", name="request_rating", arguments=CARD))["structuredContent"]["rating_url"]
    eventually(lambda: answers(link))
    assert submit(link).status == 200
    assert "already saved" in fetch(link).text


def test_garbage_on_stdin_does_not_end_the_server(cli):
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    request = json.dumps({"jsonrpc": "2.0", "id": 7, "method": "initialize", "params": hello}).encode()
    with cli.start("mcp", stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        server.stdin.write(b"\n".join([b"\xff\x00", b"[" * 100_000, b'{"id": "\\ud83d"}', b"3", request, b""]))
        server.stdin.flush()
        reply = next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == 7)
        server.stdin.close()
        assert (reply["result"]["serverInfo"]["name"], server.wait()) == ("debrief", 0)
