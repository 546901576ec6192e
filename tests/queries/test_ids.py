"""An id alone neither makes two things one, nor one thing two."""

import json
import re
import shutil
from itertools import permutations

import pyarrow.parquet as pq
import pytest

import agent_debrief
from agent_debrief.pipeline.ids import plain_hash
from agent_debrief.pipeline.schema import WORK_TABLES
from agent_debrief.pipeline.store.aliases import renamed
from agent_debrief.pipeline.store.layout import Store
from agent_debrief.pipeline.store.transaction import transaction
from tests.builders.atif import AtifBuilder
from tests.builders.claude_code import ClaudeCodeBuilder
from tests.builders.codex import CodexBuilder
from tests.formats import started
from tests.support import everything_in

CALLS = "SELECT tool_calls FROM sessions ORDER BY started_at, session_id"
WORK = "SELECT session_id, tool_calls, subagents, human_turns, output_tokens, cost_usd FROM sessions ORDER BY ALL"


def with_ids(agent, pattern, commands):
    """Runs the commands under call ids that the provider counts."""
    for number, command in enumerate(commands):
        call_id = agent.shell(command)
        agent.records[:] = json.loads(json.dumps(agent.records).replace(call_id, pattern.format(number)))
    return agent


def forget(cli, session_id):
    cli("forget", session_id, "--yes", "--delete-reviews")


@pytest.mark.parametrize("pattern", ["functions.bash:{}", "call_Zq7Xw2Lk9Pv4Tn6Rb1Ms8Hd{}"])
@pytest.mark.parametrize("name", ["claude-code", "codex-legacy", "opencode", "copilot-cli"])
def test_unrelated_sessions_with_the_same_call_ids_keep_their_calls(home, root, query, cli, name, pattern):
    agents = [with_ids(started(name, home, each), pattern, ["make", "ls"]) for each in "abc"]
    assert query(CALLS, *agents) == [(2,), (2,), (2,)]
    forget(cli, agents[0].session_id)
    cli("ingest", "--rebuild")
    assert query(CALLS) == [(2,), (2,)]


@pytest.mark.parametrize("name", ["codex-legacy", "opencode", "copilot-cli"])
def test_a_counted_id_may_come_again_in_one_session(home, query, name):
    agent = with_ids(started(name, home), "functions.bash:0", ["make", "make"])
    assert query(CALLS, agent) == [(2,)]


def test_responses_whose_ids_are_counted_belong_to_their_own_sessions(home, root, query):
    agents = [started(name, home, each) for name in ("claude-code", "codex-paginated") for each in "ab"]
    for agent in agents:
        agent.reply()
        for record in agent.records:
            record.pop("requestId", None)
            record.get("message", {})["id"] = record.get("payload", {})["response_id"] = "chatcmpl-000000001"
    assert query("SELECT output_tokens FROM sessions", *agents) == [(100,)] * 4


def test_an_early_codex_fork_that_names_no_parent_has_only_its_own_work(codex_root, query):
    parent = CodexBuilder(codex_root)
    parent.prompt()
    parent.shell("make")
    fork = parent.fork()
    del fork.meta["forked_from_id"]
    fork.wait(seconds=5)
    fork.prompt()
    fork.shell("ls")
    assert query("SELECT tool_calls, output_tokens FROM sessions", parent, fork) == [(1, 100), (1, 100)]


def trial(folder, name="cart", *, has_times=True, output="ok"):
    agent = AtifBuilder(folder, name, agent="acme-pilot")
    agent.session_id = "unknown"
    agent.prompt()
    agent.shell("ls")
    agent.subagent("acme-auditor").shell("ls")
    agent.shell("make", output, 1)
    for step in [] if has_times else agent.records:
        del step["timestamp"]
    agent.save()
    return agent


@pytest.fixture
def named_work(home, root):
    """Sessions with names in their ids: those of calls, of a subagent and of a trial."""
    chat = started("gemini-cli", home)
    chat.shell("make")
    main = with_ids(started("claude-code", home), "functions.mcp__acme__ask:{}", ["make", "ls"])
    child = main.subagent()
    child.agent_id = "acme-auditor"
    child.shell("ls")
    for agent in (chat, main, child):
        agent.save()
    trial(root / "job")
    trial(root / "job", "login", has_times=False)
    return [chat, main, child]


def test_anonymized_bundles_and_an_ingest_count_once_in_any_order(named_work, cli, tmp_path):
    for name in "ab":
        cli("export", tmp_path / name, "--label", name, "--anonymize", "--store", tmp_path / f"store-{name}")
    for agent in named_work:  # They go on after the export.
        agent.shell("pwd")
        agent.save()
    agent_debrief.ingest()
    steps = [("import", tmp_path / "a"), ("import", tmp_path / "b"), ("ingest",)]
    for number, order in enumerate(permutations(steps)):
        for step in order:
            cli(*step, "--store", tmp_path / f"team-{number}")
        assert agent_debrief.sql(WORK, store=tmp_path / f"team-{number}").equals(agent_debrief.sql(WORK)), order


