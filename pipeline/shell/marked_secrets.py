"""Hides the secrets that a label, a flag or their own format marks, in text that is shown to a person.

This lists what to hide, and so it can miss. What is stored goes the other way: see `vouching.py`.
"""

import re
from functools import cache

HIDDEN = "…"

_LABEL = (
    r"(?i:pass(?:w(?:or)?d|phrase|code)|(?<![a-z])(?:pwd|pw|pin|otp|sig(?==))|secret|token|credential|signature|cookie"
    r"|(?:api|access|private|account|secret|signing|master|license|_)[-_ ]?key|authorization|_auth"
    r"|(?:(?<=[-_.])|(?<=db|pg))pass|sshpass|(?<![a-z])pass(?=[\"']?=))s?(?i:[-_]?(?:id|key|value|string|base|confirm\w*|\d))*"
    r"|(?:PASS(?=_)|PASSWORD|SECRET|TOKEN)_[A-Z_\d]{1,30}(?<!_FILE)(?<!_PATH)|(?<![a-zA-Z])pass(?=[\"']?:(?! *\d+\b))"
)
_VALUE = r"""(?P<secret>"(?:[^"\\\n]|\\.)+"|'[^'\n]+'|(?:\\?["'`])?[^\s"'`]\S*?(?=\\?[,;"'`)}]*(?:\s|$)))"""
_IN_STEP = r"(?:[^|;&\n]|\\\n){0,300}?"
_NO_PORT = r"(?![\d.:]+(?:\s|$)|-)"
# What stands before a secret.
_MARKS = (
    rf"""(?:{_LABEL})[*_`"'\\\]]*[ \t]*(?:=>|:=|===?(?= *["'])|[:=](?![=:]))[*_]*[ \t]*"""
    r"(?:(?i:str|string) *= *|(?i:bearer|basic|token) )?",
    rf"(?<![\w-])--?[\w-]{{0,30}}?(?:{_LABEL}|pass)[ \t]+(?!-)",
    r"(?i:pass(?:word|phrase))(?: \w+){0,3} for [^\s:]{1,100}: +",
    rf"""(?:{_LABEL})["'], *(?=["'][^"'\n]+["'] *\))|\bsmb\w+{_IN_STEP} -U ?[^\s%]+%""",
    r"""(?i:password|passphrase|secret|token|key|pin) (?:is|was):? +(?=\S*[\d"'])""",
    r"(?i:bearer|basic|password|passphrase|token) +(?=[^\s\d]{0,200}\d)(?=[^\s,;]{6})",
    r"""(?i:identified (?:with \w+ )?by|password) +(?=')|(?i:"\w*password" +value=)""",
    rf"\bset (?:--?[\w-]+ )*[^\s=]{{0,100}}?(?:{_LABEL}) +(?:(?:-b|--body) )?(?!-)",
    r"""(?<!\S)(?:-[a-zA-Z]*[uUa]|--(?:proxy-)?user|--auth)[ =]?["']?[^\s:"']{1,100}:(?![/\d]+(?:\s|$)|//)""",
    rf"\b(?:mysql\w*|mariadb[\w-]*|7z\w?|unrar)\b{_IN_STEP} -p(?=\S)",
    rf"(?:\b(?:login|sshpass|twine|mongo\w*|signtool|sqlcmd|(?:un)?zip)\b|(?<!\S)(?:-u|--username) ){_IN_STEP}"
    rf"(?<!\S)[-/][pP][ =]?{_NO_PORT}",
    rf"\bredis-cli\b{_IN_STEP} -a +|\bldap\w+{_IN_STEP} -w +|(?<![\w-])AUTH +(?:\w+ +(?=[^\s|;&]))?",
    r"\bhtpasswd +-\w*b\w* +\S+ +\S+ +|\bsqlplus +\w+/",
    r"\b(?:echo|printf) +(?:-n +|'?%s\S* +)?"
    r"(?=[^|\n]{1,300}\|[^|;&\n]{0,300}(?:--password-stdin|sudo -S|chpasswd|secret set))",
)
_WHOLE_SECRETS = (
    r"(?P<secret>-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?s:.*?)(?:-----END [A-Z ]*-----|\Z))",
    r"://(?P<secret>[^\s/@]{1,300}(?:@[^\s/@]{1,300})*)@",
    rf"<[\w:-]{{0,30}}?(?:{_LABEL})>(?P<secret>[^<\n]{{1,300}})</",
    r"(?<![A-Za-z0-9])(?P<secret>(?:sk|pk|rk|xox[a-z]|xapp|glpat|pypi)[-_][\w-]{8,}|(?:AKIA|ASIA)[A-Z0-9]{12,}"
    r"|(?:gh[opsur]|github_pat|npm|hf|whsec)_\w{8,}|AIza[\w-]{20,}|eyJ[\w-]{8,}(?:\.[\w-]+)*|(?:ya29|SG)\.[\w.-]{16,})",
)
# After a label, these say something about a secret, and are none.
_NO_SECRET = re.compile(
    r"(?i)expired|invalid|missing|required|revoked|malformed|incorrect|wrong|unknown|unexpected|undefined|empty|unset"
    r"|not|no|none|null|nil|true|false|string|str|the|a|an|bad|cannot|could|failed|unable|error|ok|valid|eof|signature"
    r"|jwt|token|connection|request|access|permission|timeout|timed|unauthori[sz]ed|forbidden|denied|network|too|must"
    r"|\W{1,3}|\"?\$\{?(?-i:[A-Z_]+)\}?\"?"
)
_LONG_RUN = re.compile(r"[\w+/~.=-]{20,}")
# The start of a word in `camelCase` or in `HTTPServer` does not count.
_KIND_CHANGES = re.compile(
    r"[a-z](?=[A-Z](?![a-z]{2}))|(?<=[A-Z])[A-Z](?=[a-z](?![a-z]))|[A-Za-z](?=\d)|\d(?=[A-Za-z])"
)
_SHORTEST_REPEATED = 4


def without_marked_secrets(text: str) -> str:
    for pattern in _patterns():
        text = pattern.sub(_hidden, text)
    return text


def without_secrets(text: str, command: str = "") -> str:
    """Returns the text without its marked secrets and its random keys. For an output, also give its command."""
    marked = (found["secret"].strip("\"'") for pattern in _patterns() for found in pattern.finditer(command))
    for secret in sorted(marked, key=len, reverse=True):  # A program may repeat one without its mark.
        if len(secret) >= _SHORTEST_REPEATED and not _NO_SECRET.fullmatch(secret):
            text = text.replace(secret, HIDDEN)
    return _LONG_RUN.sub(lambda run: HIDDEN if is_random_key(run[0]) else run[0], without_marked_secrets(text))


def is_random_key(text: str) -> bool:
    """Returns whether a long word changes between small letters, capitals and digits far more often than names do."""
    if len(text) < 20 or (text == text.lower() and not text.isalnum()):
        return False
    return len(_KIND_CHANGES.findall(text)) >= max(4, len(text) / 7)


@cache
def _patterns() -> list[re.Pattern[str]]:
    return [*map(re.compile, _WHOLE_SECRETS), *(re.compile(f"(?:{mark}){_VALUE}") for mark in _MARKS)]


def _hidden(found: re.Match[str]) -> str:
    if _NO_SECRET.fullmatch(found["secret"].rstrip(".:")):
        return found[0]
    start, end = (each - found.start() for each in found.span("secret"))
    return found[0][:start] + HIDDEN + found[0][end:]
