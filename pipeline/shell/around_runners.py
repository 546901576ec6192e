"""What stands around any test runner: task runners, coverage gates, and the ways in which a run fails to start or end.

The output patterns match from a line's start.
"""

# Programs that run a project's named tasks, with their flags that take a value.
TASK_RUNNERS = {
    "npm": "--prefix -w --workspace -C",
    "pnpm": "--filter -F -C --dir",
    "yarn": "--cwd",
    "bun": "--filter -F --cwd",
    "make": "-C -f -o -W",
    "just": "-f --justfile -d",
    "task": "-d --dir -t",
    "mise": "-C --cd -E",
    "turbo": "--filter -F",
    "hatch": "-e",
    "pixi": "-e",
    "ninja": "-C",
    **dict.fromkeys(["gmake", "rake", "nx", "lerna", "moon", "deno", "composer", "poe", "pdm", "invoke", "mage"], ""),
}

# Commands that go on to the next suite after a red one, and may end without a word about it.
GOES_ON = {
    "npm": r"(?:.* )?(?:--workspaces|--?ws|(?:-w|--workspace)[ =].* (?:-w|--workspace)\S*)",
    "pnpm lerna": r"(?:.* )?(?:--no-bail|--parallel)",
    "yarn": r"workspaces",
    "bun deno": r"(?:.* )?(?:--filter\S*|-F|--workspaces|--recursive|-r) (?:.* )?\S*test\S*",
    "make gmake": r"(?:.* )?(?:-i|--ignore-errors)",
    "cargo": r".* --no-fail-fast",
    "dotnet": r"test(?: \S+\.slnx?| -.*|$)(?<!proj)",
}

# With these, no runner runs a test.
IDLE = r"--help|-h|--version|--list(?:-\w+)?|--dry-run"

# What a shell, an interpreter, a launcher or a task runner says when the runner never got going.
NOT_STARTED = (
    r".{0,200}(?:command not found|: not found$|is not recognized as |No module named |: can't open file )"
    r"|(?:\S*sh|\(eval\)|env|timeout):.{0,200}(?:[Nn]o such file or directory|[Pp]ermission denied|bad interpreter)"
    r"|(?:\S+: )?(?:[Ee]rror|ERROR):? (?:unexpected argument|(?:unrecognized|[Uu]nknown) (?:option|argument|\w*command)"
    r"|no such command|Failed to spawn|No `pyproject\.toml`|Justfile does not contain|Script not found)"
    r"|npm (?:ERR!|error) (?:Missing script|code ENOENT|could not determine executable|No workspaces found)"
    r"|.{0,20}ERR_PNPM_NO_(?:SCRIPT|IMPORTER)|.{0,99}Command \"\S+\" not found|CACError: "
    r"|make(?:\[\d+\])?: \*\*\* No (?:rule to make target|targets)|task: Task \"\S+\" does not exist"
    r"|× (?:No solution found|Failed to (?:build|download))|Poetry could not find|Could not (?:locate Gemfile|find gem)"
    r"|npm (?:ERR!|error) To see a list of scripts|CLI Options Documentation:$|.{0,99}: error: unrecognized arguments"
    r"|at (?:async )?(?:readConfigFile\w+|readInitialOptions|bundleAndLoadConfigFile|exports\.loadFilesAsync) "
    r"|Could not open input file|Cannot connect to the Docker daemon|service \"\S+\" is not running"
)
# What a task runner says when its task failed, whether in a test or in another step.
TASK_FAILED = (
    r"g?make(?:\[\d+\])?: (?:\*\*\* \[.*\] (?:Error|Segmentation fault|Abort)|Target \S+ not remade because of errors)"
    r"|.{0,9}ELIFECYCLE.{0,9}(?:Test|Command) failed|.{0,9}ERR_PNPM_RECURSIVE_(?:(?:RUN|EXEC)_FIRST_)?FAIL"
    r"|npm (?:ERR!|error) (?:Lifecycle script|Test failed|command failed)|error Command failed with exit code"
    r"|The command failed (?:for|in) workspace|error: script \"\S+\" exited with code|lerna ERR! .* exited"
    r"|ERROR +run failed|Failed: +[a-z@/]\S*#\S|(?:> +)?NX +(?:Running|Ran) targets? .* failed"
    r"|error: Recipe `\S+` failed|task: Failed to run task|(?:\[\S+\] |mise )?ERROR task failed|rake aborted!"
    r"|Script .* returned with error code|ninja: build stopped: subcommand failed"
)
# A check that fails the run although every test passed.
GATE_FAILED = (
    r"FAIL Required test coverage|(?:ERROR: )?Coverage failure: |Jest: .{0,200} threshold .{0,60}not met"
    r"|ERROR: Coverage for .{0,200}does not meet|(?:[#ℹ] )?Error: [\d.]+% \w+ coverage does not meet"
    r"|SimpleCov failed with exit|\w+ coverage \([\d.]+%\) is below the expected minimum"
    r"|Coverage test failed, threshold not met|FAILED: Expected minimum coverage|FAIL +Code coverage below"
    r"|.{0,200}Coverage (?:checks have not been met|is below the failure threshold)|> Rule violated for "
    r"|.{0,200}error : The \w+ \w+ coverage is below|ERROR! Test suite aborted after successful"
)
# A run measures coverage, and so may have such a gate, if its command or its output says so.
ASKS_COVERAGE = r"(?<!\S)(?:--cov(?:[= ]|$|-fail)|--coverage(?![= ]false|\.enabled=false)|--check-coverage|c8 |nyc )"
SHOWS_COVERAGE = r"Coverage enabled with |% Coverage report from |File +\| % Stmts|[-_]+ coverage: platform"
# The last lines of a table of coverage. A gate's verdict comes after them, and for these runners before the summary.
COVERAGE_TOTAL = r"TOTAL +\d|-{5,}\|-{5,}\||(?:Lines|Statements) +: [\d.]+%"
GATE_BEFORE_SUMMARY = ("pytest", "jest")
# The process that ran the tests died, or gave up before it was through.
ABORTED = (
    r"!+ _pytest\.outcomes\.Exit|Fatal Python error: |Windows fatal exception: |\++ Timeout \++$|Bail out!"
    r"|(?:\S*sh: (?:line \d+: )?)?(?:\d+ +)?(?:[Ss]egmentation fault|Aborted|Abort trap|[Bb]us error)"
    r"(?:$|  |: \d| \(core dumped\))"
    r"|FATAL ERROR: .{0,99}heap out of memory|The active test run was aborted|\[ERROR\] The forked VM terminated"
    r"|(?:==\d+==ERROR|SUMMARY): \w+Sanitizer"
)
