"""Flattens a shell line into its simple commands, in the order that they run.

Most lines are plain lists and pipelines, which one regular expression splits many times faster than a parser. Lines
that nest go to tree-sitter; the expression is also the fallback where that fails, as it does on PowerShell.
"""

import re
from functools import cache
from typing import TYPE_CHECKING

from msgspec import Struct

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

# Far beyond what agents write. Past these, the time that some rules take would grow with the square of the size.
MAX_PARSED_CHARACTERS = 20_000
MAX_STEPS = 500
_MAX_FILTERS = 10
_MAX_HEREDOCS = 100
_MAX_UNCLOSED_HEREDOCS = 5

# Atomic groups stand in for `(...)*+`, which Python gets wrong before 3.11.5.
_QUOTES = r"""\\.|'[^']*+'?|"(?>(?:[^"\\]++|\\.)*)"?"""
TOKEN = re.compile(
    rf"""(?>(?:[^\S\n]|\\\n)*)(?:
        (?P<comment>\#[^\n]*)
      | (?P<redirect>\d?+(?:&>>?|>>?[&|]?|<<<|<<-?|<[&>]?))
      | (?P<operator>&&|\|[|&]?|[;&\n()])
      | (?P<word>(?:[^\s'"\\;&|<>()]++|{_QUOTES})+)
      | \\?\Z
    )""",
    re.VERBOSE | re.DOTALL,
)
# A simple command, and the operator after it.
_SEGMENT = re.compile(
    rf"""((?:[^'"\\;&|()\n\#]++|{_QUOTES}|(?<=[<>])[&|]|&>|(?<=[^\s;&|(])\#)*)(?:\#[^\n]*+)?(&&|\|[|&]?|.|$)""",
    re.DOTALL,
)
_QUOTED = re.compile(r"""'([^']*)'?|"((?:[^"\\]++|\\.)*)"?|\\([^\w.])""", re.DOTALL)
_ESCAPED = re.compile(r'\\([$`"\\])')
_NEEDS_TOKENS = re.compile(r"""['"\\<>]""")
HEREDOC = re.compile(r"""<<(?<!<<<)(?!<)[-~]?[ \t]*(?:'([^'\n]+)'|"([^"\n]+)"|\\?([^\s;&|<>()'"]+))""")
_HEREDOC_END = ("", "\n", "\r", ")")
_KEYWORDS = {"if", "then", "elif", "else", "fi", "while", "until", "do", "done", "esac", "{", "}", "!"}
_HEADERS = {"for", "case", "select", "function"}
_OPERATORS = {"&&": "&&", "||": "||", "|": "|", "|&": "|", "&": "&"}
_COMMANDS = {"command", "declaration_command", "unset_command", "test_command"}
_LOOPS = {"while_statement", "for_statement", "c_style_for_statement"}
_GROUPS = {*_LOOPS, "if_statement", "case_statement", "subshell", "compound_statement"}
_DROPS_STATUS = {
    *_LOOPS,
    *("command_substitution", "process_substitution", "negated_command", "if_statement", "case_statement"),
}


class SimpleCommand(Struct, gc=False):
    """A simple command."""

    words: list[str]
    outputs: list[str]  # The files that its redirects write.
    then: str = ";"  # What joins it to the next step: ; && || | & or, where its status is dropped or altered, ?
    repeats: bool = False  # It stands in a loop.
    group_filters: "tuple[SimpleCommand, ...]" = ()  # What its loop or group is piped into, as in `(a; b) | tail`.
    arguments: str | None = None  # As `CommandSet` matches them, once it has.


def parse(command: str) -> list[SimpleCommand]:
    if "<<" in command:
        # What is left of the usual way to pass a commit message would only send the line to the parser.
        command = without_heredocs(command).replace("$(cat \n)", "")
    if len(command) > MAX_PARSED_CHARACTERS or command.count("<<") > _MAX_HEREDOCS:
        return _split(command[:MAX_PARSED_CHARACTERS])[0]
    steps, nests = _split(command)
    parsed = _parse_tree(command) if nests else None
    return steps if parsed is None else parsed


def pipeline_end(steps: list[SimpleCommand], index: int) -> int:
    """Returns the index of the last step in the pipeline that holds the step at `index`."""
    while steps[index].then == "|" and index + 1 < len(steps):
        index += 1
    return index


def without_heredocs(command: str, replacement: str = "") -> str:
    """Returns the command with each closed heredoc's body removed, and its opening `<<EOF` replaced."""
    position = unclosed = 0
    for _ in range(_MAX_HEREDOCS):
        opening = HEREDOC.search(command, position)
        if not opening or unclosed > _MAX_UNCLOSED_HEREDOCS or (body := command.find("\n", opening.end())) < 0:
            break
        if end := _heredoc_end(command, opening[1] or opening[2] or opening[3], body, opening[0][2] in "-~"):
            command = command[: opening.start()] + replacement + command[opening.end() : body] + command[end:]
            position = opening.start() + len(replacement)
        else:
            position, unclosed = opening.end(), unclosed + 1
    return command


