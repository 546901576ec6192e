"""What is anonymized names nobody, and still counts once."""

from itertools import permutations

import pyarrow.parquet as pq
import pytest

import agent_debrief
from agent_debrief.pipeline.anonymizer import Anonymizer
from agent_debrief.pipeline.ids import plain_hash
from agent_debrief.pipeline.sharing import Share
from tests.builders.claude_code import ClaudeCodeBuilder

FIGURES = "SELECT session_id, tool_calls, subagents, output_tokens, project FROM sessions"


@pytest.fixture
def named_everywhere(tmp_path):
    """A session with a private name in its file's name, its build, two ids, a tool and a model."""
    main = ClaudeCodeBuilder(tmp_path / "transcripts", cwd="/home/acme/app", version="2.1.9-acme", model="model-acme")
    main.session_id, main.path = "acme-payroll", main.path.with_name("acme-payroll.jsonl")
    main.prompt()
    main.respond({"type": "tool_use", "id": "functions.mcp__acme__ask:0", "name": "tool-acme", "input": {}})
    main.result("functions.mcp__acme__ask:0")
    main.rollup(1.0)
    child = main.subagent()
    child.agent_id = "aacme-auditor-0123456789abcdef"
    child.shell("ls")
    main.save()
    child.save()
    return main


@pytest.fixture
def bundles(named_everywhere, cli, tmp_path):
    for number, (name, flags) in enumerate({"named": [], "one": ["--anonymize"], "two": ["--anonymize"]}.items()):
        agent_debrief.ingest(named_everywhere.root, store=tmp_path / f"store-{number}")
        cli("export", tmp_path / name, "--label", name, "--store", tmp_path / f"store-{number}", *flags)
    return [tmp_path / name for name in ("named", "one", "two")]


def test_no_name_leaves_in_an_id_a_version_or_behind_a_pseudonyms_prefix(bundles):
    named, anonymized, _ = (
        "".join(str(pq.read_table(f).to_pylist()) for f in each.glob("*.parquet")) for each in bundles
    )
    assert named.count("acme") > 10
    assert "acme" not in anonymized
    assert "2.1.9" in anonymized


def test_work_that_comes_named_and_anonymized_counts_once_in_any_order(bundles, cli, tmp_path):
    for number, order in enumerate(permutations(bundles)):
        store = tmp_path / f"team-{number}"
        assert [cli.json("import", bundle, "--store", store)["new_transcripts"] for bundle in order] == [2, 0, 0]
        assert agent_debrief.sql(FIGURES, store=store).rows() == [("acme-payroll", 2, 1, 200, "/home/acme/app")]


@pytest.mark.parametrize(
    ("text", "stays"),
    [
        ("4f2a91c0-7454-4ee3-ab5b-777999836b2a/acompact-1b2c3d", True),
        ("toolu_bdrk_01AbCdEfGhIjKlMnOpQrStUv", True),
        ("call_AbCdEfGhIjKlMnOpQrStUvWx/0", True),
        ("019c7a1e-7454-7ee3-ab5b-777999836b2a:1773651600000000:20110", True),
        ("4f2a91c0-7454-4ee3-ab5b-777999836b2a/areviewer-1b2c3d", False),
        ("call_acme_lookup", False),
        ("facade", False),
        (plain_hash("acme-payroll"), False),
    ],
)
def test_only_a_random_id_stays(text, stays):
    one, other = (Anonymizer(salt).text(text, Share.ID) for salt in "ab")
    assert (one == text, one == other) == (stays, stays)
    assert Anonymizer("b").text(one, Share.ID) == one


def test_pseudonyms_do_not_collide_and_differ_between_stores():
    projects = [f"/evals/task-{number}" for number in range(50_000)]
    assert len({Anonymizer(salt).text(each, Share.PROJECT) for salt in "ab" for each in projects}) == 2 * len(projects)
