import json
import re
import shutil
import stat
from datetime import UTC, datetime, timedelta
from pathlib import Path

import polars as pl
import pytest

from agent_debrief.core.versions import QUERY_RULES
from agent_debrief.demo.builder import START
from agent_debrief.pipeline.anonymizer import Anonymizer
from agent_debrief.pipeline.reviews.cards import RatedCard, Ratings, Review
from agent_debrief.pipeline.reviews.ledger import Ledger
from agent_debrief.pipeline.store.layout import Store
from agent_debrief.queries.questions.report import session_rows
from agent_debrief.reports.dated import forgetting
from agent_debrief.workspace import Workspace, reporting
from tests.builders.claude_code import ClaudeCodeBuilder

FILES = ["report.html", "report.json", "report.md", "sessions.parquet"]


@pytest.fixture
def session(root):
    def write(name, *, failures=0, days=0, command="make deploy", **options):
        builder = ClaudeCodeBuilder(root, name, start=START + timedelta(days=days), **options)
        builder.prompt()
        builder.edit()
        builder.shell("pytest", "1 passed in 0.1s")
        for _ in range(failures):
            builder.shell(command, "refused", 1)
        builder.save()
        return builder

    return write


@pytest.fixture
def reports(store):
    return store / "reports"


def newest(folder):
    return max(folder.glob("2*"))


def backdate(folder, day="2026-04-01"):
    return newest(folder).rename(folder / day)


def forget(folder, session_ids, projects):
    """Returns how many reports changed."""
    with Workspace.of().open() as database:
        like = session_rows(database)
    steps = []
    forgetting.forget_sessions(
        folder, forgetting.Forgotten(session_ids, projects, Anonymizer("salt")), like, steps.append
    )
    return sum(step.is_changed for step in steps)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def all_text(folder):
    tables = [str(pl.read_parquet(path).rows()) for path in folder.rglob("*.parquet")]
    return "\n".join([*tables, *(content.decode("latin-1") for content in contents(folder).values())])


def review(store, session_id, job_type):
    card = RatedCard(
        review_id=job_type,
        job_type=job_type,
        task="A secret task",
        action="a",
        result="b",
        session_id=session_id,
        completion="yes",
        ratings=Ratings(5, 4, 3, 2),
    )
    Ledger(Store(store)).save_all([Review.of(card, None, START)])


def test_a_report_is_private_dated_and_says_what_it_rests_on(cli, session, reports):
    session("one", failures=3)
    printed = cli("report", "--json", "--tz", "Pacific/Kiritimati").stdout
    report, day = json.loads(printed), newest(reports)
    assert printed == (day / "report.json").read_text()
    assert day.name == report["edition"]["date"] == str((datetime.now(UTC) + timedelta(hours=14)).date())
    assert sorted(path.name for path in day.iterdir()) == FILES
    assert {stat.S_IMODE(path.stat().st_mode) for path in (reports, *reports.rglob("*"))} == {0o700, 0o600}
    assert (report["sessions"], report["top_level"]["loops"], report["movement"]) == (1, 1, None)
    prices = f"genai-prices {report['edition']['rules']['prices']}"
    for name in ("report.md", "report.html"):
        assert all(
            part in (day / name).read_text()
            for part in ("Kiritimati", "1 session", f"query rules {QUERY_RULES}", prices)
        )
    assert [(each["mark"], each["in_loop"], each["calls"]) for each in next(iter(report["timelines"].values()))] == [
        ("edit", False, 1),
        ("green", False, 1),
        ("failed", True, 3),
    ]


def test_the_same_sessions_give_the_same_bytes_and_earlier_days_stay(cli, session, reports):
    session("one")
    cli("report")
    earlier = contents(backdate(reports))
    session("two", failures=3)
    cli("report")
    first = contents(reports)
    assert "1 added" in cli("report").stdout
    assert {path for path, content in contents(reports).items() if first[path] != content} == set()
    assert earlier.items() < first.items()
    assert re.findall(r'href="(.*)/report.html"', (reports / "index.html").read_text()) == [
        newest(reports).name,
        "2026-04-01",
    ]


def test_an_empty_corpus_writes_nothing_and_cannot_pass_the_gate(cli, tmp_path):
    assert cli.json("report", "--out", tmp_path / "out", "--anonymize")["sessions"] == 0
    assert "Nothing to judge" in cli("report", "--fail-on-regression", code=2).stderr
    assert not (tmp_path / "out").exists()


