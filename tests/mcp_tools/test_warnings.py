"""What the agent is told, and when, as each client would drive the hook."""

import json
import subprocess
import sys

import platformdirs
import pytest

from agent_debrief.mcp_tools import tail
from agent_debrief.mcp_tools.hook import recent_work
from tests.builders.codex import CodexBuilder
from tests.mcp_tools.playback import events_of, warnings_in
from tests.support import everything_in, get_stuck

GREEN = "14 passed in 0.04s"
TIMED_OUT = "Command did not complete within its 1s timeout and was moved to the background (ID: b{})."


def red(test="test_total"):
    return f"FAILED tests/test_cart.py::{test} - CANARY\n1 failed, 13 passed in 0.04s"


def try_fixes(agent, rounds, test=lambda _: "test_total"):
    """A red run, and then rounds of an edit and another red run, each by another command."""
    for number in range(rounds + 1):
        if number:
            agent.edit(new=f"try {number}")
        agent.shell(f"pytest -q | tail -{number + 5}", red(test(number)))


def time_out(transcript, command="./sync.sh"):
    call_id, task = transcript.call("Bash", command=command, timeout=1000), len(transcript.records)
    details = {"stdout": "", "stderr": "", "backgroundTaskId": f"b{task}", "timedOutAfterMs": 1000}
    transcript.result(call_id, TIMED_OUT.format(task), toolUseResult=details)


def in_parallel(transcript, tool, inputs, error):
    ids = [f"toolu_parallel_{len(transcript.records)}_{number}" for number in range(len(inputs))]
    blocks = [{"type": "tool_use", "id": i, "name": tool, "input": given} for i, given in zip(ids, inputs, strict=True)]
    transcript.respond(*blocks)
    for call_id in ids:
        transcript.result(call_id, error, error=True)


def is_legacy(agent):
    return isinstance(agent, CodexBuilder) and not agent.paginated


def test_a_command_that_keeps_failing_is_told_once_and_again_in_a_later_episode(hook, agent):
    for _ in range(2):
        for _ in range(5):
            agent.shell("./deploy.sh", "The target refused.", 3)
        agent.shell("./deploy.sh", "Deployed.")
    told = warnings_in(hook, events_of(agent))
    assert list(told) == ([4, 10] if is_legacy(agent) else [3, 9])  # There, an exit code is written after its event.
    assert all("(./deploy.sh) has failed 3 times in a row" in text for text in told.values())


def test_failed_fixes_are_told_when_the_finding_would_appear(hook, agent, analyze, home):
    try_fixes(agent, 5)
    [(calls, text)] = warnings_in(hook, events_of(agent)).items()
    assert calls == 7
    assert text.startswith("Debrief: the same test is still red after 3 rounds of edits (pytest). Stop editing")
    assert "failed_fixes" in analyze(agent).session.warning_kinds
    remembered = everything_in(platformdirs.user_cache_path("debrief", appauthor=False))
    assert [word for word in ("CANARY", "test_total", str(home)) if word in text or word.encode() in remembered] == []


def test_fixes_that_make_progress_or_meet_a_green_run_are_not_told(hook, agent):
    try_fixes(agent, 4, test=lambda number: f"test_{number}")
    for _ in range(2):
        agent.edit()
        agent.shell("pytest", GREEN)
        try_fixes(agent, 2)
    assert warnings_in(hook, events_of(agent)) == {}


def test_a_subagents_edits_count_as_rounds(hook, agent):
    agent.shell("pytest", red(), 1)
    for number in range(3):
        child = agent.subagent(f"fixer {number}")
        child.prompt()
        child.edit()
        child.save()
        agent.now = child.now
        agent.shell("pytest", red(), 1)
    [(calls, text)] = warnings_in(hook, events_of(agent)).items()
    assert (calls, "after 3 rounds of edits" in text) == (4, True)


def test_a_subagent_is_told_of_its_own_episode(hook, agent):
    agent.save()
    child = agent.subagent()
    child.prompt()
    try_fixes(child, 3)
    assert list(warnings_in(hook, events_of(child, agent))) == [7]


@pytest.mark.parametrize("then", ["edit", "read"])
def test_failed_edits_are_told_once_at_the_first_event_that_can_show_them(hook, agent, then):
    for number in range(3):
        agent.edit(old=f"CANARY {number}", fails=True)
    if then == "read":
        agent.read()
    for number in range(3):
        agent.edit(old=f"again {number}", fails=True)
    [(calls, text)] = warnings_in(hook, events_of(agent)).items()
    assert calls == (4 if isinstance(agent, CodexBuilder) else 3)
    assert text.startswith("Debrief: 3 edits in a row failed to apply to /work/shop/cart.py. Read the file again")


def test_the_same_failing_edit_fits_two_rules_and_is_told_once(hook, agent):
    for _ in range(8):
        agent.edit(fails=True)
    [text] = warnings_in(hook, events_of(agent)).values()
    assert ("stuck in a loop" in text, "Read the file again" in text) == (True, True)


def test_misses_in_several_files_or_around_an_edit_that_lands_are_not_told(hook, agent):
    for number, path in enumerate(["a.py", "b.py", "a.py", "b.py"]):
        agent.edit(path, old=str(number), fails=True)
    agent.edit("a.py")
    agent.edit("a.py", old="x", fails=True)
    agent.read()
    assert warnings_in(hook, events_of(agent)) == {}


