"""Friction, its trend, and the fixes that come of it."""

import runpy
from datetime import timedelta
from itertools import count
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import agent_debrief
from agent_debrief.demo.builder import START
from agent_debrief.demo.claude_code import ClaudeCodeBuilder
from agent_debrief.demo.codex import CodexBuilder

STEPS = {
    "x": lambda agent: agent.shell("pnpm build", "zsh: command not found: pnpm", 127),
    "j": lambda agent: agent.shell("jq . a.json", "zsh: command not found: jq", 127),
    "r": lambda agent: agent.shell("rg total", "zsh: command not found: rg", 127),
    "m": lambda agent: agent.shell("python seed.py", "ModuleNotFoundError: No module named 'yaml'", 1),
    "t": lambda agent: agent.shell("pytest", "1 failed in 1s", 1),
    "h": lambda agent: agent.refused("git push"),
    "s": lambda agent: agent.refused("sleep 60; gh run view", "<tool_use_error>Blocked: sleep 60 followed by: gh run"),
    "w": lambda agent: hook_ends(agent, 1, "Remember the changelog."),
    "b": lambda agent: hook_ends(agent, 127, "lint: command not found"),
    "i": lambda agent: agent.edit("CLAUDE.md"),
    ".": lambda agent: agent.shell("ls"),
}


def hook_ends(agent, exit_code, stderr):
    agent.shell("ls")
    run = {"hookEvent": "Stop", "toolUseID": "run-1", "command": "lint", "exitCode": exit_code, "stderr": stderr}
    agent.add("attachment", attachment={"type": "hook_non_blocking_error", **run})


@pytest.fixture
def days(root):
    """Writes a session a day, one for each letter of a story."""
    numbers = count()

    def write(story, *, cwd="/work/shop", first_day=0, kind=ClaudeCodeBuilder, apart=timedelta(days=1)):
        for day, letter in enumerate(story, first_day):
            builder = kind(root, str(next(numbers)), start=START + day * apart, cwd=cwd)
            builder.prompt()
            STEPS[letter](builder)
            builder.reply()
            builder.save()

    return write


def subjects(fixes):
    return [fix["subject"] for fix in fixes]


def test_a_fix_has_its_evidence_its_cost_a_change_and_sessions_to_open(days, cli):
    days("..x.xx.x")
    [fix] = cli.json("fixes")["fixes"]
    assert (fix["repository"], fix["cause"], fix["subject"]) == ("/work/shop", "command_not_found", "pnpm")
    assert fix["evidence"] == "In 4 of 6 sessions since 18 March 2026: 4 times, last on 23 March 2026."
    assert fix["cost_usd"] == pytest.approx(4 * agent_debrief.view("requests")["list_price_usd"][0])
    assert (fix["seconds"], "pnpm" in fix["change"], len(fix["examples"])) == (8, True, 3)
    newest = fix["examples"][0]
    with open(newest["path"]) as file:
        assert "pnpm build" in file.readlines()[newest["line_number"] - 1]
    assert all(
        part in cli("fixes").stdout
        for part in (fix["evidence"], fix["change"], f"debrief show {newest['session_id']} --at")
    )


def test_ordinary_work_and_one_off_mistakes_are_no_fixes(days, cli):
    days("ttttxx")
    days("x", cwd="/work/billing")
    assert "Nothing to fix in 7 sessions" in cli("fixes").stdout
    assert agent_debrief.view("friction").select("repository", "subject", "sessions").rows() == [
        ("/work/shop", "pnpm", 2),
        ("/work/billing", "pnpm", 1),
    ]


def test_calls_that_a_hook_keeps_refusing_are_a_fix(days, cli):
    days("hhh")
    assert [(fix["cause"], fix["subject"]) for fix in cli.json("fixes")["fixes"]] == [("refused", "git")]


def test_the_clients_own_guard_against_sleep_is_no_rule_against_the_next_program(days, cli):
    days("sss")
    [fix] = cli.json("fixes")["fixes"]
    assert (fix["subject"], "permission" in fix["change"], "gh" in fix["title"]) == ("sleep", False, False)


@pytest.mark.parametrize(("story", "said"), [("www", "keeps ending with an error status"), ("bbb", "keeps breaking")])
def test_a_hook_is_said_to_break_only_if_it_did(days, cli, story, said):
    days(story)
    [fix] = cli.json("fixes")["fixes"]
    assert said in fix["title"]


def test_a_forks_copy_does_not_make_friction_recur(transcript, query):
    STEPS["x"](transcript)
    forks = [transcript.fork(name) for name in "ab"]
    for fork in forks:
        fork.shell("ls")
    assert query("SELECT sessions, calls FROM friction", transcript, *forks) == [(1, 1)]