def test_a_session_without_calls_prices_or_dates_has_unknown_rates(cli, transcript, reports):
    del transcript.records[0]["timestamp"]
    transcript.save()
    rates = cli.json("report")["rates"]["overall"]["rates"]
    assert [rate["value"] for rate in rates.values()] == [None] * 4
    assert "0.0%" not in cli("report").stdout.partition("Corpus")[0]


def test_a_wrong_clock_does_not_empty_the_charts(cli, session, reports):
    session("one")
    session("from the future", days=20 * 365)
    cli("report")
    assert "Week of 2026-03-16" in (newest(reports) / "report.html").read_text()


def test_recent_sessions_are_looked_at_first(cli, session):
    old, recent = session("old", failures=30), session("recent", failures=3, days=30)
    assert [each["session_id"] for each in cli.json("report")["worst_sessions"]] == [recent.session_id, old.session_id]


@pytest.mark.parametrize("narrowing", [["--project", "shop"], ["--loop-threshold", "2"], ["ROOT"]])
def test_a_narrowed_run_writes_only_where_it_is_told(cli, session, root, reports, tmp_path, narrowing):
    session("one")
    narrowing = [root if each == "ROOT" else each for each in narrowing]
    assert "--out" in cli("report", *narrowing).stderr
    assert "nightly" in cli("report", *narrowing, "--out", reports, code=2).stderr
    assert not reports.exists()
    cli("report", *narrowing, "--out", tmp_path / "out[1]")
    assert (newest(tmp_path / "out[1]") / "report.md").exists()


def test_only_the_full_report_replaces_another_scopes(cli, session, tmp_path):
    session("one")
    cli("report", "--project", "shop", "--out", tmp_path / "out")
    cli("report", "--out", tmp_path / "out")
    assert "another scope" in cli("report", "--project", "shop", "--out", tmp_path / "out", code=2).stderr


@pytest.mark.parametrize(("first", "second"), [([], ["--anonymize"]), (["--anonymize"], [])])
def test_named_and_anonymized_reports_never_share_a_folder(cli, session, tmp_path, first, second):
    session("one")
    cli("report", *first, "--out", tmp_path / "out")
    backdate(tmp_path / "out")
    before = contents(tmp_path / "out")
    assert "a folder of its own" in cli("report", *second, "--out", tmp_path / "out", code=2).stderr
    assert contents(tmp_path / "out") == before


def test_bad_places_are_refused(cli, session, root, tmp_path):
    session("one")
    (tmp_path / "index.html").write_text("My site")
    places = {root / "out": "transcript folder", tmp_path: "did not write", tmp_path / "index.html": "file", "": "name"}
    for place, message in places.items():
        assert message in cli("report", "--out", place, code=2).stderr
    assert (tmp_path / "index.html").read_text() == "My site"
    assert "writes nothing" in cli("report", "--demo", "--out", tmp_path / "store" / "demo", code=2).stderr


def test_two_reports_at_once_leave_a_whole_index(cli, session, tmp_path):
    session("one")
    cli("ingest")
    zones = ("Pacific/Kiritimati", "Pacific/Pago_Pago")  # Never on the same date.
    for process in [cli.start("report", "--no-ingest", "--tz", zone, "--out", tmp_path / "out") for zone in zones]:
        assert process.communicate()[1].startswith(b"Wrote")
    assert (tmp_path / "out" / "index.html").read_text().count("/report.html") == 2


def test_each_cause_gets_its_part_of_the_change(cli, session, reports, store, settings_file):
    session("same")
    session("rejudged", failures=2)
    growing, removed = session("growing"), session("removed", failures=3)
    cli("report")
    backdate(reports)
    shutil.rmtree(store / "tables")
    (store / "manifest.json").unlink()
    removed.path.unlink()
    growing.shell("ls missing", "", 1)
    growing.save()
    session("added", failures=4)
    session("added too")
    settings_file("loop_threshold = 2")
    moved = cli.json("report")["movement"]
    assert (moved["since"], moved["changed_rules"]) == ("2026-04-01", ["loop_threshold"])
    assert moved["sessions"] == {"added": 2, "grew": 1, "removed": 1, "rejudged": 1}
    assert moved["figures"]["tool_calls"]["parts"] == {"added": 8, "grew": 1, "removed": -5, "rejudged": 0}
    assert moved["figures"]["loop_rate"] == {
        "before": 0.25,
        "after": 0.4,
        "change": 0.15,
        "parts": {"added": 0.1, "grew": 0, "removed": -0.15, "rejudged": 0.2},
    }
    for figure in moved["figures"].values():
        assert sum(figure["parts"].values()) == pytest.approx(figure["change"])
    assert all("+20.00 pts" in (newest(reports) / name).read_text() for name in ("report.md", "report.html"))


