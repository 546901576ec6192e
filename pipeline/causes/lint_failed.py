"""A linter or a formatter found fault with the code."""

from agent_debrief.pipeline.causes import Advice, Cause, ErrorPattern

_CODE = r"(?-i:(?!E9)(?P<name>[A-Z]{1,5}\d{3,4}))"  # E9 is a file that could not be read or parsed.
_AT = r"\S+:\d+:\d+:"
# What some common lint rules ask for, as a line of instructions.
_LINT_RULES = {
    "F401": "Remove the imports that an edit leaves unused.",
    "F841": "Remove the variables that an edit leaves unused.",
    "E402": "Put every import at the top of the file.",
    "E501": "Keep lines within the configured length, strings and comments too.",
    "I001": "Keep imports sorted; ruff check --fix does it.",
    "B904": "Inside an except block, raise with from.",
    "no-unused-vars": "Remove the variables and imports that an edit leaves unused.",
    "no-explicit-any": "Never use the type any; write the real type, or unknown.",
    "no-floating-promises": "Await every promise, or mark it with void.",
    "no-console": "Do not leave calls to console in the code.",
    "prefer-const": "Declare with const whatever is never reassigned.",
    "noUnusedImports": "Remove the imports that an edit leaves unused.",
    "noUnusedVariables": "Remove the variables that an edit leaves unused.",
    "noExplicitAny": "Never use the type any; write the real type, or unknown.",
    "noNonNullAssertion": "Check for null instead of asserting with an exclamation mark.",
    "noNamespaceImport": "Import names one by one, never a whole module with a star.",
    "noUselessUndefined": "Leave out an explicit undefined in returns and initial values.",
    "useAwait": "Make a function async only if it awaits something.",
    "useBlockStatements": "Put braces around the body of every if and loop.",
    "useImportType": "Import what is used only as a type with import type.",
    "errcheck": "Check every returned error, also those of Close and of writes.",
    "wrapcheck": "Wrap each error from another package with fmt.Errorf and %w before you return it.",
    "nolintlint": "Add a nolint comment only where the linter reports something, with the linter's name and a reason.",
    "goconst": "Make a constant of a string that is repeated.",
    "MD022": "In Markdown, put a blank line before and after each heading.",
    "MD031": "In Markdown, put a blank line before and after each fenced code block.",
    "MD032": "In Markdown, put a blank line before and after each list.",
    "MD036": "In Markdown, use a heading, not a line of bold text.",
    "MD040": "In Markdown, name a language on every fenced code block; use text if there is none.",
    "SC2086": "In shell scripts, put double quotes around variables.",
}


def _formatter(name: str, priority: int, tool: str, samples: dict[str, str]) -> ErrorPattern:
    """Its line names no command, since a project runs its formatter in a way of its own, which only a cure shows."""
    return ErrorPattern(
        name.replace("-", "_"),
        priority,
        samples,
        subject=name,
        title=f"Code is left unformatted until a check by {tool} fails",
        line=f"Format the files that you changed with {tool} before you run checks or commit.",
    )


def _with_rule(advice: Advice | None, _variant: str, subject: str | None) -> Advice | None:
    line = _LINT_RULES.get((subject or "").rpartition("/")[2])
    return advice._replace(line=f"{line[:-1]} (lint rule `{{}}`).") if advice and line else advice


