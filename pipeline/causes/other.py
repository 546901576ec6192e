"""A call failed for none of the other causes."""

from agent_debrief.pipeline.causes import Cause, ErrorPattern

_PATTERNS = (
    ErrorPattern(
        "wrong_repository",
        370,
        {r".*Could not resolve to a Repository": "GraphQL: Could not resolve to a Repository with the name 'a/b'."},
        subject="repository-name",
        title="The agent asks GitHub for a repository that it cannot find",
        line="Get this repository's owner and name from `gh repo view --json nameWithOwner`; never guess them.",
    ),
    ErrorPattern(
        "classic_projects",
        372,
        {r"GraphQL: Projects \(classic\) is being deprecated": "GraphQL: Projects (classic) is being deprecated in"},
        subject="classic-projects",
        title="`gh` asks for classic projects, which GitHub has removed",
        by_hand="Upgrade `gh`.",
    ),
    ErrorPattern(
        "port_in_use",
        520,
        {
            r"(?:\S+ ){0,12}address already in use": "Error: listen EADDRINUSE: address already in use :::3000",
            r".*port is already allocated": "Bind for 0.0.0.0:80 failed: port is already allocated",
            r"(?:Error: )?Port \d+ is already in use": "Error: Port 5173 is already in use",
        },
        subject="port-in-use",
        stops_tests=True,
        title="Servers cannot start because their port is taken",
        line="Check whether a server is already running before you start it, and stop the servers that you start.",
    ),
    ErrorPattern(
        "git_hook",
        920,
        {r"husky - \S+ (?:script failed|hook exited)": "husky - pre-commit script failed (code 1)"},
        subject="git-hook",
        title="A git hook rejects the agent's commits or pushes",
        cured_by=("format",),
    ),
    # These say only that something failed, which a pipe may have hidden.
    ErrorPattern(
        "crash",
        930,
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

CAUSE = Cause(_PATTERNS)
