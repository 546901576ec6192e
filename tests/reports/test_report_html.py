import json
from datetime import date, timedelta

import pytest

from agent_debrief.demo.claude_code import ClaudeCodeBuilder
from agent_debrief.reports.dated import charts
from agent_debrief.reports.sessions import timeline
from agent_debrief.reports.sessions.timeline import Segment
from agent_debrief.reports.stats.metrics import METRICS, Group, Rate
from tests import support

MARKUP = '<img src=x onerror="document.title=1"><b>'


@pytest.fixture(scope="module")
def chromium():
    with support.chromium() as browser:
        yield browser


@pytest.fixture
def page(chromium):
    page = chromium.new_page()
    yield page
    page.close()


def test_the_page_works_offline_in_light_and_dark_on_a_phone_and_on_paper(cli, corpus, page, tmp_path):
    printed = cli("report", corpus, "--out", tmp_path / "out").stdout
    [day] = (tmp_path / "out").glob("2*")
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto((tmp_path / "out" / "index.html").as_uri())
    page.get_by_role("link", name=day.name).click()
    page.wait_for_selector("#sessions")
    assert (len(requests), complaints) == (2, [])

    report = json.loads((day / "report.json").read_text())
    headline = report["rates"]["widened"] or report["rates"]["recent"]
    failure_rate = f"{headline['groups'][1]['rates']['failure_rate']['value']:.1%}"
    assert page.inner_text("#failure_rate .figure b") == failure_rate
    for text in (printed, (day / "report.md").read_text()):
        assert failure_rate in text
        assert page.inner_text("h1") in text
    assert page.locator(".trend svg").count() == 4
    assert page.locator("#by-project, #by-model, #by-runtime, #by-tool").count() == 4
    worst = report["worst_sessions"][0]["session"]
    assert page.locator(".session").first.locator("rect:not(.loop)").count() == worst["tool_calls"]

    def background(**media):
        page.emulate_media(**media)
        return int(page.evaluate("getComputedStyle(document.body).backgroundColor")[4:].partition(",")[0])

    assert background(color_scheme="dark") < 40 < 230 < background(color_scheme="light")
    assert background(color_scheme="dark", media="print") == 255
    assert page.locator("#weeks tbody tr").first.is_visible()
    page.emulate_media(media="screen")
    assert not page.locator("#weeks tbody tr").first.is_visible()
    for width in (320, 390, 768):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") == width
        assert page.locator(".session").first.get_by_text(".jsonl:").first.is_visible()


def test_a_transcripts_text_stays_text(cli, root, store, page):
    builder = ClaudeCodeBuilder(root, cwd=f"/work/{MARKUP}", model="long" * 20)
    builder.prompt()
    for _ in range(3):
        builder.edit(MARKUP, fails=True)
    builder.save()
    cli("report")
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(next(store.rglob("report.html")).as_uri())
    assert page.locator("img, script, [onerror]").count() == 0
    for part in ("#by-project", ".session h3", ".session li"):
        assert MARKUP in page.inner_text(part)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert "<" not in next(store.rglob("report.md")).read_text()


def weeks(*values):
    """A value, and its number of sessions, for each week; None for a week with no session."""
    return [
        Group(str(date(2026, 1, 5) + timedelta(weeks=number)), 1, None, {"loop_rate": rate(*each)})
        for number, each in enumerate(values)
        if each
    ]


def rate(value, sessions):
    return Rate(value, value and value / 2, value and min(value * 2, 1), 1, sessions, sessions, False)


def test_a_week_without_a_rate_is_a_gap():
    trend = charts.trend(METRICS["loop_rate"], weeks((0.1, 20), (0.2, 20), None, (0.1, 20), (None, 0)))
    assert [(point.x, point.y) for point in trend.points] == [(10, 75), (30, 50), (70, 75)]
    assert [(start.x, end.x) for start, end in trend.lines] == [(10, 30)]


def test_one_thin_week_does_not_flatten_the_others():
    trend = charts.trend(METRICS["loop_rate"], weeks(*[(0.05, 50)] * 30, (1.0, 1)))
    assert [label for _, label in trend.axes.levels] == ["0%", "5%", "10%"]
    assert [point.is_cut for point in trend.points] == [False] * 30 + [True]


def test_a_bar_that_leaves_the_scale_is_marked_and_an_unknown_one_fills_it():
    groups = weeks(*[(0.05, 50)] * 5, (0.09, 1), (0.05, 1))
    for group in groups[-2:]:
        high = 0.9 if group is groups[-2] else None
        group.rates["loop_rate"] = Rate(0.05, high and 0.01, high, 1, 1, 1, True)
    points = charts.trend(METRICS["loop_rate"], groups).points
    assert [(point.goes_on, point.bottom) for point in points[-3:]] == [(False, 75), (True, 90), (True, 100)]


def test_a_long_timeline_draws_segments_with_the_rare_marks_on_top():
    blocks = timeline.blocks([Segment("other", False, 500), Segment("red", True, 4), Segment("edit", False, 496)])
    assert blocks == [("loop", 50, 0.4), ("other", 0, 50), ("edit", 50.4, 49.6), ("red", 50, 0.4)]