def test_a_new_price_rejudges_but_a_late_rollup_is_growth(cli, session, reports, settings_file):
    builder = session("one", model="house-model")
    cli("report")
    backdate(reports)
    settings_file("[prices.house-model]\ninput = 1\noutput = 2")
    moved = cli.json("report")["movement"]
    assert (moved["changed_rules"], moved["sessions"]["rejudged"]) == (["own_settings"], 1)
    assert (moved["figures"]["cost_usd"]["before"], moved["figures"]["cost_usd"]["change"]) == (None, None)
    backdate(reports, "2026-04-02")
    builder.rollup(5.0)
    builder.save()
    assert cli.json("report")["movement"]["sessions"] == {"added": 0, "grew": 1, "removed": 0, "rejudged": 0}


def test_the_baseline_is_the_last_readable_report_of_the_same_scope(cli, session, tmp_path):
    session("one")
    out = tmp_path / "out"
    for number, since in enumerate(["9999d", "9999d", "8888d"], 1):
        cli("report", "--since", since, "--out", out)
        backdate(out, f"2026-04-0{number}")
    (out / "2026-04-02" / "report.json").write_text("{")
    assert cli.json("report", "--since", "9999d", "--out", out)["movement"]["since"] == "2026-04-01"
    assert "cannot be read" in (out / "index.html").read_text()


@pytest.mark.parametrize(
    ("before", "after", "recent", "code", "said"),
    [
        (0, 3, 12, 1, "got worse"),
        (3, 0, 12, 0, "got better"),
        (0, 0, 12, 0, "No clear change"),
        (0, 3, 9, 2, "Nothing"),
    ],
)
def test_the_gate(cli, session, reports, before, after, recent, code, said):
    for number in range(20):
        session(f"old {number}", failures=before, days=number)
    for number in range(recent):
        session(f"new {number}", failures=after, days=30)
    assert said in cli("report", "--fail-on-regression", code=code).output
    assert (newest(reports) / "report.html").exists()


def test_the_headline_widens_a_thin_week_and_the_gate_does_not(cli, session, reports):
    for number in range(24):
        session(f"old {number}", days=number)
    for number in range(12):
        session(f"new {number}", failures=3, days=45 + number)
    printed = cli("report", "--fail-on-regression", code=2)
    assert "Nothing to judge" in printed.stderr
    for text in (printed.stdout, (newest(reports) / "report.html").read_text()):
        assert "got worse" in text
        assert "14 days" in text
    rates = json.loads((newest(reports) / "report.json").read_text())["rates"]
    assert [rates[name]["groups"][1]["sessions"] for name in ("recent", "widened")] == [7, 12]
    assert "(widened)" in (reports / "index.html").read_text()


@pytest.mark.parametrize(("last_day", "leads"), [(119, ["/work/bad"]), (14, [])])
def test_a_lead_is_current_and_links_to_its_row(cli, session, reports, last_day, leads):
    for number in range(15):
        session(f"bad {number}", failures=3, days=last_day - number, cwd="/work/bad")
        session(f"good {number}", days=119 - number)
    assert [lead["name"] for lead in cli.json("report")["rates"]["leads"]] == leads
    page = (newest(reports) / "report.html").read_text()
    for part in page.split('<section id="change">'):  # The top names it too.
        assert part.count("bad is worse than the rest: loop rate 100.0% against 0.0%") == len(leads)
    assert len(re.findall(r'href="#([^"]+)">Its row', page)) == len(leads)
    assert all(f'id="{anchor}"' in page for anchor in re.findall(r'href="#([^"]+)"', page))


def test_every_project_and_flagged_session_can_be_reached(cli, session, reports):
    builders = [session(str(number), failures=3, cwd=f"/work/project-{number:02}") for number in range(30)]
    cli("report")
    page = (newest(reports) / "report.html").read_text()
    assert all(builder.session_id in page for builder in builders)
    assert all(f"project-{number:02}" in page.partition('id="breakdowns"')[2] for number in range(30))


def test_a_model_has_one_cost_per_100_lines(cli, session):
    builder = session("one")
    builder.model = "claude-opus-4-8"
    builder.edit(new="b\nc\nd")
    builder.save()
    session("two", model="claude-opus-4-8")
    groups = cli.json("report")["rates"]["by"]["model"]["groups"]
    in_report = {group["name"]: group["rates"]["cost_per_100_lines"]["value"] for group in groups}
    in_cost = {row["key"]: row["cost_per_100_lines"] for row in cli.json("cost", "--by", "model")["rows"]}
    assert len(in_cost) == 2
    assert in_report == pytest.approx(in_cost)


