import json
import shlex
import shutil
import stat
import subprocess
import sys

import pytest

THEIRS = {
    "model": "opus",
    "env": {"GREETING": "grüß \ud83d"},
    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "make lint && debrief hook"}, {"type": "prompt"}]}]},
}


@pytest.fixture
def path(home):
    (home / ".claude").mkdir()
    return home / ".claude" / "settings.json"


def commands(path):
    hooks = json.loads(path.read_text()).get("hooks", {})
    return {
        event: [each.get("command") for group in groups for each in group["hooks"]] for event, groups in hooks.items()
    }


def test_install_and_uninstall_keep_everything_else(cli, path, tmp_path):
    real = tmp_path / "dotfiles.json"
    original = json.dumps(THEIRS, indent=4, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"
    real.write_bytes(original)
    real.chmod(0o664)
    path.symlink_to(real)
    cli("hook", "install")
    installed = real.read_bytes()
    assert {event: len(each) for event, each in commands(path).items()} == {
        "Stop": 3,
        "PostToolUse": 1,
        "PostToolUseFailure": 1,
        "PostToolBatch": 1,
        "SessionStart": 1,
        "SessionEnd": 1,
    }
    assert "already has" in cli("hook", "install").stdout
    assert real.read_bytes() == installed
    cli("hook", "uninstall")
    assert real.read_bytes() == original
    assert (path.is_symlink(), stat.S_IMODE(real.stat().st_mode)) == (True, 0o664)


def test_either_half_goes_alone(cli, path):
    assert "Nothing to remove" in cli("hook", "uninstall").stdout
    assert not path.exists()
    cli("hook", "install", "--only", "review")
    assert commands(path).keys() == {"Stop"}
    cli("hook", "install", "--only", "loops")
    cli("hook", "uninstall", "--only", "review")
    assert commands(path).keys() == {"PostToolUse", "PostToolUseFailure", "PostToolBatch"}
    cli("hook", "uninstall")
    assert json.loads(path.read_text()) == {}


def test_an_earlier_install_is_updated_in_place(cli, path, tmp_path):
    earlier = ["'/old place/debrief' hook --store=/x", "python3 -m agent_debrief hook", "debrief hook install"]
    path.write_text(json.dumps({"hooks": {"Stop": [{"hooks": [{"command": each, "timeout": 5} for each in earlier]}]}}))
    cli("hook", "install", "--only", "review", "--store", tmp_path / "my store")
    [ours, theirs] = json.loads(path.read_text())["hooks"]["Stop"][0]["hooks"]
    assert (shlex.split(ours["command"])[-3:], ours["timeout"]) == (["hook", "--store", str(tmp_path / "my store")], 5)
    assert theirs["command"] == "debrief hook install"


@pytest.mark.parametrize("has_script", [True, False])
def test_the_installed_command_runs_without_a_path(cli, path, monkeypatch, has_script):
    if not has_script:
        monkeypatch.setattr(shutil, "which", lambda *_, **__: None)
    cli("hook", "install")
    cli("hook", "install")
    [command] = commands(path)["Stop"]
    done = subprocess.run(command, shell=True, input=b"{}", capture_output=True, env={"PATH": ""}, check=True)
    assert done.stderr.startswith(b"debrief hook: the event was not handled")


def test_each_scope_has_its_file(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "config"))
    monkeypatch.setattr(shutil, "which", lambda *_, **__: "/opt/bin/debrief")
    for scope in ("user", "project", "local"):
        cli("hook", "install", "--scope", scope)
    files = ["config/settings.json", ".claude/settings.json", ".claude/settings.local.json"]
    expected = ["/opt/bin/debrief hook", "debrief hook", "/opt/bin/debrief hook"]
    assert [commands(tmp_path / file)["Stop"][0] for file in files] == expected


@pytest.mark.parametrize("content", [b"{ // comment\n}", b"[]", b'{"hooks": []}', b'{"hooks": {"Stop": {}}}', b"\xff"])
def test_a_file_that_cannot_be_parsed_is_left_alone(cli, path, content):
    path.write_bytes(content)
    for command in ("install", "uninstall"):
        assert f"Left {path} alone" in cli("hook", command, code=2).stderr
    assert path.read_bytes() == content


def test_a_misplaced_option_is_not_taken_for_an_event(path):
    command = [sys.executable, "-m", "agent_debrief", "hook", "--store", "x", "install"]
    done = subprocess.run(command, input=b"", capture_output=True)
    assert (done.returncode, b"goes after `install`" in done.stderr, path.exists()) == (2, True, False)
