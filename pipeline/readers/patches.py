"""The files and lines of a patch for `apply_patch`, the tool that every runtime gives to OpenAI's models."""

import re

from agent_debrief.pipeline.readers.edits import MAX_PATH, Change, count_marked

_FILE = re.compile(r"(?m)^\*\*\* (Add|Update|Delete) File: ([^\r\n]*)")
_NAMED_FILE = re.compile(
    r"Failed to (?:find expected lines in|find context '.*' in|read file to \w+|(?:write|delete) file|read"
    r"|create parent directories for|remove original) (.+?)(?:: .*|:)?$"
)


def file_named_in(error: str) -> str | None:
    """Returns the file at which a patch failed, if its error names one. Later lines only quote the patch."""
    match = _NAMED_FILE.search(error[:2000].strip().partition("\n")[0].rstrip())
    return match[1][:MAX_PATH] if match else None


def requested_changes(patch: str) -> list[Change]:
    """Returns the changes in the patch's own text, which does not show how long a deleted file was."""
    parts = _FILE.split(patch)[1:]
    return [
        Change(path, *count_marked(body.split("\n")), created=verb == "Add", lacks_lines=verb == "Delete")
        for verb, path, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    ]
