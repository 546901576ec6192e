"""A gate reads every run that it is given, or says why it cannot."""

import gzip
import io
import json
import lzma
import os
import tarfile
import threading
import zipfile

import pyarrow as pa
import pytest

import agent_debrief
from agent_debrief.demo.claude_code import ClaudeCodeBuilder
from agent_debrief.pipeline.readers import documents
from agent_debrief.pipeline.readers.claude_code import config_folders
from tests.formats import started
from tests.support import get_stuck


@pytest.fixture
def stuck(tmp_path, transcript):
    """The text of a run with a loop. A clean run lies in the default folder."""
    transcript.shell("ls")
    transcript.save()
    builder = ClaudeCodeBuilder(tmp_path, "stuck")
    get_stuck(builder)
    return builder.text()


def zipped(text, name="a.jsonl"):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(name, text)
    return buffer.getvalue()


def cut(data):
    return data[: len(data) // 2]


def pretty(text):
    return "".join(json.dumps(json.loads(line), indent=2) + "\n" for line in text.splitlines()).encode()


READ = {
    "a.jsonl.gz": lambda text: gzip.compress(text.encode()),
    "appended.jsonl.gz": lambda text: b"".join(gzip.compress(line.encode()) for line in text.splitlines(True)),
    "powershell.jsonl": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "big-endian.jsonl.gz": lambda text: gzip.compress(f"\ufeff{text}".encode("utf-16-be")),
    "renamed.json": str.encode,
}
REFUSED = {
    "a.zip": (zipped, "zip archive"),
    "cut.zip": (lambda text: cut(zipped(text)), "zip archive"),
    "a.jsonl.xz": (lambda text: lzma.compress(text.encode()), "xz"),
    "pretty.jsonl": (pretty, "one record per line"),
    "pretty.json": (pretty, "one record per line"),
    "array.json": (lambda text: f"[{','.join(text.splitlines())}]".encode(), "one record per line"),
    "cut.jsonl.zst": (lambda text: cut(pa.compress(text.encode(), "zstd", asbytes=True)), "cut short"),
    "cut.jsonl.gz": (lambda text: cut(gzip.compress(text.encode())), "cut short"),
    "no-mark.jsonl": (lambda text: text.encode("utf-16-le"), "encoding"),
    "error.jsonl": (lambda _text: b"Error: not logged in\n", "no JSON record"),
    "trajectory.json": (lambda _text: b'{\n  "schema_version": "ATIF-v1.7",\n  "steps": [', "cut short"),
    "one-line.json": (lambda _text: b'{"schema_version": "ATIF-v1.7", "steps": [', "cut short"),
}


@pytest.mark.parametrize("name", READ)
def test_a_loop_trips_the_gate_however_it_was_saved(stuck, root, cli, name):
    (root / name).write_bytes(READ[name](stuck))
    assert cli("analyze", root, "--strict", code=1).stderr.splitlines(keepends=True) == [
        f"{root / name}:2: loop: Stuck: one action failed 3 of 3 times, repeatedly with nothing changed\n",
        "The gate failed on 1 finding.\n",
    ]


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_that_cannot_be_read_names_the_cause_and_stops_the_gate(stuck, root, cli, name):
    content, cause = REFUSED[name]
    (root / name).write_bytes(content(stuck))
    said = cli("analyze", root, "--strict", code=2).stderr
    assert (cause in said, "The gate cannot pass" in said) == (True, True)


def test_only_a_gate_stops_and_its_test_report_says_so(stuck, root, cli):
    (root / "a.zip").write_bytes(zipped(stuck))
    cli("analyze", root)
    cli("analyze", root, "--max-cost", 9, code=2)
    assert 'errors="1"' in cli("analyze", root, "--fail-on", "loop", "--format", "junit", code=2).stdout


def test_other_programs_files_do_not_stop_the_gate(stuck, root, cli, tmp_path):
    root = root.rename(tmp_path / "job")  # In a runtime's own folder, any record may be work.
    (root / "photos.zip").write_bytes(zipped("a", "a.png"))
    (root / "package.json").write_text('{\n  "name": "shop",')
    (root / "looks-alike.json").write_text('{\n  "step_id": 1\n}')
    (root / "empty.jsonl").touch()
    assert cli("analyze", root, "--strict").stderr == ""
    (root / "orders.jsonl").write_text('{"total": 3}\n')
    assert "not a transcript" in cli("analyze", root, "--strict").stderr


def test_a_tar_archive_and_a_huge_document_are_named_for_what_they_are(stuck, root, home, cli, monkeypatch):
    with tarfile.open(home / "runs.tgz", "w:gz") as archive:
        archive.add(root)
    assert "tar archive" in cli("analyze", home / "runs.tgz", code=2).stderr
    monkeypatch.setattr(documents, "MAX_DOCUMENT_BYTES", 100)
    assert "larger than" in cli("analyze", started("atif", home).save(), code=2).stderr


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="There are no named pipes here.")
def test_a_pipe_is_read_and_only_by_the_command(stuck, tmp_path, cli):
    cli("analyze", "-", "--strict", input=gzip.compress(stuck.encode()), code=1)
    assert "Found no session" in cli("analyze", "-", "--strict", input="", code=2).stderr
    os.mkfifo(pipe := tmp_path / "pipe")
    with pytest.raises(agent_debrief.DebriefError, match="not a regular file"):
        agent_debrief.analyze(pipe)  # A server must not wait for a pipe, which may be its own input.
    threading.Thread(target=pipe.write_text, args=[stuck], daemon=True).start()
    cli("analyze", pipe, "--strict", code=1)


def test_an_empty_pipe_beside_a_clean_run_stops_the_gate(stuck, root, cli):
    assert "nothing came" in cli("analyze", root, "-", "--strict", input="", code=2).stderr


@pytest.mark.parametrize("damaged", ["manifest.json", "tables/*", "reviews.sqlite"])
def test_a_path_is_analyzed_beside_a_damaged_store(stuck, transcript, store, cli, damaged):
    before = cli.json("analyze", transcript.path)
    agent_debrief.ingest()
    (store / "reviews.sqlite").touch()
    for file in store.glob(damaged):
        file.write_bytes(b"junk" * 99)
    assert cli.json("analyze", transcript.path) == before


@pytest.mark.parametrize(
    ("value", "existing", "folders"),
    [
        ("{0}/Doe, Jo/.claude", ["Doe, Jo/.claude"], ["Doe, Jo/.claude"]),
        ("{0}/a,b", ["a", "a,b"], ["a,b"]),
        ("{0}/not,yet", [], ["not,yet"]),
        ("{0}/a, {0}/b,", ["a"], ["a", "b"]),
        ("{0}/a,b,{0}/c", ["a,b", "c"], ["a,b", "c"]),
    ],
)
def test_a_comma_may_stand_in_a_folders_name_or_between_two(tmp_path, monkeypatch, value, existing, folders):
    for name in existing:
        (tmp_path / name).mkdir(parents=True)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", value.format(tmp_path))
    assert config_folders() == [tmp_path / name for name in folders]
