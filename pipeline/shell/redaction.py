"""Writes a command as it may be stored: each word that nothing vouches for becomes `…`."""

import re
from collections.abc import Container

from agent_debrief.pipeline.shell.marked_secrets import HIDDEN, without_marked_secrets
from agent_debrief.pipeline.shell.syntax import HEREDOC, MAX_PARSED_CHARACTERS, TOKEN, unquote, without_heredocs
from agent_debrief.pipeline.shell.vocabulary import is_known, is_known_setting
from agent_debrief.pipeline.shell.vouching import URL

MAX_CHARACTERS = 400

_UNCLOSED = re.compile(HEREDOC.pattern + r"([^\n]*)\n.*", re.DOTALL)
_HERE_STRING = re.compile(r"""@(['"])\r?\n.*?(?:\n\1@|\Z)""", re.DOTALL)  # PowerShell's heredoc.
_PORT = re.compile(r":\d{1,5}(?![^/?#])")
_JOINS = (";", "&&", "||", "|")


def without_bodies(command: str) -> str:
    """Returns a command without the text of its heredocs."""
    command = without_heredocs(_HERE_STRING.sub(HIDDEN, command), f"<<<{HIDDEN}")[:MAX_PARSED_CHARACTERS]
    return _UNCLOSED.sub(rf"<<<{HIDDEN}\4", command).replace(f"<<<{HIDDEN}", f"<<{HIDDEN}")


def redact(command: str, *vouched: Container[str]) -> str:
    """Returns the command with only the vocabulary's words, and those that are in one of `vouched`."""
    shown: list[str] = []
    redirect = ""
    # Even a word of the vocabulary is a secret where a flag or a label says so.
    for _, new_redirect, operator, word in TOKEN.findall(without_marked_secrets(without_bodies(command))):
        if word:
            text = f"<<{HIDDEN}" if "<<" in redirect else redirect + _shown(word, vouched)
            if text != HIDDEN or shown[-1:] != [HIDDEN]:
                shown.append(text)
        elif operator and (operator != "\n" or (shown and shown[-1] not in _JOINS)):
            shown.append(";" if operator == "\n" else operator)
        redirect = new_redirect
        if len(shown) > MAX_CHARACTERS:
            break
    line = " ".join(shown).replace(" ;", ";").removesuffix(";")
    if len(line) <= MAX_CHARACTERS:
        return line
    return f"{line[: MAX_CHARACTERS - 1].rpartition(' ')[0].removesuffix(f' {HIDDEN}')} {HIDDEN}"


def _shown(word: str, vouched: tuple[Container[str], ...]) -> str:
    def may_stay(text: str) -> bool:
        return len(text) <= MAX_CHARACTERS and (is_known(text) or any(text in each for each in vouched))

    text = unquote(word)
    name, equals, value = text.partition("=")
    if url := URL.fullmatch(text):
        rest = url["rest"] or ""
        port = found[0] if (found := _PORT.match(rest)) else ""
        path = rest.removeprefix(port)
        if not (is_known(url["scheme"][:-3].removesuffix("s")) and may_stay(url["host"])):
            return url["scheme"] + HIDDEN if url["scheme"] in ("http://", "https://") else HIDDEN
        return url["scheme"] + url["host"] + port + (path if is_known(path) else f"/{HIDDEN}")
    if equals and name.startswith("-") and may_stay(name):
        return word if value and may_stay(value) else f"{name}={HIDDEN}"
    if equals and name and is_known_setting(name):
        return f"{name}={HIDDEN}"
    if may_stay(text):
        return word
    return text[:2] + HIDDEN if re.match(r"-[A-Za-z]", text) else HIDDEN
