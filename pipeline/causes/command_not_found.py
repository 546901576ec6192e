"""The shell, or a launcher, could not find a program."""

from agent_debrief.pipeline.causes import Advice, Cause, ErrorPattern

_PATTERNS = (
    ErrorPattern(
        "no_version",
        280,
        {
            r"(?:mise ERROR )?No version is set for (?:command|shim:) <name>": "No version is set for command «node»",
            r"(?:pyenv|rbenv|nodenv): <name>: command not found": "pyenv: «python»: command not found",
        },
        has_fixed_shape=True,
        stops_tests=True,
        title="The version manager has no version of `{}` here",
    ),
    ErrorPattern(
        "no_program",
        290,
        {
            r"<who>command not found: <path>": "zsh:1: command not found: «pnpm»",
            r"<who><path>: (?:command )?not found$": "/bin/sh: 1: «jq»: not found",
            r"make\S*: (?!\*)<name>: No such file": "make: «cargo»: No such file or directory",
            r"(?:\S*/)?(?:env|xargs|nohup): <q><name><q>: No such file": "env: ‘«node»’: No such file or directory",
            r"timeout: failed to run command <q><name>": "timeout: failed to run command ‘«bun»’: No such file",
            r"fish: Unknown command:? <q><name>": "fish: Unknown command: «rg»",
            r"(?:\S+ ?: )?(?:The term )?'<name>' is not recognized as": "'«make»' is not recognized as an internal",
            r"(?:ERR_PNPM\w+|error)\W+Command <q><name><q> not found": 'error Command "«biome»" not found.',
            r"error: Failed to spawn: <q><name>": "error: Failed to spawn: `«ruff»`",
            r"Command <q><name><q> not found": "Command '«python»' not found, did you mean:",
            r"Command not found: <name>": "Command not found: «mypy»",
            r".*exec: <q><name><q>: executable file not found": 'exec: "«gcc»": executable file not found in $PATH',
            r"Error: spawn(?:Sync)? <path> ENOENT": "Error: spawn «ffmpeg» ENOENT",
            r"xcrun: error: unable to find utility <q><name>": 'xcrun: error: unable to find utility "«simctl»"',
        },
        about="file",
        stops_tests=True,
    ),
)

CAUSE = Cause(_PATTERNS, advice=Advice("`{}` is not found"), cured_by=("swap", "wrap", "unwrap", "prepare", "activate"))