def test_a_fork_that_only_comes_anonymized_shares_its_parents_calls(named_work, cli, tmp_path, query):
    fork = with_ids(named_work[1].fork(), "functions.bash:7", ["pwd"])
    expected = query(WORK, fork)
    cli("export", tmp_path / "bundle", "--label", "a", "--anonymize")
    fork.path.unlink()
    for step in (("ingest",), ("import", tmp_path / "bundle")):
        cli(*step, "--store", tmp_path / "team")
    assert agent_debrief.sql(WORK, store=tmp_path / "team").rows() == expected


def test_an_anonymized_bundle_lets_nobody_test_a_guess_at_an_id(named_work, cli, tmp_path):
    cli("export", tmp_path / "bundle", "--label", "a", "--anonymize")
    shared = "".join(str(pq.read_table(file).to_pylist()) for file in (tmp_path / "bundle").glob("*.parquet"))
    ids = agent_debrief.sql("SELECT call_id FROM tool_calls UNION SELECT transcript_id FROM transcripts").to_series()
    assert [each for each in ids if plain_hash(each) in shared] == []
    assert "acme" not in shared


def test_an_anonymized_report_names_no_private_agent(root, transcript, cli, tmp_path):
    transcript.shell("ls")
    transcript.save()
    for name in "abc":
        agent = trial(root / "job", name, output="bash: rg: command not found")
    cli("report", "--anonymize", "--out", tmp_path / "out")
    assert b"`name-" in everything_in(tmp_path / "out")
    assert agent.agent["name"].encode() not in everything_in(tmp_path / "out")


@pytest.mark.parametrize("has_times", [True, False])
@pytest.mark.parametrize("move", [shutil.move, shutil.copytree])
def test_renaming_or_copying_a_job_changes_nothing(root, cli, query, move, has_times):
    for name in ("cart", "login"):
        trial(root / "nightly", name, has_times=has_times)
    forget(cli, query(WORK)[1][0])
    before = query(WORK)
    move(root / "nightly", root / "baseline")
    assert query(WORK) == before
    story = cli.json("show", before[0][0], "--at", "4")
    assert (story["first_prompt"], story["at"]["call"]["action"]) == ("Make the tests pass.", "make")


def test_a_trial_may_go_on_after_its_job_is_renamed(root, query):
    agent = trial(root / "nightly")
    [(session_id, calls, *_)] = query(WORK)
    (root / "nightly").rename(root / "baseline")
    agent.path = root / "baseline" / agent.path.relative_to(root / "nightly")
    for more in (1, 2):
        agent.shell("ls")
        assert [row[:2] for row in query(WORK, agent)] == [(session_id, calls + more)]


@pytest.mark.parametrize("has_times", [True, False])
def test_two_jobs_whose_trials_begin_alike_stay_apart(root, query, has_times):
    trial(root / "before", has_times=has_times)
    agent_debrief.ingest()
    trial(root / "after", has_times=has_times, output="It went another way.")
    assert len(query(WORK)) == 2


def test_forget_reaches_an_anonymized_report_of_a_session_with_a_name(root, cli, store):
    named = ClaudeCodeBuilder(root)
    named.session_id, named.path = "acme-payroll", named.path.with_name("acme-payroll.jsonl")
    for agent in (named, ClaudeCodeBuilder(root, "other")):
        agent.shell("ls")
        agent.save()
    cli("report", "--anonymize")
    forget(cli, "acme-payroll")
    assert json.loads(next(store.glob("reports/anonymized/*/report.json")).read_bytes())["sessions"] == 1


def test_a_trial_that_an_older_release_stored_under_two_names_of_its_job_is_merged(root, query):
    trial(root / "baseline", has_times=False)
    before = query(WORK)
    with transaction(Store(), None) as change:
        ids = change.tables["transcripts"].read()["transcript_id"].to_pylist()
        old_ids = {each: re.sub(r"-[0-9a-f]{8}", "-0123abcd", each, count=1) for each in ids}
        for name in WORK_TABLES:
            change.tables[name].append(renamed(name, change.tables[name].read(), old_ids))
        change.manifest.command_rules = 2
    assert query(WORK) == before


def test_forgetting_a_trial_keeps_one_that_differs_only_in_its_reward(root, query, cli):
    for job, reward in (("first", 0), ("second", 1)):
        (trial(root / job, has_times=False).path.parents[1] / "result.json").write_text(
            json.dumps({"verifier_result": {"rewards": {"reward": reward}}})
        )
    [(failed,)] = query("SELECT session_id FROM sessions WHERE reward = 0")
    forget(cli, failed)
    agent_debrief.ingest(rebuild=True)
    assert query("SELECT reward FROM sessions") == [(1,)]
