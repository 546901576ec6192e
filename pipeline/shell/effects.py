"""Tells what the steps of a shell line do to files: nothing, read them, or plainly write them."""

import re
from itertools import pairwise

from agent_debrief.pipeline.shell.commands import CommandSet
from agent_debrief.pipeline.shell.syntax import SimpleCommand

UNNAMED = ""  # Stands for files that a command writes without naming them.


_READERS = CommandSet(
    {
        "cat bat head tail less more grep egrep fgrep zgrep rg ag sed awk gawk jq yq nl tac zcat strings diff": "",
        "journalctl dmesg zless bzcat xzcat base64 col fold paste Get-Content Select-String findstr": "",
        "git": r"log|show|diff|blame|grep|cat-file",
        "gh glab": r"\S+ (?:view|list|checks|status|watch|diff|trace)|search|api(?!.* (?:-X|--method|-[fF]|--input))"
        r"|api graphql(?!.*mutation)|api (?:.* )?(?:-X|--method) GET",
        "docker podman kubectl docker-compose": r"(?:compose )?logs",
        "tmux": r"capture-pane",
        "unzip": r"-[pl]",
        "sqlite3 psql mysql duckdb": r"(?i:(?!.*\b(?:update|delete|drop|create|alter|copy|into)\b).*\bselect\b.*)",
        "aws": r"(?:.* )?(?:(?:describe|list|get|filter)-\S+|wait|tail|ls)",
        "gcloud az": r"(?:[a-z-]+ ){1,4}(?:list|describe|show|read|logs?|wait)",
        "find": r".* -exec (?:cat|head|tail|grep)",
    }
)
_INERT = CommandSet(
    {
        "true false : sleep wait echo printf date cd pushd popd pwd ls tree stat file du df wc sort uniq cut tr": "",
        "column cmp comm fd seq which type command test [ [[ basename dirname realpath readlink whoami hostname": "",
        "uname id env printenv ps pgrep lsof netstat ss jobs uptime free nproc read set export unset local break": "",
        "continue exit xxd od hexdump md5sum shasum sha256sum nvidia-smi pg_isready dir": "",
        "dig nslookup host top pidof squeue sacct sinfo qstat bjobs tasklist where man mdfind locate cloc xargs": "",
        "Get-Service Get-Job Wait-Job Get-NetTCPConnection Resolve-Path Out-String": "",
        "mount": r"$",
        "go": r"env(?! -[wu])|doc|mod (?:graph|why|verify)",
        "npm pnpm yarn": r"view|outdated|why|whoami",
        "pip pip3 uv": r"(?:pip )?(?:freeze|check)|tree",
        "cargo": r"tree|metadata",
        "systemctl": r"(?:--user )?(?:is-\S+|status|list-\S+)",
        "bd": r"ready|blocked|stats",
        "Get-ChildItem Get-Item Get-Location Get-Process Get-Date Get-Command Test-Path Set-Location Start-Sleep": "",
        "Select-Object Where-Object Measure-Object Sort-Object Format-Table Format-List Write-Host Write-Output": "",
        "find": r"(?!.*(?<!\S)-(?:delete|exec|ok)).*",
        "git": r"status|rev-parse|rev-list|ls-files|ls-tree|ls-remote|describe|merge-base|shortlog|reflog|check-ignore"
        r"|fetch|for-each-ref|show-ref|(?:stash|worktree) (?:list|show)|config (?:--get|--list|-l)"
        r"|(?:branch|tag|remote)(?: (?:-[avrl]+|--show-current|--list.*|--contains.*|get-url.*))*$",
        "docker podman docker-compose": r"(?:compose )?(?:ps|images|inspect|stats|top|wait)",
        "kubectl": r"(?:(?:-n|--namespace|--context) \S+ )*(?:get|describe|wait|top|rollout status)",
    }
)
# Whatever the program, these subcommands only ask. A script's or a file's name could be any of them.
_ASKS = {"status", "list", "ls", "show", "view", "info", "describe", "logs", "ps", "version", "help", "whoami"}
_ACTS = {"run", "exec", "test", "build", "add", "create", "start", "restart", "stop", "delete", "remove", "set", "up"}
_TAKES_NAMES = {"make", "gmake", "mkdir", "rmdir", "kill", "pkill", "source", "git", "sh", "bash", "node", "python"}
# A bare request may be the very thing that keeps failing. Beside a sleep, it is a poll.
_PROBES = CommandSet(
    {
        "curl": r"(?!.*(?<!\S)(?:-[XdFT]|--(?:data|request|form|json|upload))).*",
        "nc": r"-\w*z\w*",
        "ping": "",
        "kill": "-0",
    }
)
_WRITES_OPERANDS = CommandSet(
    {
        "sed gsed perl yq": r"(?:.* )?(?:-[0-7]*[a-zA-HJ-LN-Z]{0,3}i\S*|--in-place\S*)",
        "tee sponge touch truncate rm mv cp ln": r".*",
    }
)
_RUNS_EDITOR = r"(?:.* )?(?:g?sed|perl) (?:.* )?-[0-7a-hj-z]{0,4}i\S*"
_WRITES_FILES = CommandSet(
    {
        "rsync chmod chown rmdir patch apply_patch dd install ed": "",
        "black isort rustfmt swiftformat stylua pint": r"(?!.*--(?:check|diff|lint|test)).*",
        "unzip": r"(?!-[pl]).*",
        "sd": r"\S+ \S+ \S+",
        "find xargs": _RUNS_EDITOR,
        "ast-grep sg": r".* (?:-U|--update-all)",
        "curl": r"(?:.* )?(?:-[a-zA-Z]*O|(?:-[a-zA-Z]*o|--output) (?!/dev/|-|NUL|\$null)\S+)",
        "prisma drizzle-kit alembic sqlc buf manage.py rails artisan": (
            r"generate|g|migrate(?! status)|makemigrations|upgrade|downgrade|revision|db push|db:\S+|make:\S+"
        ),
        "Set-Content Add-Content Out-File New-Item Remove-Item Copy-Item Move-Item": "",
        "tar": r"-?x\w*",
        "git": r"apply|am|checkout(?! -[bB])|switch(?! -c)|restore|reset|revert|merge|rebase|pull|cherry-pick|clean"
        r"|mv|rm|stash(?! list| show)|clone|submodule (?:update|add)|worktree (?:add|remove)"
        r"|config (?:--\w+ )?\w+\.\S+ \S+",
        "npm pnpm yarn bun pip pip3 uv poetry cargo go bundle composer mix brew apt apt-get conda playwright "
        "ruff dotnet deno terraform eslint biome rubocop golangci-lint gem pod flutter dart make just mise task": (
            r"(?:pip |tool |pub )?(?:install|i|ci|add|remove|uninstall|update|upgrade|sync|get|require|lock|venv)"
            r"|deps\.get|mod (?:tidy|edit|vendor|init)|ecto\.\S+|(?:.* )?--(?:fix|write)"
            # A subcommand or a task that is named for formatting, fixing or generating.
            r"|(?:(?:--filter|-F|-C) \S+ |-s |run )*(?:\w+[:.-])?(?:format|fmt|fix|gen|generate|codegen|migrate)"
            r"(?:[:.-](?!check)\S+)?(?!.* --?(?:check|diff|verify))"
        ),
        "gofmt goimports gofumpt prettier shfmt": r"(?:.* )?(?:-w|--write)",
        "clang-format autopep8 yapf": r"(?:.* )?(?:-i|--in-place)",
    }
)
_PRINTS_OWN_TEXT = CommandSet({"echo printf": ""})
_PASSES_ON_INPUT = CommandSet({"cat": r"-?$", "tee": ""})
_EDITS_TEXT = CommandSet(
    {
        "sed gsed perl yq": _WRITES_OPERANDS.programs["sed"],
        "patch ed sd ast-grep sg Set-Content Add-Content": "",
        "git": "apply",
        "find xargs": _RUNS_EDITOR,
    }
)
_ONLY_NAMES = {"--stat", "--shortstat", "--name-only", "--name-status", "--oneline"}
_SCRIPT_FLAGS = {"-e", "-pe", "-ne", "-pie"}
_INTERPRETERS = ("python", "node", "ruby")
_MAY_WRITE = {*_WRITES_OPERANDS.programs, *_WRITES_FILES.programs}
_SCRIPT_WRITES = re.compile(
    r"\.write_(?:text|bytes)\(|(?:write|append)File|File\.write|shutil\.(?:copy|move|rmtree)|inplace=True"
    r"""|open\((?:[^\n]{1,200}?, ?)?(?:mode=)?['"][wa][b+]?['"]"""
)
_SCRIPT_WRITES_TEXT = re.compile(
    r"\.write_text\(|(?:write|append)File|File\.write|inplace=True"
    r"""|(?<!\.)open\([^\n]{1,200}?, ?(?:mode=)?['"][wa]['"]|\.open\(['"][wa]['"]"""
)
_SCRIPT_RUNS = re.compile(r"subprocess|system\(|popen|child_process|spawn|pytest|unittest|node:test|mocha|jest|vitest")


