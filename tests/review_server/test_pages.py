from datetime import timedelta

from agent_debrief.pipeline.store.layout import Store
from agent_debrief.pipeline.store.locking import write_lock
from tests.support import ANSWER, NOON, fetch, get_stuck, review, submit


def test_no_page_opens_without_the_token(site, transcript):
    transcript.save()
    home, session = site.home(), f"sessions/{transcript.session_id}/"
    origin, _, token = home.rstrip("/").partition("/pages/")
    for path in ("", "history/", session):
        assert fetch(home + path).status == 200
        for wrong in (token[:-1], "%C3%A9", site.link().split("/")[-2]):
            assert fetch(f"{origin}/pages/{wrong}/{path}").status == 404
    assert submit(f"{origin}/pages/wrong/{session}").status == 404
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
    assert "<form" not in fetch(page).text
    assert fetch(f"{home}sessions/{transcript.session_id[:8]}/").status == 404


def test_a_skipped_session_leaves_the_queue(site, transcript):
    transcript.save()
    home = site.home()
    assert transcript.session_id in fetch(home).text
    submit(f"{home}sessions/{transcript.session_id}/", {"skip": True})
    assert "No session is waiting" in fetch(home).text
    assert "No review yet" in fetch(f"{home}history/").text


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


def test_a_damaged_ledger_is_named(site, store):
    link = site.link()
    (store / "reviews.sqlite").write_bytes(b"damaged" * 100)
    reply = fetch(link)
    assert (reply.status, "reviews.sqlite" in reply.text) == (500, True)
