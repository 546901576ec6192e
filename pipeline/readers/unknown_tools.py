"""Tells from its name whether a tool that no reader knows, such as an MCP server's, only looks."""

import re
from functools import lru_cache

from agent_debrief.pipeline.schema import Category

# Verbs of tools that change nothing. `query` is left out, since it may run any SQL.
_LOOKS = {
    *("get", "list", "search", "read", "find", "fetch", "describe", "show", "view", "lookup", "inspect", "grep"),
    *("retrieve", "peek", "watch", "wait", "poll"),
}
# What such tools return, in names without a verb: `browser_snapshot`, `git_status`.
_VIEWS = {
    *("snapshot", "screenshot", "status", "info", "logs", "log", "diff", "diagnostics", "messages", "requests"),
    *("history", "docs", "overview", "stats", "whoami"),
}
_ACTS = {
    *("create", "add", "insert", "write", "edit", "update", "upsert", "set", "put", "patch", "replace", "rename"),
    *("delete", "remove", "drop", "clear", "reset", "restore", "revert", "move", "copy", "merge", "push", "commit"),
    *("run", "exec", "execute", "evaluate", "apply", "build", "test", "deploy", "install", "start", "stop", "restart"),
    *("cancel", "kill", "send", "post", "reply", "submit", "publish", "upload", "save", "store", "append", "mark"),
    *("click", "type", "fill", "press", "navigate", "open", "close", "change", "modify", "toggle", "enable"),
    *("disable", "approve", "assign", "archive", "import", "sync", "trigger", "manage", "generate", "record"),
}
_JOINS = {"and", "or", "then"}
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


@lru_cache(maxsize=1024)
def category_of_unknown_tool(name: str) -> Category:
    """Returns `read` if the name says that the tool only looks, which keeps it out of loops; otherwise `other`.

    The first verb decides, since later ones are often nouns: `get_build_log` looks, and `create_list` does not.
    """
    # In `mcp__server__tool`, the server's name says nothing of the tool.
    words = [word.lower() for word in _WORD.findall(name[:200].rpartition("__")[2])]
    verbs = [word for word in words if word in _LOOKS or word in _ACTS]
    if not verbs:
        return "read" if words and words[-1] in _VIEWS else "other"
    deciding = verbs if _JOINS.intersection(words) else verbs[:1]  # As in `find_and_replace`.
    return "read" if _LOOKS.issuperset(deciding) else "other"
