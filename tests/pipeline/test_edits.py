"""Edits keep every other byte, and can be taken back in any order."""

import json
import os
import stat
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_debrief import DebriefError
from agent_debrief.pipeline.changes.drafts import Drafts
from agent_debrief.pipeline.changes.edits import Line, Setting

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text('é"\\}, ', max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("xyz"), inner, max_size=2),
    max_leaves=5,
)


def drafts_of(name, text):
    drafts = Drafts()
    drafts.of(name).text = text
    return drafts


def made_and_undone(name, text, edits, order):
    """Returns the text with all edits, and after they were taken back."""
    drafts = drafts_of(name, text)
    made = [edit.make(drafts) for edit in edits]
    assert all(edit.is_made(drafts) for edit in made)
    between = drafts.of(name).text
    for index in order:
        made[index].undo(drafts)
    return between, drafts.of(name).text


@given(
    st.lists(st.sampled_from(["# Shop", "", "- Mine.", "Text  ", "\ufeff# A"]), max_size=4),
    st.sampled_from(["\n", "\r\n"]),
    st.permutations([0, 1]),
)
def test_lines_leave_the_text_as_it_was(lines, ending, order):
    name, text = "/none/CLAUDE.md", ending.join(lines)
    between, after = made_and_undone(name, text, [Line(name, "Use `a`."), Line(name, "Run `b`.")], order)
    assert (between.startswith(text.rstrip("\r\n")), after) == (True, text)
    assert "\r\n" not in text or between.count("\n") == between.count("\r\n")


@given(
    st.dictionaries(st.sampled_from(["model", "env", "x"]), VALUES, max_size=3),
    st.sampled_from([{}, {"indent": 2}, {"indent": "\t"}, {"separators": (",", ":")}]),
    st.sampled_from(["\n", "\r\n"]),
    st.permutations([0, 1, 2, 3]),
)
def test_settings_leave_json_as_it_was(data, style, ending, order):
    name, text = "/none/settings.json", json.dumps(data, ensure_ascii=False, **style).replace("\n", ending)
    edits = [
        Setting(name, ("permissions", "defaultMode"), "acceptEdits"),
        Setting(name, ("permissions", "allow"), "a", is_item=True),
        Setting(name, ("denied",), {"serverName": "db"}, is_item=True),
        Setting(name, ("window",), 233_000),
    ]
    between, after = made_and_undone(name, text, edits, order)
    added = {"permissions": {"defaultMode": "acceptEdits", "allow": ["a"]}, "denied": [{"serverName": "db"}]}
    assert (json.loads(between), after) == (data | added | {"window": 233_000}, text)


@pytest.mark.parametrize(
    "text",
    ["", "# Mine.\nmodel = 'a'  # b\n\n[tui]\nlimit = 1\n", "limit = 5  # Low.\r\n[tui]\r\n", "[tui]\nlimit = 200"],
)
def test_settings_leave_toml_and_its_comments_as_they_were(text):
    name = "/none/config.toml"
    between, after = made_and_undone(name, text, [Setting(name, ("limit",), 200)], [0])
    assert (tomllib.loads(between), after) == (tomllib.loads(text) | {"limit": 200}, text)


def test_an_edited_setting_is_not_taken_back():
    name = "/none/settings.json"
    made = Setting(name, ("window",), 5).make(drafts_of(name, "{}"))
    with pytest.raises(DebriefError, match="`window` was edited"):
        made.undo(drafts_of(name, '{"window": 6}'))


def write_line(path):
    Line(str(path), "New.").make(drafts := Drafts())
    return drafts


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_link_and_a_mode_stay(tmp_path, link):
    real, path = tmp_path / "AGENTS.md", tmp_path / "CLAUDE.md"
    real.write_text("- Mine.\n")
    real.chmod(0o664)
    link(real, path)
    write_line(path).write()
    assert (path.samefile(real), stat.S_IMODE(real.stat().st_mode), real.read_text()) == (
        True,
        0o664,
        "- Mine.\n- New.\n",
    )


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda path: path.write_text("Other."), "changed since it was read"),
        (lambda path: path.chmod(0o444), "read-only"),
    ],
)
def test_a_file_that_must_not_be_written_is_left_alone(tmp_path, spoil, reason):
    (path := tmp_path / "CLAUDE.md").write_text("Mine.")
    drafts = write_line(path)
    spoil(path)
    before = path.read_bytes()
    with pytest.raises(DebriefError, match=reason):
        drafts.write()
    assert path.read_bytes() == before


def test_another_encoding_and_a_link_to_a_script_are_refused(tmp_path):
    (tmp_path / "AGENTS.md").write_text("Mine.", encoding="utf-16")
    with pytest.raises(DebriefError, match="not saved as UTF-8"):
        write_line(tmp_path / "AGENTS.md")
    (tmp_path / "CLAUDE.md").symlink_to(tmp_path / ".bashrc")
    with pytest.raises(DebriefError, match="another kind of file"):
        write_line(tmp_path / "CLAUDE.md").write()
