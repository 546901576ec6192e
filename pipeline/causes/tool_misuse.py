"""One of the runtime's tools was called wrongly, or an unknown tool or skill was."""

from agent_debrief.pipeline.causes import Advice, Cause, ErrorPattern

_PATTERNS = (
    ErrorPattern(
        "unknown_skill",
        40,
        {
            r"(?:Error: )?Unknown (?:skill|slash command): /?<name>": "Unknown skill: «shop:release»",
            r"(?:Error: )?Skill <q><name><q> (?:was )?not found": 'Skill "«release»" not found.',
        },
        title="The agent calls a skill that does not exist, `{}`",
        cured_by=("rename",),
    ),
    ErrorPattern(
        "skill_not_callable",
        50,
        {r"Skill <name> cannot be used with": "Skill «deploy» cannot be used with Skill tool"},
        title="The agent calls the skill `{}`, which it may not call",
    ),
    ErrorPattern(
        "unknown_tool",
        60,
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
        cured_by=("rename",),
    ),
    ErrorPattern(
        "tool_not_loaded",
        70,
        {r".*Load the tool first": "InputValidationError: no schema was sent. Load the tool first."},
        subject="deferred-tool",
        title="Tools are called before their schemas are loaded",
        line="Load a deferred tool with the tool search before you first call it.",
        is_personal=True,
    ),
    ErrorPattern(
        "read_too_large",
        80,
        {r".* exceeds maximum allowed (?:tokens|size)": "File content (900KB) exceeds maximum allowed size (256KB)."},
        subject="large-file",
        title="Reads fail because the result is too large",
        line="Search a large file or a saved result first, and read it with an offset and a limit.",
        is_personal=True,
    ),
    ErrorPattern(
        "read_a_folder",
        90,
        {r"(?:Error: )?EISDIR: illegal operation": "EISDIR: illegal operation on a directory, read"},
        about="file",
        title="The agent takes the folder `{}` for a file",
        line="`{}` is a folder; list it before you read from it.",
    ),
    ErrorPattern(
        "agent_limit",
        100,
        {r".*agent thread limit reached": "spawn failed: agent thread limit reached (max 4)"},
        subject="agent-limit",
        title="Subagents cannot start because too many are open",
        line="Close each subagent once you have its result, before you start another.",
        is_personal=True,
    ),
    ErrorPattern(
        "bad_arguments",
        110,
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
        120,
        {
            r"(?:Error: )?Ref \w+ not found in the current page": "Error: Ref e7 not found in the current page",
            r"(?:Error: )?(?:The )?tool .{0,120} modal state": 'Error: Tool "click" does not handle the modal state.',
            r"(?:Shell|Task) \S+ is not running": "Task b1 is not running (status: completed)",
            r"No (?:shell|task) found with ID": "No task found with ID: b1",
            r"write_stdin failed": "write_stdin failed: stdin is closed for this session",
        },
        is_one_off=True,
    ),
)

CAUSE = Cause(_PATTERNS, advice=Advice("The agent calls `{}` wrongly"), cured_by=("parameter", "drop", "add"))
