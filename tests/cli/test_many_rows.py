"""Commands stay usable with very many reviews or projects."""

import agent_debrief
from agent_debrief.demo.claude_code import ClaudeCodeBuilder
from agent_debrief.pipeline.reviews.ledger import Ledger
from agent_debrief.pipeline.store.layout import Store
from tests.support import review


def test_reviews_that_are_loaded_a_few_at_a_time_all_arrive_once(store):
    Ledger(Store(store)).save_all(review(str(number)) for number in range(601))
    assert agent_debrief.sql("SELECT count(*), count(DISTINCT review_id) FROM reviews").rows() == [(601, 601)]


def test_compare_prints_the_largest_of_many_groups_and_gives_all_as_json(root, cli, monkeypatch):
    for number, project in enumerate(["shop", "shop", "blog", "wiki"]):
        builder = ClaudeCodeBuilder(root, str(number), cwd=f"/work/{project}")
        builder.shell("make")
        builder.save()
    monkeypatch.setattr("agent_debrief.reports.stats.document._LARGEST", 1)
    shown = cli("compare", "--by", "project").stdout
    assert ("shop" in shown, "blog" in shown, "Shown are 1 of 3 groups" in shown) == (True, False, True)
    assert len(cli.json("compare", "--by", "project")["groups"]) == 3
