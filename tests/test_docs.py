"""The manual is complete, current, and its examples run."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import click
import pytest

import agent_debrief
from agent_debrief.cli.app import debrief
from agent_debrief.core.settings import Settings, load_settings
from agent_debrief.queries import catalog

PROJECT = Path(__file__).parent.parent
PAGES = {
    path: path.read_text(encoding="utf-8")
    for pattern in ("*.md", "docs/**/*.md")
    for path in sorted(PROJECT.glob(pattern))
}
MANUAL = "\n".join(PAGES.values())
GENERATOR = runpy.run_path(str(PROJECT / "docs" / "generate.py"))


def blocks(language, text=MANUAL):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)


def commands_under(group, prefix="debrief"):
    for name in group.list_commands(click.Context(group)):
        command = group.get_command(click.Context(group), name)
        yield f"{prefix} {name}", command
        if isinstance(command, click.Group):
            yield from commands_under(command, f"{prefix} {name}")


COMMANDS = dict(commands_under(debrief))


def flags_of(command):
    options = [each for each in command.params if isinstance(each, click.Option) and not each.hidden]
    return {flag for option in options for flag in (*option.opts, *option.secondary_opts) if flag.startswith("--")}


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_flag_is_documented_and_has_an_example(name):
    assert name.removeprefix("debrief ") in MANUAL
    assert [flag for flag in flags_of(COMMANDS[name]) if not re.search(rf"{flag}(?![\w-])", MANUAL)] == []
    assert re.search(r"Examples?:\n.*debrief ", COMMANDS[name].help)


def test_every_example_uses_commands_and_flags_that_exist():
    shown = "\n".join([*blocks("sh"), *blocks("yaml"), *(command.help for command in COMMANDS.values())])
    examples = re.findall(r"(?m)^ *(debrief [a-z].*)$", shown)
    assert len(examples) > len(COMMANDS)
    for example in examples:
        words = shlex.split(example, comments=True)
        command = COMMANDS.get(" ".join(words[:3])) or COMMANDS[" ".join(words[:2])]
        assert {word for word in words if word.startswith("--")} <= flags_of(command), example


def test_show_tables_lists_the_views():
    assert agent_debrief.sql("SHOW TABLES")["name"].to_list() == sorted(catalog.view_names())


@pytest.mark.parametrize("name", GENERATOR["PAGES"])
def test_generated_pages_are_current(name):
    assert PAGES[PROJECT / "docs" / "reference" / name] == GENERATOR["PAGES"][name](), "Run python docs/generate.py"


def test_the_sql_and_python_examples_run(corpus, root, capsys):
    shutil.copytree(corpus, root / "corpus")
    page = PAGES[PROJECT / "docs" / "sql-and-python.md"]
    exec(blocks("python", page)[0], {})
    assert ".jsonl" in capsys.readouterr().out
    heights = {sql: agent_debrief.sql(sql).height for sql in blocks("sql")}
    assert all(heights[sql] for sql in blocks("sql", page))


def test_the_settings_example_is_valid_and_names_every_key(settings_file):
    [example] = blocks("toml", PAGES[PROJECT / "docs" / "commands.md"])
    settings_file(example)
    assert load_settings().prices["house-model"].output == 4
    assert [key for key in Settings.__struct_fields__ if key not in example] == []


def test_every_api_name_is_documented():
    assert [name for name in agent_debrief.__all__ if not re.search(rf"(?m)^\|.* `{name}\b", MANUAL)] == []


def anchors(page):
    """The anchors of a page's headings as GitHub makes them: lower case, no punctuation, and hyphens for spaces."""
    return [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", page)]


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    for page, text in PAGES.items():
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            path = (page.parent / target).resolve() if target else page
            assert path.exists(), (page.name, target)
            if anchor:
                assert anchor in anchors(PAGES[path]), (page.name, target)
        assert page.name == "README.md" or f"({page.relative_to(PROJECT).as_posix()})" in PAGES[PROJECT / "README.md"]
