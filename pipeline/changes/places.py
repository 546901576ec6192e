"""Where each runtime reads instructions and settings, and so where a remedy goes."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import reduce
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from agent_debrief.core.errors import DebriefError
from agent_debrief.core.remedy import Remedy
from agent_debrief.pipeline.changes.drafts import Draft, Drafts
from agent_debrief.pipeline.changes.edits import Edit, Line, Setting
from agent_debrief.pipeline.readers import copilot_cli, gemini_cli, pi
from agent_debrief.pipeline.readers.claude_code import config_folders
from agent_debrief.pipeline.readers.codex import codex_home

COMPACT_AT_TOKENS = 200_000
COMPACTS_SOONER = 33_000  # Claude Code compacts this many tokens before its setting.
_CLAUDE_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_CLAUDE_READS_AGENTS_FROM = (2, 1, 277)
_CODEX_READS_BYTES = 32 * 1024
# By what it is for and by runtime, each setting's key and value, where {} stands for the subject.
_SETTINGS: dict[str, dict[str, tuple[str, Any]]] = {
    "compact": {
        "claude-code": ("autoCompactWindow", COMPACT_AT_TOKENS + COMPACTS_SOONER),
        "codex": ("model_auto_compact_token_limit", COMPACT_AT_TOKENS),
    },
    "accept_edits": {"claude-code": ("permissions.defaultMode", "acceptEdits")},
    "read_whole_instructions": {"codex": ("project_doc_max_bytes", 4 * _CODEX_READS_BYTES)},
    "plugin_off": {"claude-code": ('enabledPlugins."{}"', False)},
    "server_off": {"claude-code": ("deniedMcpServers", "serverName")},
}


def root_of(folders: Sequence[str]) -> Path | None:
    """Returns the top of the repository in which these sessions worked. A folder that exists goes first."""
    places = [Path(each) for each in folders if os.path.isabs(each) and Path(each) != Path.home()]
    if not (folder := next(filter(os.path.isdir, places), None)):
        return next(iter(places), None)
    above = (each for each in (folder, *folder.parents) if not Path.home().is_relative_to(each))
    return next((each for each in above if os.path.exists(each / ".git")), folder)


def instruction(text: str, versions: Mapping[str, str | None], root: Path | None, is_personal: bool) -> Remedy | None:
    """Returns a line for the files that these runtimes read: the person's own, or else those of the repository."""
    files = [_own_file(runtime) if is_personal else None for runtime in versions]
    if root:
        shared = {runtime: _file_in(root, runtime, versions) for runtime in versions}
        files = [own or shared[runtime] for own, runtime in zip(files, versions, strict=True)]
    distinct = {os.path.realpath(file): file for file in files if file}
    return _together([Remedy("instruction", str(file), text) for file in distinct.values()])


def setting(purpose: str, subject: str | None, runtimes: Sequence[str], root: Path | None) -> Remedy | None:
    """Returns a setting for the person's own file of each runtime that has it. Codex has none for one project."""
    files = {"claude-code": root and root / ".claude" / "settings.local.json", "codex": codex_home() / "config.toml"}
    if purpose == "plugin_off":
        subject = _plugin_named(subject, root)
    # A connector's name is spelled otherwise in its tools.
    if purpose.endswith("_off") and (not subject or subject.startswith("claude_ai_")):
        return None
    found = []
    for runtime in filter(_SETTINGS[purpose].__contains__, runtimes):
        key, value = _SETTINGS[purpose][runtime]
        if (file := files[runtime]) and not _goes_further(purpose, _configured(root, runtime, *key.split(".")), value):
            value = [{value: subject}] if purpose == "server_off" else value
            found.append(Remedy("setting", str(file), key=key.format(subject), value=value))
    return _together(found)


def edits_for(remedy: Remedy, root: Path | None, drafts: Drafts) -> list[Edit]:
    """Makes a remedy in the drafts, and returns its edits. What a file already has is left as its owner's."""
    edits = []
    for part in (remedy, *remedy.more):
        file = Path(part.file)
        if root and file.is_relative_to(root) and not root.is_dir():
            raise DebriefError(f"The folder {root} is missing, so nothing can be changed in it.")
        if part.text:
            edit: Edit = Line(part.file, part.text, _opening(file))
        else:
            key = tuple(quoted or bare for quoted, bare in re.findall(r'"([^"]*)"|([^."]+)', part.key or ""))
            is_item = isinstance(part.value, list)
            edit = Setting(part.file, key, part.value[0] if is_item else part.value, is_item)
        if not edit.is_made(drafts):
            edits.append(edit.make(drafts))
    return edits


def refuse_unread(remedy: Remedy, runtimes: Sequence[str], root: Path | None, drafts: Drafts) -> None:
    """Raises if Codex would cut its instructions off before the new line."""
    if "codex" in runtimes and root and remedy.text:
        draft, limit = drafts.of(_file_in(root, "codex", {})), _configured(root, "codex", "project_doc_max_bytes")
        if draft.is_changed and len((draft.text or "").encode()) > (most := limit or _CODEX_READS_BYTES):
            raise draft.refusal(f"Codex reads only its first {most:,} bytes: shorten it first")


