import sys
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import polars as pl
import pytest

from agent_debrief.core.errors import DebriefError
from agent_debrief.demo.claude_code import ClaudeCodeBuilder
from agent_debrief.reports.render import terminal
from agent_debrief.reports.stats import comparison
from agent_debrief.reports.stats import text as rate_text
from agent_debrief.reports.stats.document import document
from agent_debrief.reports.stats.metrics import COMPARED_METRICS, METRICS, Difference, Group, Rate
from agent_debrief.reports.stats.periods import Period, to_us

NOW = datetime(2026, 6, 1, 12, tzinfo=UTC)
PLAIN = {
    **dict.fromkeys(["has_calls", "has_verdict"], 1),
    **dict.fromkeys(["has_loop", "ended_red", "failed_calls"], 0),
    "finished_calls": 20,
    "cost_usd": 1.0,
    "cost_source": "priced",
    "cost_is_lower_bound": False,
    "costed_lines": 50,
    "lines_are_incomplete": False,
    "repository": "shop",
}


def compare(by, *groups):
    """Each group is a name, a number of sessions, and how they differ from plain ones."""
    rows = [{**PLAIN, by: name, **changes} for name, count, changes in groups for _ in range(count)]
    return comparison.by_group(pl.DataFrame(rows, infer_schema_length=None), by, "UTC")


def verdicts(result, key):
    return {group.name: getattr(group.rates[key].difference, "verdict", "") for group in result.groups}


def test_each_verdict():
    groups = [("calm", 60, {}), ("stuck", 20, {"has_loop": 1}), ("new", 9, {"has_loop": 1}), (None, 30, {})]
    result = compare("model", *groups)
    assert verdicts(result, "loop_rate") == {"calm": "better", "stuck": "worse", "new": "too little data", None: ""}
    assert verdicts(result, "failure_rate")["calm"] == "no clear change"
    assert result.groups[0].rates["loop_rate"].difference.baseline == 1  # The unknown ones may be anyone's.
    assert result.differences_judged == 8


def test_a_rate_is_a_ratio_of_sums_over_the_sessions_where_it_is_known():
    unknown = {"cost_usd": None, "cost_source": None, "costed_lines": 0}
    [group] = compare("model", ("a", 1, {"costed_lines": 400}), ("a", 1, {"costed_lines": 0}), ("a", 5, unknown)).groups
    rate = group.rates["cost_per_100_lines"]
    assert (rate.value, rate.numerator, rate.denominator, rate.sessions, rate.low) == (0.5, 2, 400, 2, None)


def test_unknown_is_not_zero():
    unknown = {"cost_usd": None, "cost_source": None, "costed_lines": 0, "has_verdict": 0}
    rates = compare("model", ("a", 30, unknown), ("b", 20, {})).groups[0].rates
    assert (rates["red_ending_rate"].value, rates["red_ending_rate"].difference.value) == (None, None)
    assert (rates["cost_per_100_lines"].value, rates["cost_per_100_lines"].numerator) == (None, None)


def test_one_terrible_session_is_no_regression():
    disaster = {"finished_calls": 2000, "failed_calls": 1500}
    result = compare("week", ("1", 40, {}), ("2", 39, {}), ("2", 1, disaster))
    assert result.groups[1].rates["failure_rate"].value > 0.5
    assert verdicts(result, "failure_rate")["2"] == "no clear change"


def test_more_groups_ask_for_more_evidence():
    pair = [("01", 40, {}), ("02", 26, {}), ("02", 14, {"has_loop": 1})]
    others = [(f"{week:02}", 10, {}) for week in range(3, 100)]
    assert verdicts(compare("week", *pair), "loop_rate")["02"] == "worse"
    assert verdicts(compare("week", *pair, *others), "loop_rate")["02"] == "no clear change"


@pytest.mark.parametrize(("source", "verdict"), [("priced", "better"), ("partial", "too little data")])
def test_a_missing_price_is_no_saving(source, verdict):
    result = compare("week", ("1", 40, {}), ("2", 40, {"cost_usd": 0.1, "cost_source": source}))
    assert verdicts(result, "cost_per_100_lines")["2"] == verdict
    assert result.groups[1].rates["cost_per_100_lines"].is_lower_bound == (source == "partial")


def test_a_version_follows_the_one_before_it_of_its_own_runtime():
    names = ["claude-code 2.1.9", "claude-code 2.1.10", "codex 0.5.0-alpha.1", "codex 0.5.0"]
    result = compare("runtime_version", *((name, 1, {}) for name in reversed(names)))
    assert [group.name for group in result.groups] == names
    assert [group.against for group in result.groups] == [None, names[0], None, names[2]]


def test_projects_with_one_name_are_told_apart():
    result = compare("project", *((name, 1, {}) for name in ["/a/api", "/b/api", "/b/shop", "/"]))
    assert set(rate_text.names(result).values()) == {"a/api", "b/api", "shop", "/", "unknown"}


def test_a_wrong_clock_does_not_move_the_recent_period():
    facts = pl.DataFrame({"started_us": [to_us(NOW - timedelta(days=3)), to_us(NOW + timedelta(days=900)), None]})
    assert comparison.recent_period(facts, date(2026, 6, 1), ZoneInfo("UTC")).name == "2026-05-23 to 2026-05-29"


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("2026-05-01..2026-05-31", "2026-05-01 to 2026-05-31"),
        ("7d..", "from 2026-05-25 12:00"),
        ("..2026-05-31", "up to 2026-05-31"),
    ],
)
def test_periods_are_named_as_they_were_meant(text, name):
    assert Period.parse(text, UTC, NOW).name == name


def test_periods_of_ages_can_touch():
    assert not Period.parse("14d..7d", UTC, NOW).overlaps(Period.parse("7d..", UTC, NOW))


