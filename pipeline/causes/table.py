"""All error patterns. Where an output shows several, the earliest wins, so a reason comes before its effects."""

from agent_debrief.pipeline.causes.check_errors import BUILD_ERRORS, LINT_ERRORS
from agent_debrief.pipeline.causes.environment_errors import ACCESS_ERRORS, FILE_ERRORS, MISSING_ERRORS, SANDBOX_ERRORS
from agent_debrief.pipeline.causes.error_pattern import ErrorPattern
from agent_debrief.pipeline.causes.git_errors import GIT_ERRORS
from agent_debrief.pipeline.causes.tool_errors import TOOL_ERRORS
from agent_debrief.pipeline.causes.usage_errors import SHELL_ERRORS, USAGE_ERRORS, USAGE_SHOWN

_LAST_RESORTS = (
    ErrorPattern(
        "timed_out",
        "timeout",
        {
            r".*\btimed out": "Error: the request timed out",
            r".*\btimeout (?:of )?\d+\w* exceeded": "TimeoutError: Timeout 3000ms exceeded.",
            r".*deadline exceeded": "error: context deadline exceeded",
        },
        about="program",
        is_one_off=True,
    ),
    ErrorPattern(
        "git_hook",
        "other",
        {r"husky - \S+ (?:script failed|hook exited)": "husky - pre-commit script failed (code 1)"},
        subject="git-hook",
        title="A git hook rejects the agent's commits or pushes",
        change="Read what the hook demands in these sessions, and list those steps in CLAUDE.md or AGENTS.md as "
        "things to do before a commit.",
    ),
    # These say only that something failed, which a pipe may have hidden.
    ErrorPattern(
        "crash",
        "other",
        {
            r"Traceback \(most recent call last\)": "Traceback (most recent call last):",
            r"panic: ": "panic: runtime error: index out of range",
            r"thread '.{0,100} panicked at": "thread 'main' panicked at src/main.rs:2:5:",
            r"Exception in thread \"main": 'Exception in thread "main" java.lang.Error',
            r"Node\.js v\d+\S+$": "Node.js v22.1.0",
            r"\*\* \(\w+Error\)": "** (ArgumentError) argument error",
            r"fatal: ": "fatal: unable to write new index file",
            r"jq: (?:parse )?error": "jq: error (at <stdin>:1): Cannot iterate over null",
            r"exit status [1-9]\d*$": "exit status 2",
            r"make(?:\[\d+\])?: \*\*\* ": "make: *** [all] Error 2",
            r"npm (?:error|ERR!) ": "npm error code 1",
            r"ELIFECYCLE\W": "ELIFECYCLE  Command failed with exit code 1.",
            r"ERR_PNPM_": "ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL",
            r"mise ERROR": "mise ERROR error parsing config file",
            r"ERROR task failed": "ERROR task failed",
        },
    ),
)

ERROR_PATTERNS = (
    *TOOL_ERRORS,
    *SANDBOX_ERRORS,
    *SHELL_ERRORS,
    *MISSING_ERRORS,
    *USAGE_ERRORS,
    *ACCESS_ERRORS,
    *LINT_ERRORS,
    *BUILD_ERRORS,
    *GIT_ERRORS,
    *FILE_ERRORS,
    USAGE_SHOWN,
    *_LAST_RESORTS,
)
BY_NAME = {error.name: error for error in ERROR_PATTERNS}
