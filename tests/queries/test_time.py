"""Where a session's time went, and what else it did: interruptions, commits and pull requests."""

import pytest

from tests.builders.claude_code import ClaudeCodeBuilder
from tests.builders.codex import CodexBuilder

TIMES = "SELECT model_seconds, tool_seconds, person_seconds FROM sessions"


def after(builder, seconds):
    """Makes the next record come so many seconds after the last."""
    builder.wait(seconds=seconds - 1)


def slow_call(builder, seconds, tool, **arguments):
    call = builder.call(tool, **arguments)
    after(builder, seconds)
    builder.result(call)


def test_each_gap_goes_to_what_ended_it(transcript, query):
    after(transcript, 9)  # The response has two lines, a second apart.
    slow_call(transcript, 60, "Bash", command="make")
    after(transcript, 5)
    transcript.reply()
    after(transcript, 300)
    transcript.prompt()
    transcript.reply()
    transcript.wait(minutes=31)
    transcript.prompt()
    assert query(TIMES, transcript) == [(16, 60, 300)]
    assert query("SELECT seconds FROM tool_calls") == [(60,)]


def test_codex_waits_for_its_commands_too(codex_root, query):
    thread = CodexBuilder(codex_root)
    thread.prompt()
    call = thread.call("exec_command", cmd="make")
    thread.wait(seconds=100)
    thread.result(call, "Process exited with code 0\nOutput:\n")
    assert query(TIMES, thread) == [(1, 102, 0)]


@pytest.mark.parametrize(
    ("mode", "tool", "arguments", "is_approval"),
    [
        ("default", "Edit", {"file_path": "/work/shop/a.py"}, True),
        ("acceptEdits", "Edit", {"file_path": "/work/shop/a.py"}, False),
        ("acceptEdits", "Edit", {"file_path": "/work/other/a.py"}, True),
        ("default", "Read", {"file_path": "/work/shop/a.py"}, False),
        ("default", "Read", {"file_path": "/etc/hosts"}, True),
        ("default", "Bash", {"command": "git add ."}, True),
        ("default", "Bash", {"command": "git status && ls /work/shop/src"}, False),
        ("default", "Bash", {"command": "ls ../other"}, True),
        ("default", "Bash", {"command": "cd web && git status"}, True),
        ("bypassPermissions", "Bash", {"command": "git add ."}, False),
        ("default", "Bash", {"command": "go test ./..."}, False),
    ],
)
def test_a_quick_call_that_took_long_waited_for_approval(root, analyze, mode, tool, arguments, is_approval):
    builder = ClaudeCodeBuilder(root)
    builder.prompt(permissionMode=mode)
    slow_call(builder, 90, tool, **arguments)
    result = analyze(builder)
    assert (result.session.person_seconds, result.session.tool_seconds) == ((90, 0) if is_approval else (0, 90))
    assert (result.spending.approval_seconds or 0) == (90 if is_approval else 0)


@pytest.mark.parametrize(("source", "waited"), [("user_temporary", 7), ("config", 0)])
def test_a_recorded_approval_lasts_until_the_call_started(transcript, analyze, source, waited):
    call = transcript.call("Bash", command="make")
    transcript.wait(seconds=6)
    transcript.add("call-started", toolUseId=call)
    transcript.wait(seconds=39)
    transcript.result(call, permissionDecision={"decision": "accept", "source": source})
    session = analyze(transcript).session
    assert (session.person_seconds, session.tool_seconds) == (waited, 47 - waited)


@pytest.mark.parametrize(("delays", "waited"), [([6, 6, 6, 6], 0), ([6, 9, 14, 6], 35), ([6, 6, 6, 80], 80)])
def test_a_constant_delay_is_no_person(transcript, analyze, delays, waited):
    for seconds in delays:
        slow_call(transcript, seconds, "Edit", file_path="/work/shop/a.py")
    assert analyze(transcript).session.person_seconds == waited


def test_a_slow_hook_is_no_person(transcript, analyze):
    call = transcript.call("Edit", file_path="/work/shop/a.py")
    transcript.wait(seconds=30)
    transcript.result(call)
    run = {"type": "hook_success", "hookEvent": "PostToolUse", "toolUseID": call, "durationMs": 29_000}
    transcript.add("attachment", attachment=run)
    assert analyze(transcript).session.person_seconds == 0


def test_a_fork_does_not_count_its_parents_time_or_interruptions_again(transcript, query):
    slow_call(transcript, 60, "Bash", command="make")
    transcript.prompt("[Request interrupted by user]")
    fork = transcript.fork()
    fork.prompt()
    slow_call(fork, 7, "Bash", command="make")
    figures = "SELECT tool_seconds, interruptions, human_turns FROM sessions ORDER BY 1"
    assert query(figures, transcript, fork) == [(7, 0, 1), (60, 1, 1)]


def test_commits_and_pull_requests_count_where_they_were_made(agent, query):
    agent.shell("git commit -m Fix", "[main 1a2b3c4] Fix\n 1 file changed")
    agent.shell("git commit -m Again", "nothing to commit, working tree clean", exit_code=1)
    agent.shell("cat notes.txt", "[main 1a2b3c4] Fix\nhttps://github.com/acme/shop/pull/3")
    agent.shell("gh pr create --fill", "https://github.com/acme/shop/pull/7")
    assert query("SELECT commits, pull_requests FROM sessions", agent) == [(1, ["https://github.com/acme/shop/pull/7"])]
