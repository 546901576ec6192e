import json
import signal
import string
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from agent_debrief.demo.codex import CodexBuilder
from agent_debrief.mcp_tools.hook.prefilter import LOOKS, may_be_red, may_run_tests, only_looks
from agent_debrief.pipeline.reviews.ledger import Ledger
from agent_debrief.pipeline.shell import effects
from agent_debrief.pipeline.shell.around_runners import NOT_STARTED, TASK_FAILED
from agent_debrief.pipeline.shell.launchers import steps_of
from agent_debrief.pipeline.shell.runners import RUNNERS
from agent_debrief.pipeline.store.layout import Store
from tests.mcp_tools.playback import events_of
from tests.support import (
    Tools,
    answers,
    daemon_pid,
    end_daemon,
    everything_in,
    fetch,
    submit,
)

RECORDED = Path(__file__).parents[3] / "shared" / "corpus" / "recorded" / "hook-events.jsonl"
RED, GREEN = "1 failed, 13 passed in 0.04s", "14 passed in 0.04s"


def process(event, *python_options):
    command = [sys.executable, *python_options, "-m", "agent_debrief", "hook"]
    return subprocess.run(command, input=json.dumps(event), capture_output=True, text=True, check=True, timeout=60)


def event_of(session, name, **fields):
    return {"session_id": session.session_id, "transcript_path": str(session.path), "hook_event_name": name, **fields}


def shell_event(session, command, output, exit_code=0, *, agent=None, is_written=True):
    """Leaves the file as it is while the hook runs, and the builder as it is afterwards."""
    agent = agent or session
    agent.save()
    call_id = agent.shell(command, output, exit_code)
    if is_written:
        agent.path.write_text(agent.text().rstrip("\n").rpartition("\n")[0] + "\n")
    call = {"tool_name": "Bash", "tool_input": {"command": command, "description": "Again"}, "tool_use_id": call_id}
    call |= {"agent_id": agent.agent_id} if agent.agent_id else {}
    if exit_code:
        return event_of(session, "PostToolUseFailure", **call, error=f"Exit code {exit_code}\n{output}")
    return event_of(session, "PostToolUse", **call, tool_response={"stdout": output, "stderr": ""})


def link_in(answer):
    assert answer.keys() == {"systemMessage"}
    invitation, _, link = answer["systemMessage"].rpartition(" ")
    assert invitation == "Does the job get done? Review it."
    return link


@pytest.mark.parametrize("is_written", [True, False])
@pytest.mark.parametrize(
    "attempt",
    [
        ('make "é"\tbuild', "no rule", 2),
        ("pytest -q 2>&1 | tail -3", f"\x1b[31m{RED}\x1b[0m", 0),
        ('pytest -q > log; echo "status $?"', "status 1", 0),
    ],
)
def test_the_agent_is_told_once_when_it_gets_stuck(hook, transcript, store, attempt, is_written):
    told = [hook(event := shell_event(transcript, *attempt, is_written=is_written)) for _ in range(5)]
    assert [answer is not None for answer in told] == [False, False, True, False, False]
    assert told[2]["hookSpecificOutput"]["hookEventName"] == event["hook_event_name"]
    assert "has failed 3 times in a row" in told[2]["hookSpecificOutput"]["additionalContext"]
    assert not store.exists()


@pytest.mark.parametrize("between", ["edit", "prompt", "subagent"])
def test_a_change_between_attempts_is_not_stuck(hook, transcript, between):
    for _ in range(2):
        transcript.shell("pytest", RED, 1)
    if between == "subagent":
        child = transcript.subagent()
        child.edit()
        child.save()
        transcript.now = child.now
    else:
        getattr(transcript, between)()
    assert hook(shell_event(transcript, "pytest", RED, 1)) is None
    assert hook.complaint == ""


@pytest.mark.parametrize(
    ("command", "output", "exit_code", "fields"),
    [
        ("pytest", f"test_error_paths.py\n{GREEN}", 0, {}),
        ("pytest", "", 1, {"is_interrupt": True}),
        ("grep -r tax .", "", 1, {}),
    ],
)
def test_a_pass_an_interruption_or_a_look_is_not_stuck(hook, transcript, command, output, exit_code, fields):
    for _ in range(2):
        transcript.shell(command, RED, 1)
    assert hook(shell_event(transcript, command, output, exit_code) | fields) is None
    assert hook.complaint == ""


