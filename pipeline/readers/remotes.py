"""Which repository a session worked in: its git remote, as `host/owner/name`."""

import configparser
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from agent_debrief.pipeline.readers.paths import portable

# A URL, or scp's `user@host:path`. The user, the password and the port are left out.
_REMOTE = re.compile(
    r"(?:(?:https?|ssh|git|git\+ssh)://(?:[^/]*@)?(?P<host>[\w.-]+)(?::\d*)?/|(?:[\w.-]+@)?(?P<scp_host>[\w.-]{2,}):(?!//))"
    r"/*(?P<path>[\w.~%/-]{1,300}?)(?:\.git)?/*(?:[?#].*)?"
)


def remote_named(url: str) -> str | None:
    """Returns `host/owner/name` for a remote's address, or None if it is a local path or no address at all."""
    if not (found := _REMOTE.fullmatch(url.strip())) or not is_repository_path(found["path"]):
        return None
    # Some hosts take SSH under a name of its own.
    host = re.sub(r"^(?:www|ssh|altssh)\.(?=.*\.)", "", (found["host"] or found["scp_host"]).lower())
    return f"{host}/{found['path']}"


def is_repository_path(path: str) -> bool:
    """Returns whether a path can name a repository. A last part such as `.` or `.git` names none."""
    return bool(path.rpartition("/")[2].removesuffix(".git").strip("."))


def remote_of_folder(folder: str) -> str | None:
    """Returns the remote of the clone or worktree that holds this folder: `origin`, or else the first."""
    with suppress(OSError, ValueError, configparser.Error):
        if git := _git_folder(Path(folder)):
            config = configparser.ConfigParser(strict=False, allow_no_value=True, interpolation=None)
            # To configparser, an indented line would continue the one before it.
            config.read_file(map(str.strip, (git / "config").read_text("utf-8-sig", "replace").splitlines()))
            remotes = [name for name in config.sections() if name.startswith("remote ")]
            remotes.sort(key=lambda name: name != 'remote "origin"')
            urls = ((config[name].get("url") or "").strip('"') for name in remotes)
            return next(filter(None, map(remote_named, urls)), None)
    return None


def likeliest_remote(urls: Iterable[str], folder: str) -> str:
    """Returns the address whose repository is named like the folder or the nearest one above it, or else the first."""
    depths = {name: depth for depth, name in enumerate(portable(folder).lower().split("/"))}
    return max(urls, key=lambda url: depths.get(url.rpartition("/")[2].lower(), -1))


def _git_folder(folder: Path) -> Path | None:
    if not (folder.is_absolute() and folder.is_dir()):
        return None
    # A home folder that is itself a repository holds dotfiles, and not every project below it.
    above = (parent for parent in folder.parents if parent != Path.home())
    git = next((each / ".git" for each in (folder, *above) if (each / ".git").exists()), None)
    if git and git.is_file():  # A worktree or a submodule.
        git = git.parent / git.read_text("utf-8").removeprefix("gitdir:").strip()
        if (git / "commondir").is_file():
            git /= (git / "commondir").read_text("utf-8").strip()
    return git if git and (git / "config").is_file() else None
