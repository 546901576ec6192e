"""An edit did not fit the file's text."""

from agent_debrief.pipeline.causes import Cause, ErrorPattern

_PATTERNS = (
    ErrorPattern(
        "edit_missed",
        30,
        {
            r"(?:Error: )?String to replace not found": "String to replace not found in file.",
            r"(?:Error: )?Found \d+ matches of the string": "Found 3 matches of the string to replace",
            r"(?:Error: )?No changes to make": "No changes to make: old_string and new_string are exactly the same.",
            r"(?:(?:apply_)?patch[\w ]*: )?Failed to find (?:expected lines|context .{0,300}) in <file>": (
                "apply_patch verification failed: Failed to find expected lines in /my app/«cart.py»:"
            ),
            r"[\w ]{1,40}: Error: Failed to find (?:expected lines|context .{0,300}) in <file>": (
                "Failed to apply patch: Error: Failed to find expected lines in /app/«cart.py»:"
            ),
            r"(?:Error: )?Failed to edit, (?:0 occ|could not find|expected)": "Failed to edit, 0 occurrences found",
            r"(?:Error: )?oldString (?:was )?not found": "oldString not found in content",
            r"(?:Error: )?Could not find oldString": "Could not find oldString in the file.",
            r"Could not find an exact match for": "Could not find an exact match for 'old_string' in '/app/a.py'.",
            r"Could not find (?:the exact text|edits\[\d+\]) in ": "Could not find edits[1] in a.py. It must match.",
            r"Found \d+ occurrences of (?:the text|edits)": "Found 2 occurrences of the text in a.py.",
            r"No changes made to ": "No changes made to a.py.",
            r"No match found$": "No match found",
            r"Found multiple matches for oldString": "Found multiple matches for oldString. Provide more context.",
            r"Multiple matches found$": "Multiple matches found",
            r"No replacement was performed": "No replacement was performed, old_str `a` did not appear verbatim",
            r"error: <file> patch does not apply": "error: my src/«cart.py»: patch does not apply",
            r"error: corrupt patch": "error: corrupt patch at line 9",
            r"Hunk #\d+ FAILED at": "Hunk #2 FAILED at 40.",
        },
        about="file",
    ),
)

CAUSE = Cause(_PATTERNS)
