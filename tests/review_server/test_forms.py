import json
import logging
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import agent_debrief
from tests.support import ANSWER, RATINGS, fetch, get_stuck, submit


def test_a_submit_consumes_every_link_to_the_card(site):
    first, second = site.link(), site.link(result="A later result")
    assert first != second
    assert "A later result" in fetch(first).text
    assert site.ledger.reviews() == []
    assert json.loads(submit(first).text)["status"] == "recorded"
    assert [fetch(first).status, fetch(second).status, submit(second).status] == [404, 404, 404]
    assert [each.result for each in site.ledger.reviews()] == ["A later result"]


def test_simultaneous_submits_save_one_review(site, new_site):
    link = site.link()
    with new_site() as other, ThreadPoolExecutor(8) as pool:
        links = [link, link.replace(str(urlsplit(link).port), str(other.serve_on(0)), 1)] * 4
        bodies = [ANSWER | {"ratings": RATINGS | {"overall": 1 + n % 5}} for n in range(8)]
        statuses = [reply.status for reply in pool.map(submit, links, bodies)]
    assert sorted(statuses) == [200, *[404] * 7]
    assert [each.ratings.overall for each in site.ledger.reviews()] == [1 + statuses.index(200) % 5]


def test_a_bad_answer_leaves_the_link_alive(site):
    link = site.link()
    for body in (
        *({"skip": 1}, {"skip": False}, {"skip": True, **ANSWER}, {}, [], b"{", b"\xff", b'{"a":' + b"[" * 4000),
        *(ANSWER | change for change in ({"task": "Mine"}, {"job_type": "docs"}, {"gap_reasons": ["incorrect"]})),
        ANSWER | {"ratings": RATINGS | {"speed": True}},
    ):
        assert submit(link, body).status == 400, body
    assert submit(link, b" " * 9000 + json.dumps(ANSWER).encode()).status == 413
    assert submit(link, **{"Content-Type": "text/plain"}).status == 415
    assert json.loads(submit(link, {"skip": True}).text)["status"] == "skipped"
    assert (fetch(link).status, site.ledger.reviews()) == (404, [])


def test_only_our_own_host_and_origin_are_answered(site):
    link = site.link()
    port = urlsplit(link).port
    for header in (
        {"Host": f"shop.example:{port}"},
        {"Host": "127.0.0.1"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
    ):
        assert (fetch(link, **header).status, submit(link, **header).status) == (403, 403)
    assert submit(link, Origin=f"http://127.0.0.1:{port}").status == 200


def test_every_response_is_guarded_and_no_token_is_logged(site, caplog, capfd):
    caplog.set_level(logging.DEBUG)
    link = site.link()
    script = link.partition("/review/")[0] + "/static/form.js"
    for reply in (fetch(link), fetch(script), fetch(link + "x"), fetch(link, Host="x"), submit(link, {}), submit(link)):
        assert reply.headers["Cache-Control"] == "no-store"
        assert reply.headers["Referrer-Policy"] == "no-referrer"
        assert "default-src 'none'" in reply.headers["Content-Security-Policy"]
    assert link.split("/")[-2] not in caplog.text + "".join(capfd.readouterr())


def test_evidence_is_current_when_opened_and_frozen_when_saved(site, agent):
    agent.prompt("CANARY in a prompt")
    agent.save()
    link = site.link(session_id=agent.session_id)
    assert "No finding" in fetch(link).text
    get_stuck(agent)
    agent.save()
    page = fetch(link).text
    assert "failed 3 of 3 times" in page
    assert "CANARY" not in page
    submit(link)
    agent.shell("pytest", "3 passed in 0.1s")
    agent.save()
    agent_debrief.ingest()
    joined = "SELECT r.tool_calls, r.problem_kinds, s.tool_calls FROM reviews r JOIN sessions s USING (session_id)"
    assert agent_debrief.sql(joined).rows() == [(3, ["loop"], 4)]


def test_evidence_outlives_the_transcript(site, transcript):
    get_stuck(transcript)
    transcript.save()
    agent_debrief.ingest()
    transcript.path.unlink()
    assert "failed 3 of 3 times" in fetch(site.link(session_id=transcript.session_id)).text


def test_a_fork_is_measured_by_its_own_work(site, transcript):
    get_stuck(transcript)
    fork = transcript.fork()
    fork.read()
    transcript.save(), fork.save()
    link = site.link(session_id=fork.session_id)
    assert "No finding" in fetch(link).text
    fork.read("tax.py")
    fork.save()
    submit(link)
    assert site.ledger.reviews()[0].measurements.tool_calls == 2


def test_a_session_that_is_nowhere_has_no_figures(site):
    link = site.link(session_id="../*")
    assert "could not be found" in fetch(link).text
    submit(link)
    assert agent_debrief.sql("SELECT is_measured, failed_calls, cost_usd FROM reviews").rows() == [(False, None, None)]
