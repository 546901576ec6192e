"""The ingest that a session's end starts, and the line at its start."""

import json
import os
import subprocess
import sys
import time
from datetime import timedelta

import pytest

import agent_debrief
from agent_debrief.core import detached
from agent_debrief.demo.builder import START
from agent_debrief.demo.claude_code import ClaudeCodeBuilder
from agent_debrief.mcp_tools import background
from agent_debrief.mcp_tools.hook import history
from agent_debrief.pipeline.store.layout import Store
from tests.support import eventually


def event(name, builder, **fields):
    return {
        "hook_event_name": name,
        "session_id": builder.session_id,
        "transcript_path": str(builder.path),
        "cwd": builder.cwd,
        **fields,
    }


@pytest.fixture
def started(monkeypatch):
    """Stands in for each process that the hook starts, by its copy of the lock."""
    locks = []
    monkeypatch.setattr(detached, "start", lambda _module, _store, stdin: locks.append(os.dup(stdin)))
    yield locks
    for lock in locks:
        os.close(lock)


def is_idle(store):
    with open(store / history.LOCK) as lock:
        return not (store / history.REQUEST).exists() and history.set_lock(lock.fileno(), is_held=True)


def age(path, days):
    os.utime(path, (time.time() - days * 86400,) * 2)


def test_an_ended_session_is_stored_and_stays_when_its_transcript_is_gone(transcript, cli, store):
    transcript.reply()
    transcript.save()
    assert cli.start("hook", stdin=subprocess.PIPE).communicate(
        json.dumps(event("SessionEnd", transcript)).encode()
    ) == (b"", b"")
    eventually(lambda: is_idle(store))
    transcript.path.unlink()
    assert [each["session_id"] for each in cli.json("sessions")] == [transcript.session_id]
    assert len(list(store.glob("reports/*/report.html"))) == 1


def test_fifty_events_start_one_process_and_one_during_its_run_is_not_lost(
    hook, transcript, started, store, monkeypatch
):
    runs = []

    def run(_workspace):
        runs.append(len(runs))
        if runs == [0]:
            hook(event("SessionEnd", transcript))

    for _ in range(50):
        hook(event("SessionEnd", transcript))
    monkeypatch.setattr(background, "_run", run)
    background.serve_requests(Store(store), started[0])
    assert (len(started), runs, is_idle(store)) == (1, [0, 1], True)


def test_a_start_ingests_only_if_the_store_is_a_day_old(hook, transcript, started, store):
    transcript.save()
    agent_debrief.ingest()
    hook(event("SessionStart", transcript))
    assert not started
    age(store / "manifest.json", 1.1)
    hook(event("SessionStart", transcript))
    assert started


def test_a_failure_shows_in_doctor_until_a_run_succeeds(hook, transcript, started, store, cli, settings_file):
    settings = settings_file('roots = ["/no/such/folder"]\nshow_text = 3')
    for is_failing in (True, False):
        hook(event("SessionEnd", transcript))
        background.serve_requests(Store(store), started[-1])
        settings.write_text("")
        assert ("background failed" in cli("doctor").stdout) == is_failing


def test_the_person_hears_of_a_new_fix_once_and_at_most_weekly(hook, root, started, store, monkeypatch):
    def fail(command, output):
        for day in range(3):
            builder = ClaudeCodeBuilder(root, f"{command}{day}", start=START + timedelta(days=day))
            builder.shell(command, output, 1)
            builder.save()
        hook(event("SessionEnd", builder))
        background.serve_requests(Store(store), started[-1])
        return event("SessionStart", builder, cwd="/work/shop/web")

    start = fail("git push", " ! [rejected]  main -> main (fetch first)")
    assert hook(start | {"cwd": "/work/shopping"}) is None
    with monkeypatch.context() as headless:
        headless.setenv("CLAUDE_CODE_SESSION_ATTENDED", "0")
        assert hook(start) is None
    [(key, line)] = hook(start).items()
    assert (key, "a new fix for this repository (The branch has moved" in line) == ("systemMessage", True)

    age(store / history.SHOWN, 8)
    assert hook(start) is None
    age(store / history.SHOWN, 6)
    fail("ruff check", "a.py:1:1: F401 `os` imported but unused")
    assert hook(start) is None
    age(store / history.SHOWN, 8)
    assert "F401" in hook(start)["systemMessage"]


def test_a_start_needs_no_library_to_find_the_store(monkeypatch, transcript):
    monkeypatch.delenv("DEBRIEF_STORE")
    assert history.store_folder(None) == str(Store().path)
    transcript.save()
    agent_debrief.ingest()
    command = [sys.executable, "-X", "importtime", "-m", "agent_debrief", "hook"]
    imports = subprocess.run(
        command, input=json.dumps(event("SessionStart", transcript)), capture_output=True, text=True, check=True
    ).stderr
    assert ("hook.history" in imports, any(name in imports for name in ("msgspec", "platformdirs", "click"))) == (
        True,
        False,
    )
