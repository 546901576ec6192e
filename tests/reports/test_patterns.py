"""Patterns of spend and waiting as fixes, and the measures that show within a week whether a change helped."""

from datetime import timedelta

import pytest

import agent_debrief
from agent_debrief.demo.builder import START
from agent_debrief.demo.claude_code import ClaudeCodeBuilder
from agent_debrief.demo.codex import CodexBuilder
from agent_debrief.queries.questions.fixes import recurrences
from agent_debrief.reports.fixes.entries import entry_for
from agent_debrief.workspace import Workspace


@pytest.fixture
def sessions(root):
    def write(count, story, *, first_day=0, kind=ClaudeCodeBuilder, **options):
        for day in range(first_day, first_day + count):
            builder = kind(root, f"{day}{options}", start=START + timedelta(days=day), **options)
            builder.prompt()
            story(builder)
            builder.save()

    return write


def fixes():
    agent_debrief.ingest()
    return (found := agent_debrief.fixes()).fixes + found.observations


def replies(builder, count, read, written=0):
    builder.tokens.update(cache_read=read, cache_write=written)
    for _ in range(count):
        builder.reply()


def misses(minutes=0, model=None):
    def story(builder):
        replies(builder, 1, 20_000)
        for _ in range(2):
            replies(builder, 1, 190_000)
            builder.wait(minutes=minutes)
            builder.model = model if model and builder.model != model else "claude-sonnet-4-6"
            replies(builder, 1, 0, 190_000)

    return story


def waits(tool, seconds, **arguments):
    def story(builder):
        for longer in range(0, 8, 2):
            call = builder.call(tool, **arguments)
            builder.wait(seconds=seconds + longer)
            builder.result(call)

    return story


def large_result(builder):
    builder.shell("git log", "x" * 400_000)
    replies(builder, 40, 120_000)


def instructions_of(size):
    text = f"# AGENTS.md instructions for /work/shop\n\n<INSTRUCTIONS>\n{'x' * size}\n</INSTRUCTIONS>"

    def story(builder):
        builder.add(
            "response_item",
            type="message",
            role="user",
            content=[
                {"type": "input_text", "text": part} for part in (text, "<environment_context>\n</environment_context>")
            ],
        )
        builder.reply()

    return story


def long_context(builder):
    replies(builder, 1, 20_000)
    replies(builder, 60, 300_000)


def stops_slowly(seconds):
    def story(builder):
        for _ in range(10):
            builder.reply()
            hooks = [{"command": "notify --all", "durationMs": seconds * 1000}, {"command": "true", "durationMs": 9}]
            builder.add("system", subtype="stop_hook_summary", hookInfos=hooks)
        builder.shell("ls")

    return story


def carries_plugin(builder):
    listing = f"- own: Mine.\n- kit:deploy: {'word ' * 20_000}"
    builder.add("attachment", attachment={"type": "skill_listing", "content": listing})
    replies(builder, 45, 28_000)
    builder.shell("ls")


# Each story, its cause, and the setting, or the start of the change, that it is given.
STORIES = [
    (misses(minutes=10), "cache_expired", None),
    (misses(), "cache_prefix_changed", None),
    (misses(model="claude-opus-4-6"), "cache_model_changed", None),
    (lambda builder: replies(builder, 40, 100_000), "opening_context", None),
    (long_context, "long_context", "Set `autoCompactWindow` to `233000` in .claude/settings.local.json."),
    (large_result, "large_result", None),
    (waits("Edit", 100, file_path="a.py"), "approval_wait", 'Set `permissions.defaultMode` to `"acceptEdits"` in'),
    (waits("Edit", 100, file_path="/other/a.py"), "approval_wait", None),
    (waits("Edit", 100, file_path=".claude/a.json"), "approval_wait", None),
    (waits("Bash", 100, command="git add ."), "approval_wait", None),
    (waits("Bash", 100, command="pytest"), "slow_command", "Add to CLAUDE.md: While you work"),
    (waits("Bash", 100, command="docker build ."), "slow_command", None),
    (stops_slowly(40), "slow_hook", "Make the `Stop` hook `notify` faster"),
]


