"""An edit was rejected because its file was not read first, or had changed since."""

from agent_debrief.pipeline.causes import Cause, ErrorPattern

_PATTERNS = (
    ErrorPattern(
        "edit_before_read",
        10,
        {
            r"(?:Error: )?File has not been read yet": "File has not been read yet. Read it first.",
            r"(?:Error: )?You must read (?:the )?file": "You must read the file /app/a.ts before overwriting it.",
        },
        subject="unread-file",
        title="Edits are rejected because the file was not read first",
        change="Add to CLAUDE.md or AGENTS.md: `Open a file with the read tool before you edit it; seeing it through "
        "cat, sed or grep does not count.`",
    ),
    ErrorPattern(
        "changed_since_read",
        20,
        {r"(?:Error: )?File .{0,300}?been (?:unexpectedly )?modified": "File has been modified since read."},
        subject="changed-file",
        title="Edits are rejected because the file changed after it was read",
        change="Find out what rewrites files between a read and an edit; if it is a formatting hook, move it to the "
        "end of the turn. Otherwise add to CLAUDE.md or AGENTS.md: `After a formatter, sed or git has changed a "
        "file, read it again before you edit it.`",
    ),
)

CAUSE = Cause(_PATTERNS)
