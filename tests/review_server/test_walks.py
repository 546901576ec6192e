"""Follows the links of the pages and of a report in a browser. All tests share one store and one server."""

import re
from datetime import timedelta
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

import agent_debrief
from agent_debrief.demo.claude_code import ClaudeCodeBuilder
from agent_debrief.pipeline.reviews.cards import Ratings
from agent_debrief.workspace import Workspace, reporting
from tests.builders.gemini_cli import GeminiBuilder
from tests.builders.opencode import OpenCodeBuilder
from tests.review_server.conftest import Site
from tests.support import ANSWER, MEASURED, NOON, fetch, get_stuck, review, submit

PHONE = {"width": 390, "height": 800}
LINT = [
    "[lint:go] $ golangci-lint run",
    *(f"[lint:go] cart.go:{line}:2: error returned from an external package (wrapcheck)" for line in range(1, 30)),
    f"[lint:go] tax.go:9:12: Error return value of `{'very.' * 60}Close` is not checked (errcheck)",
    *(f"[lint:sh] checked script number {number}" for number in range(30)),
    "[lint:go] ERROR task failed",
]


def begun(root, name, days, branch="main", **options):
    builder = ClaudeCodeBuilder(root, name, start=NOON + timedelta(days=days), **options)
    builder.prompt(gitBranch=branch)
    return builder


def planned(root):
    builder = ClaudeCodeBuilder(root, "planned", start=NOON)
    builder.prompt("[Request interrupted by user for tool use]")
    builder.prompt("Implement the following plan:\n\n# Round the tax\n\n## Context\n\nIt is off by a cent.")
    builder.edit("tax.py")
    builder.prompt("commit")
    builder.shell("git status")
    return builder


def troubled(root, number):
    builder = begun(root, f"troubled-{number}", number, cwd="/work/a/api")
    builder.shell("mise run lint", "\n".join(LINT), 1)
    error = "Failed with non-blocking status code: sh: notify.sh: No such file or directory"
    hook = {"hookEvent": "Stop", "command": "sh notify.sh", "stderr": error, "exitCode": 127}
    builder.add("attachment", attachment={"type": "hook_non_blocking_error", **hook})
    builder.shell("ls")
    return builder


def expensive(root):
    builder = begun(root, "expensive", 1, "temp")
    for tokens in (50_000, 100_000, 150_000):
        builder.reply(cache_read_input_tokens=tokens)
    builder.wait(hours=2)
    builder.reply(cache_read_input_tokens=0, cache_creation_input_tokens=160_000)
    builder.add("system", subtype="compact_boundary")
    builder.shell("make", "make: no rule for the cart", 2)
    builder.prompt(gitBranch="main")
    builder.edit("invoice.py")
    return builder


def four_calls_in_one_message(builder):
    builder.prompt()
    for command in ("ls", "pwd", "date"):
        builder.shell(command, "fine")
    builder.shell("jq . a.json", "bash: jq: command not found", 127)
    if isinstance(builder, GeminiBuilder):
        calls = [call for record in builder.records for call in record.get("toolCalls", ())]
        builder.records[3:] = [builder.records[2] | {"toolCalls": calls}]
    else:
        builder.records[1:] = [
            builder.records[1] | {"parts": [p for each in builder.records[1:] for p in each["parts"]]}
        ]
    return builder


def the_rest(root):
    """Loops a year ago and a later red run; a branch and a repository with like names; a session that spent nothing."""
    for number in range(5):
        get_stuck(old := begun(root, f"old-{number}", number - 400))
        yield old
    (red := begun(root, "red", -60, cwd="/work/red")).edit()
    red.add("pr-link", prUrl="https://github.com/acme/red/pull/1")  # So its repository is not its project.
    red.shell("pytest", "1 failed in 0.1s", 1)
    (like := begun(root, "like", 30, "feature/temp", cwd="/work/b/api", model="unpriced-model")).edit("template.py")
    yield from (red, like, begun(root, "idle", 2))
    for number in range(8):
        (small := begun(root, f"small-{number}", 30, cwd=f"/work/small-{number}")).shell("ls")
        yield small


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shared")
    root, store = folder / "transcripts", folder / "store"
    named = {
        "planned": planned(root),
        "expensive": expensive(root),
        "gemini": four_calls_in_one_message(GeminiBuilder(root / "gemini", start=NOON)),
        "opencode": four_calls_in_one_message(OpenCodeBuilder(root / "opencode", start=NOON, form="export")),
    }
    for builder in (*named.values(), *(troubled(root, number) for number in range(6)), *the_rest(root)):
        builder.save()
    with pytest.MonkeyPatch.context() as patch:
        for name in ("HOME", "USERPROFILE", "XDG_CONFIG_HOME"):
            patch.setenv(name, str(folder))
        patch.delenv("DEBRIEF_SETTINGS", raising=False)
        agent_debrief.ingest(root, store=store)
        workspace = Workspace.of(store, tz="UTC")._replace(ingests=False)
        reporting.report(workspace, folder / "reports", anonymize=False, synthetic=False)
        site = Site(workspace)
    with site:
        home, ids = site.home(), {name: builder.session_id for name, builder in named.items()}
        yield SimpleNamespace(
            site=site,
            home=home,
            ids=ids,
            page_of={name: f"{home}sessions/{each}/" for name, each in ids.items()},
            flags=["--store", store, "--no-ingest"],
            report=next(folder.rglob("report.html")).as_uri(),
            index=(folder / "reports" / "index.html").as_uri(),
        )


