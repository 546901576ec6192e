"""Finds the tool calls in an `exec` script. The JavaScript is not run, so only literal arguments are known."""

import re
from typing import NamedTuple

_STRING = r""""(?:[^"\\\n]++|\\.)*"|'(?:[^'\\\n]++|\\.)*'|`(?:[^`\\]++|\\.)*`"""
# Strings and comments are matched so that what stands inside them is passed over.
_TOKEN = re.compile(
    rf"{_STRING}|//[^\n]*|\btools\.(?P<tool>\w+)\s*\(|(?P<branch>\b(?:if|while|switch|catch)\b|&&|\s\?\s)", re.DOTALL
)
_LITERAL = re.compile(rf"\s*({_STRING})", re.DOTALL)
_COMMAND = re.compile(rf"""\b(?:cmd|command)["']?\s*:\s*({_STRING})\s*[,}}]""", re.DOTALL)
_WORKDIR = re.compile(rf"""\bworkdir["']?\s*:\s*({_STRING})""", re.DOTALL)
_PROCESS = re.compile(r"""\bsession_id["']?\s*:\s*["']?(\d+)""")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}


class Inner(NamedTuple):
    tool: str
    source: str  # From the call's arguments up to the next call.
    text: str | None  # Its command, patch or process id, where that is a literal.
    workdir: str | None
    is_conditional: bool  # It stands after a branch, so it may not have been made.


def inner_calls(script: str) -> list[Inner]:
    tokens = list(_TOKEN.finditer(script))
    found = [token for token in tokens if token["tool"]]
    ends = [*(token.start() for token in found[1:]), len(script)]
    first_branch = next((token.start() for token in tokens if token["branch"]), len(script))
    calls = []
    for token, end in zip(found, ends, strict=False):
        tool, source = token["tool"], script[token.end() : end]
        text, workdir = _text(tool, source, script), _value(_WORKDIR.search(source))
        calls.append(Inner(tool, source, text, workdir, is_conditional=token.start() > first_branch))
    return calls


def _text(tool: str, source: str, script: str) -> str | None:
    if tool == "write_stdin":
        return process[1] if (process := _PROCESS.search(source)) else None
    if tool != "apply_patch":
        return _value(_COMMAND.search(source))
    literal = _LITERAL.match(source)
    if not literal and (variable := re.match(r"\s*(\w+)\s*\)", source)):
        literal = re.search(rf"\b{variable[1]}\s*=\s*(?:String\.raw)?({_STRING})", script, re.DOTALL)
    return _value(literal)


def _value(literal: re.Match[str] | None) -> str | None:
    if not literal or (literal[1].startswith("`") and re.search(r"(?<!\\)\$\{", literal[1])):
        return None
    text = re.sub(r"(?s)\\(u[0-9a-fA-F]{4}|.)", _unescape, literal[1][1:-1])
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _unescape(escape: re.Match[str]) -> str:
    return chr(int(escape[1][1:], 16)) if len(escape[1]) > 1 else _ESCAPES.get(escape[1], escape[1])
