"""What is known about commands: which stand in for each other, which prepare the work, and which weaken a safeguard."""

import re
from difflib import SequenceMatcher
from posixpath import splitext

from agent_debrief.pipeline.shell.commands import CommandSet
from agent_debrief.pipeline.shell.launchers import bare_name

_FAMILIES = (
    "npm pnpm yarn bun",
    "python py",
    "grep rg ag",
    "find fd",
    "docker podman",
    "curl wget",
    "sed gsed",
    "awk gawk",
    "timeout gtimeout",
    "make gmake",
    "gradle gradlew",
    "mvn mvnw",
    "terraform tofu",
    "main master trunk develop",
    "fmt format",
    "typecheck checktypes types tsc",
    ".js .jsx .cjs .mjs .ts .tsx .cts .mts",
    ".md .mdx .rst .txt",
    ".json .jsonc .toml .yaml .yml",
)
_FAMILY_OF = {name: names for names in _FAMILIES for name in names.split()}
_TASK = r"(?:(?:--filter|-F|-C|--prefix|--dir|-w) \S+ |-r |run )*(?:\w+[:.-])?(?:{})(?:[:.-](?!check)\S+)?"
_TASK_RUNNERS = "npm pnpm yarn bun make just mise task turbo nx gradle gradlew mvn mvnw deno"

PREPARES = CommandSet(
    {
        _TASK_RUNNERS: _TASK.format("install|i|ci|build|compile|generate|gen|codegen|deps|setup|bootstrap") + "|$",
        "pip pip3 uv poetry pdm pipenv bundle composer brew apt apt-get conda gem pod playwright": (
            r"(?:pip |tool )?(?:install|sync)"
        ),
        "go cargo dotnet mix swift flutter dart prisma buf": (
            r"build|fetch|restore|generate|install|compile|deps\.get|pub get|mod (?:download|tidy)"
        ),
        "git": "submodule update",
        "tsc": r"-b|--build",
    }
)
_ONLY_CHECKS = r"(?!(?:.* )?--?(?:check|diff|verify|dry-run))"
FORMATS = CommandSet(
    {
        _TASK_RUNNERS: _ONLY_CHECKS + rf"(?:{_TASK.format('format|fmt|fix|spotlessApply')}|.* --(?:fix|write))",
        "ruff cargo go mix dotnet dart terraform golangci-lint ultracite": (
            _ONLY_CHECKS + r"(?:format|fmt|fix|.* --fix)"
        ),
        "prettier biome eslint gofmt gofumpt goimports shfmt clang-format rubocop markdownlint": (
            r"(?:.* )?(?:--write|--fix|-[wia]|--autocorrect)"
        ),
        "black isort rustfmt swiftformat": _ONLY_CHECKS + ".*",
    }
)
# Forcing, skipping a hook, a test or a certificate check, more rights, or less than the whole work.
_WEAKENS = re.compile(
    r"(?i)sudo|doas|su|gosu|ssh|wsl|-f|--.*(?:force|skip|ignore|insecure|unsafe|danger|allow|trust|legacy|break|bypass"
    r"|privileged|admin|root|hard|overwrite|disable|exclude|deselect|sandbox|verify|exit-zero|passwith|pass-with|yes"
    r"|approve|ours|theirs|update-?snap|amend|delete|prune|dry-run|help|version|list|collect-only).*"
    r"|--no-(?!pager$|edit$|color$|progress$).*"
)
_HARMLESS_SHORT_FLAGS = {"-u", "-r", "-R", "-p", "-T"}
_HARMLESS_VARIABLE = re.compile(r"(?:\w*CACHE\w*|\w*cache|PYTHONPATH|CI|GIT_PAGER|GIT_EDITOR)=")
_TEST = re.compile(r"test|spec")


def family_of(word: str) -> str:
    """Returns one name for the programs, tasks or types of file that do the same job."""
    name = bare_name(word).rstrip("0123456789.")
    return _FAMILY_OF.get(name, name)


def are_alike(old: str, new: str) -> bool:
    """Returns whether one name may be what was meant by another. A test is no stand-in for the code that it tests."""
    if old == new or bool(_TEST.search(old)) != bool(_TEST.search(new)):
        return False
    (one, one_ending), (other, other_ending) = (splitext(re.sub(r"[-_:]", "", name.lower())) for name in (old, new))
    is_near = one in other or other in one or SequenceMatcher(None, one, other).ratio() >= 0.8
    is_same_type = not (one_ending and other_ending) or family_of(one_ending) == family_of(other_ending)
    return is_same_type and (is_near or family_of(one) == family_of(other))


def weakens(words: tuple[str, ...]) -> bool:
    """Returns whether these words may get round a safeguard. A variable that is not known to be harmless may."""
    return any(
        _WEAKENS.fullmatch(word.partition("=")[0])
        or ("=" in word and not word.startswith("-") and not _HARMLESS_VARIABLE.match(word))
        for word in words
    )


def is_plain_flag(word: str) -> bool:
    """Returns whether a word is a flag whose name tells what it does, or a short one that is known to be harmless."""
    return word in _HARMLESS_SHORT_FLAGS or (word.startswith("--") and word not in ("--", "--verbose", "--quiet"))
