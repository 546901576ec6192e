"""Debrief can gain a field, a dimension, a column, a table or a rule without losing or leaking anything.

Each test edits a copy of the package, as a contributor would, and runs that on what a release stored.
"""

import json
import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import agent_debrief
from tests.builders.claude_code import ClaudeCodeBuilder

DATA = Path(__file__).parent.parent / "data"
SCHEMA, RECORDER = "pipeline/schema.py", "pipeline/readers/recorder.py"


class Fork:
    def __init__(self, folder):
        self.folder = folder
        shutil.copytree(Path(agent_debrief.__file__).parent, folder / "agent_debrief")

    def insert(self, file, text, before):
        path = self.folder / "agent_debrief" / file
        head, found, tail = path.read_text(encoding="utf-8").partition(before)
        assert found
        path.write_text(head + text + found + tail, encoding="utf-8")

    def add(self, file, text):
        (self.folder / "agent_debrief" / file).write_text(textwrap.dedent(text), encoding="utf-8")

    def run(self, *arguments):
        command = [sys.executable, "-m", "agent_debrief", *map(str, arguments)]
        return subprocess.run(command, cwd=self.folder, capture_output=True, encoding="utf-8", env=os.environ)

    def json(self, *arguments):
        done = self.run(*arguments, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)


@pytest.fixture
def fork(tmp_path):
    return Fork(tmp_path / "fork")


def test_forget_keeps_earlier_reports_after_a_new_field_and_a_new_dimension(fork, store):
    field = "    is_from_runtime: bool | None = None\n"
    fork.insert("queries/questions/sessions.py", field, before="    human_turns: int\n")
    row = '        Dimension("mode", "r.permission_mode", Share.PUBLIC),\n'
    fork.insert("queries/dimensions.py", row, before='        Dimension("label"')
    fork.insert("queries/derived/spend.sql", "permission_mode, ", before="runtime, runtime_version")
    shutil.copytree(DATA / "reports-1", store)
    fork.json("forget", "--project", "billing", "--no-ingest", "--delete-reviews", "--yes")

    earlier = json.loads((store / "reports" / "2026-04-01" / "report.json").read_text(encoding="utf-8"))
    assert earlier["sessions"] == 3
    assert {each["session"]["is_from_runtime"] for each in earlier["worst_sessions"]} == {None}
    assert [group["name"] for group in earlier["rates"]["by"]["mode"]["groups"]] == [None]
    assert "acceptEdits" in [row["key"] for row in fork.json("cost", "--by", "mode", "--no-ingest")["rows"]]
    assert "mode" in fork.json("report", "--no-ingest", "--anonymize")["rates"]["by"]
    assert "By mode" in next(store.glob("reports/anonymized/*/report.html")).read_text(encoding="utf-8")


def test_a_new_table_keeps_its_rows_as_a_transcript_grows_and_old_bundles_still_open(fork, transcript):
    record = 'class Mark(Struct):\n    line_number: Column[int, "its line"]\n\n\n'
    fork.insert(SCHEMA, record, before="class Reading(")
    fork.insert(SCHEMA, '    marks: Column[list[Mark], Key(attrgetter("line_number"))] = []\n', before="\n\n_LISTS")
    fill = (
        "    from agent_debrief.pipeline.schema import Mark\n"
        "    for each in contents.readings:\n"
        "        each.marks = [Mark(call.line_number) for call in each.calls]\n"
    )
    fork.insert("pipeline/readers/registry.py", fill, before="    files = []\n")
    for _ in range(2):
        transcript.shell("make")
        fork.json("ingest", transcript.save())
    transcript.records = transcript.records[:4]
    fork.json("ingest", transcript.save())
    assert fork.json("import", DATA / "bundle-1" / "named")["new_transcripts"] == 7
    assert fork.json("sql", "SELECT count(*) AS marks FROM stored.marks") == [{"marks": 2}]


def test_a_new_text_column_must_say_how_it_is_shared_and_is_unknown_in_old_rows(fork, transcript, store, tmp_path):
    fork.insert(SCHEMA, '    owner: Column[Private | None, "whose it is"] = None\n', before="\n\nclass Call(")
    fork.insert(RECORDER, '        transcript.owner = "acme"\n', before="        transcript.remote =")
    shutil.copytree(DATA / "store-1", store)
    transcript.save()
    for name, flags in {"named": [], "anonymized": ["--anonymize"]}.items():
        fork.json("export", tmp_path / name, "--label", "me", *flags)
    assert set(pq.read_table(tmp_path / "named" / "transcripts.parquet")["owner"].to_pylist()) == {None, "acme"}
    assert set(pq.read_table(tmp_path / "anonymized" / "transcripts.parquet")["owner"].to_pylist()) == {None}

    fork.insert(SCHEMA, '    team: Column[str | None, "undeclared"] = None\n', before="\n\nclass Call(")
    refused = fork.run("export", tmp_path / "leak", "--label", "me", "--anonymize")
    assert "Transcript.team is text" in refused.stderr
    assert not (tmp_path / "leak").exists()


def test_new_text_in_a_report_is_not_shared_by_omission(fork, transcript, tmp_path):
    fork.insert("reports/dated/contents.py", '    team: str = "acme"\n', before="\n\nclass _Headline")
    transcript.save()
    assert "Report.team is text" in fork.run("report", "--anonymize", "--out", tmp_path / "out").stderr
    assert not (tmp_path / "out").exists()


def test_a_new_cause_pattern_or_finding_needs_only_its_own_files(fork, root):
    fork.add(
        "pipeline/causes/disk_full.py",
        """
        from agent_debrief.pipeline.causes import Advice, Cause, ErrorPattern

        FULL = ErrorPattern("no_space", 5, {"No space left": "No space left on device"}, subject="disk")
        CAUSE = Cause((FULL,), Advice("The {} is full", "Free some space."))
        """,
    )
    fork.add(
        "queries/rules/patterns/chatty.py",
        """
        from agent_debrief.queries.rules import PatternRule, Wording

        RULE = PatternRule(lambda **_: Wording("Many prompts", "", "Say less."), None, {"line": 0}, has_cost=False)
        """,
    )
    fork.add(
        "queries/rules/patterns/chatty.sql",
        """
        SELECT session_id, transcript_id, line_number, ordered_at AS happened_at FROM base.own_prompts
        WHERE line_number > getvariable('chatty').line
        """,
    )
    fork.add(
        "queries/rules/findings/built.py",
        """
        from agent_debrief.queries.rules import FindingRule

        RULE = FindingRule(10, "note", lambda subject: f"It ran {subject}", None)
        """,
    )
    fork.add(
        "queries/rules/findings/built.sql",
        "SELECT session_id, [place] AS places, target AS subject FROM base.own_calls",
    )
    for name in "abc":
        builder = ClaudeCodeBuilder(root, name)
        builder.prompt()
        builder.shell("make", "No space left on device", 1)
        builder.save()
    assert {fix["title"] for fix in fork.json("fixes")["fixes"]} == {"The disk is full", "Many prompts"}
    assert fork.json("analyze", builder.session_id)["sessions"][0]["findings"][0]["message"] == "It ran make"
