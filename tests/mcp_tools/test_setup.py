"""Setting Debrief up in each client: Codex's hooks, the plugin, Windows, and what `doctor` says of it all."""

import json
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from agent_debrief import __version__
from agent_debrief.core import detached
from agent_debrief.mcp_tools.client_checks import PASSED_ON, examine_clients

PROJECT = Path(__file__).parents[2]
SERVER = {"command": "debrief", "args": ["mcp"]}
SPACED = "C:\\Users\\A User\\Scripts\\debrief.exe"


@pytest.fixture(autouse=True)
def _in_a_project_with_debrief_on_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))


def read(path):
    return json.loads(path.read_text())


def examined(runtime):
    """Returns the parts that are installed for a client, and the faults."""
    [setup] = [each for each in examine_clients() if each.runtime == runtime]
    return sorted(each.part for each in setup.installed), setup.faults


def test_codex_gets_both_halves_and_the_person_is_asked_to_trust_them(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "moved"))
    path = tmp_path / "moved" / "hooks.json"
    assert "until you trust them, once" in cli("hook", "install", "--runtime", "codex").stdout
    assert read(path)["hooks"].keys() == {"PreToolUse", "PostToolUse", "Stop", "SessionStart", "SessionEnd"}
    parts, [fault] = examined("codex")
    assert (parts, "until you trust them" in fault) == (["history", "loops", "review"], True)

    events = ("pre_tool_use", "post_tool_use", "stop", "session_start", "session_end")
    trust = [f"[hooks.state.'{path}:{event}:0:0']\ntrusted_hash = 'sha256:0'\n" for event in events]
    write(path.with_name("config.toml"), "".join(trust))
    assert examined("codex") == (["history", "loops", "review"], [])
    assert "no local settings" in cli("hook", "install", "--runtime", "codex", "--scope", "local", code=2).stderr
    cli("hook", "uninstall", "--runtime", "codex")
    assert read(path) == {}


def test_the_entry_for_codex_lacks_nothing_that_a_bare_or_older_one_lacks(cli, home, monkeypatch):
    config = home / ".codex" / "config.toml"
    write(config, '[mcp_servers.debrief]\ncommand = "debrief"\nargs = ["mcp"]\nrequired = true')
    parts, [required, withheld] = examined("codex")
    assert (parts, "remove `required`" in required, "not pass DEBRIEF_STORE" in withheld) == (["server"], True, True)

    config.unlink()
    cli("setup", "--yes")
    for name in PASSED_ON:
        monkeypatch.setenv(name, str(config.parent))
    [fault] = examined("codex")[1]
    assert "until you trust them" in fault


def files_in(folder):
    return {path: (path.read_bytes(), path.stat().st_mode) for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "files",
    [
        {},
        {
            ".claude/settings.json": '{\r\n\t"hooks": {"Stop": [{"hooks": []}]},\r\n\t"model":"opus"\r\n}',
            ".claude.json": '{"projects":{},"mcpServers":{}}',
            ".codex/config.toml": '# Mine.\nmodel = "gpt"  # fast\n\n[mcp_servers.db]\ncommand = "db"\n\n[tui]\na = 1',
            ".codex/hooks.json": '\ufeff{\n    "hooks": {}\n}\n',
        },
        {".codex/config.toml": 'mcp_servers = {db = {command = "db"}}\r\n'},
    ],
    ids=["no files", "files in their owner's style", "an inline table"],
)
def test_setup_can_be_repeated_and_undone_to_the_byte(cli, home, transcript, files):
    (home / ".codex").mkdir()
    transcript.reply()
    transcript.save()
    for name, text in files.items():
        (home / name).write_bytes(text.encode())
    before = files_in(home)
    assert "+++" in cli("setup", "--dry-run").stdout
    assert "no terminal" in cli("setup", code=2).stderr
    assert files_in(home) == before

    said = cli("setup", "--yes").stdout
    assert ("until you trust them" in said, "Nothing to fix in 1 session" in said) == (True, True)
    assert [examined(runtime)[0] for runtime in ("claude-code", "codex")] == [
        ["history", "loops", "review", "server"]
    ] * 2
    after = files_in(home)
    assert cli("setup", "--yes").stdout.count("set up already") == 2
    assert files_in(home) == after

    cli("setup", "--undo", "--yes")
    assert files_in(home) == before


def test_setup_takes_back_only_what_it_added(cli, home, root):
    cli("hook", "install", "--only", "review")
    cli("setup", "--yes")
    settings = home / ".claude" / "settings.json"
    write(settings, read(settings) | {"model": "opus"})
    assert "still started from" in cli("setup", "--undo", "--yes").stdout
    assert (read(settings)["model"], examined("claude-code")[0]) == ("opus", ["review"])


def test_setup_notices_the_plugin_in_either_client(cli, home):
    write(home / ".claude" / "settings.json", {"enabledPlugins": {"debrief@debrief": True}})
    write(home / ".codex" / "config.toml", '[plugins."debrief@debrief"]\nenabled = true')
    before = files_in(home)
    assert cli("setup", "--yes").stdout.count("through the plugin") == 2
    assert (files_in(home), examined("codex")) == (before, (["history", "loops", "review", "server"], []))