def test_a_report_links_to_the_one_before_and_to_the_index(cli, session, reports):
    session("one")
    cli("report")
    backdate(reports)
    cli("report")
    links = re.findall(r'href="(\.\./[^"]+)"', (newest(reports) / "report.html").read_text())
    assert links == ["../2026-04-01/report.html", "../index.html"]


def test_a_forgotten_session_takes_its_repositorys_fixes_with_it(cli, session, reports):
    builders = [session(str(number), days=number, cwd="/work/secret") for number in range(6)]
    for builder in builders:
        builder.shell("secret-tool run", "bash: secret-tool: command not found", 127)
        builder.save()
    session("kept")
    assert "secret-tool" in cli.json("report")["fixes"]["observations"][0]["title"]
    assert "secret" not in cli("report", "--anonymize", "--json").stdout
    forget(reports, [builders[0].session_id], [])
    assert builders[0].session_id not in all_text(reports)
    assert "secret-tool" not in all_text(reports)


def test_an_anonymized_report_keeps_the_figures_and_no_name(cli, session, store, root, tmp_path):
    builder = session(
        "one",
        failures=3,
        command="secret-cli up",
        cwd="/home/secret/secret-app",
        model="secret-7b",
        version="2.1-secret",
    )
    for _ in range(3):
        builder.result(builder.call("mcp__secret__ask", question="a"), error=True)
    builder.session_id = "secret-run"
    builder.records = [{**record, "sessionId": "secret-run"} for record in builder.records]
    builder.path.unlink()
    builder.path = builder.path.with_name("secret-run.jsonl")
    builder.save()
    review(store, "secret-run", "secret job")
    narrowing = [builder.path.parent, "--project", "secret-app"]
    named = cli.json("report", *narrowing, "--out", tmp_path / "named")
    printed = cli("report", *narrowing, "--anonymize", "--out", tmp_path / "shared").stdout
    shared = json.loads((newest(tmp_path / "shared") / "report.json").read_text())
    assert "secret job" in (newest(tmp_path / "named") / "report.md").read_text()
    text = printed + all_text(tmp_path / "shared")
    assert "secret" not in text
    assert str(root) not in text
    assert "Stuck: one action failed 3 of 3 times" in text
    assert shared["rates"]["overall"] == named["rates"]["overall"]
    assert shared["reviews"]["by_job_type"][0]["mean_ratings"]["overall"] == 5


def test_forgetting_leaves_the_reports_as_if_the_session_had_never_been(cli, session, store, reports, tmp_path):
    kept = session("kept", failures=3)
    helper = kept.subagent()
    helper.shell("ls missing", "", 1)
    helper.save()
    gone = session("gone", failures=4, days=9, command="secret-cli up", cwd="/work/secret")
    review(store, gone.session_id, "secret job")
    cli("report")
    backdate(reports)
    cli("report")
    cli("report", "--anonymize")
    cli("report", kept.path.parent, gone.path.parent, "--out", reports / "both")
    cli("report", "--project", "secret", "--out", reports / "theirs")
    assert forget(reports, [gone.session_id], ["/work/secret"]) == 5
    assert forget(reports, [gone.session_id], ["/work/secret"]) == 0
    assert "secret" not in all_text(reports)
    assert gone.session_id not in all_text(reports)
    assert not list((reports / "theirs").glob("2*"))

    gone.path.unlink()
    fresh = cli.json("report", "--store", tmp_path / "fresh")
    recounted = json.loads((newest(reports) / "report.json").read_text())
    assert recounted.pop("movement")["figures"]["sessions"]["before"] == 1
    assert recounted.pop("spend") == pytest.approx(fresh.pop("spend"))
    assert recounted["edition"].pop("store") != fresh["edition"].pop("store")
    assert {**recounted, "movement": None} == fresh


def test_forgetting_reaches_a_later_report_that_quotes_the_session(cli, session, reports, tmp_path):
    session("kept")
    gone = session("gone")
    cli("report")
    backdate(reports)
    gone.path.unlink()
    review(tmp_path / "other", "not in the store", "secret job")
    assert cli.json("report", "--store", tmp_path / "other", "--out", reports)["movement"]["sessions"]["removed"] == 1
    assert forget(reports, [gone.session_id], []) == 2
    report = json.loads((newest(reports) / "report.json").read_text())
    assert (report["movement"]["sessions"]["removed"], report["reviews"]["count"]) == (0, 1)
    assert forget(reports, ["not in the store"], []) == 1
    assert "secret" not in all_text(reports)


