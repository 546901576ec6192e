"""What is known about commands: which stand in for each other, which prepare the work, and which weaken a safeguard."""

import re
from posixpath import splitext

from agent_debrief.pipeline.shell.commands import CommandSet
from agent_debrief.pipeline.shell.launchers import bare_name

_FAMILIES = (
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
    "compose dockercompose",
    "test tests testunit testrun",
    "fmt format",
    "typecheck checktypes types tsc",
    ".js .jsx .cjs .mjs .ts .tsx .cts .mts",
    ".md .mdx .rst .txt",
    ".json .jsonc .toml .yaml .yml",
)
_FAMILY_OF = {name: names for names in _FAMILIES for name in names.split()}
# By the usual name of a task, the programs that it would have run.
_DOERS = {"typecheck": "tsc vue-tsc", "lint": "eslint oxlint", "test": "vitest jest mocha"}
_PACKAGE_MANAGERS = {"npm", "pnpm", "yarn", "bun"}  # Each has its own lock file.
MAIN_BRANCHES = ("main", "master", "trunk", "develop")
_TASK = r"(?:(?:--filter|-F|-C|--prefix|--dir|-w) \S+ |-r |run |turbo )*(?:\w+[:.-])?(?:{})(?:[:.-](?!check)\S+)?"
_TASK_RUNNERS = "npm pnpm yarn bun make just mise task turbo nx gradle gradlew mvn mvnw deno"

PREPARES = CommandSet(
    {
        _TASK_RUNNERS: _TASK.format("install|i|ci|build|compile|generate|gen|codegen|deps|setup|bootstrap") + "|$",
        "pip pip3 uv poetry pdm pipenv bundle composer conda gem pod playwright": (r"(?:pip )?(?:install|sync)"),
        "go cargo dotnet mix swift flutter dart prisma buf": (
            r"build|fetch|restore|generate|install|compile|deps\.get|pub get|mod (?:download|tidy)"
        ),
        "git": "submodule update",
        "tsc": r"-b|--build",
    }
)
INSTALLS = CommandSet({"npm pnpm yarn bun pip pip3 uv poetry bundle composer": "(?:pip )?(?:install|i|ci|sync)"})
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
SAFEGUARD = re.compile(r"--(?:dry-?run|check|frozen.*|locked|immutable|strict|ff-only|.*fail-under|max-warnings)")
OFTEN_REFUSED = ("--force", "--no-verify")
# By error pattern, the flags that are right whatever the day's work is.
USUAL_FLAGS = {"no_upstream": ("-u", "--set-upstream"), "needs_terminal": ("--fill", "--no-edit", "--no-pager")}
_HARMLESS_VARIABLE = re.compile(r"(?:\w*CACHE\w*|\w*cache|PYTHONPATH|CI|GIT_PAGER|GIT_EDITOR)=")
# With one of these in its name, a file is another one, and not the same under a longer name.
_VARIANTS = re.compile(
    r"tests?|specs?|e2e|stories|mocks?|examples?|samples?|template|local|dev|prod|production|staging|build|base|lock|old"
    r"|docs|d"
)


def family_of(word: str) -> str:
    """Returns one name for the programs, tasks or types of file that do the same job."""
    name = re.sub(r"(?<=^python)[\d.]+$|(?<=^pip)[\d.]+$", "", bare_name(word))
    return _FAMILY_OF.get(name, name)


def may_stand_in(old: str, new: str, *, is_asked_for: bool) -> bool:
    """Returns whether one program does another's job. Unasked, only npm, the usual first guess, gives way."""
    return family_of(old) == family_of(new) or ((is_asked_for or old == "npm") and {old, new} <= _PACKAGE_MANAGERS)


def does_task(program: str, task: str) -> bool:
    return any(family_of(name) == family_of(task) and program in _DOERS[name].split() for name in _DOERS)


def are_alike(old: str, new: str, *, may_grow: bool = False) -> bool:
    """Returns whether one name is another spelling of the other.

    With `may_grow`, it may also have gained or lost one word, as a file's name does.
    """
    (one, one_ending), (other, other_ending) = splitext(old), splitext(new)
    if old == new or family_of(one_ending) != family_of(other_ending):
        return False
    fewer, more = sorted(map(_words_in, (one, other)), key=len)
    if len({family_of("".join(each)).removesuffix("s") for each in (fewer, more)}) == 1:
        return True
    has_grown = may_grow and bool(fewer) and len(more) == len(fewer) + 1 and {*fewer} < {*more}
    return has_grown and not any(map(_VARIANTS.fullmatch, {*more} - {*fewer}))


def _words_in(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z\d]+|[A-Z]+(?![a-z])", name)]


def weakens(words: tuple[str, ...]) -> bool:
    """Returns whether these words may get round a safeguard. A variable that is not known to be harmless may."""
    return any(
        _WEAKENS.fullmatch(word.partition("=")[0])
        or ("=" in word and not word.startswith("-") and not _HARMLESS_VARIABLE.match(word))
        for word in words
    )
