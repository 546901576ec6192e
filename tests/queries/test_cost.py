"""List prices, the runtime's rollups, and that every grouping adds up."""

from datetime import UTC, datetime

import pytest

from agent_debrief.pipeline.prices import PriceList, covering, installed_version
from agent_debrief.queries.dimensions import DIMENSIONS
from tests.builders.claude_code import ClaudeCodeBuilder

COST = "SELECT round(cost_usd, 6), cost_source FROM sessions ORDER BY started_at"


@pytest.fixture
def session(root):
    """Each request of this session costs $0.15 at list prices."""
    builder = ClaudeCodeBuilder(root)
    builder.tokens = {"input": 0, "output": 10_000, "cache_read": 0, "cache_write": 0}
    builder.prompt()
    return builder


def fork_of(session):
    fork = session.fork()
    fork.tokens = session.tokens
    fork.prompt()
    fork.reply()
    return fork


@pytest.mark.parametrize(
    ("model", "usage", "dollars"),
    [
        (
            "claude-opus-4-8",
            {"cache_creation_input_tokens": 100_000, "cache_creation": {"ephemeral_1h_input_tokens": 100_000}},
            1.0,
        ),
        ("claude-opus-4-8", {"cache_creation_input_tokens": 100_000}, 0.625),
        ("claude-opus-4-8", {"input_tokens": 100_000, "speed": "fast"}, 1.0),
        ("claude-opus-4-8", {"input_tokens": 100_000, "service_tier": "batch"}, 0.25),
        ("claude-opus-4-8", {"input_tokens": 100_000, "server_tool_use": {"web_search_requests": 2}}, 0.52),
        ("claude-sonnet-4-5", {"input_tokens": 200_000}, 0.6),
        ("claude-sonnet-4-5", {"input_tokens": 100_000, "cache_read_input_tokens": 200_000}, 0.72),
        ("claude-opus-4-8[1m]", {"input_tokens": 100_000}, 0.5),
        ("global.anthropic.claude-sonnet-4-5-20250929-v1:0", {"input_tokens": 100_000}, 0.3),
        ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", {"input_tokens": 100_000}, 0.33),
        ("arn:aws:bedrock:eu-west-1:1:inference-profile/eu.anthropic.claude-opus-4-8", {"input_tokens": 100_000}, 0.55),
        ("us.anthropic.claude-sonnet-4-20250514-v1:0", {"input_tokens": 100_000}, 0.3),
        ("claude-opus-4-8", {"input_tokens": 100_000, "inference_geo": "global"}, 0.5),
        ("claude-opus-4-8", {"input_tokens": 100_000, "inference_geo": "us", "speed": "fast"}, 1.1),
        ("claude-opus-4-8", {"input_tokens": 100_000, "service_tier": "priority"}, None),
        ("claude-sonnet-4-5@20250929", {"input_tokens": 100_000}, 0.3),
        ("claude-opus-4-80", {"input_tokens": 100_000}, None),
        ("claude-haiku-4-5", {"input_tokens": 100_000, "speed": "fast"}, None),
        ("house-model", {"input_tokens": 100_000}, None),
    ],
)
def test_list_prices(session, analyze, model, usage, dollars):
    session.model, session.now = model, datetime(2026, 12, 1, tzinfo=UTC)
    session.reply(**{"output_tokens": 0, **usage})
    assert analyze(session).session.cost_usd == (dollars and pytest.approx(dollars))


def test_each_request_has_the_price_of_its_day(session, query):
    session.model = "claude-opus-4-6"  # Its premium for long context ended on 13 March 2026.
    for day in (12, 13):
        session.now = datetime(2026, 3, day, 12, tzinfo=UTC)
        session.reply(input_tokens=300_000, output_tokens=0)
    assert query("SELECT list_price_usd FROM requests ORDER BY requested_at", session) == [(3.0,), (1.5,)]


def test_an_advisor_is_added_at_its_own_price(session, query):
    advice = {"type": "advisor_message", "model": "claude-opus-4-8", "input_tokens": 100_000}
    session.respond(
        *[{"type": "text", "text": "x"}] * 2, iterations=[{"type": "message", "output_tokens": 10_000}, advice]
    )
    assert query(COST, session) == [(0.65, "priced")]


@pytest.mark.parametrize(("declined_output", "dollars"), [(1000, 0.4), (0, 0.25)])
def test_an_attempt_that_was_declined_partway_is_added_at_its_own_price(session, query, declined_output, dollars):
    session.model = "claude-fable-5"
    declined = {"type": "message", "model": session.model, "input_tokens": 10_000, "output_tokens": declined_output}
    answer = {"type": "fallback_message", "model": "claude-opus-4-8", "output_tokens": 10_000}
    session.respond(*[{"type": "text", "text": "x"}] * 2, iterations=[declined, answer])
    assert query(COST, session) == [(dollars, "priced")]