def test_each_pattern_has_its_cost_and_only_some_a_change(sessions, cli):
    for number, (story, _, _) in enumerate(STORIES):
        sessions(3, story, cwd=f"/work/{number}")
    agent_debrief.ingest()
    with Workspace.of().open() as database:
        found = [entry_for(row) for row in recurrences(database).rows]
    found.sort(key=lambda fix: int(fix.repository.removeprefix("/work/")))
    shown = [
        (fix.cause, fix.change and fix.change[: len(change or "?")])
        for fix, (*_, change) in zip(found, STORIES, strict=True)
    ]
    assert shown == [each[1:] for each in STORIES]
    assert found[0].cost_usd == pytest.approx(6 * 190_000 * (3.75 - 0.3) / 1e6, rel=0.001)
    assert (found[6].saving_seconds, found[10].seconds) == (3 * 416, 3 * 416)
    assert (found[12].title, found[12].seconds) == ("The `Stop` hook `notify` takes 40.0 s a run", 1200)
    # One compaction frees 130,000 tokens for 59 requests. It costs 10,000 tokens of output, and 70,000 written.
    assert found[4].saving_usd == pytest.approx(3 * (59 * 130_000 * 0.3 - 10_000 * 15 - 70_000 * 3) / 1e6, rel=0.001)


def test_each_patterns_example_shows_what_was_measured(sessions, cli):
    for number, story in enumerate([carries_plugin, *(each[0] for each in STORIES)]):
        sessions(3 if number else 10, story, cwd=f"/work/{number}")
    agent_debrief.ingest()
    with Workspace.of().open() as database:
        examples = {row.cause: row.examples[0] for row in recurrences(database).rows}
    shown = {cause: cli("show", each.session_id, "--at", each.line_number).stdout for cause, each in examples.items()}
    assert "notify: 40.0 s" in shown["slow_hook"]
    assert "ok, after about 1m of waiting for approval" in shown["approval_wait"]
    assert "plugin kit: about " in shown["unused_plugin"]


def test_compacting_is_no_fix_where_it_would_save_under_a_twentieth(sessions):
    sessions(3, long_context)
    sessions(3, lambda builder: (replies(builder, 1, 9000), builder.reply(output_tokens=3_000_000)), first_day=3)
    assert fixes() == []


@pytest.mark.parametrize(("context", "verdict"), [(150_000, "worked"), (300_000, "no_effect"), (30_000, "too_early")])
def test_compacting_is_judged_by_the_cost_per_request_of_long_sessions(sessions, cli, context, verdict):
    sessions(5, long_context)
    cli("apply", fixes()[0].id, "--done", "2026-03-21")
    sessions(5, lambda builder: (replies(builder, 1, 20_000), replies(builder, 60, context)), first_day=6)
    [applied] = cli.json("fixes")["applied"]
    assert (applied["verdict"], "Red endings: 0, now 0" in applied["evidence"]) == (verdict, verdict != "too_early")


def test_a_hook_that_became_quick_has_worked(sessions, cli):
    sessions(8, stops_slowly(40))
    cli("apply", fixes()[0].id, "--done", "2026-03-24")
    sessions(8, stops_slowly(1), first_day=9)
    assert cli.json("fixes")["applied"][0]["verdict"] == "worked"


def test_a_plugin_that_ten_sessions_load_and_none_uses_is_switched_off_by_its_full_name(sessions, home):
    def unused():
        return [fix for fix in fixes() if fix.cause == "unused_plugin"]

    sessions(9, carries_plugin)
    assert unused() == []
    sessions(1, carries_plugin, first_day=9)
    assert [(fix.subject, fix.remedy, round(fix.saving_usd)) for fix in unused()] == [("kit", None, 3)]
    (home / ".claude" / "settings.json").write_text('{"enabledPlugins": {"kit@acme.io": true}}')
    assert (unused()[0].remedy.key, unused()[0].remedy.value) == ('enabledPlugins."kit@acme.io"', False)
    sessions(1, lambda builder: builder.result(builder.call("Skill", skill="kit:deploy")), first_day=10)
    assert unused() == []


