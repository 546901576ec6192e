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
        line="Read a file with the read tool before you edit or overwrite it.",
        is_personal=True,
    ),
    ErrorPattern(
        "changed_since_read",
        20,
        {r"(?:Error: )?File .{0,300}?been (?:unexpectedly )?modified": "File has been modified since read."},
        subject="changed-file",
        title="Edits are rejected because the file changed after it was read",
        line="If a file may have changed since you read it, read it again before you edit it.",
        is_personal=True,
    ),
)

CAUSE = Cause(_PATTERNS)
