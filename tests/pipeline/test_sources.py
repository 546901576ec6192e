"""A runtime finds its own sources, which need not be files of JSON lines."""

import json
import sys
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import pytest

import agent_debrief
from agent_debrief.pipeline.readers import PACKAGES, registry
from agent_debrief.pipeline.readers.recorder import Recorder
from agent_debrief.pipeline.readers.runtime import Contents, Runtime
from agent_debrief.pipeline.readers.sources import Locator
from agent_debrief.pipeline.schema import Transcript

SESSIONS = "SELECT session_id, tool_calls, file_exists FROM transcripts ORDER BY 1"


@pytest.fixture
def notebook(home, monkeypatch):
    """A runtime that keeps all its sessions in one JSON document, each as a list of tools. Returns how to write it."""

    def sources_in(file):
        sessions = json.loads(Path(file.path).read_text()).get("sessions", {})
        return [file._replace(runtime="notebook", key=key, stamp=str(tools)) for key, tools in sessions.items()]

    def read(source, settings):
        recorder, tools = Recorder(settings), json.loads(Path(source.path).read_text())["sessions"][source.key]
        for number, tool in enumerate(tools, 1):
            recorder.call(f"{source.key}-{number}", tool.lower(), "other", number, None, None)
        return Contents([recorder.finish(Transcript(source.key, "notebook"))], Counter(), [], len(tools))

    package = SimpleNamespace(LOCATOR=Locator(lambda: [home / "notebook"], r".*\.json", sources_in))
    monkeypatch.setitem(sys.modules, "notebook", package)
    monkeypatch.setitem(sys.modules, "notebook.reader", SimpleNamespace(RUNTIME=Runtime("notebook", (), read)))
    monkeypatch.setitem(PACKAGES, "notebook", "notebook")
    (home / "notebook").mkdir()
    (home / "notebook" / "settings.json").write_text("{}")
    yield lambda sessions: (home / "notebook" / "all.json").write_text(json.dumps({"sessions": sessions}))
    registry.runtime_named.cache_clear()


def test_only_the_sessions_that_changed_are_read_and_a_deleted_one_stays(notebook, home):
    notebook({"a": ["look"], "b/1": ["look"]})
    assert [agent_debrief.ingest().files_read for _ in range(2)] == [2, 0]
    notebook({"a": ["look"], "b/1": ["look", "act"]})
    assert agent_debrief.ingest().files_read == 1
    assert agent_debrief.sql(SESSIONS, roots=[home / "notebook" / "all.json"]).rows() == [
        ("a", 1, True),
        ("b/1", 2, True),
    ]
    notebook({"b/1": ["look", "act"]})
    agent_debrief.ingest()
    assert agent_debrief.sql(SESSIONS).rows() == [("a", 1, False), ("b/1", 2, True)]
    assert agent_debrief.view("ingest_problems").is_empty()
    assert agent_debrief.analyze(home / "notebook" / "all.json").session.tool_calls == 2


def test_an_ingest_of_other_roots_leaves_its_sessions_in_place(notebook, transcript):
    notebook({"a": ["look"]})
    agent_debrief.ingest()
    agent_debrief.ingest(transcript.save())
    assert ("a", 1, True) in agent_debrief.sql(SESSIONS).rows()


@pytest.mark.parametrize("is_debugging", [False, True])
def test_a_readers_bug_costs_one_source_and_a_switch_shows_its_traceback(notebook, cli, monkeypatch, is_debugging):
    if not is_debugging:
        monkeypatch.delenv("DEBRIEF_TRACEBACK")
    notebook({"good": ["look"], "odd": [7]})
    assert ("tool.lower()" in cli("ingest").stderr) is is_debugging
    [(path, _, reason, _)] = agent_debrief.view("ingest_problems").rows()
    assert (Path(path).name, "AttributeError" in reason, "DEBRIEF_TRACEBACK" in reason) == ("odd", True, True)
    assert agent_debrief.sql(SESSIONS).rows() == [("good", 1, True)]


def test_a_file_that_a_runtime_looks_into_in_vain_is_still_read_as_json_lines(notebook, transcript, query):
    sys.modules["notebook"].LOCATOR = Locator(list, r".*\.jsonl", lambda _file: None)
    assert query(SESSIONS, transcript) == [(transcript.session_id, 0, True)]


def test_a_source_without_a_stamp_is_read_every_time(notebook):
    package = sys.modules["notebook"]
    find = package.LOCATOR.sources_in
    package.LOCATOR = package.LOCATOR._replace(sources_in=lambda file: [each._replace(stamp="") for each in find(file)])
    for tools in (["look"], ["look", "act"]):
        notebook({"a": tools})
        agent_debrief.ingest()
    assert agent_debrief.sql(SESSIONS).rows() == [("a", 2, True)]