@pytest.mark.parametrize("damaged", ["report.json", "sessions.parquet"])
def test_a_damaged_report_goes_if_it_holds_a_forgotten_session(cli, session, reports, damaged):
    session("kept")
    gone = session("gone", failures=3)
    cli("report")
    day = newest(reports)
    (day / damaged).write_text("damaged")
    (day / ".report.json.1234.unfinished").write_text(gone.session_id)
    assert forget(reports, ["another"], []) == 0
    assert forget(reports, [gone.session_id], []) == 1
    assert not day.exists()


def test_a_report_does_not_bring_back_what_was_just_forgotten(cli, session, reports, monkeypatch):
    gone, build = session("gone"), reporting.build

    def build_and_be_overtaken(*arguments, **options):
        counted = build(*arguments, **options)
        assert cli.start("forget", gone.session_id, "--yes").wait() == 0
        return counted

    monkeypatch.setattr(reporting, "build", build_and_be_overtaken)
    assert "run it again" in cli("report", code=2).stderr
    assert not reports.exists()


def test_the_demo_finds_its_regression_in_eighty_columns_and_leaves_the_store_alone(cli, store, monkeypatch):
    monkeypatch.setattr("agent_debrief.reports.render.terminal._PIPE_WIDTH", 80)
    result = cli("report", "--demo", "--fail-on-regression", code=1)
    assert "claude-code 2.1.358 is worse than claude-code 2.1.300: loop rate" in result.stdout
    assert len(result.stdout.splitlines()) < 65
    assert "Findings" in cli(*re.search(r"debrief (show .*)", result.stdout)[1].split()).stdout
    assert "…" not in result.stdout.partition("Sessions to look at")[0]
    assert not store.exists()
    page = Path(re.search(r"Wrote (.*?), with", result.stderr)[1])
    for text in (result.stdout, page.read_text(), page.with_suffix(".md").read_text()):
        assert "synthetic" in text
        assert "Of the jobs that people reviewed" in text


def test_a_call_that_only_shares_its_id_with_a_loops_call_is_not_marked(cli, transcript):
    looping = [transcript.shell("make deploy", "refused", 1) for _ in range(3)]
    other = transcript.shell("ls")
    transcript.save().write_text(transcript.text().replace(other, looping[0]))
    [timeline] = cli.json("report")["timelines"].values()
    assert [(each["in_loop"], each["calls"]) for each in timeline] == [(True, 3), (False, 1)]


@pytest.mark.parametrize("name", ["sessions.parquet", "report.json"])
def test_a_report_with_a_flipped_bit_is_no_baseline(cli, session, reports, name):
    session("one")
    for day in ("2026-04-01", "2026-04-02"):
        cli("report")
        file = backdate(reports, day) / name
    assert cli.json("report")["movement"]["since"] == "2026-04-02"
    whole = file.read_bytes()
    for place in range(0, len(whole), len(whole) // 4):
        file.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        assert cli.json("report", "--no-ingest")["movement"]["since"] == "2026-04-01"


def test_the_last_seven_days_end_where_the_range_does_and_keep_their_lower_bound(cli, session):
    session("early")
    session("too early", days=16)
    session("unpriced", days=19, model="claude-nobody-knows")
    long = session("long", days=20)
    long.wait(days=4)
    long.reply()
    long.save()
    week = cli.json("report", "--tz", "UTC")["outlay"]["last_week"]
    assert (week["sessions"], week["cost_is_lower_bound"]) == (2, True)
    assert "The 2 sessions started in the last 7 of those days cost ≥" in " ".join(cli("report").stdout.split())


def test_a_session_that_edits_by_commands_is_left_out_of_the_cost_per_100_lines(cli, session, reports):
    session("plain")
    alone = cli.json("cost")["total"]["cost_per_100_lines"]
    other = session("by commands")
    other.shell("sed -i s/a/b/ cart.py")
    other.save()
    total, report = cli.json("cost")["total"], cli.json("report")
    assert (total["cost_per_100_lines"], total["sessions_with_incomplete_lines"]) == (alone, 1)
    assert report["rates"]["overall"]["rates"]["cost_per_100_lines"]["value"] == pytest.approx(alone)
    for text in (cli("cost").stdout, cli("compare").stdout, (newest(reports) / "report.md").read_text()):
        assert "1 session whose lines are incomplete" in " ".join(text.split())