def test_the_opening_has_its_parts_and_a_miss_its_recorded_reason(transcript, analyze):
    files = [{"path": "CLAUDE.md", "content": "CANARY" * 1000}]
    transcript.add("attachment", attachment={"type": "instructions", "files": files})
    transcript.add("attachment", attachment={"type": "skill_listing", "content": "- a: " + "b" * 395})
    replies(transcript, 1, 50_000)
    transcript.result(transcript.call("ToolSearch", query="select:Monitor"))
    replies(transcript, 1, 0, 50_000)
    transcript.records[-1]["message"]["diagnostics"] = {"cache_miss_reason": {"type": "tools_changed"}}
    spending = analyze(transcript).spending
    assert spending.opening_parts == {"instructions": 1500, "skills": 100}
    assert [(miss.detail, miss.follows) for miss in spending.largest_misses] == [("tools_changed", "a_tool_search")]


@pytest.mark.parametrize(("minutes", "reason"), [(10, "prefix_changed"), (40, "expired")])
def test_openais_cache_outlasts_a_short_break(transcript, query, minutes, reason):
    transcript.model = "gpt-5.4"
    replies(transcript, 1, 50_000)
    transcript.wait(minutes=minutes)
    transcript.reply(cache_read_input_tokens=0, input_tokens=50_000)
    assert query("SELECT max(cache_miss_reason) FROM requests", transcript) == [(reason,)]


def test_a_pattern_that_is_rare_or_cheap_is_no_fix(sessions):
    sessions(2, misses(minutes=10), cwd="/work/rare")
    sessions(5, lambda builder: replies(builder, 2, 100_000), cwd="/work/cheap")
    sessions(3, waits("Bash", 15, command="pytest"), cwd="/work/quick")
    assert fixes() == []


@pytest.mark.parametrize(("size", "causes"), [(32 * 1024, ["instructions_cut"]), (32_000, []), (40_000, [])])
def test_instructions_that_end_right_at_the_limit_were_cut(sessions, size, causes):
    sessions(3, instructions_of(size), kind=CodexBuilder)
    assert [fix.cause for fix in fixes()] == causes


def test_shorter_instructions_show_in_twenty_sessions(sessions, cli):
    sessions(7, lambda builder: replies(builder, 1, 23_500 + 50 * builder.now.day))
    sessions(13, lambda builder: replies(builder, 1, 17_500 + 50 * builder.now.day), first_day=7)
    rates = cli.json("compare", "--around", "2026-03-23")["groups"][1]["rates"]
    assert rates["opening_tokens"]["difference"]["verdict"] == "better"
    assert rates["opening_tokens"]["difference"]["value"] == pytest.approx(-6000, abs=300)
    assert rates["failure_rate"]["difference"]["verdict"] == "too little data"


def test_a_model_is_not_blamed_for_the_repository_that_used_it(sessions, cli):
    def hard(builder):
        builder.shell("pytest", "1 failed in 1s", 1)

    def easy(builder):
        builder.shell("pytest", "1 passed in 1s")

    sessions(30, hard, cwd="/work/hard", model="claude-opus-4-6")
    sessions(10, hard, cwd="/work/hard")
    sessions(40, easy, cwd="/work/easy")
    groups = {
        by: {group["name"]: group["rates"]["red_ending_rate"] for group in cli.json("compare", "--by", by)["groups"]}
        for by in ("model", "repository")
    }
    assert groups["model"]["claude-sonnet-4-6"]["value"] == 0.2
    assert groups["model"]["claude-opus-4-6"]["value"] == 1
    assert groups["model"]["claude-opus-4-6"]["difference"]["verdict"] == "no clear change"
    assert groups["repository"]["/work/hard"]["difference"]["verdict"] == "worse"