@pytest.fixture
def ledger(shared):
    """The shared ledger, which is left empty again."""
    yield (ledger := shared.site.ledger)
    ledger.forget_sessions(shared.ids.values(), delete_reviews=True)
    ledger.delete(each.review_id for each in ledger.reviews())


def follow_fix(page, shared, title):
    page.goto(f"{shared.home}fixes/")
    fix = page.locator(".fix, #observations li", has_text=title).first
    page.goto(fix.locator("a[href*='at=']").first.evaluate("link => link.href"))
    return page.locator("#at")


def test_an_approved_plan_is_the_job(page, shared, cli):
    page.goto(shared.page_of["planned"])
    expect(page.get_by_role("heading", level=1)).to_have_text("Round the tax")
    expect(page.locator("blockquote")).to_have_text("Implement the approved plan: Round the tax")
    story = cli.json("show", shared.ids["planned"], *shared.flags)
    assert [turn["prompt"] for turn in story["turns"]] == [story["first_prompt"], "commit"]
    assert story["session"]["human_turns"] == 1


def test_a_lint_fix_leads_to_the_line_of_its_rule_and_the_rest_unfolds(page, shared, cli):
    at = follow_fix(page, shared, "errcheck")
    expect(at.locator("pre").first).to_have_text(re.compile(r"cart\.go:1:2: .*\n.*tax\.go:9:12: .*\(errcheck\)$"))
    expect(at.get_by_text("script number 29")).to_be_hidden()
    at.get_by_text("More of its output").click()
    expect(at.get_by_text("script number 29")).to_be_visible()
    place = at.locator("> small").inner_text()
    shown = [cli("show", place, *flags, *shared.flags).stdout for flags in ([], ["--whole"])]
    assert [("(errcheck)" in text, "script number 29" in text) for text in shown] == [(True, False), (True, True)]


def test_a_broken_hook_leads_to_its_error(page, shared, cli):
    at = follow_fix(page, shared, "notify.sh")
    for text in (at.inner_text(), cli("show", at.locator("> small").inner_text(), *shared.flags).stdout):
        assert "A hook failed here (Stop)" in text
        assert "notify.sh: No such file or directory" in text
        assert "No call starts" not in text


@pytest.mark.parametrize("runtime", ["gemini", "opencode"])
def test_the_fourth_call_of_a_message_is_reached_by_keyboard(page, shared, runtime):
    page.goto(shared.page_of[runtime])
    page.get_by_text("Calls that failed").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#at .call")).to_have_count(4)
    expect(page.locator("#at .call").first).to_contain_text("jq: command not found")


def test_the_context_is_a_chart_near_the_top_whose_marks_lead_on(page, shared):
    page.goto(shared.page_of["expensive"])
    chart = page.locator("#context")
    assert chart.bounding_box()["y"] < 720
    assert chart.locator("text").all_text_contents()[:3] == ["0", "100k", "200k"]
    chart.locator("svg a", has_text="Cache miss").locator(".target").click()
    expect(page.locator("#at")).to_contain_text("It missed the cache")
    chart.locator("details", has_text="Compactions").get_by_role("link").click()
    expect(page.locator("#at")).to_contain_text("The context was compacted here")
    page.get_by_role("link", name="Money and time").click()
    expect(page.locator("#spending")).to_be_in_viewport()


