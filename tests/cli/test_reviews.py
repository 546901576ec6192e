import json
import stat
import sys
from datetime import UTC, datetime, timedelta

import pytest

from agent_debrief.cli.hook import hook
from agent_debrief.cli.reviews import reviews
from agent_debrief.core.settings import Settings
from agent_debrief.pipeline.reviews.ledger import Ledger
from agent_debrief.pipeline.store.layout import Store
from agent_debrief.queries.database import Database
from agent_debrief.queries.questions.reviews import summarize
from agent_debrief.reports.render import terminal
from agent_debrief.reports.reviews.document import SummaryText
from tests.support import ANSWER, CARD, MEASURED, end_daemon, fetch, get_stuck, review, submit

FOREIGN = {**CARD, **ANSWER, "recorded_at": "2026-10-15T08:30:00.250000+00:00", "scope": "local"}


@pytest.fixture
def ledger():
    ledger = Ledger(Store())
    looped = MEASURED | {"problem_kinds": ["loop"], "problem_loops": 1, "cost_usd": 1.5, "cost_source": "partial"}
    ledger.save(review("old", task="Clear \x1b[2J the [bold]screen"))
    fields = {"completion": "no", "gap_reasons": ["missed_brief"], "session_id": "s", "measurements": looped}
    ledger.save(review("new", job_type="docs", recorded_at=datetime.now(UTC) - timedelta(days=1), **fields))
    return ledger


def ids(cli, *arguments):
    return [each["review_id"] for each in cli.json("reviews", *arguments)]


def lines(*records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


def test_reviews_are_listed_newest_first(cli, ledger):
    assert ids(cli) == ids(cli, "list") == ["new", "old"]
    assert ids(cli, "--job-type", "docs") == ids(cli, "--since", "7d") == ids(cli, "--limit", "1") == ["new"]
    text = cli("reviews").stdout
    for expected in ("new  not done", "missed brief", "problems: loop", r"Clear \x1b[2J the [bold]screen"):
        assert expected in text
    assert "No review matches" in cli("reviews", "--job-type", "none").stderr


def test_the_summary_has_the_same_figures_as_text_and_as_json(cli, ledger):
    summary, rows = (
        cli.json("reviews", "summary"),
        [line.split() for line in cli("reviews", "summary").stdout.split("\n")],
    )
    assert (summary["completion_rate"], summary["measured"]["cost_usd"]) == (0.5, 1.5)
    for row in ("Total 1 of 2 (50.0%) 4.0 5.0 3.0 2.0", "docs 1 1 – 0.0% ≥ $1.50 ≥ $1.50", "other 0 – – – – –"):
        assert row.split() in rows
    assert "No review is linked" in cli("reviews", "summary", "--job-type", "other").stdout


def test_the_summary_fits_80_columns(ledger, monkeypatch, capsys):
    ledger.save_all(
        review(str(n), job_type="a_long_type_" * 8, session_id=str(n), measurements=MEASURED) for n in range(120)
    )
    monkeypatch.setenv("COLUMNS", "80")
    with Database.of_store(Store(), Settings()) as database, monkeypatch.context() as patch:
        patch.setattr(sys.stdout, "isatty", lambda: True)
        patch.setenv("TTY_COMPATIBLE", "0")
        terminal.show(SummaryText(summarize(database)).document())
    text = capsys.readouterr().out
    assert max(map(len, text.splitlines())) <= 80
    assert "120 of 121 (99.2%)" in text
    assert "…" not in text


def test_an_empty_ledger_says_so_and_is_not_created(cli, store):
    for command in ("list", "summary"):
        assert "no review yet" in cli("reviews", command).stderr
    assert not store.exists()


def test_an_export_comes_back_whole_and_only_once(cli, ledger, tmp_path):
    file, other = tmp_path / "out.jsonl", ["--store", tmp_path / "other"]
    cli("reviews", "export", file)
    cli("reviews", "export", file)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert "Imported 2 reviews; 0 already" in cli("reviews", "import", file, *other).stdout
    assert "Imported 0 reviews; 2 already" in cli("reviews", "import", file, *other).stdout
    assert cli("reviews", "export", *other).stdout == file.read_text()


def test_an_export_overwrites_nothing_else(cli, ledger, transcript, tmp_path):
    assert "Will not overwrite" in cli("reviews", "export", transcript.save(), code=2).stderr
    assert transcript.path.read_text() == transcript.text()
    assert "No such folder" in cli("reviews", "export", tmp_path / "none" / "out.jsonl", code=2).stderr


def test_agent_performance_review_lines_are_imported(cli):
    cli("reviews", "import", "-", input="\ufeff" + lines(FOREIGN | {"context": {"its_own_name": "kept"}}) + "\r\n")
    [saved] = cli.json("reviews")
    assert (saved["context"], saved["resources"]) == ({"its_own_name": "kept"}, {})
    assert (saved["recorded_at"], saved["measurements"]) == ("2026-10-15T08:30:00.250000Z", None)


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        ('{"review_id": ', "Line 2 of"),
        (lines(FOREIGN | {"completion": "partly"}), "completion"),
        (lines(FOREIGN | {"recorded_at": "0001-01-01T00:00:00+05:00"}), "out of range"),
        (lines(FOREIGN | {"measurements": MEASURED}), "need a `session_id`"),
        (lines(FOREIGN | {"review_id": "old"}), "different review"),
    ],
)
def test_an_import_is_all_or_nothing(cli, ledger, bad, reason):
    assert reason in cli("reviews", "import", "-", input=lines(FOREIGN) + bad, code=2).stderr
    assert ids(cli) == ["new", "old"]


