import json
import re
from datetime import timedelta
from urllib.parse import urljoin

import pytest

from agent_debrief.demo.claude_code import ClaudeCodeBuilder
from agent_debrief.pipeline.store.layout import Store
from agent_debrief.pipeline.store.locking import write_lock
from tests.formats import started
from tests.support import ANSWER, CARD, NOON, fetch, get_stuck, review, submit


def test_no_page_opens_without_the_token(site, transcript):
    transcript.save()
    home, session = site.home(), f"sessions/{transcript.session_id}/"
    origin, _, token = home.rstrip("/").partition("/pages/")
    for path in ("", "fixes/", "sessions/", "trends/", "waiting/", "history/", session):
        assert fetch(home + path).status == 200
        for wrong in (token[:-1], "%C3%A9", site.link().split("/")[-2]):
            assert fetch(f"{origin}/pages/{wrong}/{path}").status == 404
    assert submit(f"{origin}/pages/wrong/{session}").status == 404
    assert fetch(f"{origin}/pages/wrong/api/withdraw", {"review_id": "one"}).status == 404
    assert fetch(f"{origin}/review/{token}/").status == 404
    assert token not in fetch(f"{origin}/").text


def test_a_session_is_reviewed_once(site, transcript):
    transcript.save()
    home = site.home()
    page = f"{home}sessions/{transcript.session_id}/"
    assert [submit(page).status, submit(page).status, submit(page, ANSWER | {"completion": "no"}).status] == [
        200,
        200,
        409,
    ]
    assert re.search("<form[^>]* hidden>", fetch(page).text)
    assert submit(f"{home}sessions/{transcript.session_id[:8]}/").status == 404


def test_a_skipped_session_leaves_the_queue(site, transcript):
    transcript.save()
    home = site.home()
    assert transcript.session_id in fetch(home).text
    submit(f"{home}sessions/{transcript.session_id}/", {"skip": True})
    assert "No session is waiting" in fetch(home).text
    assert "No review yet" in fetch(f"{home}history/").text


def test_a_page_says_when_work_is_missing(site, transcript):
    transcript.shell("make")
    transcript.save().with_name("new.jsonl").write_text('{"kind": "turn"}\n')
    assert "These figures may be too low" in fetch(f"{site.home()}sessions/").text


def test_a_review_does_not_wait_for_an_ingest(site, transcript, store):
    get_stuck(transcript)
    transcript.save()
    home = site.home()
    with write_lock(Store(store)):
        assert "Another ingest is running" in fetch(home).text
        assert submit(f"{home}sessions/{transcript.session_id}/").status == 200
    assert site.ledger.reviews()[0].measurements.problem_kinds == ["loop"]


def test_history_comes_in_pages(site):
    site.ledger.save_all(review(f"job-{n:02}", recorded_at=NOON + timedelta(hours=n)) for n in range(26))
    history = site.home() + "history/"
    first, second = fetch(history).text, fetch(f"{history}?page=2").text
    assert ["job-01" in first, "job-00" in first, "job-01" in second, "job-00" in second] == [True, False, False, True]
    assert fetch(f"{history}?page=3").status == fetch(f"{history}?page=x").status == 404


def listed(address):
    return re.findall(r'href="[^"]*/sessions/([^/"]+)/"', fetch(address).text)


def test_all_sessions_can_be_searched_sorted_and_paged(site, root):
    builders = [ClaudeCodeBuilder(root, str(n), start=NOON + timedelta(hours=n)) for n in range(52)]
    for builder in builders:
        builder.prompt("A planted prompt")
    builders[3].edit("billing/invoice.py")
    get_stuck(builders[5])
    for builder in builders:
        builder.save()
    ids, sessions = [builder.session_id for builder in builders], site.home() + "sessions/"
    assert listed(sessions) + listed(f"{sessions}?page=2") == ids[::-1]
    assert listed(f"{sessions}?q=INVOICE+shop") == [ids[3]]
    assert listed(f"{sessions}?finding=flagged") == listed(f"{sessions}?finding=loop") == [ids[5]]
    assert listed(f"{sessions}?sort=cost")[:2] == [ids[5], ids[3]]
    assert listed(f"{sessions}?q=planted") == listed(f"{sessions}?q=%25") == listed(f"{sessions}?runtime=codex") == []
    assert fetch(f"{sessions}?sort=colour").status == 400


def test_a_filter_shows_on_the_page(new_site, transcript):
    transcript.save()
    with new_site(project="other") as site:
        site.ledger.save(review(session_id=transcript.session_id))
        history = fetch(site.home() + "history/").text
    assert "Filtered when the server started" in history
    assert "No review passes the filter" in history


def test_history_opens_each_of_two_reviews_of_one_session(site, transcript):
    transcript.save()
    site.ledger.save_all(review(name, task=f"The {name} job", session_id=transcript.session_id) for name in "ab")
    home = site.home()
    links = re.findall(r'href="[^"]*/(review/\?id=\w)">\s*<span[^>]*>(The \w job)', fetch(f"{home}history/").text)
    assert len(links) == 2
    for address, task in links:
        assert re.findall(r"The \w job", fetch(home + address).text) == [task]


def test_a_withdrawn_card_gets_a_new_link(site):
    link, home = site.link(), site.home()
    submit(link)
    assert "already saved" in fetch(link).text
    reply = fetch(f"{home}api/withdraw", {"review_id": CARD["review_id"]})
    assert site.ledger.reviews() == []
    submit(urljoin(home, json.loads(reply.text)["rating_url"]), ANSWER | {"completion": "no"})
    assert [(each.task, each.completion) for each in site.ledger.reviews()] == [(CARD["task"], "no")]


@pytest.mark.parametrize("body", [{}, {"review_id": 1}, {"review_id": "a", "session_id": "b"}])
def test_a_withdrawal_must_name_one_thing(site, body):
    assert fetch(f"{site.home()}api/withdraw", body).status == 400


def test_an_imported_review_is_replaced_or_withdrawn_like_any_other(site):
    site.ledger.save(review(context={"editor": "vim"}))
    replace, shown = f"{site.home()}api/replace", {"review_id": "one", "recorded_at": NOON.isoformat()}
    for wrong in ({"recorded_at": None}, {"task": "Mine"}, {"completion": "maybe"}):
        assert fetch(replace, shown | ANSWER | wrong).status == 400
    assert [fetch(replace, shown | ANSWER | {"completion": "no"}).status for _ in range(2)] == [200, 409]
    assert [(each.completion, each.context) for each in site.ledger.reviews()] == [("no", {"editor": "vim"})]
    assert fetch(f"{site.home()}api/withdraw", {"review_id": "one"}).status == 200
    assert (fetch(replace, shown | ANSWER).status, site.ledger.reviews()) == (409, [])


def test_history_sets_findings_against_rewards_without_any_review(site, home):
    get_stuck(failed := started("atif", home, "failed", reward=0))
    (passed := started("atif", home, "passed", reward=1)).reply()
    failed.save()
    passed.save()
    page = fetch(site.home() + "history/").text
    assert ("1 of 2 (50.0%) passed" in page, "How often a trial passed" in page) == (True, True)


def test_a_damaged_ledger_is_named(site, store):
    link = site.link()
    (store / "reviews.sqlite").write_bytes(b"damaged" * 100)
    reply = fetch(link)
    assert (reply.status, "reviews.sqlite" in reply.text) == (500, True)