@pytest.mark.parametrize("text", ["7d", "..", "7d..14d", "soon..", "999999w.."])
def test_a_bad_period_is_refused(text):
    with pytest.raises(DebriefError):
        Period.parse(text, UTC, NOW)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--by", "week", "--period", "7d.."], "takes no --period"),
        (["--period", "7d..", "--against", "9d..2d"], "overlap"),
        (["--period", "..7d"], "give --against"),
        (["--period", "0001-01-02.."], "give --against"),
    ],
)
def test_bad_usage(cli, arguments, message):
    assert message in cli("compare", *arguments, code=2).stderr


def test_weeks_and_periods_follow_the_zone(cli, root):
    builder = ClaudeCodeBuilder(root, start=datetime(2026, 1, 26, 4, 8, tzinfo=UTC))  # A Monday, but not in the west.
    builder.prompt()
    builder.save()
    for zone, week, inside in (("UTC", "2026-01-26", 1), ("America/Los_Angeles", "2026-01-19", 0)):
        assert cli.json("compare", "--by", "week", "--tz", zone)["groups"][0]["name"] == week
        assert cli.json("compare", "--period", "2026-01-26..", "--tz", zone)["groups"][1]["sessions"] == inside


def test_every_grouping_adds_up_and_is_the_reports(cli, corpus, tmp_path):
    report = cli.json("report", corpus)

    def estimates(result):
        """Differences are left out: `compare` judges a fifth rate, and so widens their intervals a little more."""
        return [[{**group["rates"][key], "difference": None} for key in METRICS] for group in result["groups"]]

    assert estimates(cli.json("compare", "--no-ingest")) == estimates(report["rates"]["recent"])
    assert estimates(cli.json("compare", "--no-ingest", "--by", "model")) == estimates(report["rates"]["by"]["model"])
    for result in report["rates"]["by"].values():
        for key, total in report["rates"]["overall"]["rates"].items():
            for side in ("numerator", "denominator"):
                assert sum(group["rates"][key][side] for group in result["groups"]) == pytest.approx(total[side])
    overall = report["rates"]["overall"]["rates"]
    assert overall["cost_per_100_lines"]["value"] == pytest.approx(report["spend"]["cost_per_100_lines"])
    assert overall["failure_rate"]["numerator"] == report["with_subagents"]["failed_calls"]


def test_a_teams_labels_are_compared(cli, transcript, corpus, tmp_path):
    cli("ingest", corpus, "--store", tmp_path / "theirs")
    cli("export", tmp_path / "bundle", "--label", "dana", "--store", tmp_path / "theirs", "--no-ingest")
    cli("import", tmp_path / "bundle")
    transcript.save()
    groups = cli.json("compare", "--by", "label")["groups"]
    assert [(group["name"], group["sessions"]) for group in groups] == [("dana", 60), ("local", 1)]
    shared = cli("report", "--anonymize", "--json").stdout
    assert '"label-' in shared
    assert "dana" not in shared


def test_nothing_to_compare(cli):
    assert cli.json("compare", "--by", "model")["groups"] == []
    assert "Found no transcripts" in cli("compare").stderr


def test_the_text_names_sample_interval_verdict_and_caveat(cli, corpus):
    text = cli("compare", corpus, "--by", "runtime").stdout
    assert all(part in text for part in ("95% interval", "no clear change", " calls", "observations, not causes"))


def test_the_table_fits_eighty_columns(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("TERM", "dumb")
    groups = [("claude-code 2.1.358", 1200, {"cost_usd": 9.0, "has_loop": 1}), ("[red]\x1b" + "x" * 90, 5, {})]
    terminal.show(document(compare("model", *groups)))
    text = capsys.readouterr().out
    assert max(map(len, text.splitlines())) <= 80
    assert "too little data" in text
    assert "…" not in text
    assert "[red]\\x1b" in text


def test_of_many_groups_those_too_small_to_judge_are_left_to_the_json(capsys):
    large, small = ([(f"{size}-{number}", size, {}) for number in range(12)] for size in (30, 2))
    terminal.show(document(compare("project", *large, *small)))
    text = capsys.readouterr().out
    assert ("30-11" in text, "30-9" in text, "\n2-" in text, "Shown are 12 of 24" in text) == (True, True, False, True)


def test_two_periods_open_with_the_verdict_or_with_why_there_is_none(cli, transcript):
    transcript.save()
    assert cli("compare", "--around", "2027-01").stdout.startswith(
        "Too little data to tell. 0 sessions started from 2027-01-01, against 1 started up to 2026-12-31. A verdict"
    )


def test_four_of_eight_rates_are_not_called_all_four():
    def group(metrics):
        verdicts = {key: "worse" if key in METRICS else "no clear change" for key in metrics}
        rates = {key: Rate(1, 1, 1, 1, 1, 1, False, Difference(0, 1, 1, 1, each)) for key, each in verdicts.items()}
        return Group("now", 1, "before", rates)

    assert rate_text.headline(group(METRICS)) == "All four rates got worse"
    assert rate_text.headline(group(COMPARED_METRICS)).startswith("Loop rate, red-ending rate, failure rate and")


def test_no_interval_lets_a_cost_fall_below_zero():
    uneven = [("a", 20, {"costed_lines": 1}), ("a", 10, {"costed_lines": 5, "cost_usd": 9.0}), ("a", 4, {})]
    groups = compare("model", *uneven, ("b", 30, {}), ("b", 10, {"cost_usd": 2.0})).groups
    for rate in (group.rates["cost_per_100_lines"] for group in groups):
        assert rate.low >= 0
        assert rate.difference.low >= -rate.difference.baseline
