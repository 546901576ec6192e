import shutil
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest

import agent_debrief
from agent_debrief import DebriefError
from agent_debrief.pipeline.reviews import links as links_module
from agent_debrief.pipeline.reviews.cards import Card, RatedCard, parse
from agent_debrief.pipeline.reviews.ledger import Ledger
from agent_debrief.pipeline.reviews.links import DeadLinkError, Links, Pending
from agent_debrief.pipeline.store.layout import Store
from tests.support import ANSWER, CARD, MEASURED, NOON, RATINGS, everything_in, review


@pytest.fixture
def ledger(store):
    return Ledger(Store(store))


@pytest.fixture
def links(store):
    return Links(Store(store))


def pending(**fields):
    return Pending(parse(CARD | fields, Card), None)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"completion": "maybe"}, "completion"),
        ({"completion": True}, "completion"),
        *(({"ratings": RATINGS | {"speed": bad}}, "speed") for bad in (0, 6, True, 4.5, "4", None)),
        ({"ratings": {"overall": 3}}, "quality"),
        ({"ratings": RATINGS | {"charm": 3}}, "charm"),
        ({"gap_reasons": ["incomplete"]}, "only with"),
        ({"completion": "no", "gap_reasons": ["incorrect", "incorrect"]}, "twice"),
        ({"completion": "no", "gap_reasons": ["slow"]}, "slow"),
        *(({"resources": {"cost": bad}}, "resources") for bad in (True, -1, float("nan"), float("inf"), [], "x" * 201)),
        ({"context": {"mood": "good"}}, "mood"),
        ({"recorded_at": "2026-01-01T00:00:00Z"}, "recorded_at"),
        ({"review_id": "  "}, "review_id"),
        ({"review_id": "a\nb"}, "review_id"),
        ({"task": "half an emoji \ud83d"}, "Unicode"),
    ],
)
def test_a_bad_review_is_refused_by_name(change, named):
    with pytest.raises(DebriefError, match=named):
        parse(CARD | ANSWER | change, RatedCard)


def test_blanks_are_unknown_and_zero_is_not():
    card = pending(task=" \n", context={"model": "", "runtime": " codex "}, resources={"cost": 0, "tokens": "Unknown"})
    assert (card.card.task, card.card.context, card.card.resources) == (None, {"runtime": "codex"}, {"cost": 0})


def test_the_same_review_is_saved_once_and_a_different_one_never(ledger):
    first = review(completion="no", gap_reasons=["incorrect", "incomplete"])
    assert ledger.save(first).status == "recorded"
    later = review(completion="no", gap_reasons=["incomplete", "incorrect"], recorded_at=NOON + timedelta(days=1))
    assert ledger.save(later) == ("already_recorded", first)
    with pytest.raises(DebriefError, match="different review is already saved as 'one'"):
        ledger.save(review())
    assert ledger.reviews() == [first]


def test_looking_creates_nothing(ledger, links, store):
    ledger.forget_sessions(["s"], delete_reviews=True)
    assert (ledger.reviews(), ledger.of_sessions(["s"]), ledger.health(), ledger.prune(NOON)) == ([], [], None, 0)
    assert links.ports() == set()
    assert not store.exists()


def test_the_ledger_is_private_and_holds_no_token(links, store):
    token = links.issue(pending(), 1234)
    assert stat.S_IMODE(store.stat().st_mode) == 0o700
    assert stat.S_IMODE((store / "reviews.sqlite").stat().st_mode) == 0o600
    assert CARD["task"].encode() in everything_in(store)
    assert token.encode() not in everything_in(store)


def test_a_link_lasts_a_day_from_the_latest_request(links, monkeypatch):
    def at(hours):
        monkeypatch.setattr(links_module, "time", lambda: hours * 3600)

    at(0)
    first = links.issue(pending(), 1234)
    at(20)
    links.issue(pending(result="Better"), 1234)
    at(43.9)
    assert links.follow(first).card.result == "Better"
    at(44)
    assert links.ports() == set()
    links.issue(pending(), 1234)
    with pytest.raises(DeadLinkError):
        links.follow(first)


def test_a_used_link_can_neither_save_nor_skip(ledger, links):
    card = pending(review_id="one")
    tokens, other = [links.issue(card, 1), links.issue(card, 1)], links.issue(pending(review_id="two"), 1)
    ledger.skip(card.card, tokens[0])
    with pytest.raises(DeadLinkError):
        ledger.save(review("one"), tokens[1])
    with pytest.raises(DeadLinkError):
        ledger.skip(card.card, tokens[1])
    assert links.follow(other).card.review_id == "two"


