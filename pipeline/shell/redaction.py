"""Reduces a command to what a reader needs to recognise it: programs, flags, paths and plain operands."""

import re
from functools import lru_cache

from agent_debrief.pipeline.shell.launchers import bare_name
from agent_debrief.pipeline.shell.syntax import HEREDOC, MAX_PARSED_CHARACTERS, TOKEN, unquote, without_heredocs

MAX_CHARACTERS = 400
HIDDEN = "…"

_CREDENTIAL = r"pass(?:w(?:or)?d|phrase)?|pwd?|secrets?|tokens?|(?:api|access|private)?key|auth\w*|bearer|credentials?"
# What follows a word such as `--api-key`, `aws_secret_access_key` or `AUTH` is a secret.
_NAMES_SECRET = re.compile(
    rf"(?i)(?:[^\s/]*[-_.:]|\S*:_)?(?:{_CREDENTIAL}|cookie|otp|pin|jwt|dsn)(?:[-_](?:id|value|string))?:?"
    r"|-\S*(?:pass|password|secret|token|key)"
)
_TEXT_FLAG = re.compile(
    r"-(?:H|-(?:header|data\S*|json|body|title|message|eval|command|(?:proxy-)?user|form|field|raw-field|value|notes?))"
)
# Short flags that carry a secret or text for these programs only. Their value may be attached, as in `-phunter2`.
_SHORT_FLAGS = {
    **dict.fromkeys(["mysql", "mysqldump", "mysqladmin", "mariadb", "sshpass", "login", "mongo", "mongosh"], "pe"),
    **dict.fromkeys(["mongodump", "mongorestore", "mongoexport", "mongoimport", "cqlsh", "cypher-shell"], "p"),
    **dict.fromkeys(["mariadb-dump", "mariadb-admin", "mysqlimport", "mysqlcheck", "mysqlsh"], "p"),
    **dict.fromkeys(["7z", "zip", "unzip", "sqlcmd", "mosquitto_pub", "mosquitto_sub", "ipmitool"], "pP"),
    **dict.fromkeys(["curl", "wget", "http"], "uUaFHdbx"),
    **dict.fromkeys(["python", "python3", "node", "ruby", "perl", "psql", "sh", "bash", "zsh"], "ce"),
    "gh": "tbfF",
    "commit": "m",
    "tag": "m",
    "redis-cli": "a",
    "ldapsearch": "w",
    "security": "wp",
    "openssl": "kK",
    "ssh-keygen": "NP",
    "smbclient": "U",
}
# Every operand of these is text.
_TAKES_TEXT = {"echo", "printf", "print", "yes", "htpasswd", "setx", "Write-Output", "Set-Content", "Add-Content"}
_TAKES_SCRIPT = {"sed", "gsed", "awk", "perl", "jq", "yq"}
_KEY_SHAPE = re.compile(
    r"(?<![A-Za-z0-9])(?:(?:sk|pk|rk|xox[a-z]|xapp|glpat|pypi)[-_][\w-]{8,}|(?:gh[opsur]|github_pat|npm|hf|whsec)_\w{8,}"
    r"|(?:AKIA|ASIA)[A-Z0-9]{12,}|AIza[\w-]{20,}|eyJ[\w-]{8,}(?:\.[\w-]+)*|(?:ya29|SG)\.[\w.-]{16,}"
    r"|(?=[A-Za-z+]*\d)[A-Za-z0-9+]{20,}+=*|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"
)
_URL_USER = re.compile(r"(?<=://).*@|^[^\s/:@]+:[^\s/].*@|^\w+/[^/@]+@(?!v?\d|latest)")
_URL_QUERY = re.compile(r"(?<=[?#]).+", re.DOTALL)
_PLAIN = re.compile(r"[\w./\\:@%+~*?\[\]{}$!^,=#…-]*")
_QUOTED_PATH = re.compile(r"\$\{?\w+\}?|[\w.:@~*${}…-]*/[\w./:@~*${}?…-]*")
# Which tests were chosen, and how often or how long they ran, is what tells one test command from another.
_SELECTOR_FLAG = re.compile(r"-run|-k|-t|--(?:grep|filter|tests)")
_SELECTOR = re.compile(r"[\w.*|^$/()]{1,300}")
_SMALL_SETTING = re.compile(r"--?(?:count|timeout|max\w*|workers|jobs|parallel|retries|depth)=\d{1,4}m?[smh]?")
_UNCLOSED = re.compile(HEREDOC.pattern + r"([^\n]*)\n.*", re.DOTALL)
_HERE_STRING = re.compile(r"""@(['"])\r?\n.*?(?:\n\1@|\Z)""", re.DOTALL)  # PowerShell's heredoc.
_LONG_RUN = re.compile(r"[A-Za-z0-9_+/-]{20,}")
_KIND_CHANGES = re.compile(r"[a-z](?=[A-Z])|[A-Za-z](?=\d)|\d(?=[A-Za-z])")
_PROGRAM = re.compile(r"[A-Za-z_][\w.+-]{0,39}")