def test_a_delete_is_all_or_nothing(cli, ledger):
    assert "no review 'typo'" in cli("reviews", "delete", "old", "typo", code=2).stderr
    assert ids(cli) == ["new", "old"]
    cli("reviews", "delete", "old", "old")
    assert ids(cli) == ["new"]


def test_a_delete_takes_the_start_of_an_id_if_it_names_one_review(cli, ledger):
    ledger.save(review("older"))
    assert "older" in cli("reviews", "delete", "ol", code=2).stderr
    cli("reviews", "delete", "ne", "old")
    assert ids(cli) == ["older"]


@pytest.mark.parametrize("command", [["delete", "old"], ["prune", "--older-than", "7d"]])
def test_a_terminal_is_asked_before_reviews_are_deleted(cli, ledger, monkeypatch, command):
    monkeypatch.setattr("agent_debrief.cli.reviews._has_terminal", lambda: True)
    for answer in ("n\n", ""):
        assert "nothing was deleted" in cli("reviews", *command, input=answer, code=2).stderr
    assert ids(cli) == ["new", "old"]
    cli("reviews", *command, input="y\n")
    cli("reviews", "delete", "new", "--yes")
    assert ids(cli) == []


def test_spellings_of_a_job_type_are_one_row(cli, ledger):
    ledger.save_all(review(name, job_type=name) for name in ("Bug fix", "bug_fix", "bug-fix"))
    assert sorted(row["count"] for row in cli.json("reviews", "summary")["by_job_type"]) == [1, 1, 3]
    assert len(ids(cli, "--job-type", "BUG FIX")) == 3


def test_pruning_deletes_only_older_reviews(cli, ledger):
    assert "Would delete 1 review" in cli("reviews", "prune", "--older-than", "7d", "--dry-run").stdout
    assert ids(cli) == ["new", "old"]
    cli("reviews", "prune", "--older-than", "7d")
    assert ids(cli) == ["new"]


def test_a_requested_link_works_after_the_command(cli, transcript, store, root):
    get_stuck(transcript)
    transcript.save()
    try:
        link = cli("reviews", "request", transcript.session_id[:8]).stdout.strip()
        again = cli.json("reviews", "request", transcript.path, "--job-type", "bug_fix")
        assert "failed 3 of 3 times" in fetch(link).text
        assert submit(again["rating_url"]).status == 200
    finally:
        end_daemon(store)
    assert [(each["job_type"], each["session_id"]) for each in cli.json("reviews")] == [
        ("bug_fix", transcript.session_id)
    ]
    assert "already saved" in cli("reviews", "request", transcript.path, code=2).stderr
    fork = transcript.fork()
    fork.read()
    fork.save()
    assert "holds 2 sessions" in cli("reviews", "request", root, code=2).stderr


@pytest.mark.parametrize(
    "command", [[group.name, name] for group in (reviews, hook) for name in group.commands], ids=str
)
def test_each_subcommand_has_an_example(cli, command):
    assert f"debrief {' '.join(command)} " in cli(*command, "--help").stdout.partition("Example")[2]


def test_the_summary_needs_no_root_unless_it_is_filtered(cli, ledger, transcript, settings_file):
    cli("ingest", transcript.save())
    settings_file('roots = ["/no/such/drive"]')
    result = cli("reviews", "summary", "--json")
    assert (json.loads(result.stdout)["count"], "/no/such/drive" in result.stderr) == (2, True)
    cli("reviews", "summary", "--since", "7d", code=2)
