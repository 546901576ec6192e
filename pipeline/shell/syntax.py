"""Flattens a shell line into its simple commands, in the order that they run.

Most lines are plain lists and pipelines, which a tokenizer splits several times faster than a parser. Lines that
nest go to tree-sitter; the tokenizer is also the fallback where that fails, as it does on PowerShell.
"""

import re
from functools import cache
from typing import TYPE_CHECKING

from msgspec import Struct

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

MAX_PARSED_CHARACTERS = 20_000
_MAX_HEREDOCS = 100

TOKEN = re.compile(
    r"""(?:[^\S\n]|\\\n)*+(?:
        (?P<comment>\#[^\n]*)
      | (?P<redirect>\d?+(?:&>>?|>>?[&|]?|<<<|<<-?|<[&>]?))
      | (?P<operator>&&|\|[|&]?|[;&\n()])
      | (?P<word>(?:[^\s'"\\;&|<>()]++|\\.|'[^']*+'?|"(?:[^"\\]++|\\.)*+"?)++)
    )""",
    re.VERBOSE | re.DOTALL,
)
_QUOTED = re.compile(r"""'([^']*)'?|"((?:[^"\\]++|\\.)*+)"?|\\([^\w.])""", re.DOTALL)
_ESCAPED = re.compile(r'\\([$`"\\])')
HEREDOC = re.compile(r"""(?<!<)<<(?!<)[-~]?[ \t]*(?:'([^'\n]+)'|"([^"\n]+)"|\\?([^\s;&|<>()'"]+))""")
_KEYWORDS = {"if", "then", "elif", "else", "fi", "while", "until", "do", "done", "esac", "{", "}", "!"}
_HEADERS = {"for", "case", "select", "function"}
_OPERATORS = {"&&": "&&", "||": "||", "|": "|", "|&": "|", "&": "&"}
_COMMANDS = {"command", "declaration_command", "unset_command", "test_command"}
_SUBSTITUTIONS = {"command_substitution", "process_substitution"}
_BRANCHING = {"if_statement", "while_statement", "for_statement", "c_style_for_statement", "case_statement"}


class Step(Struct, gc=False):
    """A simple command."""

    words: list[str]
    outputs: list[str]  # The files that its redirects write.
    then: str = ";"  # What joins it to the next step: ; && || | & or, where its status is dropped or altered, ?


def parse(command: str) -> list[Step]:
    if "<<" in command:
        command = without_heredocs(command)
    if len(command) > MAX_PARSED_CHARACTERS:
        return _split(command[:MAX_PARSED_CHARACTERS])[0]
    steps, nests = _split(command)
    return (_parse_tree(command) or steps) if nests else steps


def without_heredocs(command: str, replacement: str = "") -> str:
    """The command with each closed heredoc's body removed, and its opening `<<EOF` replaced."""
    position = 0
    for _ in range(_MAX_HEREDOCS):
        opening = HEREDOC.search(command, position)
        if not opening or (body := command.find("\n", opening.end())) < 0:
            break
        word = re.escape(opening[1] or opening[2] or opening[3])
        if closing := re.compile(rf"\n\t*{word}(?=\r?\n|\)|\Z)").search(command, body):
            command = (
                command[: opening.start()] + replacement + command[opening.end() : body] + command[closing.end() :]
            )
            position = opening.start() + len(replacement)
        else:
            position = opening.end()
    return command


def unquote(word: str) -> str:
    if "'" in word or '"' in word or "\\" in word:
        return _QUOTED.sub(lambda part: part[1] or part[3] or _ESCAPED.sub(r"\1", part[2] or ""), word)
    return word


def _split(command: str) -> tuple[list[Step], bool]:
    """The steps as if nothing nested, and whether something does."""
    steps: list[Step] = []
    step, pending = Step([], []), ""
    nests = "$(" in command or "`" in command
    for _, redirect, operator, word in TOKEN.findall(command + "\n"):
        if word:
            if pending:
                _add_output(step, pending, unquote(word))
                pending = ""
            elif step.words or word not in _KEYWORDS:
                step.words.append(unquote(word))
            else:
                nests = True
        elif redirect:
            pending = redirect
        elif operator:
            nests = nests or operator == "("
            if step.words and step.words[0] in _HEADERS:
                step, nests = Step([], []), True
            elif step.words or step.outputs:
                steps.append(step)
                step = Step([], [])
            if steps and operator in _OPERATORS:
                steps[-1].then = _OPERATORS[operator]
    return [*steps, step] if step.words else steps, nests


def _add_output(step: Step, operator: str, target: str) -> None:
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


def _parse_tree(command: str) -> list[Step] | None:
    source = command.encode(errors="replace")
    root = _parser().parse(source).root_node
    if root.has_error:
        return None
    steps: list[Step] = []
    try:
        _walk(root, source, steps)
    except (_MisparsedError, RecursionError):
        return None
    return steps


def _walk(node: "Node", source: bytes, steps: list[Step]) -> None:
    kind, start = node.type, len(steps)
    if kind in _COMMANDS:
        _add_command(node, source, steps)
    elif kind in _OPERATORS and steps and steps[-1].then != "?":
        steps[-1].then = _OPERATORS[kind]
    elif kind == "file_redirect" and steps:
        _add_redirect(node, source, steps[-1])
    elif kind != "function_definition":
        for child in node.children:
            _walk(child, source, steps)
        if len(steps) > start and (kind in _SUBSTITUTIONS or kind in _BRANCHING or kind == "negated_command"):
            steps[-1].then = "?"


def _add_command(node: "Node", source: bytes, steps: list[Step]) -> None:
    step, end = Step([], []), node.start_byte
    for child in node.children:
        text = source[child.start_byte : child.end_byte]
        if b"\n" in source[end : child.start_byte].replace(b"\\\n", b"") or text.startswith(b"\n"):
            raise _MisparsedError
        end = child.end_byte
        if child.type == "file_redirect":
            _add_redirect(child, source, step)
            continue
        if b"(" in text or b"`" in text:
            _walk(child, source, steps)
        step.words.append(unquote(text.decode()))
    steps.append(step)


def _add_redirect(node: "Node", source: bytes, step: Step) -> None:
    for redirected in _split("_ " + source[node.start_byte : node.end_byte].decode())[0][:1]:
        step.words += redirected.words[1:]  # The grammar takes arguments after a redirect for its targets.
        step.outputs += redirected.outputs
