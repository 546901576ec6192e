"""Puts right what reading rules 1 and 2 stored, also where the transcript is gone.

Only the rows are left to vouch for a name, so some are dropped that reading the transcript again would keep.
"""

import re
from collections import defaultdict
from collections.abc import Set

import pyarrow as pa

from agent_debrief.pipeline.batches import to_rows, to_table, with_text_changed
from agent_debrief.pipeline.diagnosis.table import BY_NAME
from agent_debrief.pipeline.readers.paths import portable
from agent_debrief.pipeline.readers.remotes import is_repository_path
from agent_debrief.pipeline.schema import Call
from agent_debrief.pipeline.sharing import Share
from agent_debrief.pipeline.shell import vouching
from agent_debrief.pipeline.shell.around_runners import TASK_RUNNERS
from agent_debrief.pipeline.shell.classify import classify
from agent_debrief.pipeline.shell.redaction import redact
from agent_debrief.pipeline.shell.vocabulary import FILE_PROGRAMS, PROGRAMS, is_known

_INSTALLERS = {"pip", "pip3", "pipx", "uv", "poetry", "npm", "pnpm", "yarn", "bun", "cargo", "go", "gem"}
_PSEUDONYM = re.compile(r"name-[0-9a-f]{16}")


def corrected(name: str, table: pa.Table, old_ids: Set[str]) -> pa.Table:
    """Returns a table with the rows of these transcripts put right. Doing so again changes nothing."""
    if name == "transcripts":
        return with_text_changed(name, table, Share.REPOSITORY, lambda each: each if is_repository_path(each) else None)
    if name != "calls" or old_ids.isdisjoint(owners := table["transcript_id"].to_pylist()):
        return table
    calls, by_owner = to_rows(name, table), defaultdict[str, list[Call]](list)
    for owner, call in zip(owners, calls, strict=True):
        by_owner[owner].append(call)
    for owner in by_owner.keys() & old_ids:
        _correct_calls(by_owner[owner])
    return to_table(name, calls, owners)


def _correct_calls(calls: list[Call]) -> None:
    paths = [portable(call.target) for call in calls if call.category == "edit" and call.target]
    files, words = vouching.Files(lambda: paths), defaultdict[str, set[str]](set)
    for call in calls:
        has_run = call.status in ("ok", "failed") and call.cause != "command_not_found"
        if call.category == "shell" and not (has_run or call.target in PROGRAMS):
            call.target = None
        if not _may_keep_subject(call, files):
            call.subject = call.printed_subject = None
        if call.command:
            command = classify(call.command, ())
            words[call.command] |= vouching.selectors(command)
            words[call.command] |= vouching.confirmed_words(command, "", int(call.status != "ok")) if has_run else set()
        if call.cause == "path_not_found" and call.subject == "MEMORY.md":
            call.cause, call.sign, call.subject = "no_match", None, None
        elif call.cause == "no_match" and call.category == "shell":
            call.status = "ok"
        # Installs and formatters name no file, so these kinds mean that the command named one.
        if call.category == "shell" and re.search("source|test", call.changed or ""):
            call.lacks_lines = not (call.lines_added or call.lines_removed) or None
    redacted = {text: redact(text, words[text], files) for text in words}
    for call in calls:
        call.command = call.command and redacted[call.command]


def _may_keep_subject(call: Call, files: vouching.Files) -> bool:
    name, error = call.subject or call.printed_subject, BY_NAME.get(call.sign or "")
    if not name or is_known(name) or _PSEUDONYM.fullmatch(name) or name in (call.tool, call.target) or name in files:
        return True
    # An installer may have been given a variable, and then repeated its value.
    is_install = call.target in _INSTALLERS and call.test_outcome is None
    is_from_installer = is_install and call.subject is None and call.cause == "missing_dependency"
    if error and (name == error.subject or (error.has_fixed_shape and not is_from_installer)):
        return True
    if call.subject is None or call.category != "shell":  # Only the error held it, or the agent gave it to a tool.
        return call.subject is not None
    is_file = call.cause == "path_not_found" and call.target in {*FILE_PROGRAMS, "git", "grep", "rg", "sed"}
    is_task = call.sign == "no_task" and call.target in TASK_RUNNERS
    return is_file or is_task or (error is not None and error.about == "host" and "." in name)
