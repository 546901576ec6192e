"""A file or a folder is not where the agent looked for it."""

import re

from agent_debrief.pipeline.causes import Advice, Cause, ErrorPattern

_NO_FOLDER = {
    r"\S*cd:(?:\d+:)? no such file or directory: <path>": "(eval):cd:1: no such file or directory: «web»",
    r"(?:<who>)?cd: <path>: No such file": "bash: line 1: cd: apps/«web»: No such file or directory",
    r"<who>cd: can't cd to <path>": "sh: 1: cd: can't cd to «web»",
    r"cd: The directory <q><path><q> does not exist": "cd: The directory '«web»' does not exist",
}
_NO_ABSOLUTE_FOLDER = {
    pattern.replace("<path>", r"(?=/|\w:)<path>"): re.sub(r"(?:apps/)?«", "/apps/«", sample)
    for pattern, sample in _NO_FOLDER.items()
}
_PATTERNS = (
    ErrorPattern(
        "tool_found_no_file",
        140,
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
        "lock_gone",  # The agent looks for the lock that stopped a git command, and finds it released.
        850,
        {r"<who>.{0,300}\.git/(?P<name>\w+\.lock)<q>: No such file": "rm: .git/«index.lock»: No such file"},
        is_one_off=True,
    ),
    ErrorPattern("no_absolute_folder", 855, _NO_ABSOLUTE_FOLDER, about="file", stops_tests=True),
    ErrorPattern(
        "no_folder_to_enter",
        860,
        _NO_FOLDER,
        about="file",
        stops_tests=True,
        title="`cd` does not find `{}`",
        line="Give `cd` an absolute path; the shell may already be in another folder.",
        is_personal=True,
    ),
    ErrorPattern(
        "no_project_here",
        870,
        {
            r"error: could not find <q><name><q> in": "error: could not find `«Cargo.toml»` in `/app` or any parent",
            r"go: <name> file not found in current directory": "go: «go.mod» file not found in current directory",
            r"npm (?:error|ERR!) enoent .{0,80}no such file or directory, open <q><path>": (
                "npm error enoent ENOENT: no such file or directory, open '/app/«package.json»'"
            ),
            r"ERR_PNPM_NO_\w+\W+No <name>": "ERR_PNPM_NO_PKG_MANIFEST  No «package.json» found in /app",
            r"make: .{0,40}no <name> found": "make: *** No targets specified and no «makefile» found.  Stop.",
            r"no configuration file provided": "no configuration file provided: not found",
            r"Could not locate <name>": "Could not locate «Gemfile»",
            r".*Could not find a Mix\.Project.{0,120} a <name> file": (
                "** (Mix) Could not find a Mix.Project, run this in a directory with a «mix.exs» file"
            ),
        },
        has_fixed_shape=True,
        about="file",
        stops_tests=True,
        title="Commands are run in a folder that has no `{}`",
        cured_by=("move",),
    ),
    ErrorPattern(
        "no_config",
        880,
        {
            r"Provided path to resolve: <path>": "Provided path to resolve: api/«jest.config.js»",
            r".*(?:config|configuration) file <q><path><q> (?:does not exist|not found|was not found)": (
                "Error: config file '«lint.toml»' does not exist"
            ),
        },
        about="file",
        stops_tests=True,
    ),
    ErrorPattern(
        "no_file",
        890,
        {
            r"<who>no such file or directory: <path>": "zsh:1: no such file or directory: .venv/bin/«pytest»",
            r"<who>(?:[a-z' ]{1,30} )?<q>(?!ENOENT)<path><q>(?: for reading)?: No such file": (
                "ls: cannot access 'docs/«api.md»': No such file or directory"
            ),
            r"rg: <path>: IO error for operation": "rg: «lib»: IO error for operation on lib: No such file",
            r"(?:FileNotFoundError|\S+ can't open file).{0,300}No such file or directory: <q><path>": (
                "FileNotFoundError: [Errno 2] No such file or directory: 'data/«a.csv»'"
            ),
            r"\S+ can't open file <q><path>": "python3: can't open file '/app/«run.py»': [Errno 2]",
            r"(?:Error: )?ENOENT: no such file or directory, \w+ <q><path>": (
                "Error: ENOENT: no such file or directory, open '/app/«.env.local»'"
            ),
            r"Error: Cannot find module '(?=/)<path>'$": "Error: Cannot find module '/app/«a.js»'",
            r"ERROR: file or directory not found: <path>": "ERROR: file or directory not found: tests/«test_a.py»",
            r"fatal: pathspec <q><path><q> did not match": "fatal: pathspec 'src/«a.ts»' did not match any files",
            r"fatal: path <q><path><q> (?:does not exist|exists on disk)": "fatal: path '«a.go»' does not exist in 'b'",
            r"fatal: ambiguous argument '(?P<name>[\w/-]+\.\w+)'": "fatal: ambiguous argument 'a/«b.py»': unknown",
            r"\S+ ?: Cannot find path <q><path>": r"Get-Content : Cannot find path 'C:\app\«a.txt»' because",
            r"The system cannot find the (?:file|path)": "The system cannot find the path specified.",
            r"error TS5058: .{0,80}: <q><path>": "error TS5058: The path does not exist: '«tsconfig.json»'.",
            r"Could not open input file: <path>": "Could not open input file: «artisan»",
            r".* <q>(?!ENOENT|error:)<path><q>: no such file or directory": (
                "open /app/«compose.yml»: no such file or directory"
            ),
            r".*no such file or directory": "error: No such file or directory (os error 2)",
            r"Working directory .{0,300} (?:was deleted|no longer exists)": 'Working directory "/a" no longer exists',
        },
        about="file",
    ),
)

CAUSE = Cause(_PATTERNS, advice=Advice("The agent looks for `{}` where there is none"), cured_by=("rename", "prepare"))