def test_filters_are_exact_and_rows_say_what_sets_them_apart(page, shared, cli):
    page.goto(f"{shared.home}sessions/")
    page.get_by_label("Branch").select_option("temp")
    page.get_by_role("button", name="Show").click()
    expect(page.locator(".listing li")).to_have_text([re.compile(r"shop on temp and 1 more\s+Edited invoice\.py")])
    page.get_by_label("Branch").select_option("")
    page.get_by_label("Repository").select_option(label="a/api")
    page.get_by_label("Since").fill("2026-03-17")
    page.get_by_label("Until").fill("2026-03-18")
    page.get_by_role("button", name="Show").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("2 sessions")

    [only] = cli.json("sessions", "--branch", "temp", *shared.flags)
    assert (only["session_id"], only["branches"]) == (shared.ids["expensive"], ["temp", "main"])
    [row] = (row for row in cli.json("cost", "--by", "branch", *shared.flags)["rows"] if row["key"] == "temp")
    assert (
        cli.json("cost", "--branch", "temp", *shared.flags)["total"]["cost_usd"] == row["cost_usd"] < only["cost_usd"]
    )


def test_a_group_opens_as_many_sessions_as_it_counts(page, shared):
    page.goto(shared.home)
    rows = page.locator(".shares li:has(a)").evaluate_all(
        "rows => rows.map(row => [row.querySelector('a').href, row.querySelector('small').textContent.split(',')[0]])"
    )
    chosen = [row for row in rows if "small" not in row[0]]
    assert len(chosen) >= 6
    for address, sessions in chosen:
        assert f"<h1>{sessions}</h1>" in fetch(address).text, address


def test_a_short_id_opens_and_an_error_page_leads_back(page, shared):
    page.goto(f"{shared.home}sessions/{shared.ids['planned'][:8]}/?at=3")
    assert page.url == shared.page_of["planned"] + "?at=3"
    assert page.goto(shared.page_of["planned"] + "?at=x").status == 400
    page.get_by_role("link", name="without the options").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Round the tax")
    for path in ("nowhere/", "sessions/nobody/", "review/?id=none", "sessions/?since=never"):
        page.goto(shared.home + path)
        expect(page.get_by_role("heading", level=1)).to_have_text("This page cannot be shown")
        expect(page.get_by_role("link", name="Overview")).to_be_visible()
    page.goto(shared.home[:-2] + "/")
    assert (page.get_by_role("link").count(), shared.home[-20:] in page.content()) == (0, False)


def test_rating_again_keeps_the_old_review_until_the_new_one_is_saved(page, shared, ledger):
    session_id, answers = shared.ids["expensive"], {"completion": "no", "gap_reasons": ["incorrect"]}
    ledger.save(other := review("other", session_id=session_id))
    submit(shared.page_of["expensive"], ANSWER | answers | {"job_type": "docs"})
    old = ledger.review(f"session-{session_id}")
    page.set_viewport_size(PHONE)
    page.goto(shared.page_of["expensive"])
    page.get_by_role("button", name="Rate again").click()
    expect(page.locator("#form")).to_be_in_viewport()
    assert page.locator(":checked").evaluate_all("all => all.map(each => each.value)") == ["no", "incorrect", *"4532"]
    assert ledger.reviews() == [old, other]
    page.keyboard.type("y1")
    page.get_by_role("button", name="Save the change").click()
    page.get_by_role("button", name="Change it").click()
    expect(page.get_by_role("button", name="Rate again")).to_be_in_viewport()
    new, kept = ledger.reviews()
    assert (new.completion, new.ratings, new.job_type, kept) == ("yes", Ratings(1, 5, 3, 2), "docs", other)


@pytest.mark.parametrize("buttons", [["Withdraw"], ["Rate again", "Save the change"]])
def test_an_old_tab_leaves_a_newer_review_alone(page, shared, ledger, buttons):
    ledger.save(review())
    page.goto(f"{shared.home}review/?id=one")
    ledger.replace(newer := review(completion="no", recorded_at=NOON + timedelta(hours=1)), NOON)
    page.on("dialog", lambda dialog: dialog.accept())
    for name in buttons:
        page.get_by_role("button", name=name).click()
    expect(page.locator("#stale")).to_be_visible()
    expect(page.locator("#saved")).to_contain_text("Not done")
    assert ledger.reviews() == [newer]


def test_a_half_filled_form_outlasts_a_visit_to_the_evidence(page, shared, ledger):
    page.goto(shared.page_of["expensive"])
    page.keyboard.type("n54")
    page.get_by_label("Incorrect").check()
    page.get_by_label("Job type").fill("docs")
    page.get_by_role("link", name="make, line").click()
    expect(page.locator("#at")).to_contain_text("no rule for the cart")
    expect(page.get_by_label("Job type")).to_have_value("docs")
    page.keyboard.type("32")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Review saved")
    [saved] = ledger.reviews()
    assert (saved.ratings, saved.gap_reasons, saved.job_type) == (Ratings(5, 4, 3, 2), ["incorrect"], "docs")