def changes_nothing(steps: list[SimpleCommand]) -> bool:
    """Returns whether the line only looks, waits or polls."""
    waits = any(step.words[:1] in (["sleep"], ["Start-Sleep"]) for step in steps)
    return all((_looks(step) or (waits and step in _PROBES)) and not _written_by(step) for step in steps)


def _looks(step: SimpleCommand) -> bool:
    return not step.words or step in _READERS or step in _INERT or _asks(step.words)


def _asks(words: list[str]) -> bool:
    """Returns whether an unknown program is asked for its help or its state, as in `jobctl status nightly`."""
    if words[-1] in ("--help", "--version"):
        return True
    subcommands = words[1:3] if words[1:2] and words[1].isalpha() and words[1] not in _ACTS else []
    return words[0] not in _TAKES_NAMES and not _ASKS.isdisjoint(subcommands)


def runs_no_code(step: SimpleCommand) -> bool:
    """Returns whether a step only looks at things or moves files about."""
    return _looks(step) or step in _WRITES_OPERANDS or step.words[0] in ("source", ".", "mkdir")


def only_prints(steps: list[SimpleCommand], command: str) -> bool:
    """Returns whether all the code that the line runs is written in it, and starts neither a process nor a test."""
    scripts = (step.words for step in steps if not runs_no_code(step))
    is_inline = all(
        words[0].startswith(_INTERPRETERS) and words[1:2] in ([], ["-"], ["-c"], ["-e"], ["-p"]) for words in scripts
    )
    return is_inline and not _SCRIPT_RUNS.search(command)