_PATTERNS = (
    ErrorPattern(
        "lint_rule",
        550,
        {
            rf"\S+\.py:\d+:\d+: {_CODE}:? ": "tax.py:3:1: «E402» Module level import not at top of file",
            rf"{_CODE} .*\n *--> \S+\.py:": "«B006» Do not use mutable defaults\n --> tax.py:3:9",
            r"\d+:\d+ +error +.*  (?P<name>[@\w/-]+)$": "  3:7  error  'a' is never used  «no-unused-vars»",
            r"\d+:\d+ +Error: .*  (?P<name>[@\w/-]+)$": "3:7  Error: Unexpected any.  «@typescript-eslint/no-any»",
            r"\d+:\d+ +warning +.*  (?P<name>[@\w/-]+)$[\s\S]{0,5000}? too many warnings": (
                "  3:7  warning  Unexpected console  «no-console»\nESLint found too many warnings (maximum: 0)."
            ),
            r"\S+ lint/(?P<name>\w+/\w+) .*\n\s*[×✖]": "a.ts:1:1 lint/«style/useConst» ━━━\n\n  × Use const.",
            r"[×x] [\w-]{0,20}eslint(?:-[\w-]+)?\(<name>\): ": "× eslint(«no-debugger»): Not allowed",
            r"\S+\.go:\d+(?::\d+)?: .* \((?!typecheck|compile)(?-i:(?P<name>[a-z][a-z\d_]+))\)$": (
                "cart.go:9:12: Error return value is not checked («errcheck»)"
            ),
            rf"\S+\.go:\d+:\d+: .* \({_CODE}\)$": "cart.go:9:2: this value is never used («SA4006»)",
            r"= note: `(?:-D |#\[deny\()clippy::(?P<name>[\w-]+)": "= note: `-D clippy::«needless-return»` implied",
            r"\S+\.md:\d+(?::\d+)? (?:error )?(?P<name>MD\d+)/": "a.md:3 «MD022»/blanks-around-headings Headings",
            r"\S+\.rb:\d+:\d+: [CWEF]: (?:\[Correctable\] )?(?-i:(?P<name>[A-Z]\w+/[A-Z]\w+)): ": (
                "a.rb:1:1: C: [Correctable] «Style/StringLiterals»: Prefer single quotes"
            ),
            r"In \S+ line \d+:\n.*\n\s*\^-*\^? (?P<name>SC\d+)": "In a.sh line 3:\nls $a\n   ^-- «SC2086» (info)",
            rf"{_AT} error: .* Violation: .*\(<name>\)$": "A.swift:1:1: error: Cast Violation: Avoid («force_cast»)",
            r"\[ERROR\] \S+\.java:\d+.* \[(?P<name>\w+)\]$": "[ERROR] A.java:3:1: No Javadoc. [«JavadocMethod»]",
            r"\S+\.kt:\d+:\d+:? .* [(\[](?P<name>[\w:-]+)[)\]]$(?<!Unit\))": (
                "A.kt:1:1: Wildcard import («standard:no-wildcard-imports»)"
            ),
            r"\S+\.cs\(\S+ error (?P<name>(?:CA|SA|IDE)\d+)": "A.cs(3,1): error «CA1822»: Mark it as static",
        },
        has_fixed_shape=True,
        about="rule",
    ),
    _formatter(
        "prettier",
        560,
        "Prettier",
        {r"\[warn\] Code style issues": "[warn] Code style issues found in 2 files."},
    ),
    _formatter("ruff-format", 570, "Ruff", {r"Would reformat: ": "Would reformat: tax.py"}),
    _formatter("black", 580, "Black", {r"would reformat \S": "would reformat tax.py"}),
    _formatter(
        "isort", 590, "isort", {r"ERROR: .{0,300} Imports are incorrectly": "ERROR: a.py Imports are incorrectly"}
    ),
    _formatter("rustfmt", 600, "rustfmt", {r"Diff in \S+\.rs\b": "Diff in /app/src/main.rs:4:"}),
    _formatter(
        "gofmt",
        610,
        "gofmt",
        {
            r".*\bgo files .{0,30}(?:formatted|gofmt)": "Go files must be formatted:",
            r".*\bdiff \S+\.go\.orig ": "diff cart.go.orig cart.go",
        },
    ),
    _formatter(
        "mix-format",
        620,
        "mix format",
        {
            r"\*\* \(Mix\) mix format failed": "** (Mix) mix format failed due to --check-formatted.",
            r".*\bRun <q>mix format": "Please run `mix format`.",
        },
    ),
    _formatter(
        "dotnet-format", 630, "dotnet format", {r"\S+ error WHITESPACE:": "A.cs(1,1): error WHITESPACE: Fix it."}
    ),
    _formatter("biome", 640, "Biome", {r"[×✖] Formatter would have": "× Formatter would have printed"}),
    _formatter("spotless", 650, "Spotless", {r".*files had format violations": "> These files had format violations:"}),
    _formatter(
        "clang-format",
        660,
        "clang-format",
        {r"\S+ error: code should be clang-formatted": "a.c:1:4: error: code should be clang-formatted"},
    ),
    ErrorPattern(
        "credo",
        670,
        {
            r"┃ \[[A-Z]\] .*\n(?:┃.*\n){0,3}?┃ +\S+\.ex:\d+": "┃ [R] → Modules should have a doc.\n┃   lib/a.ex:1:11",
            r"\d+ mods/funs, found [1-9]": "9 mods/funs, found 2 warnings.",
        },
        subject="credo",
        title="Credo keeps finding issues",
    ),
    ErrorPattern(
        "linter",
        680,
        {
            r"- hook id: (?!mypy|pyright|pytest|tsc)<name>\n- (?:exit code|files were)": (
                "- hook id: «end-of-file-fixer»\n- exit code: 1"
            ),
            r"✖ .* \[(?P<name>[\w-]+)\]\s+(?:✖ .*\s+){0,9}✖ +found \d": (
                "✖ Too long [«header-max-length»]\n\n✖  found 1 problems"
            ),
        },
        has_fixed_shape=True,
        title="The check `{}` keeps failing",
    ),
    ErrorPattern(
        "lint_summary",
        700,
        {
            r"✖ \d+ problems \([1-9]\d* error": "✖ 2 problems (2 errors, 0 warnings)",
            r"✖ 1 problem \(1 error": "✖ 1 problem (1 error, 0 warnings)",
            r"[1-9]\d* issues:\n\* (?!typecheck)<name>": "2 issues:\n* «revive»: 2",
            r"Found [1-9]\d* errors?(?:\.| \(\d+ fixed, [1-9].*)$": "Found 2 errors.",
            r"\d+ files? inspected, [1-9]\d* offense": "3 files inspected, 2 offenses detected",
            r"FOUND \d+ ERRORS? .{0,30}AFFECTING": "FOUND 2 ERRORS AFFECTING 2 LINES",
            r".*:\d+: trailing whitespace": "a.txt:3: trailing whitespace.",
            r".*:\d+: new blank line at EOF": "a.txt:3: new blank line at EOF.",
            r".*:\d+: leftover conflict marker": "a.txt:3: leftover conflict marker",
        },
        has_fixed_shape=True,
    ),
)

CAUSE = Cause(_PATTERNS, advice=Advice("The lint rule `{}` keeps failing"), cured_by=("format",), adapted=_with_rule)
