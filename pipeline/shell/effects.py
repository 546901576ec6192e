"""What the steps of a shell line do to files: nothing, read them, or plainly write them."""

import re

from agent_debrief.pipeline.shell.launchers import after_flags
from agent_debrief.pipeline.shell.syntax import Step

UNNAMED = ""  # Stands for files that a command writes without naming them.

_READERS = (
    r"cat|bat|head|tail|less|more|[ezf]?grep|rg|ag|sed|g?awk|jq|yq|nl|tac|zcat|strings|diff|journalctl"
    r"|Get-Content|Select-String"
    r"|git (?:log|show|diff|blame|grep|cat-file)"
    r"|(?:gh|glab) (?:\S+ (?:view|list|checks|status|watch|diff|trace)|search|api(?!.* (?:-X|--method|-[fF]|--input)))"
    r"|(?:docker|podman|kubectl|docker compose|docker-compose) logs|tmux capture-pane"
)
_INERT = (
    r"true|false|:|sleep|wait|echo|printf|date|cd|pushd|popd|pwd|ls|tree|stat|file|du|df|wc|sort|uniq|cut|tr|column"
    r"|cmp|comm|fd|seq|which|type|command|test|\[|\[\[|basename|dirname|realpath|readlink|whoami|hostname|uname|id"
    r"|env|printenv|ps|pgrep|lsof|netstat|ss|jobs|uptime|free|nproc|read|set|export|unset|local|break|continue|exit"
    r"|xxd|od|hexdump|md5sum|sha\d*sum|nvidia-smi|pg_isready|find(?!.* -(?:delete|exec|ok))"
    r"|git (?:status|rev-parse|rev-list|ls-files|ls-tree|ls-remote|describe|merge-base|shortlog|reflog|check-ignore"
    r"|for-each-ref|show-ref|(?:stash|worktree) (?:list|show)|config (?:--get|--list|-l)"
    r"|(?:branch|tag|remote)(?: (?:-[avrl]+|--show-current|--list.*|--contains.*|get-url.*))*$)"
    r"|(?:docker|podman|docker compose|docker-compose) (?:ps|images|inspect)|kubectl (?:get|describe|wait)"
    r"|(?:Get|Test|Select|Where|Measure|Sort|Format)-\w+|Start-Sleep|Write-(?:Host|Output)|Set-Location|dir"
)
_READS = re.compile(rf"(?:{_READERS})(?: |$)", re.DOTALL)
_QUIET = re.compile(rf"(?:{_READERS}|{_INERT})(?: |$)", re.DOTALL)
# A bare request may be the very thing that keeps failing. Beside a sleep, it is a poll.
_PROBE = re.compile(r"curl (?!.*(?<!\S)(?:-[XdFT]|--(?:data|request|form|json|upload)))|nc -\w*z|ping |kill -0 ")

_EDITS_OPERANDS = re.compile(r"(?:g?sed|perl)(?: .*)? (?:-[a-zA-Z]{0,3}i|--in-place)|tee |touch |truncate ", re.DOTALL)
_WRITES_FILES = re.compile(
    r"(?:rm|mv|cp|ln|rsync|chmod|patch|apply_patch|unzip|dd|install|black|isort|rustfmt|tar -?x\w*"
    r"|git (?:apply|am|checkout(?! -[bB])|switch(?! -c)|restore|reset|revert|merge|rebase|pull|cherry-pick|clean|mv|rm"
    r"|stash(?! list| show))"
    r"|(?:ruff|cargo|go|mix|dotnet|deno|terraform) (?:format|fmt|fix|generate)(?!.* --(?:check|diff|verify))"
    r"|(?:npm|pnpm|yarn|bun|pip3?|uv|uv pip|poetry|cargo|go|bundle|composer|mix|brew|apt|apt-get|conda|playwright)"
    r" (?:install|i|ci|add|remove|uninstall|update|upgrade|sync|get|require|deps\.get|mod tidy)"
    r"|(?:gofmt|goimports|gofumpt|prettier|shfmt)(?: .*)? -w|clang-format(?: .*)? -i|\S+(?: .*)? --(?:fix|write)"
    r"|(?:Set|Add)-Content|Out-File|(?:New|Remove|Copy|Move)-Item)(?: |$)",
    re.DOTALL,
)
_INTERPRETER = re.compile(r"python[\d.]*|node|ruby|bun|deno")
_SCRIPT_WRITES = re.compile(r"""\.write_(?:text|bytes)\(|writeFile|File\.write|open\([^\n]{1,200}?, ?['"][wa]b?['"]""")


def plain_text(step: Step) -> str:
    """The step's words as one string, without git's global options."""
    words = step.words
    if len(words) > 2 and words[0] == "git" and words[1].startswith("-"):
        return " ".join(["git", *words[after_flags(words, 1, "-C -c --git-dir --work-tree") :]])
    return " ".join(words)


def changes_nothing(steps: list[Step]) -> bool:
    texts = [plain_text(step) for step in steps if step.words]
    waits = any(text.startswith("sleep ") for text in texts)
    return not any(step.outputs for step in steps) and all(
        (_QUIET.match(text) and not _EDITS_OPERANDS.match(text)) or (waits and _PROBE.match(text)) for text in texts
    )


def shows_old_text(steps: list[Step]) -> bool:
    """Whether the output may come from a file or log that this line did not itself write."""
    written = {path for step in steps for path in _written_by(step)}
    heads = [step for before, step in zip([None, *steps], steps, strict=False) if not before or before.then != "|"]
    return all(_QUIET.match(text) or _PROBE.match(text) for text in map(plain_text, heads)) or any(
        _READS.match(plain_text(step)) and len(step.words) > 1 and written.isdisjoint(step.words) for step in heads
    )


def written_paths(steps: list[Step], command: str) -> list[str]:
    """The files that these steps plainly write, as they name them."""
    paths = [path for step in steps for path in _written_by(step)]
    if any(step.words and _INTERPRETER.fullmatch(step.words[0]) for step in steps) and _SCRIPT_WRITES.search(command):
        paths.append(UNNAMED)
    return paths


def _written_by(step: Step) -> list[str]:
    text = plain_text(step)
    if _EDITS_OPERANDS.match(text):
        return [*step.outputs, step.words[-1]]
    return [*step.outputs, UNNAMED] if _WRITES_FILES.match(text) else step.outputs
