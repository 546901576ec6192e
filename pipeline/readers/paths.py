"""What a path tells: the project that a directory belongs to, and the kind of file that was changed."""

import posixpath
import re
from functools import lru_cache

_WORKTREE = re.compile(r"(?<=[^/])(?:/\.(?:claude|git)/worktrees|/\.worktrees|(?<!/\.git)[-._]worktrees)/.+")
# Codex keeps worktrees in its own folder; the path shows the repository's name, but not where it is.
_CODEX_WORKTREE = re.compile(r"(/\.codex/worktrees)/[^/]+(/[^/]+).*")

_SOURCE = (
    r"\.(?:pyi?|pyx|ipynb|[cm]?[jt]sx?|vue|svelte|astro|go|rs|java|kts?|scala|groovy|clj[sc]?|c|h|[ch]pp|cc|cxx|cu|mm?"
    r"|cs|fs|vb|swift|rb|erb|php|exs?|h?eex|erl|hs|mli?|lua|p[lm]|r|jl|dart|zig|nim|sol|sql|(?:ba|z)?sh|ps1|proto"
    r"|html?|s?css|less|tf)$"
)
_DOCS = r"(?:^|/)(?:docs?/|(?:readme|license|changelog|notes?)(?:\.txt)?$)"
_CONFIG = (
    r"\.(?:jsonc?|ya?ml|toml|ini|cfg|conf|xml|lock|mod|sum|gradle|properties|csproj|config\.[cm]?[jt]s)$"
    r"|(?:^|/)(?:\.[^/]+|dockerfile[^/]*|makefile|justfile|gemfile|requirements[^/]*\.txt)$"
)
_TEST = (
    r"(?:^|/)(?:tests?|__tests__|__snapshots__|spec|e2e|testdata|[^/]+\.tests)/"
    r"|(?:^|/)(?:test_[^/]+|conftest\.py|tests?\.\w+)$|[._](?:test|spec|e2e-spec)\.\w+$"
    r"|(?-i:[a-z](?:Tests?|Spec))\.(?:java|kt|scala|cs|php|swift)$"
)
_INSTRUCTIONS = re.compile(
    r"(?:^|/)(?:(?:CLAUDE(?:\.local)?|AGENTS(?:\.override)?|GEMINI|copilot-instructions)\.md"
    r"|\.claude/(?:settings(?:\.local)?\.json|rules/.+)|\.codex/config\.toml)$"
)
_WINDOWS = re.compile(r"[A-Za-z]:[\\/]|\\\\|//(?:[?.]/|wsl[.$])")
_DRIVE = r"(?:[a-z]:|(?:/mnt)?/[a-z])"
_TEMPORARY_FOLDER = re.compile(
    r"(?:/(?:tmp|var/tmp|dev/shm|var/folders(?:/[^/]+/[^/]+/T)?)"
    rf"|{_DRIVE}(?:/Users/[^/]+/AppData/Local|/Windows)?/Te?mp"
    r"|(?:\$\{?(?:env:)?|%)(?:TMPDIR|TE?MP|RUNNER_TEMP)(?::-[^}]*)?[}%]?)/",
    re.IGNORECASE,
)
# A runtime's own folder in the home folder, and the places for plans and memory in one that lies elsewhere.
_RUNTIME_FOLDER = re.compile(
    rf"(?:~|\$\{{?HOME\}}?|/root|{_DRIVE}?/(?:home|Users)/[^/]+)/"
    r"(?:(?:\.|\.config/)(?:claude|codex)/(?!worktrees/)|\.copilot/session-state/|\.gemini/tmp/"
    r"|\.local/share/opencode/plans/)"
)
_PLANS_OR_MEMORY = re.compile(
    r"/\.(?:claude|codex)[\w-]*/(?:plans|todos|memories)/|/projects/(?:[A-Za-z]-)?-[\w-]*/memory/[^/]+\.md$"
)
_NAMES_WORKTREE = re.compile(r"(?:\w+[-.])*(?:wt|worktrees?)\d*(?:[-_.]\w[\w.-]*)?")
# The first that fits.
_KINDS = [
    (kind, re.compile(pattern, re.IGNORECASE))
    for kind, pattern in [
        ("scratch", r"\.(?:log|out)$|(?:^|/)\.git/"),
        ("docs", r"\.(?:mdx?|rst|adoc)$"),
        ("test", _TEST),
        ("config", _CONFIG),
        ("source", _SOURCE),
        ("docs", _DOCS),
    ]
]