def test_a_subagent_is_judged_by_its_own_attempts(hook, transcript):
    for _ in range(2):
        transcript.shell("pytest", RED, 1)
    transcript.save()
    child = transcript.subagent()
    child.prompt()
    told = [hook(shell_event(transcript, "pytest", RED, 1, agent=child, is_written=False)) for _ in range(4)]
    assert [answer is not None for answer in told] == [False, False, True, False]


def test_a_failing_edit_counts_and_its_text_stays_private(hook, transcript, settings_file):
    settings_file("loop_threshold = 2")
    transcript.edit(old="CANARY", fails=True)
    arguments = {"file_path": "/work/shop/cart.py", "old_string": "CANARY", "new_string": "b"}
    copy = {"type": "tool_use", "id": "toolu_2", "name": "Edit", "input": arguments}
    transcript.save().write_text(transcript.text() + json.dumps({"type": "call-started", "block": copy}) + "\n")
    call = {"tool_name": "Edit", "tool_input": arguments, "tool_use_id": "toolu_2", "error": "String not found."}
    said = hook(event_of(transcript, "PostToolUseFailure", **call))["hookSpecificOutput"]["additionalContext"]
    assert "Edit call (/work/shop/cart.py) has failed 2 times" in said
    assert "CANARY" not in said


RED_PATTERNS = {
    name: "|".join(filter(None, [each.failed, each.broken, each.red_lines]))
    for name, each in RUNNERS.items()
    if each.failed or each.broken
}
RED_PATTERNS["not started"] = NOT_STARTED
RED_PATTERNS["task failed"] = TASK_FAILED


@pytest.mark.parametrize("name", RED_PATTERNS)
@settings(max_examples=15, phases=[Phase.generate])
@given(data=st.data())
def test_the_gate_lets_every_red_output_through(name, data):
    alphabet = "".join(sorted({*string.printable, *RED_PATTERNS[name]}))
    assert may_be_red("", data.draw(st.from_regex(RED_PATTERNS[name], fullmatch=True, alphabet=alphabet)))


def test_the_gate_lets_every_red_sample_through():
    assert [name for name, runner in RUNNERS.items() if not may_be_red("", runner.samples[2])] == []


def test_the_gate_knows_every_runner_by_its_command_or_its_summary():
    assert [name for name, each in RUNNERS.items() if each.commands and not may_run_tests(each.samples[0], "")] == []
    assert [name for name, each in RUNNERS.items() if not may_run_tests("./check", each.samples[2])] == []


@pytest.mark.parametrize("program", sorted(LOOKS))
def test_what_the_gate_takes_for_a_look_changes_nothing(program):
    line = f"cd src && {program} 'a|b' x 2>&1 | head -3"
    assert (only_looks(line), effects.changes_nothing(steps_of(line))) == (True, True)


@pytest.mark.parametrize(
    "line", ["cat a | pytest", "cat a > b", "sed -i s/a/b/ c", "echo $(make)", "ls\nmake", "git stash", "ls & make"]
)
def test_the_gate_takes_no_other_line_for_a_look(line):
    assert not only_looks(line)


def imported_for(event):
    imported = {line.rpartition("|")[2].strip() for line in process(event, "-X", "importtime").stderr.splitlines()}
    assert "agent_debrief.mcp_tools.hook.gate" in imported
    return imported


@pytest.mark.parametrize(
    ("earlier", "command", "output"),
    [(5, "cargo test", "test result: ok. 22 passed; 0 failed"), (0, "cargo test", RED), (5, "cat log", RED)],
)
def test_an_ordinary_call_imports_nothing_heavy(agent, earlier, command, output):
    for _ in range(earlier + 1):
        agent.shell(command, output)
    events = [event for event in events_of(agent) if event["hook_event_name"].startswith("Post")]
    for event in {event["hook_event_name"]: event for event in events}.values():
        assert imported_for(event).isdisjoint({"click", "msgspec", "duckdb", "agent_debrief.core.settings"})


def test_a_second_red_run_needs_no_database(transcript):
    transcript.shell("pytest", RED, 1)
    imported = imported_for(shell_event(transcript, "pytest", RED, 1))
    assert ("msgspec" in imported, "duckdb" in imported) == (True, False)


