"""A team gets one store without anyone handing over a transcript."""

import hashlib
import json
from itertools import permutations

import pyarrow.parquet as pq
import pytest

import agent_debrief
from agent_debrief.pipeline.store import parts
from tests.builders.claude_code import ClaudeCodeBuilder
from tests.support import everything_in, rows_in


@pytest.fixture
def export(cli, tmp_path):
    def run(label, *builders, flags=()):
        store = tmp_path / f"{label}-store"
        agent_debrief.ingest(*(builder.save() for builder in builders), store=store)
        cli("export", tmp_path / label, "--label", label, "--store", store, "--no-ingest", *flags)
        return tmp_path / label

    return run


@pytest.fixture
def session(tmp_path):
    builder = ClaudeCodeBuilder(tmp_path / "transcripts", cwd="/home/acme/rocket")
    builder.prompt()
    builder.edit()
    builder.result(builder.call("mcp__acme__launch"))
    for _ in range(3):
        builder.shell("./ignite --force", exit_code=1)
    return builder


def text_of(bundle):
    return "".join(str(pq.read_table(file).to_pylist()) for file in bundle.glob("*.parquet"))


def test_bundles_merge_in_any_order_and_shared_sessions_count_once(cli, export, session, tmp_path):
    early = export("desk", session)
    session.shell("pytest")
    fork = session.fork()
    fork.shell("make")
    bundles = [early, export("laptop", session, fork), export("ci", session, flags=["--anonymize"])]
    seen = []
    for number, order in enumerate(permutations(bundles)):
        store = tmp_path / f"team-{number}"
        cli("import", order[0], "--store", store)
        cli("import", *order, "--store", store)
        seen.append(rows_in(store, ["FROM sessions ORDER BY ALL", "FROM tool_calls ORDER BY ALL"]))
    assert all(each == seen[0] for each in seen)
    rows = cli.json("sessions", "--store", store)
    assert [(row["label"], row["tool_calls"], row["project"]) for row in rows] == [
        ("laptop", 1, session.cwd),
        ("ci", 6, session.cwd),
    ]
    assert {row["key"] for row in cli.json("cost", "--by", "label", "--store", store)["rows"]} == {"laptop", "ci"}


def test_a_bundle_that_is_merged_in_many_groups_gives_the_same_rows(cli, corpus, tmp_path, monkeypatch):
    agent_debrief.ingest(corpus, store=tmp_path / "own")
    cli("export", tmp_path / "bundle", "--label", "me", "--with-commands", "--store", tmp_path / "own", "--no-ingest")
    monkeypatch.setattr("agent_debrief.pipeline.store.bundles.GROUP_ROWS", 500)
    result = cli.json("import", tmp_path / "bundle", tmp_path / "bundle")
    assert result["new_transcripts"] == result["transcripts"] >= 60
    for sql in ("FROM stored.calls ORDER BY ALL", "FROM stored.requests ORDER BY ALL"):
        assert agent_debrief.sql(sql).equals(agent_debrief.sql(sql, store=tmp_path / "own"))


@pytest.mark.parametrize("filters", [(), ("--since", "2020-01-01")])
def test_a_store_of_many_parts_is_exported_whole(cli, corpus, tmp_path, store, monkeypatch, filters):
    monkeypatch.setattr(parts, "MIN_PART_ROWS", 100)
    agent_debrief.ingest(corpus)
    assert len(list(store.glob("tables/calls*"))) > 3
    cli("export", tmp_path / "bundle", "--label", "all", "--with-commands", *filters)
    exported = pq.read_table(tmp_path / "bundle" / "calls.parquet")["call_id"].to_pylist()
    assert sorted(exported) == sorted(agent_debrief.sql("SELECT call_id FROM stored.calls")["call_id"])


def test_importing_your_own_sessions_changes_nothing(cli, export, session):
    bundle = export("me", session, flags=["--anonymize"])
    before = cli.json("sessions", session.root), cli.json("loops")
    assert cli.json("import", bundle)["new_transcripts"] == 0
    assert (cli.json("sessions"), cli.json("loops")) == before