def test_a_compaction_within_a_response_is_added(session, query):
    compaction = {"type": "compaction", "input_tokens": 100_000}
    session.reply(iterations=[compaction, {"type": "message", "output_tokens": 10_000}])
    assert query(COST, session) == [(0.45, "priced")]


def test_a_regional_price_survives_an_anonymized_bundle(session, query, cli, tmp_path, monkeypatch):
    session.model = "eu.anthropic.claude-sonnet-4-6"
    session.reply()
    assert query(COST, session) == [(0.165, "priced")]
    cli("export", tmp_path / "bundle", "--anonymize", "--label", "kim")
    session.path.unlink()
    monkeypatch.setenv("DEBRIEF_STORE", str(tmp_path / "team"))
    cli("import", tmp_path / "bundle")
    assert query("SELECT model, round(list_price_usd, 6) FROM requests") == [("claude-sonnet-4-6", 0.165)]


def test_the_users_own_price_gets_no_regional_premium(session, query, settings_file):
    session.reply(inference_geo="us")
    settings_file(f'[prices."{session.model}"]\ninput = 1\noutput = 100')
    assert query(COST, session) == [(1.0, "priced")]


def test_a_tier_has_a_price_only_from_the_day_that_it_is_listed():
    rates = covering(PriceList(), [("gpt-5", "priority"), ("gpt-5.3-codex", "flex")]).rates
    assert {(rate.model, rate.first_day.year, rate.input) for rate in rates} == {("gpt-5", 2026, 2.5)}


def test_a_price_list_made_under_older_rules_is_renewed():
    old = PriceList(installed_version(), [("claude-sonnet-4-6", "standard")])
    assert {rate.regional_factor for rate in covering(old, []).rates} == {1.1}


def test_a_model_without_a_price_makes_a_lower_bound_until_the_user_gives_one(session, query, settings_file, cli):
    session.reply()
    session.model = "house-model"
    session.reply()
    assert query(COST, session) == [(0.15, "partial")]
    rows = cli.json("cost", "--by", "model")["rows"]
    assert (rows[1]["key"], rows[1]["output_tokens"], rows[1]["cost_usd"]) == ("house-model", 10_000, None)
    assert "≥ $0.15" in cli("cost").stdout

    settings_file('[prices."house-model"]\ninput = 1\noutput = 100')
    assert query(COST) == [(1.15, "priced")]


def test_the_last_rollup_covers_the_session_and_its_subagents(session, query, cli):
    session.reply()
    session.rollup(0.2)
    session.prompt()
    helper = session.subagent()
    helper.tokens = session.tokens
    helper.reply()
    session.rollup(1.0)
    session.rollup(1.0)
    assert query("SELECT cost_usd, cost_source, runtime_usd, list_price_usd FROM sessions", session, helper) == [
        (1.0, "runtime", 1.0, 0.3)
    ]
    rows = cli.json("cost", "--by", "model")["rows"]
    assert [(row["key"], row["cost_usd"]) for row in rows] == [
        ("(beyond the recorded requests)", 0.7),
        (session.model, 0.3),
    ]


def test_requests_after_a_rollup_are_priced(session, query):
    session.reply()
    session.rollup(1.0)
    session.prompt()
    session.reply()
    assert query(COST, session) == [(1.15, "mixed")]


def test_a_run_that_was_killed_before_the_rollup_began_is_priced(session, query):
    session.reply()
    session.wait(hours=1)
    session.counting_since = session.now
    session.reply()
    session.rollup(1.0)
    assert query(COST, session) == [(1.15, "mixed")]


def test_a_rollup_that_was_reset_is_added_to_the_one_before(session, query):
    for total in (2.0, 0.5):
        session.prompt()
        session.reply()
        session.rollup(total)
    assert query(COST, session) == [(2.5, "runtime")]


def test_a_rollup_of_nothing_is_not_a_price(session, query):
    session.reply()
    session.rollup(0)
    assert query(COST, session) == [(0.15, "priced")]


def test_a_fork_pays_only_for_what_it_added(session, query):
    session.reply()
    session.rollup(1.0)
    fork = fork_of(session)
    fork.rollup(1.25)
    session.prompt()
    session.reply()
    session.rollup(3.0)
    assert query(COST, session, fork) == [(3.0, "runtime"), (0.25, "runtime")]


