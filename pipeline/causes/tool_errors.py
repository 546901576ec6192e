"""Patterns of the errors that a runtime gives for its own tools."""

from agent_debrief.pipeline.causes.error_pattern import ErrorPattern

TOOL_ERRORS = (
    ErrorPattern(
        "edit_before_read",
        "edit_stale",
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
        "edit_stale",
        {r"(?:Error: )?File .{0,300}?been (?:unexpectedly )?modified": "File has been modified since read."},
        subject="changed-file",
        title="Edits are rejected because the file changed after it was read",
        change="Find out what rewrites files between a read and an edit; if it is a formatting hook, move it to the "
        "end of the turn. Otherwise add to CLAUDE.md or AGENTS.md: `After a formatter, sed or git has changed a "
        "file, read it again before you edit it.`",
    ),
    ErrorPattern(
        "edit_missed",
        "edit_mismatch",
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
    ErrorPattern(
        "unknown_skill",
        "tool_misuse",
        {
            r"(?:Error: )?Unknown (?:skill|slash command): /?<name>": "Unknown skill: «shop:release»",
            r"(?:Error: )?Skill <q><name><q> (?:was )?not found": 'Skill "«release»" not found.',
        },
        title="The agent calls a skill that does not exist, `{}`",
        change="Search CLAUDE.md, AGENTS.md, your commands and your other skills for `{}`. Correct the name there, "
        "or install the skill.",
    ),
    ErrorPattern(
        "skill_not_callable",
        "tool_misuse",
        {r"Skill <name> cannot be used with": "Skill «deploy» cannot be used with Skill tool"},
        title="The agent calls the skill `{}`, which it may not call",
        change="Remove `disable-model-invocation` from the skill `{}`, or remove the instruction to call it.",
    ),
    ErrorPattern(
        "unknown_tool",
        "tool_misuse",
        {
            r"(?:Error: )?No such tool available: <name>": "Error: No such tool available: «mcp__db__query»",
            r"unsupported (?:custom tool )?call: <name>": "unsupported call: «browse»",
            r"(?:Error: )?Agent type <q><name><q> not found": "Agent type '«reviewer»' not found.",
            r".*unknown MCP server <q><name>": "resources/read failed: unknown MCP server '«docs»'",
            r"(?:Error: )?(?:Tool|Server) <q><name><q> not found": 'Tool "«search»" not found in registry.',
            r"Tool <q><name><q> does not exist": "Tool '«create»' does not exist.",
            r".*tried to call unavailable tool <q><name>": "Model tried to call unavailable tool '«browse»'.",
        },
        title="The agent calls `{}`, which is not available",
        change="Search your instructions, skills and agent definitions for `{}`. Remove the mention, or enable it "
        "for the agents that are told to use it.",
    ),
    ErrorPattern(
        "tool_not_loaded",
        "tool_misuse",
        {r".*Load the tool first": "InputValidationError: no schema was sent. Load the tool first."},
        subject="deferred-tool",
        title="Tools are called before their schemas are loaded",
        change="Add to CLAUDE.md or AGENTS.md: `Load a deferred tool with the tool search before you first call it.`",
    ),
    ErrorPattern(
        "read_too_large",
        "tool_misuse",
        {r".* exceeds maximum allowed (?:tokens|size)": "File content (900KB) exceeds maximum allowed size (256KB)."},
        subject="large-file",
        title="Reads fail because the result is too large",
        change="Add to CLAUDE.md or AGENTS.md: `Search large files, logs and saved tool results first, and read "
        "them with an offset and a limit.`",
    ),
    ErrorPattern(
        "read_a_folder",
        "tool_misuse",
        {r"(?:Error: )?EISDIR: illegal operation": "EISDIR: illegal operation on a directory, read"},
        about="file",
        title="The agent takes the folder `{}` for a file",
        change="Say in CLAUDE.md or AGENTS.md that `{}` is a folder, and name the file in it to start from.",
    ),
    ErrorPattern(
        "agent_limit",
        "tool_misuse",
        {r".*agent thread limit reached": "spawn failed: agent thread limit reached (max 4)"},
        subject="agent-limit",
        title="Subagents cannot start because too many are open",
        change="Add to AGENTS.md: `Close each subagent once you have its result, before you start another.`",
    ),
    ErrorPattern(
        "bad_arguments",
        "tool_misuse",
        {
            r"(?:Error: )?InputValidationError": "InputValidationError: The required parameter `path` is missing",
            r"failed to parse function arguments": "failed to parse function arguments: missing field `cmd`",
            r"The \S+ tool was called with invalid arguments": "The bash tool was called with invalid arguments: x",
            r"Validation failed for tool": 'Validation failed for tool "edit":',
            r"params must (?:have|be) ": "params must have required property 'file_path'",
            r".*MCP error -32602": "MCP error -32602: Invalid params",
            r".*Invalid arguments for tool": "Error: Invalid arguments for tool search",
            r"(?:Error: )?Input validation error": "Input validation error: 'id' is a required property",
            r".*validation errors? for \w+Arguments": "Error executing tool: 1 validation error for findArguments",
            r"(?:apply_)?patch.{0,30}: invalid (?:patch|hunk)": "patch verification failed: invalid hunk at line 3",
        },
        about="tool",
    ),
    ErrorPattern(
        "stale_handle",
        "tool_misuse",
        {
            r"(?:Error: )?Ref \w+ not found in the current page": "Error: Ref e7 not found in the current page",
            r"(?:Error: )?(?:The )?tool .{0,120} modal state": 'Error: Tool "click" does not handle the modal state.',
            r"(?:Shell|Task) \S+ is not running": "Task b1 is not running (status: completed)",
            r"No (?:shell|task) found with ID": "No task found with ID: b1",
            r"write_stdin failed": "write_stdin failed: stdin is closed for this session",
        },
        is_one_off=True,
    ),
    ErrorPattern(
        "outside_roots",
        "permission_denied",
        {r".* outside (?:the )?allowed (?:roots|directories)": "Access denied: /tmp/a is outside allowed directories"},
        about="tool",
        title="`{}` is given files outside the folders that it may use",
        change="Add that folder to the server's allowed roots, or add to CLAUDE.md or AGENTS.md: `Keep files for "
        "{} inside the project.`",
    ),
    ErrorPattern(
        "tool_found_no_file",
        "path_not_found",
        {
            r"(?:Error: )?(?:File|Path|Directory) does not exist(?:: <path>)?": "Path does not exist: /app/«lib». No",
            r"(?:Error: )?File not found: <path>": "File not found: /app/«cart.py»",
            r"(?:apply_)?patch.{0,30}: Failed to read (?:file to \w+ )?<path>": (
                "apply_patch verification failed: Failed to read file to update /app/«cart.py»: No such file"
            ),
        },
        about="file",
    ),
    ErrorPattern(
        "command_timeout",
        "timeout",
        {
            r"(?:\w+ error: )?Command timed out": "Command timed out after 2m 0s",
            r"\w+ tool terminated command after exceeding timeout": (
                "bash tool terminated command after exceeding timeout 1000 ms"
            ),
            r"Command was automatically cancelled because": "Command was automatically cancelled because it exceeded",
        },
        about="program",
        stops_tests=True,
        title="`{}` runs until it is timed out",
        change="Find out whether `{}` is slow, or waits for input or never ends. If it is slow, add to CLAUDE.md or "
        "AGENTS.md: `Run {} in the background, or with a longer timeout.` Otherwise name a form of it that ends.",
    ),
)
