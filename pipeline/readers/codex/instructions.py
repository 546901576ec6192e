"""Tells whether Codex cut a project's AGENTS.md, which it does silently."""

import re

LIMIT_BYTES = 32 * 1024
_SLACK_BYTES = 64  # For a character that was cut in two, and the blank lines between several files.
_WRAPPED = re.compile(
    r"^(?:# AGENTS\.md instructions[^\n]*\s*<(\w+)>|<(user_instructions)>)\n+(?P<text>.*)\n</(?:\1|\2)>",
    re.DOTALL | re.MULTILINE,
)


def was_cut(message: str) -> bool:
    """Returns whether a message holds a project's instructions that end right at the limit.

    Longer ones are whole: their owner has raised the limit.
    """
    if not (wrapped := _WRAPPED.search(message)):  # The message may have other parts too.
        return False
    # The person's own instructions come before the project's, and some versions list skills after them.
    project = wrapped["text"].rpartition("--- project-doc ---\n\n")[2]
    parts = (project, project.rpartition("\n\n## Skills\n")[0])
    return any(-4 <= len(part.encode(errors="replace")) - LIMIT_BYTES <= _SLACK_BYTES for part in parts)