def test_setup_writes_nothing_if_one_file_cannot_be_parsed(cli, home, root):
    write(home / ".codex" / "config.toml", "model = ")
    before = files_in(home)
    assert "config.toml alone, since it cannot be parsed" in cli("setup", "--yes", code=2).stderr
    assert files_in(home) == before


def test_the_plugin_holds_the_server_and_the_hooks_that_install_writes(cli, tmp_path):
    [listed] = read(PROJECT / ".claude-plugin" / "marketplace.json")["plugins"]
    plugin = PROJECT / listed["source"]
    cli("hook", "install", "--scope", "project")
    cli("hook", "install", "--scope", "project", "--runtime", "codex")
    claude_code, codex = (read(tmp_path / name)["hooks"] for name in (".claude/settings.json", ".codex/hooks.json"))
    assert read(plugin / "hooks" / "hooks.json")["hooks"] == codex | claude_code
    assert (plugin / "LICENSE").read_text() == (PROJECT / "LICENSE").read_text()
    assert read(plugin / ".mcp.json") == {"mcpServers": {"debrief": SERVER}}
    assert read(plugin / ".claude-plugin" / "plugin.json")["name"] == listed["name"] == "debrief"


def test_the_plugin_has_the_packages_version():
    assert read(PROJECT / "plugin" / ".claude-plugin" / "plugin.json")["version"] == __version__


def test_doctor_says_what_is_installed_and_what_is_doubled(cli, home, tmp_path):
    assert "claude-code: nothing is installed" in cli("doctor").stdout
    write(home / ".claude" / "settings.json", {"enabledPlugins": {"debrief@debrief": True}})
    assert examined("claude-code") == (["history", "loops", "review", "server"], [])
    assert "runs the review link 2 times" in cli("hook", "install", "--only", "review").stderr
    write(home / ".claude.json", {"mcpServers": {"debrief": SERVER}})
    claude_code, codex = cli.json("doctor")["clients"]
    assert [fault.partition(", from")[0] for fault in claude_code["faults"]] == [
        "Claude Code runs the review link 2 times",
    ]
    assert codex == {"runtime": "codex", "installed": [], "faults": []}
    write(tmp_path / ".claude" / "settings.local.json", {"enabledPlugins": {"debrief@debrief": False}})
    assert examined("claude-code") == (["review", "server"], [])


def test_doctor_names_a_hook_that_points_nowhere_or_is_of_an_older_release(cli, home):
    group = [{"hooks": [{"type": "command", "command": "/gone/bin/debrief hook"}]}]
    write(home / ".claude" / "settings.json", {"hooks": {"PostToolUse": group, "PostToolUseFailure": group}})
    parts, [older, gone] = examined("claude-code")
    assert (parts, "lacks PostToolBatch" in older, "debrief, which is not there" in gone) == (["loops"], True, True)
    cli("hook", "install")
    assert examined("claude-code") == (["history", "loops", "review"], [])


@pytest.mark.parametrize(
    ("content", "faults"),
    [("{", 1), ("[]", 0), ({"hooks": {"Stop": [3, {"hooks": [{"command": "'"}, None]}]}, "enabledPlugins": 1}, 0)],
)
def test_odd_settings_do_not_stop_doctor(home, content, faults):
    write(home / ".claude" / "settings.json", content)
    parts, found = examined("claude-code")
    assert (parts, len(found)) == ([], faults)


@pytest.mark.parametrize(
    ("runtime", "program", "handler"),
    [
        ("claude-code", "C:\\py\\debrief.exe", {"command": "C:/py/debrief.exe hook"}),
        ("claude-code", SPACED, {"command": "C:/Users/A User/Scripts/debrief.exe", "args": ["hook"]}),
        ("codex", SPACED, {"command": f'cmd /c call "{SPACED}" hook'}),
    ],
)
def test_on_windows_no_command_opens_with_a_quoted_path(cli, home, monkeypatch, runtime, program, handler):
    monkeypatch.setattr(platform, "system", lambda: "Windows")
    monkeypatch.setattr(shutil, "which", lambda *_, **__: program)
    for _ in range(2):
        cli("hook", "install", "--runtime", runtime)
    [path] = home.glob(".c*/*.json")
    assert read(path)["hooks"]["Stop"] == [{"hooks": [{"type": "command", **handler, "timeout": 30}]}]
    assert examined(runtime)[0] == ["history", "loops", "review"]
    cli("hook", "uninstall", "--runtime", runtime)
    assert read(path) == {}


def test_on_windows_the_daemon_opens_no_console_also_in_a_job_that_it_cannot_leave(store, monkeypatch):
    no_window, no_console, leaves_job, tried = 0x08000000, 0x00000008, 0x01000000, []

    def start(*_, creationflags, **__):
        tried.append(creationflags & (no_window | no_console | leaves_job))
        if creationflags & leaves_job:
            raise PermissionError

    monkeypatch.setattr(platform, "system", lambda: "Windows")
    monkeypatch.setattr(subprocess, "Popen", start)
    detached.start("module", store)
    assert tried == [no_window | leaves_job, no_window]