def test_a_forks_rollup_is_unusable_if_its_parent_has_none_at_the_fork(session, query):
    session.reply()
    fork = fork_of(session)
    fork.rollup(1.25)
    assert query(COST, session, fork) == [(0.15, "priced"), (0.15, "priced")]


def test_very_old_files_give_a_cost_on_each_line(session, query):
    for line in session.respond({"type": "text", "text": "a"}, {"type": "text", "text": "b"}):
        line["costUSD"] = 0.4
    assert query(COST, session) == [(0.4, "runtime")]


def test_cost_per_100_lines_leaves_out_sessions_of_unknown_cost(session, root, cli):
    session.create("a.py", "x\n" * 50)
    unpriced = ClaudeCodeBuilder(root, "other", model="house-model")
    unpriced.create("b.py", "x\n" * 500)
    idle = ClaudeCodeBuilder(root, "idle", cwd="/work/idle")
    idle.reply()
    for builder in (session, unpriced, idle):
        builder.save()
    rows = cli.json("cost", "--by", "project")["rows"]
    assert [(row["lines"], row["cost_per_100_lines"]) for row in rows] == [(550, pytest.approx(0.3)), (0, None)]


def test_a_day_is_the_day_in_the_chosen_zone(root, cli):
    late = ClaudeCodeBuilder(root, start=datetime(2026, 1, 25, 4, 8, tzinfo=UTC))
    late.reply()
    late.wait(days=1)
    late.reply()
    late.save()
    zone = ["--tz", "America/Los_Angeles"]
    assert [row["key"] for row in cli.json("cost", *zone)["rows"]] == ["2026-01-24", "2026-01-25"]
    assert [row["key"] for row in cli.json("cost", *zone, "--until", "2026-01-24")["rows"]] == ["2026-01-24"]
    assert cli.json("sessions", *zone)[0]["started_at"].startswith("2026-01-24T20:08")
    assert "America/Los_Angeles" in cli("cost", *zone).stdout


def test_every_grouping_has_the_same_sum(corpus, session, cli, query):
    session.edit()
    session.rollup(7.0)
    cli("ingest", corpus)
    sums = "SELECT sum(cost_usd), sum(output_tokens), sum(lines_added + lines_removed) FROM "
    [expected] = query(sums + "sessions", session)
    assert query(sums + "transcripts") == [pytest.approx(expected)]
    for by in DIMENSIONS:
        rows = cli.json("cost", "--by", by)["rows"]
        assert [sum(row[key] for row in rows) for key in ("cost_usd", "output_tokens", "lines")] == pytest.approx(
            expected
        )


def test_a_fork_does_not_pay_for_its_parents_compaction(session, query):
    session.reply()
    session.rollup(1.0)
    session.prompt("<command-name>/compact</command-name>")
    session.rollup(1.4)
    fork = fork_of(session)
    fork.rollup(1.5)
    assert query(COST, session, fork) == [(1.4, "runtime"), (0.1, "runtime")]


def test_the_cost_per_100_lines_follows_from_the_figures_beside_it(corpus, cli):
    """To the last digit, so that the order in which threads add up cannot make two reports differ."""
    rows = [row for row in cli.json("cost", corpus, "--by", "session")["rows"] if row["lines"] and row["cost_usd"]]
    assert len(rows) > 30
    assert [row["cost_per_100_lines"] for row in rows] == [100 * row["cost_usd"] / row["lines"] for row in rows]


def test_the_spend_view_holds_what_was_spent_in_the_period_and_no_more(session, cli):
    session.reply()
    session.wait(days=2)
    session.edit()
    session.rollup(1.0)
    session.save()
    sums = "SELECT round(sum(cost_usd), 6) AS cost_usd, sum(requests) AS requests FROM spend"
    for flags, dollars, requests in [
        ([], 1, 2),
        (["--until", "2026-03-17"], 0.15, 1),
        (["--since", "2026-03-17"], 0.85, 1),
    ]:
        total = cli.json("cost", *flags)["total"]
        assert (total["cost_usd"], total["requests"]) == (pytest.approx(dollars), requests)
        assert cli.json("sql", sums, *flags) == [{"cost_usd": dollars, "requests": requests}]


def test_a_limit_keeps_the_latest_days_before_what_has_no_date(session, root, cli):
    undated = ClaudeCodeBuilder(root, "undated")
    for builder in (session, undated):
        builder.reply()
    for record in undated.records:
        del record["timestamp"]
    session.save(), undated.save()
    assert [row["key"] for row in cli.json("cost")["rows"]] == ["2026-03-16", None]
    assert [row["key"] for row in cli.json("cost", "--limit", 1)["rows"]] == ["2026-03-16"]