def test_a_headless_run_of_claude_code_gets_no_link_and_no_server(hook, transcript, store, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ATTENDED", "0")
    assert (hook(event_of(transcript, "Stop")), hook.complaint, store.exists()) == (None, "", False)
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ATTENDED", "1")
    assert answers(link_in(hook(event_of(transcript, "Stop"))))


def test_a_headless_run_of_codex_gets_no_link_and_no_server(hook, codex_root, store):
    thread = CodexBuilder(codex_root)
    thread.prompt()
    thread.meta["source"] = "exec"
    thread.save()
    stop = event_of(thread, "Stop", turn_id="1")
    for event in (stop, stop | {"transcript_path": None}):
        assert (hook(event), hook.complaint, store.exists()) == (None, "", False)
    thread.meta["source"] = "cli"
    thread.save()
    assert "No finding" in fetch(link_in(hook(stop))).text


def test_no_input_makes_it_fail_or_speak(hook, transcript, tmp_path, store):
    failure = shell_event(transcript, "make", "", 1)
    for event in (
        *(b"", b"\xff", b"[" * 100_000, b"null", [], {}, event_of(transcript, "Notification")),
        *({"hook_event_name": "Stop", "session_id": bad} for bad in (None, 3, " ", "a\nb", "\ud83d")),
        *(failure | {key: bad} for key in failure for bad in (None, 3, [], "\0")),
        failure | {"transcript_path": str(tmp_path)},
    ):
        assert hook(event) is None
    assert hook(event_of(transcript, "Stop"), "--stor", "x") is None
    assert "only option is --store" in hook.complaint
    assert not store.exists()
    store.write_text("not a folder")
    assert hook(event_of(transcript, "Stop"), f"--store={store}") is None


def test_every_turn_leads_to_one_review_across_a_restart(hook, transcript, store, tmp_path):
    transcript.path = tmp_path / "outside-every-root.jsonl"
    transcript.save()
    stop = event_of(transcript, "Stop", last_assistant_message="CANARY")
    first = link_in(json.loads(process(stop).stdout))
    assert "No finding" in fetch(first).text
    pid = daemon_pid(store)
    transcript.prompt()
    transcript.shell("pytest", RED, 1)
    transcript.save()
    second = link_in(hook(stop, "--store", store))
    assert daemon_pid(store) == pid

    end_daemon(store, signal.SIGKILL)
    assert not answers(first)
    third = link_in(hook(stop))
    for link in (first, second, third):
        assert "The last test run failed" in fetch(link).text
    assert submit(first).status == 200
    assert "already saved" in fetch(first).text
    assert hook(stop) is None
    assert [each.measurements.human_turns for each in Ledger(Store(store)).reviews()] == [2]
    assert b"CANARY" not in everything_in(store)


def test_a_link_outlives_the_mcp_server_that_served_it_and_a_skip_silences(hook, transcript, store):
    stop = event_of(transcript, "Stop")
    with Tools() as tools:
        other = tools("request_rating", review_id="x", job_type="", task="", action="", result="")["rating_url"]
        link = link_in(hook(stop))
        submit(other, {"skip": True})
    assert submit(link, {"skip": True}).status == 200
    assert hook(stop) is None


@pytest.mark.skipif(not RECORDED.exists(), reason="The recorded events are not part of the project.")
def test_recorded_events_drive_a_session(hook, transcript, store):
    *calls, stop, end = (json.loads(line) | {"transcript_path": str(transcript.path)} for line in RECORDED.open())
    transcript.session_id = stop["session_id"]
    links = []
    for recorded in calls:
        transcript.prompt()
        told = []
        transcript.shell(recorded["tool_input"]["command"], GREEN)
        for _ in range(4):
            call_id = transcript.call("Bash", **recorded["tool_input"])
            transcript.save()
            told.append(hook(recorded | {"tool_use_id": call_id}) is not None)
            transcript.result(
                call_id, recorded.get("error") or recorded["tool_response"]["stdout"], error="error" in recorded
            )
        assert told == [False, False, True, False]
        transcript.save()
        end_daemon(store)
        links.append(link_in(hook(stop)))
    assert submit(links[0]).status == 200
    assert (hook(stop), hook(end)) == (None, None)