def test_an_ended_link_and_a_closed_session_say_only_what_is_so(page, shared, ledger):
    address, heading = shared.page_of["planned"], page.get_by_role("heading", level=1)
    submit(skipped := shared.site.link(session_id=shared.ids["planned"]), {"skip": True})
    page.goto(skipped)
    expect(heading).to_have_text("This review was skipped")
    submit(address)
    page.reload()
    expect(heading).to_have_text("This review is already saved")

    submit(withdrawn := shared.site.link(review_id="brief"))
    ledger.delete(["brief"])
    page.goto(withdrawn)
    expect(page.locator("main")).to_contain_text("withdrawn or deleted")

    ledger.prune(NOON + timedelta(days=36500))
    page.goto(address)
    expect(page.locator("#answer")).to_contain_text("It was skipped, or its review was pruned.")
    page.route("**/api/*", lambda route: route.abort())
    page.get_by_role("button", name="Put it back").click()
    expect(page.locator("#error")).to_contain_text("open the new address that it prints")


def test_history_tells_sessions_apart_and_agrees_with_the_list(page, shared, ledger, cli):
    measured = MEASURED | {"warning_kinds": ["red_ending"]}
    names = ("planned", "expensive")
    ledger.save_all(review(name, task=None, session_id=shared.ids[name], measurements=measured) for name in names)
    page.goto(f"{shared.home}history/")
    expect(page.locator(".review")).to_contain_text(["Edited invoice.py", "Edited tax.py"])
    expect(page.locator(".review .warning")).to_have_text(["red ending"] * 2)
    assert cli("reviews", "list", *shared.flags).stdout.count("warnings: red ending") == 2


def test_a_report_draws_its_whole_period_and_names_things_alike(page, shared):
    page.goto(shared.report)
    for chart in (page.locator("#spend-by-week"), page.locator(".trend").first):
        labels = chart.locator(".chart > text").all_text_contents()
        assert (labels[3], labels[-1]) == ("3 Feb 2025", "13 Apr 2026")
        assert "Week of 2025-02-03" in chart.text_content()
    expect(page.locator(".hero")).to_contain_text("A cost marked ≥")
    assert page.locator("#spend-by-project li").count() == page.locator("#spend-by-repository li").count() > 0
    started = re.findall(r"started (\d{4}-\d\d-\d\d)", page.inner_text("#sessions"))
    assert started == sorted(started, reverse=True)
    assert started[0] == "2026-01-15"
    assert page.locator("#by-repository details b").count() == page.locator("#by-repository details b.thin").count() > 0
    assert set(re.findall(r"[\w/]*api\b", page.inner_text("#fixes") + page.text_content("#outlay"))) == {
        "a/api",
        "b/api",
    }


def test_the_top_of_a_report_says_what_changed(page, cli, tmp_path):
    cli("report", "--demo", "--out", tmp_path / "out")
    page.goto(next(tmp_path.rglob("report.html")).as_uri())
    expect(page.locator("#what-changed li.worse")).to_have_count(3)
    for part in ("#what-changed", "#spend-by-week"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)


def test_print_holds_all_that_is_folded(page, shared):
    page.goto(shared.report)
    folded = "[...document.querySelectorAll('details > :not(summary)')].map(each => each.checkVisibility())"
    assert set(page.evaluate(folded)) == {False}
    page.emulate_media(media="print")
    assert set(page.evaluate(folded)) == {True}


def test_every_page_fits_a_phone_and_a_finger(page, shared, ledger):
    ledger.save(review(session_id=shared.ids["planned"]))
    page.set_viewport_size(PHONE)
    lists = [shared.home + path for path in ("", "fixes/", "sessions/", "trends/", "waiting/", "history/")]
    for address in (*lists, shared.page_of["expensive"] + "?at=7", shared.report, shared.index):
        page.goto(address)
        small = page.locator("a, summary, button, .stars input, .given [role=img]").evaluate_all(
            "all => all.filter(each => each.checkVisibility() && each.getBoundingClientRect().height < 24)"
            ".map(each => each.outerHTML)"
        )
        assert (small, page.evaluate("document.documentElement.scrollWidth")) == ([], 390), address
    assert page.locator(".scroll").evaluate("card => card.scrollWidth <= card.clientWidth")
    expect(page.locator("[data-name=Spend]")).to_contain_text("$")
