"""Cache misses, contexts, branches, and the promise that every grouping of the spend has one sum."""

from datetime import timedelta
from random import Random

import pytest

import agent_debrief
from agent_debrief.demo.builder import START
from agent_debrief.queries.dimensions import DIMENSIONS
from agent_debrief.queries.questions.cost import spend_by
from agent_debrief.workspace import Workspace
from tests.builders.claude_code import ClaudeCodeBuilder
from tests.builders.codex import CodexBuilder

MISSES = """
    SELECT cache_miss_tokens, round(cache_miss_usd, 6), cache_miss_reason FROM requests
    WHERE cache_miss_tokens > 0 ORDER BY requested_at
"""
AN_HOUR = {"cache_creation": {"ephemeral_1h_input_tokens": 100_000}}


def request(builder, read, written, **usage):
    builder.reply(input_tokens=0, cache_read_input_tokens=read, cache_creation_input_tokens=written, **usage)


def on_branch(builder, name):
    for record in builder.records:
        record.setdefault("gitBranch", name)


@pytest.mark.parametrize(
    ("minutes", "first_write", "model", "reason"),
    [
        (6, {}, None, "expired"),
        (4, {}, None, "prefix_changed"),
        (50, AN_HOUR, None, "prefix_changed"),
        (61, AN_HOUR, None, "expired"),
        (6, {}, "claude-sonnet-4-5", "model_changed"),
    ],
)
def test_a_miss_costs_what_a_read_would_not_have(transcript, query, minutes, first_write, model, reason):
    request(transcript, 0, 100_000, **first_write)
    transcript.wait(minutes=minutes)
    transcript.model = model or transcript.model
    request(transcript, 20_000, 85_000)
    assert query(MISSES, transcript) == [(80_000, round(80_000 * (3.75 - 0.3) / 1e6, 6), reason)]


@pytest.mark.parametrize(("before", "read"), [(40_000, 30_000), (100_000, 80_000)])
def test_a_small_loss_is_no_miss(transcript, query, before, read):
    request(transcript, 0, before)
    request(transcript, read, before)
    assert query(MISSES, transcript) == []


@pytest.mark.parametrize(("subtype", "compactions"), [("compact_boundary", 1), ("microcompact_boundary", 0)])
def test_a_new_context_after_a_compaction_is_no_miss(transcript, query, subtype, compactions):
    request(transcript, 0, 100_000)
    transcript.add("system", subtype=subtype)
    request(transcript, 0, 40_000)
    assert query(MISSES, transcript) == []
    figures = "SELECT opening_tokens, peak_context_tokens, compactions FROM sessions"
    assert query(figures) == [(100_000, 100_000, compactions)]


def test_a_subagent_has_a_context_of_its_own_and_a_fork_no_opening(transcript, query):
    request(transcript, 0, 50_000)
    child, fork = transcript.subagent(), transcript.fork()
    request(child, 0, 90_000)
    fork.prompt()
    request(fork, 50_000, 5000)
    assert query(MISSES, transcript, child, fork) == []
    figures = "SELECT opening_tokens, peak_context_tokens FROM sessions ORDER BY 2"
    assert query(figures) == [(50_000, 50_000), (None, 55_000)]


def test_a_request_belongs_to_the_branch_that_it_was_made_on(transcript, codex_root, cli):
    for branch, requests in (("main", 1), ("fix/tax", 3), ("HEAD", 2)):
        for _ in range(requests):
            transcript.reply()
        on_branch(transcript, branch)
    thread = CodexBuilder(codex_root, remote="git@example.com:acme/shop.git")
    thread.prompt()
    thread.reply()
    transcript.save(), thread.save()
    rows = cli.json("cost", "--by", "branch")["rows"]
    assert {row["key"]: row["requests"] for row in rows} == {"fix/tax": 3, "main": 2, None: 2}


def test_analyze_says_where_the_money_went(transcript, analyze, cli):
    request(transcript, 0, 250_000)
    transcript.shell("git log", "x" * 40_000)
    transcript.wait(hours=2)
    transcript.tokens.update(cache_read=0, cache_write=260_000)
    transcript.reply()
    result = analyze(transcript)
    spending = result.spending
    assert sum(kind.cost_usd for kind in spending.by_kind) == pytest.approx(result.session.cost_usd)
    assert spending.by_kind[0].kind == "cache writes"
    assert [(miss.reason, miss.line_number) for miss in spending.largest_misses] == [("expired", 6)]
    assert [(each.program, each.result_bytes, each.later_requests) for each in spending.largest_results] == [
        ("git", 40_000, 1)
    ]
    assert (spending.requests, spending.long_requests) == (3, 2)
    assert "the cache had expired after 2h 00m" in cli("analyze", transcript.path).stdout