def _goes_further(purpose: str, present: object, wanted: Any) -> bool:
    """Returns whether the person's own value does more than ours, which would then move it the wrong way."""
    if isinstance(present, int) and purpose in ("compact", "read_whole_instructions"):
        return bool(present < wanted if purpose == "compact" else present > wanted)
    return purpose == "accept_edits" and present in ("auto", "bypassPermissions")


def _plugin_named(name: str | None, root: Path | None) -> str | None:
    """Returns a plugin's key in the settings, which also names the marketplace that it came from."""
    for file in _settings_files(root, "claude-code"):
        with suppress(DebriefError, KeyError, TypeError):
            if key := next((key for key in Draft(file).data()["enabledPlugins"] if key.startswith(f"{name}@")), None):
                return str(key)
    return None


def _together(remedies: list[Remedy]) -> Remedy | None:
    return replace(remedies[0], more=tuple(remedies[1:])) if remedies else None


def _file_in(root: Path, runtime: str, versions: Mapping[str, str | None]) -> Path:
    if runtime == "claude-code":
        return _claude_file(root, versions[runtime], is_alone=len(versions) == 1)
    if runtime == "gemini-cli":
        named = _configured(root, runtime, "context", "fileName") or "GEMINI.md"
        names = [named] if isinstance(named, str) else named
    elif runtime == "codex":
        names = ["AGENTS.md", *(_configured(root, runtime, "project_doc_fallback_filenames") or ())]
        names = ["AGENTS.override.md"] if os.path.exists(root / "AGENTS.override.md") else names
    else:
        more = ["GEMINI.md", ".github/copilot-instructions.md"] if runtime == "copilot-cli" else []
        names = ["AGENTS.md", "CLAUDE.md", *more]
    # The names may come from the repository's own settings.
    files = [root / name for name in map(str, names) if name.endswith(".md") and not re.search(r"^[/\\]|\.\.|:", name)]
    return _first(*files or [root / "AGENTS.md"])


def _claude_file(root: Path, version: str | None, is_alone: bool) -> Path:
    """Claude Code reads AGENTS.md if its own file imports that; newer versions also if it has none."""
    own, shared = [root / name for name in _CLAUDE_FILES if os.path.exists(root / name)], root / "AGENTS.md"
    with suppress(DebriefError):
        if shared.exists() and any(re.search(r"(?m)^@(\.\.?/)?AGENTS\.md\s*$", Draft(each).text or "") for each in own):
            return shared
    is_new = tuple(map(int, re.findall(r"\d+", version or "")[:3])) >= _CLAUDE_READS_AGENTS_FROM
    if not own and is_new and (os.path.exists(shared) or not is_alone):
        return shared
    return _first(root / _CLAUDE_FILES[0], root / _CLAUDE_FILES[1])


def _own_file(runtime: str) -> Path | None:
    claude, codex = config_folders()[0] / "CLAUDE.md", codex_home() / "AGENTS.override.md"
    opencode = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "opencode" / "AGENTS.md"
    return {
        "claude-code": claude,
        "codex": codex if os.path.exists(codex) else codex.with_name("AGENTS.md"),
        "gemini-cli": gemini_cli.default_roots()[0].with_name("GEMINI.md"),
        "opencode": _first(opencode, claude),
        "copilot-cli": copilot_cli.default_roots()[0].with_name("copilot-instructions.md"),
        "pi": pi.default_roots()[0].with_name("AGENTS.md"),
    }.get(runtime)


def _opening(file: Path) -> str:
    """Returns what a new file must begin with, so that it hides no other from any runtime."""
    if file.name == "CLAUDE.md" and os.path.exists(file.with_name("AGENTS.md")):
        return "@AGENTS.md\n"
    return "Read CLAUDE.md too.\n" if file.name == "AGENTS.md" and os.path.exists(file.with_name("CLAUDE.md")) else ""


def _first(*files: Path) -> Path:
    return next(filter(os.path.exists, files), files[0])


def _configured(root: Path | None, runtime: str, *key: str) -> Any:
    """Returns one of a runtime's own settings: the project's, or else the person's."""
    for file in _settings_files(root, runtime):
        with suppress(DebriefError, KeyError, TypeError):
            return reduce(lambda value, name: value[name], key, Draft(file).data())
    return None


def _settings_files(root: Path | None, runtime: str) -> list[Path]:
    """Returns them in the order in which they win."""
    *shared, own = {
        "claude-code": (".claude/settings.local.json", ".claude/settings.json", config_folders()[0] / "settings.json"),
        "codex": (".codex/config.toml", codex_home() / "config.toml"),
        "gemini-cli": (".gemini/settings.json", gemini_cli.default_roots()[0].with_name("settings.json")),
    }[runtime]
    return [*(root / name for name in shared if root), Path(own)]
