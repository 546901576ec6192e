import json
import subprocess
import sys
from html import unescape
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from agent_debrief.demo.claude_code import ClaudeCodeBuilder
from agent_debrief.reports.render import markdown
from agent_debrief.reports.render.document import Paragraph, Table
from agent_debrief.reports.sessions import analysis

FILE = "<b>]]>&\x1b\ufffe|*x*"
PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


@pytest.fixture
def troubled(transcript):
    """A loop, and an edit after the last green run."""
    transcript.shell("pytest", "1 passed in 0.1s")
    transcript.edit()
    for _ in range(3):
        transcript.edit(FILE, fails=True)
    return transcript.save()


def outcomes(document):
    return {
        case.get("name"): [child.tag for child in case] for case in ElementTree.fromstring(document).iter("testcase")
    }


def test_junit_fails_on_problems_and_shows_notes(cli, troubled):
    document = cli("analyze", troubled, "--format", "junit").stdout_bytes
    assert {kind: tags for kind, tags in outcomes(document).items() if tags} == {
        "loop": ["failure"],
        "untested_edit": ["system-out"],
    }
    suites = ElementTree.fromstring(document)
    assert (suites.get("tests"), suites.get("failures"), suites[0].get("failures")) == ("9", "1", "1")
    assert "<b>]]>&\\x1b" in suites.find(".//failure").get("message")


def test_junit_fails_on_what_the_gate_does(cli, troubled):
    found = outcomes(cli("analyze", troubled, "--format", "junit", "--fail-on", "untested_edit", code=1).stdout_bytes)
    assert (found["loop"], found["untested_edit"]) == (["system-out"], ["failure"])


def test_an_unknown_ending_is_skipped_not_passed(cli, transcript):
    assert outcomes(cli("analyze", transcript.save(), "--format", "junit").stdout_bytes)["red_ending"] == ["skipped"]


def test_markdown_puts_the_worst_first_and_stays_small(cli, troubled, root, monkeypatch):
    monkeypatch.setattr(analysis, "_SESSIONS_SUMMED_UP", 1)
    later = ClaudeCodeBuilder(root, "later")
    later.wait(days=1)
    later.prompt()
    later.path.write_text(later.text() + "not JSON\n" * 25)
    page = PARSER.render(cli("analyze", root, "--format", "markdown", "--strict", code=1).stdout)
    assert "<h1>Debrief: 1 problem in 2 sessions</h1>" in page
    assert "&lt;b&gt;]]&gt;&amp;\\x1b\\ufffe|*x*" in page
    assert "1 more session" in page
    assert "Files or lines skipped" in page


def test_text_is_the_default_and_a_gate_names_real_kinds(cli, troubled):
    assert cli("analyze", troubled).stdout == cli("analyze", troubled, "--format", "text").stdout
    assert "not one of" in cli("analyze", troubled, "--fail-on", "loops", code=2).stderr


def test_json_has_two_spellings(cli, troubled):
    assert json.loads(cli("analyze", troubled, "--format", "json").stdout) == cli.json("analyze", troubled)
    assert "different things" in cli("analyze", troubled, "--json", "--format", "junit", code=2).stderr


def test_analyze_loads_neither_polars_nor_jinja(troubled):
    command = [sys.executable, "-X", "importtime", "-m", "agent_debrief", "analyze", troubled, "--format", "markdown"]
    imported = {
        line.split()[-1] for line in subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
    }
    assert "duckdb" in imported
    assert not imported & {"polars", "jinja2"}


@given(st.text("a1 _*`[]()<>&#!|~\\-+=.:/$", min_size=1).map(str.strip).filter(bool))
def test_any_text_is_rendered_as_itself(text):
    assert unescape(PARSER.render(markdown.render([Paragraph(text)]).decode())) == f"<p>{text}</p>\n"
    assert f">{text}</td>\n</tr>" in unescape(PARSER.render(markdown.render([Table(["name"], [[text]])]).decode()))


def test_github_makes_no_link_mention_or_emoji_of_it():
    escaped = markdown.render([Paragraph("https://a.example www.a.example @dana :tada: #1")]).decode()
    assert escaped.strip() == r"https\://a.example www\.a.example @&#8288;dana \:tada: \#1"


@pytest.mark.parametrize(
    ("budget", "code", "status", "tags"),
    [(9, 0, "passed", []), (0, 1, "failed", ["failure"]), (9, 2, "undecided", ["error"])],
)
def test_every_format_says_how_the_gate_ended(cli, transcript, budget, code, status, tags):
    transcript.reply()
    if status == "undecided":
        transcript.model = "house-model"
        transcript.reply()
    command = ["analyze", transcript.save(), "--max-cost", budget]
    assert cli.json(*command, code=code)["gate"]["status"] == status
    assert f"**Gate {status}" in cli(*command, "--format", "markdown", code=code).stdout
    [case] = ElementTree.fromstring(cli(*command, "--format", "junit", code=code).stdout_bytes)[-1]
    assert [child.tag for child in case] == tags


def test_a_kind_may_be_named_as_the_tables_print_it(cli, troubled):
    assert "untested_edit" in cli("analyze", troubled, "--fail-on", "untested edit", code=1).stderr
    assert cli.json("analyze", troubled)["gate"] is None
