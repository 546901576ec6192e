"""Friction, its trend, and the fixes that come of it."""

import runpy
from datetime import timedelta
from itertools import count
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

import agent_debrief
from agent_debrief.demo.builder import START
from tests.builders.claude_code import ClaudeCodeBuilder
from tests.builders.codex import CodexBuilder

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
    "i": lambda agent: (agent.edit("CLAUDE.md", "a", "Run `pnpm` through corepack."), agent.shell("pnpm build")),
    "u": lambda agent: (agent.edit("CLAUDE.md", "a", "Write `tests` first."), agent.shell("pnpm build")),
    "e": lambda agent: agent.shell("ruff check", "a.py:1:1: E402 Module level import not at top", 1),
    "f": lambda agent: agent.shell("ruff check", "a.py:1:1: F401 `os` imported but unused", 1),
    "g": lambda agent: agent.shell("ruff check", "a.py:1:1: F841 Local variable is never used", 1),
    "p": lambda agent: agent.shell("git push", " ! [rejected]  main -> main (fetch first)", 1),
    "l": lambda agent: agent.shell("ls"),
    ".": lambda agent: agent.shell("pnpm build"),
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
    days("..p.pp.p")
    [fix] = cli.json("fixes")["fixes"]
    assert (fix["repository"], fix["cause"], fix["subject"]) == ("/work/shop", "git_state", "diverged")
    assert fix["evidence"] == "In 4 of 4 sessions since 18 March 2026, last on 23 March 2026."
    assert fix["cost_usd"] == pytest.approx(4 * agent_debrief.view("requests")["list_price_usd"][0])
    line = "Run `git pull --rebase` before you push."
    assert fix["remedy"] == {"kind": "instruction", "file": "/work/shop/CLAUDE.md", "text": line}
    assert (fix["seconds"], fix["cure"], fix["saving_usd"], len(fix["examples"])) == (8, None, None, 3)
    newest = fix["examples"][0]
    command = f"debrief show {newest['session_id'][:8]}"
    assert all(part in cli("fixes").stdout for part in (fix["evidence"][1:], fix["change"], command, fix["id"]))
    assert "git push" in cli("show", newest["short_id"], "--at", newest["line_number"]).stdout
    assert cli("fixes", "--id", fix["id"]).stdout.count("debrief show") == 4


def test_what_has_no_known_change_is_an_observation_without_advice(days, cli):
    days("xxx")
    found = cli.json("fixes")
    assert (found["fixes"], [(each["subject"], each["change"]) for each in found["observations"]]) == (
        [],
        [("pnpm", None)],
    )


def test_a_trouble_stands_once_with_the_other_repositories_under_it(days, cli):
    days("pppp")
    days("ppp", cwd="/work/blog")
    [fix] = cli.json("fixes")["fixes"]
    [own] = cli.json("fixes", "--repository", "blog")["fixes"]
    assert fix["also_in"] == [{"repository": "/work/blog", "sessions": 3, "id": own["id"]}]


def test_ordinary_work_and_one_off_mistakes_are_no_fixes(days, cli):
    days("ttttxx")
    days("x", cwd="/work/billing")
    assert "Nothing to fix in 7 sessions" in cli("fixes").stdout
    assert agent_debrief.view("friction").select("repository", "subject", "sessions").rows() == [
        ("/work/shop", "pnpm", 2),
        ("/work/billing", "pnpm", 1),
    ]


def test_calls_that_a_hook_keeps_refusing_are_listed(days, cli):
    days("hhh")
    assert [(fix["cause"], fix["subject"]) for fix in cli.json("fixes")["observations"]] == [("refused", "git")]


def test_the_clients_own_guard_against_sleep_is_no_rule_against_the_next_program(days, cli):
    days("sss")
    [fix] = cli.json("fixes")["fixes"]
    assert (fix["subject"], "permission" in fix["change"], "gh" in fix["title"]) == ("sleep", False, False)