def test_processes_that_start_together_lose_no_review(ledger, tmp_path):
    def lines(writer):
        ids = ["shared", *(f"{writer}-{n}" for n in range(10))]
        return "".join(f"{CARD | ANSWER | {'review_id': each, 'recorded_at': NOON.isoformat()}}\n" for each in ids)

    script = (
        "import ast, sys\n"
        "from agent_debrief.pipeline.reviews import ledger, cards\n"
        "print(flush=True)\n"
        "for line in sys.stdin:\n"
        "    print(ledger.Ledger(ledger.Store()).save(cards.parse(ast.literal_eval(line), cards.Review)).status)"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    writers = [subprocess.Popen([sys.executable, "-P", "-c", script], **pipes) for _ in range(4)]
    for writer in writers:
        writer.stdout.readline()
    for number, writer in enumerate(writers):
        writer.stdin.write(lines(number))
        writer.stdin.flush()
    statuses = [status for writer in writers for status in writer.communicate()[0].split()]
    assert (statuses.count("recorded"), statuses.count("already_recorded"), len(ledger.reviews())) == (41, 3, 41)


def test_no_ingest_touches_the_ledger(ledger, store, transcript):
    ledger.save(review(session_id=transcript.session_id))
    before = (store / "reviews.sqlite").read_bytes()
    transcript.save()
    assert agent_debrief.ingest().new_transcripts == 1
    agent_debrief.ingest(rebuild=True)
    assert (store / "reviews.sqlite").read_bytes() == before


@pytest.mark.parametrize("delete_reviews", [True, False])
def test_a_forgotten_session_leaves_no_byte(ledger, links, store, delete_reviews):
    measured = MEASURED | {"project": "/work/hush"}
    ledger.save(review("session-hush-1", session_id="hush-1", measurements=measured, task="Their own words"))
    ledger.save(review("other", session_id="other"))
    links.issue(Pending(Card.of_session("hush-2"), "/logs/hush-2.jsonl"), 1)
    assert [each.review_id for each in ledger.of_sessions(["hush-1", "hush-2"])] == ["session-hush-1"]
    ledger.forget_sessions(["hush-1", "hush-2"], delete_reviews=delete_reviews)
    assert b"hush" not in everything_in(store)
    assert (b"Their own words" in everything_in(store)) is not delete_reviews
    assert [each.session_id for each in ledger.reviews()] == (["other"] if delete_reviews else ["other", None])


def test_deleting_asks_again_but_pruning_does_not(ledger):
    old = review("old", session_id="a", recorded_at=NOON - timedelta(days=1))
    ledger.save_all([old, review("new", session_id="b"), review("twin", session_id="b")])
    assert (ledger.prune(NOON), ledger.delete(["new"]), ledger.closed_sessions()) == (1, 1, {"a", "b"})
    ledger.delete(["twin"])
    assert ledger.closed_sessions() == {"a"}


@pytest.mark.parametrize(
    ("sql", "reason"),
    [("PRAGMA user_version = 4", "newer than this Debrief"), ("PRAGMA user_version = 0", "not a review ledger")],
)
def test_a_ledger_that_is_not_understood_is_left_untouched(ledger, store, sql, reason):
    ledger.save(review())
    with closing(sqlite3.connect(store / "reviews.sqlite")) as connection:
        connection.execute(sql)
    before = everything_in(store)
    with pytest.raises(DebriefError, match=reason):
        ledger.save(review("two"))
    assert reason in ledger.health()
    assert everything_in(store) == before


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"not a database" * 100,
        lambda content: content.replace(b'"completion"', b'"completio!"'),
        lambda content: content.replace(b"unique-id", b"unique-ix", 1),
    ],
)
def test_damage_is_reported_with_the_path(ledger, store, damage):
    ledger.save(review("unique-id"))
    assert ledger.health() is None
    path = store / "reviews.sqlite"
    path.write_bytes(damage(path.read_bytes()))
    assert str(path) in ledger.health()


def test_a_ledger_of_schema_1_still_opens(ledger, links, store, monkeypatch):
    shutil.copytree(Path(__file__).parents[1] / "data" / "ledger-1", store)
    linked, plain = ledger.reviews()
    assert (plain.review_id, plain.resources, plain.ratings.quality) == ("plain", {"cost": "$0.40", "tokens": 1200}, 5)
    assert (linked.gap_reasons, linked.measurements.problem_kinds) == (["incomplete"], ["loop"])
    assert ledger.closed_sessions() == {"reviewed", "skipped"}
    monkeypatch.setattr(links_module, "time", NOON.timestamp)
    assert links.follow("frozen-token").card.session_id == "waiting"
    assert ledger.save(review("new")).status == "recorded"
    assert ledger.health() is None
