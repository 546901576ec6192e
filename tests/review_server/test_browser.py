from datetime import timedelta

from playwright.sync_api import expect

from agent_debrief.demo.claude_code import ClaudeCodeBuilder
from agent_debrief.pipeline.reviews.cards import Ratings
from tests.support import CARD, NOON, Tools, end_daemon, get_stuck, submit


def test_the_walkthrough_with_a_restart(page, store):
    with Tools() as tools:
        assert tools("review_summary")["count"] == 0
        link = tools("request_rating", **CARD)["rating_url"]
        page.goto(link)
        for field in ("task", "action", "result"):
            expect(page.get_by_text(CARD[field])).to_be_visible()
        expect(page.locator("#claimed div", has_text="Tokens").locator("dd")).to_have_text("unknown")
        page.get_by_label("No", exact=True).check()
        page.get_by_label("Incorrect").check()
        page.get_by_label("Yes").check()
        page.get_by_role("button", name="Submit").click()  # The ratings are missing, so nothing is sent.
        for name in ("Overall", "Quality", "Speed", "Resource efficiency"):
            page.get_by_role("radiogroup", name=name).get_by_label("4 of 5").check()
        page.get_by_role("button", name="Submit").click()
        expect(page.get_by_role("status")).to_contain_text("saved on this computer")
        page.reload()
        expect(page.get_by_role("heading", level=1)).to_contain_text("already saved")

        second = CARD | {"review_id": "docs-manual-test-002"}
        link = tools("request_rating", **second)["rating_url"]
        tools("request_rating", **second | {"result": "A changed result"})
        page.goto(link)
    end_daemon(store)  # As a reboot would.
    page.get_by_role("button", name="Skip").click()
    expect(page.get_by_role("alert")).to_contain_text("did not answer")

    with Tools() as tools:
        page.reload()
        expect(page.get_by_text("A changed result")).to_be_visible()
        page.get_by_role("button", name="Skip").click()
        expect(page.get_by_role("status")).to_contain_text("Skipped")
        assert page.reload().status == 404
        summary = tools("review_summary")
    assert (summary["count"], summary["completion_rate"], summary["mean_ratings"]["speed"]) == (1, 1, 4)


def test_six_keys_rate_a_waiting_session(page, site, transcript):
    transcript.save()
    page.goto(site.home() + "waiting/")
    with page.expect_navigation():
        page.get_by_role("link", name="shop").press("Enter")
    page.keyboard.type("y5432")
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="Back to the waiting sessions")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_text("No session is waiting")).to_be_visible()
    [saved] = site.ledger.reviews()
    assert (saved.completion, saved.ratings, saved.session_id) == ("yes", Ratings(5, 4, 3, 2), transcript.session_id)


def test_tab_and_arrows_reach_every_field(page, site):
    page.goto(site.link(job_type=""))
    keys = "Tab ArrowRight Tab Tab Space Tab Tab Tab Space Tab ArrowRight Tab Space Tab Space Tab n 1 Enter"
    for key in keys.split():
        page.keyboard.press(key)
    expect(page.get_by_role("status")).to_contain_text("Review saved")
    [saved] = site.ledger.reviews()
    assert (saved.gap_reasons, saved.ratings, saved.job_type) == (["missed_brief"], Ratings(1, 2, 1, 1), "n1")


def test_a_stale_tab_shows_the_rating_that_stands(page, site):
    link = site.link()
    page.goto(link)
    submit(link)
    with page.expect_event("load"):  # The page reloads, and until it has, its empty alert may count too.
        page.get_by_role("button", name="Skip").click()
    expect(page.get_by_role("alert")).to_contain_text("was not taken")
    expect(page.get_by_role("img", name="5 of 5")).to_be_visible()


def test_a_skip_is_undone_and_a_rating_withdrawn_and_given_again(page, site, transcript):
    transcript.save()
    page.goto(f"{site.home()}sessions/{transcript.session_id}/")
    page.get_by_role("button", name="Skip").click()
    page.on("dialog", lambda dialog: dialog.accept())
    for button, keys in (("Put it back", "y5555"), ("Withdraw", "n1111")):
        page.get_by_role("button", name="Change it").click()
        page.get_by_role("button", name=button).click()
        expect(page.get_by_role("button", name="Submit review")).to_be_visible()
        page.keyboard.type(keys)
        page.keyboard.press("Enter")
        expect(page.get_by_role("status")).to_contain_text("Review saved")
    assert [(each.completion, each.ratings) for each in site.ledger.reviews()] == [("no", Ratings(1, 1, 1, 1))]


def test_a_fix_leads_to_its_call_in_a_subagents_file_and_a_search_to_its_session(page, site, root):
    for number in range(6):
        builder = ClaudeCodeBuilder(root, str(number), start=NOON + timedelta(days=number))
        builder.prompt()
        builder.shell("ls", "the main agent's output")
        helper = builder.subagent()
        helper.prompt()
        helper.shell("jq . a.json", "bash: jq: command not found", 127)
        builder.save(), helper.save()
    page.goto(site.home())
    page.get_by_role("link", name="All fixes").click()
    page.get_by_text("Also recurring").click()
    page.get_by_text("Its 6 sessions").click()
    page.locator(".examples a").first.click()
    expect(page.locator("#at")).to_contain_text("bash: jq: command not found")
    expect(page.locator("#at")).to_contain_text("subagents/agent-")
    page.get_by_role("link", name="Sessions", exact=True).click()
    page.get_by_role("searchbox").fill(builder.session_id[:8])
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("1 session")


def test_a_form_works_as_soon_as_it_shows_however_slow_the_script(page, site, transcript):
    def slowly(route):
        page.wait_for_timeout(500)
        route.continue_()

    transcript.shell("ls")
    transcript.save()
    page.route("**/pages.js", slowly)
    page.goto(f"{site.home()}sessions/", wait_until="commit")
    page.get_by_role("searchbox").fill("no-such-name")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("0 sessions", timeout=10_000)


def test_markup_stays_text_and_every_page_fits_a_phone(page, site, root):
    markup = "\"'><marquee onstart=alert(1)>{{7*7}}" + "w" * 60
    builder = ClaudeCodeBuilder(root, cwd=f"/work/{markup}", model=markup)
    builder.prompt(markup)
    for _ in range(3):
        builder.edit(markup, fails=True)
    get_stuck(builder)
    builder.save()
    texts = dict.fromkeys(["review_id", "job_type", "task", "action", "result", "verification"], markup)
    link = site.link(**texts, context={"model": markup}, resources={"cost": markup}, session_id=builder.session_id)
    home = site.home()
    page.set_viewport_size({"width": 320, "height": 700})

    def check(url):
        page.goto(url)
        assert markup in page.locator("main").text_content()
        assert page.locator("marquee").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 320

    for url in (
        home,
        f"{home}sessions/",
        f"{home}trends/",
        f"{home}waiting/",
        link,
        site.link(review_id="lost", session_id=markup),
    ):
        check(url)
    submit(link)
    for url in (f"{home}history/", f"{home}sessions/{builder.session_id}/"):
        check(url)