def portable(path: str) -> str:
    """Returns a path in one spelling, with forward slashes, however Windows wrote it."""
    if not _WINDOWS.match(path):
        return path
    path = re.sub(r"(?i)^//[?.]/(UNC/)?", lambda found: "//" if found[1] else "", path.replace("\\", "/"))
    if not path.startswith("//"):
        return path[:1].upper() + path[1:]
    host, slash, rest = path[2:].partition("/")
    return f"//{host.lower().replace('wsl$', 'wsl.localhost')}{slash}{rest}"


@lru_cache(maxsize=256)
def project_of(cwd: str) -> str:
    """Returns the project that a working directory belongs to. A worktree belongs to its repository."""
    path = portable(cwd[:4096])
    return _WORKTREE.sub("", _CODEX_WORKTREE.sub(r"\1\2", path)).rstrip("/") or "/"


@lru_cache(maxsize=4096)
def kind_of(path: str, cwd: str | None) -> str:
    """Returns source, test, config, docs, scratch or other. Folders above the project say nothing of a file."""
    if (place := _place(path, cwd)) is None:
        return "scratch"
    place = re.sub(r"^.*/\.(?:claude|codex)/worktrees/", "", place)
    return next((kind for kind, pattern in _KINDS if pattern.search(place)), "other")


def is_outside_scratch(path: str, cwd: str | None) -> bool:
    """Returns whether a file is a plan, a memory or a temporary file outside the project."""
    place = _place(path, cwd)
    return place is None or (_is_absolute(place) and kind_of(path, cwd) == "scratch")


def _place(path: str, cwd: str | None) -> str | None:
    """Returns a file's path within the project, its whole path if it lies elsewhere, or None in a scratch folder."""
    folder = _plain(cwd) if cwd else ""
    path = _plain(path)
    if folder and not _is_absolute(path):
        path = posixpath.normpath(posixpath.join(folder, path))
    scratch_folder = _TEMPORARY_FOLDER.match(path) or _RUNTIME_FOLDER.match(path)
    for root in (folder, project_of(folder)) if folder else ():
        root = root.rstrip("/") + "/"
        # An agent that starts in the home folder does not make the scratch folders below it a project.
        if _is_under(path, root) and len(root) >= (scratch_folder.end() if scratch_folder else 0):
            return path[len(root) :]
    if scratch_folder and scratch_folder.re is _TEMPORARY_FOLDER:
        top, _, rest = path[scratch_folder.end() :].partition("/")
        holds_project = _is_under(folder, f"{scratch_folder[0]}{top}/") and "/scratchpad/" not in path
        is_checkout = _NAMES_WORKTREE.fullmatch(top[:100]) or top == posixpath.basename(project_of(folder))
        return rest if rest and (holds_project or is_checkout) else None
    return None if scratch_folder or (_is_absolute(path) and _PLANS_OR_MEMORY.search(path)) else path


def _plain(path: str) -> str:
    # On macOS, /tmp and /var are links into /private.
    return re.sub(r"^/private(?=/(?:tmp|var)\b)", "", posixpath.normpath(portable(path[-4096:]).replace("\\", "/")))


def _is_absolute(path: str) -> bool:
    return path.startswith(("/", "~", "$", "%")) or path[1:3] == ":/"


def _is_under(path: str, root: str) -> bool:
    return path.lower().startswith(root.lower()) if root[1:2] == ":" else path.startswith(root)


@lru_cache(maxsize=256)
def is_instructions(path: str) -> bool:
    """Returns whether a file is one that a runtime reads as standing instructions or settings."""
    return bool(_INSTRUCTIONS.search(portable(path)))