@pytest.mark.parametrize(
    ("story", "trend"),
    [
        ("x.xxx.xx" + "." * 10, "gone"),
        ("x.xxx.xx" + "." * 3, "ongoing"),
        ("x......x......x" + "." * 10, "ongoing"),
        ("xx" + "." * 30, "ongoing"),
        ("." * 30 + "x.xx", "new"),
        ("xx.x", "ongoing"),
    ],
    ids=["cured", "too few since", "too rare to tell", "never recurred", "new", "there from the start"],
)
def test_the_trend(days, query, story, trend):
    days(story)
    assert query("SELECT trend FROM friction") == [(trend,)]


def test_sessions_that_could_not_have_met_it_do_not_mend_it(days, cli):
    days("xxxxxx", kind=CodexBuilder)
    days("." * 12, first_day=6)
    days("." * 12, first_day=6, cwd="/work/billing", kind=CodexBuilder)
    [fix] = cli.json("fixes")["fixes"]
    assert fix["evidence"].startswith("In 6 of 6 codex sessions since")


@pytest.mark.parametrize(("edit", "said"), [("i", " An agent edited the instructions on 24 March 2026."), (".", "")])
def test_a_fix_whose_friction_has_gone_is_mended(days, cli, edit, said):
    days("x.xxx.xx" + edit + "." * 11)
    found = cli.json("fixes")
    counts = "In 6 of 8 sessions from 16 March 2026 to 23 March 2026, and in none of the 12 since."
    assert (found["fixes"], [fix["evidence"] for fix in found["mended"]]) == ([], [counts + said])


@pytest.mark.parametrize(("quiet", "doubt"), [(12, "so it may come back."), (99, "so it may have been one incident.")])
def test_friction_that_came_and_went_within_hours_is_mended_with_a_doubt(days, cli, quiet, doubt):
    days("xxxxx" + "." * quiet, apart=timedelta(hours=1))
    assert cli.json("fixes")["mended"][0]["evidence"].endswith(doubt)


def test_one_cause_does_not_crowd_out_the_others(days, cli):
    days("xjr" * 4 + "xjrm" + "xjm" + "xm")
    assert subjects(cli.json("fixes")["fixes"]) == ["pnpm", "yaml", "jq", "rg"]
    shown = cli.json("fixes", "--limit", 1)
    assert (subjects(shown["fixes"]), shown["fixes_left_out"]) == (["pnpm"], 3)


def test_a_repository_that_has_been_idle_for_months_does_not_lead(days, cli):
    days("x" * 15, cwd="/work/idle")
    days("m.mm", first_day=130)
    assert subjects(cli.json("fixes")["fixes"]) == ["yaml", "pnpm"]
    assert subjects(cli.json("fixes", "--repository", "idle")["fixes"]) == ["pnpm"]


def test_the_markdown_keeps_names_as_text_and_names_no_path(days, cli, root):
    days("xxx", cwd="/work/<b>[a](b)@team")
    markdown = cli("fixes", "--format", "markdown").stdout
    html = MarkdownIt().render(markdown)
    assert ("<code>pnpm</code>" in html, "<b>" in html, "<a " in html, str(root) in markdown) == (
        True,
        False,
        False,
        False,
    )


def test_without_commands_no_subject_from_output_stays(days, query, settings_file, root):
    days("xm")
    assert query("SELECT subject FROM friction ORDER BY 1") == [("pnpm",), ("yaml",)]
    for path in root.rglob("*.jsonl"):
        path.unlink()
    days("m", first_day=5)
    settings_file("keep_commands = false")
    assert query("SELECT subject, sessions FROM friction ORDER BY 1") == [("pnpm", 1), (None, 2)]


def test_compare_around_a_date_shows_that_the_friction_rate_fell(days, cli):
    days("x" * 15 + "." * 15)
    before, after = cli.json("compare", "--around", "2026-03-31")["groups"]
    assert [group["rates"]["friction_rate"]["numerator"] for group in (before, after)] == [15, 0]
    assert (after["sessions"], after["rates"]["friction_rate"]["difference"]["verdict"]) == (15, "better")
    assert "takes no --by" in cli("compare", "--around", "7d", "--by", "model", code=2).stderr
    assert "friction_rate" not in cli.json("report")["rates"]["overall"]["rates"]


def test_the_demo_has_a_fix_that_was_found_made_and_confirmed(cli, store):
    found = cli.json("fixes", "--demo")
    [mended] = found["mended"]
    assert (mended["subject"], mended["instructions_edited_at"] is not None) == ("python", True)
    assert {"new", "ongoing"} == {fix["trend"] for fix in found["fixes"]}
    assert not store.exists()


def test_steady_friction_is_seldom_called_gone_and_a_cure_is_found():
    share_gone = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "trends.py"))["share_gone"]
    assert share_gone(300, 0.3, before=40) <= 0.05
    assert share_gone(100, 0.5, before=30, cured=20) >= 0.95