@lru_cache(maxsize=256)
def redact(command: str) -> str:
    command = _HERE_STRING.sub("' '", command)
    command = _UNCLOSED.sub(rf"<<<{HIDDEN}\4", without_heredocs(command, f"<<<{HIDDEN}")[:MAX_PARSED_CHARACTERS])
    shown: list[str] = []
    step: list[str] = []
    redirect, depth = "", 0
    for _, new_redirect, operator, word in TOKEN.findall(command):
        if depth or (operator == "(" and step):  # Arguments of a call, an array or a substitution.
            depth += (operator == "(") - (operator == ")")
        elif operator:
            step, redirect = [], ""
            if operator != "\n" or (shown and shown[-1] not in (";", "&&", "||", "|")):
                shown.append(";" if operator == "\n" else operator)
        elif new_redirect:
            redirect = new_redirect
        elif redirect and word:
            shown.append(f"<<{HIDDEN}" if "<<" in redirect else redirect + _operand(word))
            redirect = ""
        elif word:
            text = _word(word, step)
            step.append(bare_name(word) if bare_name(word) in _SHORT_FLAGS or not step else unquote(word))
            if text != HIDDEN or shown[-1:] != [HIDDEN]:
                shown.append(text)
        if max(len(shown), len(step)) > MAX_CHARACTERS:
            break
    line = " ".join(shown).replace(" ;", ";").removesuffix(";")
    return line if len(line) <= MAX_CHARACTERS else line[: MAX_CHARACTERS - 1] + HIDDEN


@lru_cache(maxsize=1024)
def program_name(word: str) -> str | None:
    """The word, if it is safe to keep as a program's name."""
    return word if _PROGRAM.fullmatch(word) and (len(word) < 11 or not _KEY_SHAPE.search(word)) else None


def _word(word: str, before: list[str]) -> str:
    previous = before[-1] if before else ""
    letters = "".join(_SHORT_FLAGS.get(earlier, "") for earlier in before)
    if not _TAKES_TEXT.isdisjoint(before) or previous in ("=", "-Value") or _TEXT_FLAG.fullmatch(previous):
        return HIDDEN
    if letters and re.fullmatch(rf"-[a-zA-Z]{{0,7}}[{letters}]", previous):
        return HIDDEN
    if len(previous) < 100 and _NAMES_SECRET.fullmatch(previous) and not word.startswith("--"):
        return HIDDEN
    if letters and (attached := re.match(rf"-[a-zA-Z]{{0,7}}?[{letters}](?=.)", word, re.DOTALL)):
        return attached[0] + HIDDEN
    if not _TAKES_SCRIPT.isdisjoint(before) and not re.fullmatch(r"-[a-zA-Z]+|(?!s\W)[\w./-]+\.\w+", word):
        return HIDDEN
    if _SELECTOR_FLAG.fullmatch(previous) and _SELECTOR.fullmatch(unquote(word)) and "test" in " ".join(before):
        return _KEY_SHAPE.sub(HIDDEN, word)
    return word if _SMALL_SETTING.fullmatch(word) else _operand(word)


def _operand(word: str) -> str:
    text = unquote(word)
    if "://" in text or "@" in text:
        text = _URL_QUERY.sub(HIDDEN, _URL_USER.sub(f"{HIDDEN}@", text[:2000] if len(text) <= 2000 else HIDDEN))
    name, assigns, _ = text.partition("=")
    if assigns:
        kept = re.fullmatch(r"[\w$:./\[\]+-]+", name) and not _KEY_SHAPE.search(name) and word.startswith(name)
        return f"{name}={HIDDEN}" if kept else HIDDEN
    quoted = "'" in word or '"' in word
    if not _PLAIN.fullmatch(text) or (quoted and not _QUOTED_PATH.fullmatch(text)):
        return HIDDEN
    if re.match(rf"(?i)[\w-]*(?:{_CREDENTIAL}):[^/:]", text):  # As in `pass:hunter2`.
        return text.partition(":")[0] + f":{HIDDEN}"
    return _KEY_SHAPE.sub(HIDDEN, _LONG_RUN.sub(_without_random_parts, text))


def _without_random_parts(run: re.Match[str]) -> str:
    """Random text changes between small letters, capitals and digits far more often than names and paths do."""

    def is_random(text: str) -> bool:
        return len(text) >= 20 and len(_KIND_CHANGES.findall(text)) >= len(text) / 5 and text != text.lower()

    return HIDDEN if is_random(run[0]) else "/".join(HIDDEN if is_random(part) else part for part in run[0].split("/"))