def test_the_most_expensive_sessions_are_one_command(root, cli):
    for day, requests in enumerate([2, 5, 1, 3]):
        builder = ClaudeCodeBuilder(root, str(day), start=START + timedelta(days=day))
        for _ in range(requests):
            builder.reply()
        builder.save()
    assert [row["output_tokens"] for row in cli.json("sessions", "--sort", "cost", "--limit", 2)] == [500, 300]
    dearest = cli.json("cost", "--by", "session", "--limit", 2)
    assert [row["requests"] for row in dearest["rows"]] == [5, 3]
    assert (dearest["total"]["requests"], dearest["rows_left_out"]) == (11, 2)
    assert [row["requests"] for row in cli.json("cost", "--limit", 2)["rows"]] == [1, 3]  # The latest days.
    assert [row["requests"] for row in cli.json("cost", "--sort", "cost")["rows"]] == [5, 3, 2, 1]


def test_the_budget_gate(transcript, cli):
    request(transcript, 0, 100_000)  # 37.5 cents, and a little output.
    cli("analyze", transcript.save(), "--max-cost", "0.40")
    assert "$0.38" in cli("analyze", transcript.path, "--max-cost", "0.30", code=1).stderr
    transcript.model = "house-model"
    transcript.reply()
    cli("analyze", transcript.save(), "--max-cost", "0.30", code=1)  # What is known is too much already.
    cli("analyze", transcript.path, "--max-cost", "0.40", code=2)
    for nonsense in ("-1", "nan", "much"):
        cli("analyze", transcript.path, "--max-cost", nonsense, code=2)


def random_session(random, root, number):
    options = {"start": START + timedelta(hours=random.randrange(1500)), "cwd": random.choice(["/a", "/b", "/c"])}
    is_claude = random.random() < 0.6
    main = (ClaudeCodeBuilder if is_claude else CodexBuilder)(root, str(number), **options)
    agents, models = [main], [main.model, main.model, "claude-opus-4-6", "house-model"]
    main.prompt()
    for _ in range(random.randrange(1, 10)):
        agent = random.choice(agents)
        agent.tokens = {kind: random.choice([0, 900, 70_000, 230_000]) for kind in agent.tokens}
        agent.model = random.choice(models)
        agent.wait(minutes=random.choice([0, 7, 900]))
        agent.prompt()
        random.choice([agent.reply, agent.edit, agent.read])()
        if is_claude:
            on_branch(agent, random.choice(["main", "fix", "HEAD"]))
        if (chance := random.random()) < 0.3:
            agents.append((main.subagent if chance < 0.2 else main.fork)(str(len(agents))))
        elif is_claude and chance < 0.5:
            main.rollup(random.uniform(0, 9))
    return agents


@pytest.mark.parametrize("seed", range(3))
def test_every_grouping_has_one_sum(root, store, seed):
    random = Random(seed)
    for number in range(12):
        for builder in random_session(random, root, number):
            builder.save()
    agent_debrief.ingest()
    period = {"since": "2026-03-30", "until": "2026-04-27"} if seed == 0 else {}
    with Workspace.of(store, **period).open() as database:
        reports = [spend_by(database, by) for by in DIMENSIONS]
        spend = database.frame("FROM main.spend")
    assert agent_debrief.cost(by=reports[-1].by, **period) == reports[-1]
    assert spend["cost_usd"].sum() == pytest.approx(reports[0].total.cost_usd)
    for figure in ("cost_usd", "input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens", "lines"):
        total = getattr(reports[0].total, figure)
        assert total > 0
        for report in reports:
            assert getattr(report.total, figure) == pytest.approx(total), (report.by, figure)
            assert sum(getattr(row, figure) or 0 for row in report.rows) == pytest.approx(total), (report.by, figure)
    if not period:
        assert agent_debrief.sql("SELECT sum(cost_usd) FROM sessions").item() == pytest.approx(
            reports[0].total.cost_usd
        )
