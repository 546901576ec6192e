"""A command was written wrongly: its shell syntax, its task, its flags or its subcommand."""

from agent_debrief.pipeline.causes import Advice, Cause, ErrorPattern

# Its output is that of a missing program. Only the command tells the two apart.
BACKTICKS = ErrorPattern(
    "backticks",
    200,
    {},
    subject="backticks",
    title="The shell runs text between backticks as a command",
    line="Put text that holds backticks in single quotes or a quoted heredoc, never in double quotes.",
    is_personal=True,
)
_PATTERNS = (
    BACKTICKS,
    ErrorPattern(
        "unmatched_glob",
        210,
        {
            r"<who>no matches found: <word>": "zsh:1: no matches found: --include=*.py",
            r"fish: No matches for wildcard <q><word>": "fish: No matches for wildcard '*.py'.",
        },
        subject="glob",
        stops_tests=True,
        title="The shell aborts commands whose glob matches no file",
        line="The shell aborts a command whose glob matches no file. Quote patterns that are meant for a program, "
        "and look for files that may not exist with `find`.",
        is_personal=True,
        cured_by=("quote",),
    ),
    ErrorPattern(
        "zsh_equals",
        220,
        {r"(?:zsh|\(eval\)):\d+: (?==)<word> not found": "zsh:1: === not found"},
        subject="equals-sign",
        title="zsh takes a word such as `===` for a command",
        line="The shell is zsh: quote any word that begins with `=`.",
        is_personal=True,
        cured_by=("quote",),
    ),
    ErrorPattern(
        "read_only_variable",
        230,
        {r"<who>read-only variable: <name>": "zsh:3: read-only variable: «status»"},
        has_fixed_shape=True,
        title="Scripts assign to `{}`, which zsh reserves",
        line="The shell is zsh: do not name a variable `{}`.",
        is_personal=True,
    ),
    ErrorPattern(
        "powershell_syntax",
        240,
        {
            r".*is not a valid statement separator": "The token '&&' is not a valid statement separator.",
            r"(?:\+ CategoryInfo +: )?ParserError:": "ParserError:",
            r"\S+ ?: A (?:positional )?parameter cannot be found": "ls : A parameter cannot be found that matches 'la'",
            r"The syntax of the command is incorrect": "The syntax of the command is incorrect.",
        },
        subject="windows-shell",
        title="Commands are written for another shell than the one that runs them",
        line="Where a command runs in PowerShell or cmd, use that shell's own syntax and quoting, not bash's.",
        is_personal=True,
    ),
    ErrorPattern(
        "shell_syntax",
        250,
        {
            r"<who>parse error (?:near|in command)": "zsh:1: parse error near `}'",
            r"<who>syntax error(?: near|: unexpected|: \S+ unexpected|: Unterminated)": (
                "bash: -c: line 1: syntax error near unexpected token `('"
            ),
            r"<who>unexpected EOF while looking": "bash: eval: line 2: unexpected EOF while looking for matching `\"'",
            r"<who>unmatched [\"'`]": 'zsh:1: unmatched "',
            r"<who>(?:.{1,80}: )?bad (?:substitution|pattern|math)": "bash: ${a b}: bad substitution",
            r"fish: (?:Unsupported use|Expected|Unexpected|Missing end)": "fish: Unsupported use of '='.",
        },
        subject="shell-syntax",
        title="The shell cannot parse the agent's commands",
        line="Put patterns in single quotes, and write a script or a long text to a file instead of quoting it inline.",
        is_personal=True,
        cured_by=("quote",),
    ),
    ErrorPattern(
        "escaped_bang",
        260,
        {
            r".*syntax error.*\n.*\\!=": "jq: error: syntax error at line 1:\nselect(.a \\!= 1)",
            r".*\\!.*\n.*\nSyntaxError: unexpected character": "if a \\!= 1:\n  ^\nSyntaxError: unexpected character",
        },
        subject="exclamation-mark",
        title="A `!` in an inline script reaches the program as `\\!`",
        line="Pass a script that holds `!` through a quoted heredoc or a file.",
        is_personal=True,
    ),
    ErrorPattern(
        "env_file_run",  # What the shell took for a program is a piece of a value, which may be a secret.
        270,
        {r"\S*\.env[\w.]*:(?: line |)\d+: .*not found": ".env: line 3: horse: command not found"},
        subject=".env",
        title="The shell cannot load `.env`",
        by_hand="Quote the values in `.env` that hold spaces or shell characters.",
    ),
    ErrorPattern(
        "no_task",
        360,
        {
            r"(?:npm error|npm ERR!|ERR_PNPM\w+)\W+Missing script: <q><name>": 'npm error Missing script: "«lint»"',
            r".*None of the selected packages has a <q><name>": 'None of the selected packages has a "«lint»" script',
            r"error: Script not found <q><name>": 'error: Script not found "«lint»"',
            r"Usage Error: Couldn't find a script named <q><name>": 'Usage Error: Couldn\'t find a script named "«a»".',
            r"make\S*: \*+ No rule to make target <q><name><q>\.": "make: *** No rule to make target '«lint»'.  Stop.",
            r"error: Justfile does not contain recipes? <q><name>": "error: Justfile does not contain recipe `«ci»`.",
            r"task: Task <q><name><q> does not exist": 'task: Task "«ci»" does not exist',
            r"mise ERROR no task <q><name><q> found": "mise ERROR no task «ci» found",
            r"Task <q><name><q> not found in": "Task '«lint»' not found in root project 'shop'.",
            r"\*\* \(Mix\) The task <q><name><q> could not be found": '** (Mix) The task "«credo»" could not be found',
            r"Don't know how to build task <q><name>": "Don't know how to build task '«db:seed»'",
            r".*Unknown lifecycle phase <q><name>": '[ERROR] Unknown lifecycle phase "«lint»".',
            r"(?:ERROR +)?Command <q><name><q> is not defined": 'Command "«lint»" is not defined.',
            r".*Could not find task <q><name><q> in project": "x Could not find task `«lint»` in project",
        },
        stops_tests=True,
        title="The agent runs a task that does not exist, `{}`",
        cured_by=("swap",),
    ),
    ErrorPattern(
        "container_terminal",
        375,
        {r"the input device is not a TTY": "the input device is not a TTY"},
        subject="container-terminal",
        title="Containers are given a terminal, which the agent does not have",
        line="Leave `-t` out of `docker run` and `docker exec`, and pass `-T` to `docker compose run` and `exec`.",
        is_personal=True,
    ),
    ErrorPattern(
        "needs_terminal",
        380,
        {
            r".*\b(?:is )?not a (?:tty|terminal)\b": "Error: stdin is not a terminal",
            r".*when not running interactively": "must provide `--title` when not running interactively",
            r"EOFError: EOF when reading a line": "EOFError: EOF when reading a line",
            r".*environment is non-interactive": "Error: the environment is non-interactive",
        },
        about="program",
        title="`{}` asks for a terminal, which the agent does not have",
        cured_by=("add", "wrap", "swap"),
    ),
    ErrorPattern(
        "folder_for_file",
        390,
        {r"(?:cat|head|tail|sed|nl): (?:[a-z' ]{1,20} )?<q><path><q>: Is a directory": "cat: «tasks»: Is a directory"},
        about="file",
        title="The agent takes the folder `{}` for a file",
        line="`{}` is a folder; list it before you read from it.",
    ),
    ErrorPattern(
        "bad_expression",
        400,
        {
            r"(?:rg: )?regex parse error": "«rg»: regex parse error:",
            r"rg: the literal .{0,10} is not allowed": '«rg»: the literal "\\n" is not allowed in a regex',
            r"grep: (?:Unmatched|Invalid (?!opt)|parentheses|brackets|repetition|empty)": "«grep»: Unmatched ( or \\(",
            r"sed: (?:-e expression #|\d+: \")": "«sed»: -e expression #1, char 5: unterminated `s' command",
            r"awk: .{0,30}syntax error": "«awk»: syntax error at source line 1",
            r"jq: \d+ compile errors?": "«jq»: 1 compile error",
            r"failed to parse jq expression": "failed to parse jq expression (line 1, column 4)",
            r".*Field '\w+' doesn't (?:accept|exist)": "«gh»: Field 'size' doesn't exist on type 'Issue'",
        },
        about="program",
        is_one_off=True,
    ),
    ErrorPattern(
        "bad_flag",
        410,
        {
            r"(?:<who>)?unknown (?:shorthand )?(?:flag|option|switch|argument|primary|predicate|JSON field)s?\b": (
                "«gh»: unknown flag: --all"
            ),
            r"(?:<who>)?unrecognized (?:option|argument|flag|command.line option)": (
                "«pytest»: error: unrecognized arguments: --cov"
            ),
            r"(?:<who>)?invalid (?:option|flag)": "«grep»: invalid option -- P",
            r"(?:<who>)?illegal option": "«date»: illegal option -- d",
            r"<who>\S+ unknown primary or operator": "«find»: -printf: unknown primary or operator",
            r"(?:<who>)?No such (?:option|command)": "Usage: «flask» [OPTIONS]\nError: No such option: --fast",
            r"error: unexpected argument": "error: unexpected argument '-r' found\n\nUsage: «wrap» grep [OPTIONS]",
            r"error: Found argument": "error: Found argument '-r' which wasn't expected",
            r"error: (?:invalid value|a value is required) .{0,80}for '": "error: invalid value 'a' for '--max <N>'",
            r"error: the argument .{0,80} cannot be used": "error: the argument '-l' cannot be used multiple times",
            r"flag provided but not defined": "flag provided but not defined: -fast",
            r"(?!fish)(?:<who>)?unknown (?:command|subcommand)\b": 'Error: unknown command "sync" for "job"',
            r"(?:<who>)?unrecognized (?:command|subcommand)\b": "error: unrecognized subcommand 'sync'",
            r"<who>'\S+' is not a \w+ command": "«git»: 'sw' is not a git command.",
            r"<who>the following (?:required )?arguments": "«gen.py»: error: the following arguments are required: a",
            r"<who>argument \S+ (?:invalid|expected)": "«gen.py»: error: argument mode: invalid choice: 'a'",
            r"(?:<who>)?(?:accepts|requires) .{0,20}\d+ arg\(s\)": "accepts 1 arg(s), received 2",
            r"(?:<who>)?required flags?": 'Error: required flag(s) "name" not set',
            r"(?:\[?(?P<echo>[\w-]+)\]?: )(?P=echo) .{0,30}does not support": "«wrap»: wrap find does not support -o",
            r".*error MSB100\d": "MSBUILD : error MSB1001: Unknown switch.",
            r".*The \"-\S+\" option does not exist": 'The "--fast" option does not exist.',
            r"node: bad option": "«node»: bad option: --fast",
        },
        about="program",
    ),
    # A program may print its usage after any error, so this comes after every error that says more.
    ErrorPattern(
        "usage_shown",
        900,
        {
            r".*(?<![\w ])(?:error: )?usage:": "usage: «deploy» [-h] target",
            r".*(?<![\w ])Usage of \S+:$": "Usage of run:",
        },
        about="program",
    ),
)

CAUSE = Cause(
    _PATTERNS,
    advice=Advice("`{}` is called with arguments that it does not accept"),
    cured_by=("swap", "drop", "add", "unwrap"),
)