def test_commands_are_left_out_unless_asked_for(export, session):
    assert "ignite --force" not in text_of(export("plain", session))
    assert "ignite --force" in text_of(export("full", session, flags=["--with-commands"]))


def test_an_anonymized_bundle_names_nothing_and_gives_the_same_figures(cli, export, session):
    session.model = "arn:aws:bedrock:acme:inference-profile/us.anthropic.claude-sonnet-4-6-v1:0"
    session.reply()
    bundle = export("shared", session, flags=["--anonymize"])
    assert not [word for word in ("acme", "rocket", "ignite", "cart.py") if word in text_of(bundle)]
    cli("import", bundle)
    imported, original = agent_debrief.analyze(session.session_id), agent_debrief.analyze(session.path)
    assert (imported.session.cost_usd, imported.session.problem_kinds) == (original.session.cost_usd, ["loop"])
    assert "imported transcript" in cli("analyze", session.session_id).stdout


def rewrite_contents(bundle, **changes):
    path = bundle / "bundle.json"
    path.write_text(json.dumps({**json.loads(path.read_text()), **changes}))


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda bundle: (bundle / "calls.parquet").write_bytes(b"PAR1"), "checksum"),
        (lambda bundle: (bundle / "prompts.parquet").unlink(), "prompts.parquet cannot be read"),
        (lambda bundle: (bundle / "bundle.json").write_text("[]"), "damaged"),
        (lambda bundle: (bundle / "bundle.json").unlink(), "not a bundle"),
        (lambda bundle: rewrite_contents(bundle, transcripts=9), "do not fit together"),
        (lambda bundle: rewrite_contents(bundle, format=99), "newer"),
    ],
)
def test_a_damaged_bundle_stops_the_whole_import(cli, export, session, store, spoil, words):
    good, bad = export("good", session), export("bad", session)
    spoil(bad)
    assert words in cli("import", good, bad, code=2).stderr
    assert not store.exists()


def test_a_bundle_that_is_too_large_unpacked_is_refused_before_it_is_unpacked(cli, export, session, store, monkeypatch):
    bundle = export("desk", session)
    calls = pq.read_table(bundle / "calls.parquet")
    pq.write_table(
        calls.take([len(calls) - 1] * 3000).set_column(3, calls.field(3), [["x" * 1000] * 3000]),
        bundle / "calls.parquet",
    )
    contents = json.loads((bundle / "bundle.json").read_text())
    contents["sha256"]["calls"] = hashlib.sha256((bundle / "calls.parquet").read_bytes()).hexdigest()
    (bundle / "bundle.json").write_text(json.dumps(contents))
    assert len(everything_in(bundle)) < 2**20

    monkeypatch.setattr("agent_debrief.pipeline.store.bundles._packed", lambda _: pytest.fail("It was unpacked."))
    assert "passes the limit of 2 MB" in cli("import", bundle, "--max-size", "2", code=2).stderr
    assert not store.exists()


def test_export_replaces_only_an_earlier_bundle(cli, session, root, tmp_path):
    assert "nothing to export" in cli("export", tmp_path / "out", "--label", "me", code=2).stderr
    other = ClaudeCodeBuilder(root, "other")
    other.reply()
    cli("ingest", session.save(), other.save())
    assert cli.json("export", tmp_path / "out", "--label", "me")["transcripts"] == 2
    assert cli.json("export", tmp_path / "out", "--label", "me", "--project", "rocket")["transcripts"] == 1
    assert "cannot be a label" in cli("export", tmp_path / "out", "--label", "local", code=2).stderr
    (tmp_path / "out" / "thesis.txt").touch()
    assert "is not a bundle" in cli("export", tmp_path / "out", "--label", "me", code=2).stderr
    assert (tmp_path / "out" / "thesis.txt").exists()


def test_a_fork_that_is_exported_alone_leaves_its_parents_work_behind(cli, export, session):
    session.rollup(5.0)
    fork = session.fork()
    fork.wait(days=9)
    fork.shell("make")
    fork.rollup(6.0)
    bundle = export("me", session, fork, flags=["--since", "2026-03-20"])
    cli("import", bundle)
    [row] = cli.json("sessions")
    assert (row["tool_calls"], row["cost_source"], "ignite" in text_of(bundle)) == (1, "priced", False)
