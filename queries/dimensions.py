"""What sessions and spend can be grouped and filtered by. `cost`, `compare`, the filters and the reports read this."""

import os
from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from agent_debrief.core.errors import DebriefError
from agent_debrief.core.words import plain, short_names
from agent_debrief.pipeline.readers import PUBLIC_RUNTIMES
from agent_debrief.pipeline.sharing import Share

NO_MODEL = "(beyond the recorded requests)"  # As `derived/spend.sql` names what a rollup adds.


class Filter(NamedTuple):
    """Keeps the sessions that have a value in its dimension."""

    metavar: str
    help: str
    parse: Callable[[str], str] = str
    choices: tuple[str, ...] = ()
    test: str = (
        "ends_with('/' || r.{name}, '/' || {value})"  # SQL over a session `r`. By default, the last parts will do.
    )


class Dimension(NamedTuple):
    name: str
    # SQL over `r`: a session or a piece of its spend, with `happened_at`, `model` and the columns of its agent.
    expression: str
    share: Share
    # Groups in `time` or `version` order are each compared with the one before, others with all the rest.
    order: Literal["time", "version", "size"] = "size"
    is_compared: bool = True  # Whether `compare` and the reports offer it, beside `cost`.
    is_within_repositories: bool = False  # Whether its groups are compared only where they worked on the same code.
    is_optional: bool = False  # Whether a report leaves it out if all sessions are alike in it.
    filter: Filter | None = None

    def names(self, keys: Iterable[str | None], is_shortened: bool = True) -> dict[str | None, str]:
        """Returns what each of its values is called. Only paths can be shortened."""
        if is_shortened and self.share in (Share.PROJECT, Share.REPOSITORY):
            return short_names(keys)
        return {key: plain(key or "unknown") for key in keys}


def _project(text: str) -> str:
    """Returns a project's path, or the last folders of it. `.` and `~` are expanded."""
    from agent_debrief.pipeline.readers.paths import project_of

    if not text.strip():
        raise DebriefError("The project's name is empty.")
    return project_of(local_folder(text) or text)


def local_folder(text: str) -> str | None:
    """Returns the folder that a name such as `.` or `~/shop` stands for."""
    is_local = text in (".", "..") or text.startswith(("~", "./", "../"))
    return os.path.abspath(os.path.expanduser(text)) if is_local else None


def _repository(text: str) -> str:
    """Returns a repository's name, or its last parts. A remote's address, or a folder such as `.`, stands for one."""
    from agent_debrief.pipeline.readers.remotes import remote_named, remote_of_folder

    if not text.strip():
        raise DebriefError("The repository's name is empty.")
    return remote_named(text) or remote_of_folder(_project(text)) or _project(text)


_REPOSITORY = Filter("NAME", "Only this repository: host/owner/name, or its last parts.", _repository)
_PROJECT = Filter("PATH", "Only this project: its path, or its folder's name.", _project)
_RUNTIME = Filter("NAME", "Only this runtime, such as claude-code, codex or opencode.", choices=PUBLIC_RUNTIMES)
_BRANCH = Filter("NAME", "Only this git branch, by its whole name.", test="list_contains(r.branches, {value})")

DIMENSIONS = {
    dimension.name: dimension
    for dimension in (
        Dimension("day", "r.happened_at::DATE::VARCHAR", Share.PUBLIC, "time", is_compared=False),
        Dimension("week", "date_trunc('week', r.happened_at::DATE)::DATE::VARCHAR", Share.PUBLIC, "time"),
        Dimension("month", "strftime(r.happened_at::DATE, '%Y-%m')", Share.PUBLIC, "time", is_compared=False),
        Dimension("repository", "r.repository", Share.REPOSITORY, filter=_REPOSITORY),
        Dimension("project", "r.project", Share.PROJECT, filter=_PROJECT),
        Dimension("model", "r.model", Share.MODEL, is_within_repositories=True),
        Dimension("runtime", "r.runtime", Share.RUNTIME, is_within_repositories=True, filter=_RUNTIME),
        Dimension(
            "runtime_version",
            "r.runtime || ' ' || r.runtime_version",
            Share.VERSION,
            "version",
            is_within_repositories=True,
        ),
        Dimension("label", "r.label", Share.LABEL, is_optional=True),
        Dimension("branch", "r.branch", Share.NAME, is_compared=False, filter=_BRANCH),
        Dimension("kind", "r.kind", Share.PUBLIC, is_compared=False),
        Dimension("session", "r.session_id", Share.ID, is_compared=False),
    )
}
COMPARED = {name: each for name, each in DIMENSIONS.items() if each.is_compared}
FILTERS = {name: each.filter for name, each in DIMENSIONS.items() if each.filter}
