"""Reduces a command to what is recognisably harmless: programs, subcommands, flags' names, paths and test selectors.

Every other word is hidden. Redacting a command again changes nothing, so stored ones can be held to newer rules.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from agent_debrief.pipeline.shell import word_shapes as shapes
from agent_debrief.pipeline.shell.launchers import LAUNCHERS, bare_name, peel
from agent_debrief.pipeline.shell.syntax import HEREDOC, MAX_PARSED_CHARACTERS, TOKEN, unquote, without_heredocs
from agent_debrief.pipeline.shell.vocabulary import ANY, NAMES_AFTER, NAMING_FLAGS
from agent_debrief.pipeline.shell.word_shapes import HIDDEN, KEY_SHAPE

MAX_CHARACTERS = 400

_CREDENTIAL = r"pass(?:w(?:or)?d|phrase)?|pwd?|secrets?|tokens?|(?:api|access|private)?key|auth\w*|bearer|credentials?"
# After a word such as `--api-key`, `aws_secret_access_key` or `AUTH`, even what looks like a path is a secret.
_NAMES_SECRET = re.compile(
    rf"(?i)(?:[^\s/]*[-_.:]|\S*:_)?(?:{_CREDENTIAL}|cookie|otp|pin|jwt|dsn)(?:[-_](?:id|value|string))?:?"
    r"|-\S*(?:pass|password|secret|token|key)|=|--?(?:value|message|body|title|data\S*)"
)
_LABELLED_SECRET = re.compile(rf"(?i)[\w-]*(?:{_CREDENTIAL}):[^/:]")  # As in `pass:hunter2`.
_SHORT_FLAG = re.compile(r"-[A-Za-z]{1,3}|/[A-Za-z]{1,2}")
# Every operand of these is text.
_TAKES_TEXT = {"echo", "printf", "print", "yes", "htpasswd", "setx", "Write-Output", "Set-Content", "Add-Content"}
_TAKES_SCRIPT = {"sed", "gsed", "awk", "perl", "jq", "yq"}
_KEYWORDS = {"if", "then", "elif", "else", "while", "until", "do", "{", "!"}
_LAUNCHER_WORDS = {word for launcher in LAUNCHERS for word in launcher.split()}
_BEFORE_PROGRAM = {*_LAUNCHER_WORDS, "-m", "--", "-y", "--yes"}
_VARIABLE = re.compile(r"(?:\$env:)?[A-Z_][A-Z\d_]*\+?|[a-z_]+(?:\.[a-z]+)*")
_QUOTED_PATH = re.compile(r"\$\{?\w+\}?|[\w.:@~*${}…-]*/[\w./:@~*${}?…-]*")
# Which tests were chosen, and how often or how long they ran, is what tells one test command from another.
_RUNS_TESTS = re.compile(r"test|jest|mocha|rspec|phpunit")
_SELECTOR_FLAG = re.compile(r"-run|-k|-t|--(?:grep|filter|tests)")
_SELECTOR = re.compile(r"[\w.*|^$/()…]{1,300}")
_SMALL_SETTING = re.compile(r"--?(?:count|timeout|max\w*|workers|jobs|parallel|retries|depth)=\d{1,4}m?[smh]?")
_UNCLOSED = re.compile(HEREDOC.pattern + r"([^\n]*)\n.*", re.DOTALL)
_HERE_STRING = re.compile(r"""@(['"])\r?\n.*?(?:\n\1@|\Z)""", re.DOTALL)  # PowerShell's heredoc.
_PROGRAM = re.compile(r"[A-Za-z_][\w.+-]{0,39}")


@lru_cache(maxsize=256)
def redact(command: str) -> str:
    command = _HERE_STRING.sub("' '", command)
    command = _UNCLOSED.sub(rf"<<<{HIDDEN}\4", without_heredocs(command, f"<<<{HIDDEN}")[:MAX_PARSED_CHARACTERS])
    shown: list[str] = []
    for tokens, operator in _steps(command):
        step = _Step([word for redirect, word in tokens if not redirect])
        for redirect, word in tokens:
            text = _redirected(redirect, word) if redirect else step.next_word()
            if text != HIDDEN or shown[-1:] != [HIDDEN]:
                shown.append(text)
        if operator and (operator != "\n" or (shown and shown[-1] not in (";", "&&", "||", "|"))):
            shown.append(";" if operator == "\n" else operator)
        if len(shown) > MAX_CHARACTERS:
            break
    line = " ".join(shown).replace(" ;", ";").removesuffix(";")
    if len(line) <= MAX_CHARACTERS:
        return line
    # Half a word would no longer be recognised when it is redacted again.
    return f"{line[: MAX_CHARACTERS - 1].rpartition(' ')[0].removesuffix(f' {HIDDEN}')} {HIDDEN}"


@lru_cache(maxsize=1024)
def program_name(word: str) -> str | None:
    """The word, if it is safe to keep as a program's name."""
    return word if _PROGRAM.fullmatch(word) and not KEY_SHAPE.search(word) else None


def _steps(command: str) -> Iterator[tuple[list[tuple[str, str]], str]]:
    """Yields each simple command, and the operator after it. Each word comes with the redirect before it, if any."""
    tokens: list[tuple[str, str]] = []
    redirect, depth = "", 0
    for _, new_redirect, operator, word in TOKEN.findall(command):
        if depth or (operator == "(" and tokens):  # Arguments of a call, an array or a substitution.
            depth += (operator == "(") - (operator == ")")
        elif operator:
            yield tokens, operator
            tokens, redirect = [], ""
        elif word and len(tokens) < MAX_CHARACTERS:
            tokens.append((redirect, word if len(word) <= MAX_CHARACTERS else HIDDEN))
            redirect = ""
        else:
            redirect = new_redirect or redirect
    yield tokens, ""


def _redirected(redirect: str, word: str) -> str:
    return f"<<{HIDDEN}" if "<<" in redirect else redirect + (shapes.name(unquote(word)) or HIDDEN)


class _Step:
    """Goes through the words of one simple command, and knows at each whether only a name can stand there."""

    def __init__(self, words: list[str]) -> None:
        self._words, self._texts = words, [unquote(word) for word in words]
        self._first = next((i for i, word in enumerate(words) if word not in _KEYWORDS and "=" not in word), len(words))
        self._launched = len(words) - len(peel(self._texts[self._first :]))
        self._index, self._previous = -1, ""
        self._names_secret = False  # Whether an earlier word named one, as in `AUTH user password`.
        self._command = ""  # The program, with its subcommands so far.
        self._names = 0  # How many names may still follow.
        self._programs: set[str] = set()  # All that the words so far may run, also through an unknown launcher.

    def next_word(self) -> str:
        """Returns what may be shown of the next word."""
        self._index += 1
        word, text = self._words[self._index], self._texts[self._index]
        shown = None if self._is_secret(text) else self._harmless(word, text)
        self._programs.add(bare_name(text))
        self._previous = text
        return shown or HIDDEN

    def _is_secret(self, text: str) -> bool:
        """Returns whether the word's place shows that it is a secret or prose, whatever it looks like."""
        if self._programs & _TAKES_TEXT or _LABELLED_SECRET.match(text):
            return True
        if self._programs & _TAKES_SCRIPT and not re.fullmatch(r"-[a-zA-Z]+…?|(?!s\W)[\w./…-]+\.\w+", text):
            return True
        is_subcommand = self._names and self._command.endswith(f" {self._previous}") and self._command in NAMES_AFTER
        follows_its_name = bool(_NAMES_SECRET.fullmatch(self._previous[-100:])) and not is_subcommand
        self._names_secret |= follows_its_name
        return follows_its_name and not text.startswith("--")

    def _harmless(self, word: str, text: str) -> str | None:
        if _SELECTOR_FLAG.fullmatch(self._previous) and _RUNS_TESTS.search(self._command) and _SELECTOR.fullmatch(text):
            return word.replace(text, shapes.without_random_parts(text)) if text in word else None
        if address := shapes.address(text):
            return address
        if "=" in text[1:]:
            return self._assignment(word)
        if ("'" in word or '"' in word) and (word.startswith("'$") or not _QUOTED_PATH.fullmatch(text)):
            return None
        if self._index < self._first:
            return text
        if self._is_program(text):
            self._command = bare_name(text)
            self._names = NAMES_AFTER.get(self._command, 0)
            return shapes.name(text) or shapes.number_or_symbol(text)
        if text.startswith("-") and text.strip("-"):
            return shapes.flag(text, may_be_a_word=self._names > 0)
        return self._operand(text)

    def _assignment(self, word: str) -> str | None:
        name, _, value = word.partition("=")
        if _SMALL_SETTING.fullmatch(word):
            return word
        if name.startswith("-"):
            flag = shapes.flag(name, may_be_a_word=self._names > 0)
            return f"{name}={HIDDEN}" if flag == name else flag
        # Base64 ends in equals signs.
        is_name = _VARIABLE.fullmatch(name) and shapes.without_random_parts(name) == name and value.strip("=")
        return f"{name}={HIDDEN}" if is_name else None

    def _is_program(self, text: str) -> bool:
        if self._index != self._launched or self._index == self._first:
            return self._index == self._first
        # After a flag that the launcher's entry lacks, or after an image, the word may be an argument instead.
        is_sure = self._previous in _BEFORE_PROGRAM or "=" in self._previous or self._previous[:1].isdecimal()
        self._command, self._names = "", 0
        return is_sure or bare_name(text) in NAMES_AFTER

    def _operand(self, text: str) -> str | None:
        previous = self._previous
        if text == "--" and not _RUNS_TESTS.search(self._command):  # What follows is for some other program.
            self._names = 0
        if previous in NAMING_FLAGS and self._command.partition(" ")[0] in NAMES_AFTER:
            return shapes.name(text) or shapes.path(text)
        follows_short_flag = bool(_SHORT_FLAG.fullmatch(previous))
        is_name = self._names > 0 and (
            not previous.startswith("-")
            or previous == "--"
            or (follows_short_flag and (self._names > ANY / 2 or previous[-1] not in "pPwaukce"))
        )
        shown = (is_name and shapes.name(text)) or shapes.path(text) or shapes.number_or_symbol(text)
        if not (shown or follows_short_flag or self._names_secret):
            shown = text if text in NAMES_AFTER or text in _LAUNCHER_WORDS else shapes.common_words(text)
        if self._names and (f"{self._command} {text}" in NAMES_AFTER or not previous.startswith("-")):
            self._command += f" {text}"
            self._names = NAMES_AFTER.get(self._command, self._names - 1)
        return shown