def _heredoc_end(command: str, word: str, position: int, may_be_indented: bool) -> int | None:
    while (start := command.find(word, position)) >= 0:
        position = start + len(word)
        opens_line = command[max(start - 20, 0) : start].rstrip("\t" * may_be_indented).endswith("\n")
        if opens_line and command[position : position + 1] in _HEREDOC_END:
            return position
    return None


def unquote(word: str) -> str:
    if "\\" not in word:
        if "'" not in word:
            return word.replace('"', "")
        if '"' not in word:
            return word.replace("'", "")
    return _QUOTED.sub(lambda part: part[1] or part[3] or _ESCAPED.sub(r"\1", part[2] or ""), word)


def _split(command: str) -> tuple[list[SimpleCommand], bool]:
    """Returns the steps as if nothing nested, and whether something does."""
    steps: list[SimpleCommand] = []
    nests = "$(" in command or "`" in command
    for text, operator in _SEGMENT.findall(command.replace(" 2>&1", " ").replace(" 2>/dev/null", " ")):
        step = _step(text) if _NEEDS_TOKENS.search(text) else SimpleCommand(text.split(), [])
        words = step.words
        while words and words[0] in _KEYWORDS:
            nests = True
            del words[0]
        if words and words[0] in _HEADERS:
            nests = True
        elif words or step.outputs:
            steps.append(step)
        if operator in _OPERATORS and steps:
            steps[-1].then = _OPERATORS[operator]
        elif operator == "(":
            nests = True
    return steps, nests


def _step(text: str) -> SimpleCommand:
    step, pending = SimpleCommand([], []), ""
    for _, redirect, _, word in TOKEN.findall(text):
        if word and not pending:
            step.words.append(unquote(word))
        elif word:
            _add_output(step, pending, unquote(word))
        pending = redirect
    return step


def _add_output(step: SimpleCommand, operator: str, target: str) -> None:
    to_descriptor = operator.endswith("&") and (target.isdigit() or target == "-")
    if ">" in operator and not to_descriptor and not target.startswith("/dev/") and target not in ("$null", "NUL"):
        step.outputs.append(target)


@cache
def _parser() -> "Parser":
    import tree_sitter
    import tree_sitter_bash

    return tree_sitter.Parser(tree_sitter.Language(tree_sitter_bash.language()))


class _MisparsedError(Exception):
    """The grammar took a following line for arguments, as it does after some long pipelines."""


def _parse_tree(command: str) -> list[SimpleCommand] | None:
    source = command.encode(errors="replace")
    root = _parser().parse(source).root_node
    if root.has_error:
        return None
    steps: list[SimpleCommand] = []
    try:
        _walk(root, source, steps)
    except (_MisparsedError, RecursionError):
        return None
    return steps


def _walk(node: "Node", source: bytes, steps: list[SimpleCommand]) -> None:
    kind, start = node.type, len(steps)
    if kind in _COMMANDS:
        _add_command(node, source, steps)
    elif kind in _OPERATORS and steps and steps[-1].then != "?":
        steps[-1].then = _OPERATORS[kind]
    elif kind == "file_redirect" and steps:
        _add_redirect(source[node.start_byte : node.end_byte], steps[-1])
    elif kind == "pipeline":
        _add_pipeline(node, source, steps)
    elif kind != "function_definition":
        for child in node.children:
            _walk(child, source, steps)
        if kind in _DROPS_STATUS and len(steps) > start:
            steps[-1].then = "?"
        for step in steps[start:] if kind in _LOOPS else ():
            step.repeats = True


def _add_pipeline(node: "Node", source: bytes, steps: list[SimpleCommand]) -> None:
    groups = []
    for child in node.children:
        start = len(steps)
        _walk(child, source, steps)
        # The grammar puts all of `a && b 2>&1` before the pipe, although only `b` is piped.
        while child.type in ("redirected_statement", "list"):
            child = child.children[0 if child.type == "redirected_statement" else -1]
        if child.type in _GROUPS:
            groups.append((start, len(steps)))
    for start, end in groups if len(steps) <= MAX_STEPS else ():
        for step in steps[start:end]:
            step.group_filters = (*step.group_filters, *steps[end:])[:_MAX_FILTERS]


def _add_command(node: "Node", source: bytes, steps: list[SimpleCommand]) -> None:
    step, end = SimpleCommand([], []), node.start_byte
    for child in node.children:
        text = source[child.start_byte : child.end_byte]
        if b"\n" in source[end : child.start_byte + 1].replace(b"\\\n", b""):
            raise _MisparsedError
        end = child.end_byte
        if child.type == "file_redirect":
            _add_redirect(text, step)
            continue
        if b"(" in text or b"`" in text:
            _walk(child, source, steps)
        step.words.append(unquote(text.decode()))
    steps.append(step)


def _add_redirect(text: bytes, step: SimpleCommand) -> None:
    redirected = _step(text.decode())
    step.words += redirected.words  # The grammar takes arguments after a redirect for its targets.
    step.outputs += redirected.outputs
