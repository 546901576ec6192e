"""What the release with format 2 stored opens whole, and what it got wrong is put right."""

import json
import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import agent_debrief
from agent_debrief.pipeline.batches import to_batch, to_readings, to_table
from agent_debrief.pipeline.schema import WORK_TABLES, Call
from agent_debrief.pipeline.store.bundles import _read_bundle
from agent_debrief.pipeline.store.layout import Store
from agent_debrief.pipeline.store.transaction import transaction
from agent_debrief.pipeline.upgrades.old_rows import corrected
from tests.promises import stories_2

DATA = Path(__file__).parent.parent / "data"
WORK = "SELECT session_id, tool_calls, failed_calls, human_turns, output_tokens, cost_usd FROM sessions ORDER BY ALL"
COUNTED = "SELECT tool_calls FROM sessions WHERE runtime = 'opencode'"
KEPT_COMMANDS = ["./deploy.sh …", "make …", "python tools/tally.py"]


@pytest.fixture
def old_store(store):
    shutil.copytree(DATA / "store-2", store)
    return store


@pytest.fixture
def transcripts(root):
    builders = stories_2.builders(root)
    for builder in builders.values():
        builder.save()
    return builders


def text_in(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return "".join(str(pq.read_table(f).to_pylist() if f.suffix == ".parquet" else f.read_bytes()) for f in files)


def secrets_in(text):
    return [secret for secret in stories_2.SECRETS if secret in text]


def column(sql, **options):
    return agent_debrief.sql(sql, **options).to_series().to_list()


def test_an_upgrade_takes_secrets_out_of_the_store_and_its_reports_although_the_transcripts_are_gone(old_store, cli):
    (aside := old_store / "damaged" / "2026-01-01").mkdir(parents=True)
    shutil.copy(next(old_store.glob("tables/calls-*")), aside)
    before = agent_debrief.sql(WORK)
    assert (before.height, secrets_in(text_in(old_store))) == (10, stories_2.SECRETS)
    assert "acme-pilot" in text_in(old_store / "reports" / "anonymized")
    cli("ingest")

    assert secrets_in(text_in(old_store)) == []
    assert "acme-pilot" not in text_in(old_store / "reports" / "anonymized")
    assert agent_debrief.sql(WORK).equals(before)
    assert column("SELECT DISTINCT signature FROM loops ORDER BY 1") == KEPT_COMMANDS
    report = json.loads((old_store / "reports" / "2026-12-31" / "report.json").read_bytes())
    assert sorted(fix["subject"] for fix in report["fixes"]["fixes"]) == ["F401", "jq", "rg"]
    assert sorted({loop["signature"] for each in report["worst_sessions"] for loop in each["loops"]}) == KEPT_COMMANDS


def test_no_secret_leaves_a_store_that_is_not_upgraded_yet(old_store, cli, tmp_path):
    cli("export", tmp_path / "bundle", "--label", "me", "--with-commands", "--no-ingest")
    shown = cli("fixes", "--no-ingest", "--format", "markdown").stdout + cli("loops", "--no-ingest").stdout
    assert "tally.py" in shown
    assert secrets_in(shown + text_in(tmp_path / "bundle")) == []


def test_an_upgrade_brings_back_the_calls_that_forget_took_and_nothing_that_was_forgotten(
    old_store, transcripts, root, cli, tmp_path
):
    assert column(COUNTED) == [0, 0]
    sessions = column("SELECT session_id FROM sessions ORDER BY 1")
    cli("ingest")
    (root / "nightly").rename(root / "baseline")
    cli("ingest")
    assert column(COUNTED) == [4, 4]
    assert column("SELECT session_id FROM sessions ORDER BY 1") == sessions
    assert column("SELECT tool_calls FROM sessions WHERE runtime = 'copilot-cli'") == [1]


@pytest.mark.parametrize("name", ["named", "anonymized"])
@pytest.mark.parametrize("is_first", [True, False])
def test_a_bundle_is_imported_whole_and_counts_once_beside_its_transcripts(transcripts, cli, tmp_path, name, is_first):
    agent_debrief.ingest(store=tmp_path / "fresh")
    steps = [("import", DATA / "bundle-2" / name), ("ingest",)]
    for step in steps if is_first else reversed(steps):
        cli(*step)
        assert (
            agent_debrief.sql(WORK)[:, 1:]
            .sort("*")
            .equals(agent_debrief.sql(WORK, store=tmp_path / "fresh")[:, 1:].sort("*"))
        )
    assert agent_debrief.sql(WORK).equals(agent_debrief.sql(WORK, store=tmp_path / "fresh"))
    assert secrets_in(text_in(tmp_path / "store")) == []


def test_a_new_anonymized_bundle_follows_on_from_an_old_one(transcripts, cli, tmp_path):
    cli("export", tmp_path / "new", "--label", "me", "--anonymize", "--store", tmp_path / "own")
    cli("import", DATA / "bundle-2" / "anonymized")
    assert cli.json("import", tmp_path / "new")["new_transcripts"] == 0
    assert column("SELECT sum(tool_calls) FROM sessions") == column(
        "SELECT sum(tool_calls) FROM sessions", store=tmp_path / "own"
    )


def test_work_that_was_stored_both_anonymized_and_named_is_merged(store, cli, tmp_path):
    cli("import", DATA / "bundle-2" / "named", "--store", tmp_path / "once")
    named, anonymized = (
        to_readings(next(_read_bundle(DATA / "bundle-2" / each, 9).take_batches())) for each in ("named", "anonymized")
    )
    readings = {each.transcript.transcript_id: each for each in anonymized}
    for reading in named:  # As that release merged them: by their ids alone.
        if twin := readings.get(reading.transcript.transcript_id):
            known = {call.call_id for call in reading.calls}
            reading.calls += [call for call in twin.calls if call.call_id not in known]
            reading.transcript.merged = True
        readings[reading.transcript.transcript_id] = reading
    with transaction(Store(store)) as change:
        for name in WORK_TABLES:
            change.tables[name].append(to_batch(list(readings.values()))[name])
    figures = "SELECT session_id, tool_calls FROM sessions ORDER BY ALL"
    assert not agent_debrief.sql(figures).equals(agent_debrief.sql(figures, store=tmp_path / "once"))
    cli("ingest")
    assert agent_debrief.sql(figures).equals(agent_debrief.sql(figures, store=tmp_path / "once"))


def test_a_new_report_follows_on_from_one_of_format_2(old_store, cli):
    (old_store / "reports" / "2026-12-31").rename(old_store / "reports" / "2026-04-01")
    movement = cli.json("report")["movement"]
    assert (movement["since"], movement["sessions"]["added"], movement["sessions"]["removed"]) == ("2026-04-01", 0, 0)


@pytest.mark.parametrize(("program", "kept"), [("pip", None), ("python", "tigerlily")])
def test_a_name_that_only_an_installer_printed_is_dropped_from_old_rows(program, kept):
    call = Call("1", 0, "Bash", "shell", 1, None, 1, None, "failed", target=program, cause="missing_dependency")
    call.sign, call.printed_subject = "no_python_module", "tigerlily"
    assert corrected("calls", to_table("calls", [call], ["old"]), {"old"})["printed_subject"].to_pylist() == [kept]


def test_a_backup_keeps_the_formats_of_the_release_that_wrote_the_store(old_store, cli, tmp_path):
    shutil.copy(DATA / "reports-1" / "reviews.sqlite", old_store)
    cli("backup", copy := tmp_path / "copy")
    assert json.loads((copy / "manifest.json").read_bytes())["format"] == 2
    assert (copy / "reviews.sqlite").read_bytes() == (old_store / "reviews.sqlite").read_bytes()
