"""Patterns of spend and waiting as fixes, and the measures that show within a week whether a change helped."""

from datetime import timedelta

import pytest

import agent_debrief
from agent_debrief.demo.builder import START
from agent_debrief.demo.claude_code import ClaudeCodeBuilder
from agent_debrief.demo.codex import CodexBuilder
from agent_debrief.queries.rules import pattern_rules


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
    return agent_debrief.fixes().fixes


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
        for _ in range(4):
            call = builder.call(tool, **arguments)
            builder.wait(seconds=seconds)
            builder.result(call)

    return story


def large_result(builder):
    builder.shell("git log", "x" * 400_000)
    replies(builder, 40, 120_000)


def instructions_of(size):
    text = f"# AGENTS.md instructions for /work/shop\n\n<INSTRUCTIONS>\n{'x' * size}\n</INSTRUCTIONS>"

    def story(builder):
        builder.add("response_item", type="message", role="user", content=[{"type": "input_text", "text": text}])
        builder.reply()

    return story


STORIES = {
    ("cache_expired", None): misses(minutes=10),
    ("cache_prefix_changed", None): misses(),
    ("cache_model_changed", None): misses(model="claude-opus-4-6"),
    ("opening_context", "heavy"): lambda builder: replies(builder, 40, 100_000),
    ("long_context", None): lambda builder: (replies(builder, 1, 20_000), replies(builder, 12, 300_000)),
    ("large_result", "command"): large_result,
    ("approval_wait", "files"): waits("Edit", 100, file_path="/work/shop/a.py"),
    ("approval_wait", "commands"): waits("Bash", 100, command="git status"),
    ("slow_command", "tests"): waits("Bash", 100, command="pytest"),
    ("slow_command", "other"): waits("Bash", 100, command="docker build ."),
}


def test_each_pattern_is_a_fix_with_its_cost(sessions):
    for number, story in enumerate(STORIES.values()):
        sessions(3, story, cwd=f"/work/{number}")
    found = {fix.repository: fix for fix in fixes()}
    assert len(fixes()) == len(STORIES)
    for number, (cause, sign) in enumerate(STORIES):
        fix = found[f"/work/{number}"]
        assert (fix.cause, fix.sessions) == (cause, 3)
        values = dict.fromkeys(["tokens", "usd", "time"], "")
        wording = pattern_rules()[cause].wording(subject=fix.subject, variant=sign, programs=["git"], **values)
        assert fix.change == wording.change
        assert fix.cost.startswith(("Measured", "Estimated"))
    assert found["/work/0"].cost_usd == pytest.approx(6 * 190_000 * (3.75 - 0.3) / 1e6, rel=0.001)
    assert found["/work/8"].seconds == 12 * 101


def test_the_commands_that_waited_longest_for_approval_are_named_unless_anonymized(sessions, cli):
    def story(builder):
        for command, seconds in [("ls", 60), ("git status", 200), ("pwd", 30), ("cat a", 100)]:
            waits("Bash", seconds, command=command)(builder)

    sessions(3, story)
    assert fixes()[0].change.startswith("The most time went to `git`, `cat` and `ls`. Allow")
    [shared] = cli.json("report", "--anonymize")["fixes"]["fixes"]
    assert shared["change"].startswith("See which commands these are. Allow")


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
