"""Finds the tool calls in an `exec` script. The JavaScript is not run, so only literal arguments are known."""

import re
from typing import NamedTuple

_STRING = r""""(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+'|`(?:[^`\\]++|\\.)*+`"""
# Strings and comments are matched so that what stands inside them is passed over.
_TOKEN = re.compile(rf"{_STRING}|//[^\n]*|\btools\.(?P<tool>\w+)\s*\(", re.DOTALL)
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


def inner_calls(script: str) -> list[Inner]:
    found = [token for token in _TOKEN.finditer(script) if token["tool"]]
    ends = [*(token.start() for token in found[1:]), len(script)]
    return [_inner(token["tool"], script[token.end() : end], script) for token, end in zip(found, ends, strict=False)]


def _inner(tool: str, source: str, script: str) -> Inner:
    if tool == "write_stdin":
        return Inner(tool, source, process[1] if (process := _PROCESS.search(source)) else None, None)
    if tool == "apply_patch":
        literal = _LITERAL.match(source)
        if not literal and (variable := re.match(r"\s*(\w+)\s*\)", source)):
            literal = re.search(rf"\b{variable[1]}\s*=\s*(?:String\.raw)?({_STRING})", script, re.DOTALL)
        return Inner(tool, source, _value(literal), None)
    return Inner(tool, source, _value(_COMMAND.search(source)), _value(_WORKDIR.search(source)))


def _value(literal: re.Match[str] | None) -> str | None:
    if not literal or (literal[1].startswith("`") and re.search(r"(?<!\\)\$\{", literal[1])):
        return None
    text = re.sub(r"(?s)\\(u[0-9a-fA-F]{4}|.)", _unescape, literal[1][1:-1])
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _unescape(escape: re.Match[str]) -> str:
    return chr(int(escape[1][1:], 16)) if len(escape[1]) > 1 else _ESCAPES.get(escape[1], escape[1])