def shows_old_text(steps: list[SimpleCommand]) -> bool:
    """Returns whether the output may come from a file or log that this line did not itself write."""
    runs_something, is_piped_into = False, False
    for step in steps:
        if not is_piped_into and step not in _INERT and step not in _PROBES:
            if step not in _READERS:
                runs_something = runs_something or not runs_no_code(step)
            elif _may_show_a_run(step) and not any(path in step.words for other in steps for path in other.outputs):
                return True
        is_piped_into = step.then == "|"
    return not runs_something


def _may_show_a_run(reader: SimpleCommand) -> bool:
    return len(reader.words) > 1 and _ONLY_NAMES.isdisjoint(reader.words) and reader not in _WRITES_OPERANDS


def written_paths(steps: list[SimpleCommand], command: str) -> list[str]:
    """Returns the files that these steps plainly write, as they name them."""
    paths: list[str] = []
    runs_script = False
    for step in steps:
        program = step.words[0] if step.words else ""
        if step.outputs or program in _MAY_WRITE:
            paths += _written_by(step)
        runs_script = runs_script or program.startswith(_INTERPRETERS)
    return [*paths, UNNAMED] if runs_script and _SCRIPT_WRITES.search(command) else paths


def authored_paths(steps: list[SimpleCommand], command: str) -> list[str]:
    """Returns the files into which these steps write the agent's own text. Formatting or moving a file is not that."""
    paths: list[str] = []
    is_own_text, drafts = False, set[str]()
    for step, before in zip(steps, [None, *steps], strict=False):
        is_piped, program = before is not None and before.then == "|", "".join(step.words[:1])
        # Without an operand or a pipe, `cat` and `tee` pass on a heredoc.
        is_own_text = step in _PRINTS_OWN_TEXT or (is_own_text if is_piped else step in _PASSES_ON_INPUT)
        if step in _EDITS_TEXT:
            paths += (UNNAMED if path.startswith("$") else path for path in _written_by(step))
        elif is_own_text:
            paths += _written_by(step) if program in ("tee", "sponge") else step.outputs
        elif program in ("mv", "cp") and drafts.intersection(step.words[:-1]):
            paths.append(step.words[-1])
        elif program.startswith(_INTERPRETERS) and _writes_text(command):
            paths.append(UNNAMED)
        drafts.update(step.outputs if is_own_text or program in ("sed", "awk", "jq", "perl") else ())
    # A variable most often names a temporary folder, unless the line shows what it holds.
    values = {"PWD": ".", **dict(re.findall(r"(?<![\w$])(\w+)=[\"']?([\w./-]+)", command))} if paths else {}
    paths = [re.sub(r"^\$\{?(\w+)\}?", lambda name: values.get(name[1], "$"), path) for path in paths]
    return [path for path in paths if not path.startswith("$")]


def _writes_text(script: str) -> bool:
    return bool(_SCRIPT_WRITES_TEXT.search(script)) and not re.search(r"/tmp/|tempfile|tmpdir", script)


def _operands_written(words: list[str]) -> list[str]:
    if words[0] in ("cp", "ln"):
        return words[-1:]
    operands = [word for before, word in pairwise(words) if word and word[0] != "-" and before not in _SCRIPT_FLAGS]
    has_bare_script = words[0] in ("sed", "gsed", "yq") and _SCRIPT_FLAGS.isdisjoint(words)
    return operands[has_bare_script:] or [UNNAMED]


def _written_by(step: SimpleCommand) -> list[str]:
    if step in _WRITES_OPERANDS:
        return [*step.outputs, *_operands_written(step.words)]
    return [*step.outputs, UNNAMED] if step in _WRITES_FILES else step.outputs