@pytest.mark.parametrize("unwritten", [0, 2, 3])
def test_parallel_misses_are_one_request_however_few_are_written_yet(hook, transcript, unwritten):
    edits = [{"file_path": "/work/shop/cart.py", "old_string": old, "new_string": ""} for old in "abc"]
    transcript.edit(fails=True)
    in_parallel(transcript, "Edit", edits, "<tool_use_error>String to replace not found.</tool_use_error>")
    *_, batch = events_of(transcript)
    del transcript.records[-3 - unwritten :]
    transcript.save()
    assert (hook(batch), hook.complaint) == (None, "")


def test_a_third_miss_counts_before_its_call_is_written(hook, transcript):
    for old in "abc":
        transcript.edit(old=old, fails=True)
    *_, batch = events_of(transcript)
    del transcript.records[-3:]
    transcript.save()
    assert "3 edits in a row" in str(hook(batch))


def test_parallel_commands_are_told_of_with_their_batch_if_no_result_is_written(hook, transcript):
    in_parallel(transcript, "Bash", [{"command": "./deploy.sh"}] * 3, "Exit code 3\nRefused.")
    events = list(events_of(transcript))
    del transcript.records[-3:]
    transcript.save()
    assert [hook(event) is not None for event in events] == [False, False, False, True]


def test_refused_edits_are_no_misses(hook, transcript):
    for old in "abc":
        call_id = transcript.call("Edit", file_path="/work/shop/cart.py", old_string=old, new_string="")
        transcript.result(call_id, "<tool_use_error>Blocked: it is protected.</tool_use_error>", error=True)
    assert warnings_in(hook, events_of(transcript)) == {}


def test_a_command_that_keeps_timing_out_is_told_once(hook, transcript):
    for _ in range(5):
        time_out(transcript)
    [(calls, text)] = warnings_in(hook, events_of(transcript)).items()
    assert calls == 3
    assert "(./sync.sh) has timed out 3 times in a row" in text
    assert "whether an earlier copy is still running" in text


def test_timeouts_around_a_change_and_commands_sent_to_the_background_are_not_told(hook, transcript):
    for _ in range(3):
        time_out(transcript)
        transcript.edit()
    for task in "abc":
        call_id = transcript.call("Bash", command="./serve.sh", run_in_background=True)
        transcript.result(call_id, "Started.", toolUseResult={"stdout": "", "backgroundTaskId": task})
    assert warnings_in(hook, events_of(transcript)) == {}


def test_a_loop_that_was_stuck_before_a_change_is_not_called_stuck_now(hook, transcript):
    get_stuck(transcript)
    transcript.edit()
    transcript.shell("make build", "error: no rule", 2)
    *_, failure, _batch = events_of(transcript)
    assert (hook(failure), hook.complaint) == (None, "")


def test_only_the_last_commands_are_read_and_a_sliding_episode_is_told_once(hook, agent, monkeypatch):
    monkeypatch.setattr(recent_work, "COMMANDS_READ", 8)
    monkeypatch.setattr(tail, "_FIRST_BLOCK_BYTES", 700)
    agent.shell("pytest", red(), 1)
    for number in range(9):
        agent.shell(f"./step {number}")
    agent.edit()
    try_fixes(agent, 9)
    assert list(warnings_in(hook, events_of(agent))) == [18]  # With the first red run in sight, it would be 16.


def test_a_fork_of_codex_is_judged_by_its_own_work_also_from_its_last_commands(hook, codex_root, monkeypatch):
    monkeypatch.setattr(recent_work, "COMMANDS_READ", 5)
    parent = CodexBuilder(codex_root)
    parent.prompt()
    fork = parent.fork()
    fork.prompt()
    for number in range(6):
        fork.shell(f"./step {number}")
    for _ in range(3):
        fork.shell("pytest", red(), 1)
    assert list(warnings_in(hook, events_of(fork))) == [9]


def test_a_hook_that_is_installed_twice_tells_once(transcript, tmp_path):
    get_stuck(transcript)
    *_, failure, _batch = events_of(transcript)
    (tmp_path / "event").write_text(json.dumps(failure))
    command = [sys.executable, "-m", "agent_debrief", "hook", "--store"]
    with (tmp_path / "event").open() as one, (tmp_path / "event").open() as other:
        hooks = [
            subprocess.Popen([*command, tmp_path / name], stdin=given, stdout=subprocess.PIPE)
            for name, given in {"a": one, "b": other}.items()
        ]
        assert sorted(b"stuck" in each.communicate()[0] for each in hooks) == [False, True]


def test_a_damaged_memory_costs_no_warning_and_is_replaced(hook, transcript):
    memory = platformdirs.user_cache_path("debrief", appauthor=False, ensure_exists=True) / "warnings.sqlite"
    memory.write_text("not a database, " * 20)
    for _ in range(2):
        get_stuck(transcript)
    assert list(warnings_in(hook, events_of(transcript))) == [3, 4]


@pytest.mark.parametrize("block", [1, 7, 64, 10_000])
@pytest.mark.parametrize("end", [b"", b"\n"])
def test_lines_are_read_from_the_end_whatever_their_lengths(tmp_path, monkeypatch, block, end):
    monkeypatch.setattr(tail, "_FIRST_BLOCK_BYTES", block)
    lines = [b"{" * length for length in (1, 300, 6, 7, 8, 63, 1)]
    (tmp_path / "file").write_bytes(b"\n\n".join(lines) + end)
    assert list(tail.last_lines(str(tmp_path / "file"))) == lines[::-1]