@pytest.mark.parametrize(("story", "said"), [("www", "keeps ending with an error status"), ("bbb", "keeps breaking")])
def test_a_hook_is_said_to_break_only_if_it_did(days, cli, story, said):
    days(story)
    [fix] = cli.json("fixes")["observations"]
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
        ("x.xxx.xx" + "l" * 30, "ongoing"),
        ("x.xxx.xx" + "." * 3, "ongoing"),
        ("x......x......x" + "." * 10, "ongoing"),
        ("xx" + "." * 30, "ongoing"),
        ("." * 30 + "x.xx", "new"),
        ("xx.x", "ongoing"),
    ],
    ids=[
        "cured",
        "not tried since",
        "too few since",
        "too rare to tell",
        "never recurred",
        "new",
        "there from the start",
    ],
)
def test_the_trend(days, query, story, trend):
    days(story)
    assert query("SELECT trend FROM friction") == [(trend,)]


def test_sessions_that_could_not_have_met_it_do_not_mend_it(days, cli):
    days("xxxxxx", kind=CodexBuilder)
    days("." * 12, first_day=6)
    days("." * 12, first_day=6, cwd="/work/billing", kind=CodexBuilder)
    [fix] = cli.json("fixes")["observations"]
    assert fix["evidence"].startswith("In 6 of 6 codex sessions since")


@pytest.mark.parametrize(
    ("edit", "said"), [("i", " An agent named it in the instructions on 24 March 2026."), ("u", "")]
)
def test_a_fix_whose_friction_has_gone_is_mended(days, cli, edit, said):
    days("x.xxx.xx" + edit + "." * 11)
    found = cli.json("fixes")
    counts = "In 6 of 8 sessions from 16 March 2026 to 23 March 2026, and in none of the 12 since."
    assert (found["fixes"], [fix["evidence"] for fix in found["mended"]]) == ([], [counts + said])


def test_friction_of_a_single_day_is_not_called_gone(days, cli):
    days("x" * 8 + "." * 99, apart=timedelta(hours=1))
    found = cli.json("fixes")
    assert (found["mended"], found["observations"][0]["evidence"].endswith("none of the 99 after.")) == ([], True)


def test_one_cause_does_not_crowd_out_the_others(days, cli):
    days("efg" * 4 + "efgp" + "efp" + "ep")
    assert subjects(cli.json("fixes")["fixes"]) == ["E402", "diverged", "F401", "F841"]
    shown = cli.json("fixes", "--limit", 1)
    assert (subjects(shown["fixes"]), shown["fixes_left_out"]) == (["E402"], 3)


def test_a_repository_that_has_been_idle_for_months_does_not_lead(days, cli):
    days("e" * 15, cwd="/work/idle")
    days("p.pp", first_day=130)
    assert subjects(cli.json("fixes")["fixes"]) == ["diverged", "E402"]
    assert subjects(cli.json("fixes", "--repository", "idle")["fixes"]) == ["E402"]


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


def test_the_demo_has_a_confirmed_fix_and_others_that_apply_within_its_own_folder(cli, store, home):
    found = cli.json("fixes", "--demo")
    assert [(each["subject"], each["verdict"]) for each in found["applied"]] == [("python", "worked")]
    assert (found["fixes"][0]["cure"]["add"], bool(found["observations"])) == (["type-check"], True)
    folder = Path(found["fixes"][0]["remedy"]["file"]).parents[1]
    cli("apply", *(fix["id"] for fix in found["fixes"]), "--yes", "--store", folder / "store", "--no-ingest")
    assert "type-check" in (folder / "storefront" / "AGENTS.md").read_text()
    assert (store.exists(), list(home.iterdir())) == (False, [])


def test_steady_trouble_is_seldom_said_to_have_stopped_and_a_drop_is_confirmed():
    simulation = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "trends.py"))
    shares, work = simulation["shares"], simulation["Work"]
    steady = shares(150, work(a_day=4, stickiness=0.3), 0.3, 0.3)
    assert max(steady["gone"], steady["worked"]) <= 0.05
    dropped = shares(100, work(a_day=4), 0.5, 0.05)
    assert (dropped["worked"] >= 0.8, dropped["no_effect"] <= 0.05) == (True, True)
