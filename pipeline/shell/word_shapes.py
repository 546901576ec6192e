"""Recognises the harmless shapes of a command's words. Each function returns what may be shown of one, or None."""

import re

from agent_debrief.pipeline.shell.vocabulary import COMMON_WORDS, EXTENSIONS

HIDDEN = "…"

KEY_SHAPE = re.compile(
    r"(?<![A-Za-z0-9])(?:(?:sk|pk|rk|xox[a-z]|xapp|glpat|pypi)[-_][\w-]{8,}|(?:gh[opsur]|github_pat|npm|hf|whsec)_\w{8,}"
    r"|(?:AKIA|ASIA)[A-Z0-9]{12,}|AIza[\w-]{20,}|eyJ[\w-]{8,}(?:\.[\w-]+)*|(?:ya29|SG)\.[\w.-]{16,}"
    r"|(?=[A-Za-z+]*\d)[A-Za-z0-9+]{20,}+=*|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"
)
# The start of a word in `camelCase` or in `HTTPServer` does not count.
_KIND_CHANGES = re.compile(
    r"[a-z](?=[A-Z](?![a-z]{2}))|(?<=[A-Z])[A-Z](?=[a-z](?![a-z]))|[A-Za-z](?=\d)|\d(?=[A-Za-z])"
)
_NUMERONYM = re.compile(r"e2e|i18n|l10n|a11y|k8s|\bv\d+")
_SEGMENT = re.compile(r"[^/\\:|]+")
_NAME = re.compile(r"[\w@.$~/\\{…][\w./\\:+~^*${}…-]*(?:@(?:[~^v]?\d[\w.-]{0,20}|latest|next|\{\w+\}))?")
_PATH = re.compile(
    r"(?:[A-Za-z]:)?(?P<file>(?:[\w./\\*?\[\]{}+~,…-]|(?<![^/\\])[@$]|@(?=v\d))+)(?:::[\w.:\[\]…-]+|(?::\d{1,5}){1,2})?"
)
_ROOTED = re.compile(r"(?:\.{1,2}|~|\$\{?\w+\}?|\.[a-z-]+|/[A-Za-z][a-z]+)/|(?:\.{1,2}|~|\*|\.[a-z][a-z.-]+)$")
_ADDRESS = re.compile(
    r"(?:(?P<scheme>[a-z][a-z0-9+]{1,20}://)(?P<user>.*@)?(?P<host>[\w.${}-]*|\[[\d:]+\])"
    r"|(?P<local>localhost|\d{1,3}(?:\.\d{1,3}){3}))(?P<port>:\d{1,5})?(?P<path>/[^?#]*)?(?P<query>[?#].*)?",
    re.DOTALL,
)
_ADDRESS_SEGMENT = re.compile(r"[A-Za-z][a-z]*(?:[-_.][A-Za-z][a-z]*)*|v?\d{0,3}")
_LONG_FLAG = re.compile(r"--[a-z][A-Za-z0-9]*(?:[-_.:][A-Za-z0-9]+)*")
# `-p`, `-w`, `-a` and `-u` often have a password attached.
_SHORT_FLAGS = re.compile(r"-(?:[A-Za-z]{1,3}|[^\W\dpPwau][A-Za-z]{3,4}|[A-Za-z]?\d{1,3})")
_SMALL_NUMBER = re.compile(r"[+v]?\d{1,3}(?:[.,:]\d{1,3}){0,2}(?:m?[smh]|[kKMG%p])?")
_SYMBOL = re.compile(
    r"[-+\[\]{}!$=;\\]{1,2}|[+]?[A-Za-z]|GET|POST|PUT|PATCH|DELETE|HEAD|\$(?:[?@#!\d]|\{?[A-Za-z_][A-Za-z_:]*\}?)"
)


def name(text: str) -> str | None:
    """Returns the word if it is shaped like a name. Use it only where nothing else can stand."""
    return _unless_random(text) if _NAME.fullmatch(text) else None


def path(text: str) -> str | None:
    """Returns the word if it is shaped like a path. A slash is not enough, since keys and passwords have them too."""
    if not (found := _PATH.fullmatch(text)):
        return None
    file = found["file"]
    _, dot, extension = file.rpartition(".")
    if dot and extension in EXTENSIONS:
        return without_random_parts(text)
    file = file.replace("\\", "/")
    folder, slash, rest = file.partition("/")
    has_path_shape = not folder or "/" in rest or rest in ("", "*", "...")
    is_path = _ROOTED.match(file) or (slash and (folder in COMMON_WORDS or (has_path_shape and file == file.lower())))
    return _unless_random(text) if is_path else None


def address(text: str) -> str | None:
    """Returns a URL with only its host, its port and the plain words of its path."""
    if not (found := _ADDRESS.fullmatch(text)):
        return None
    parts = found.groupdict("")
    start = parts["scheme"] + (parts["user"] and f"{HIDDEN}@") + without_random_parts(parts["host"]) + parts["local"]
    segments = (each if _ADDRESS_SEGMENT.fullmatch(each) else HIDDEN for each in parts["path"].split("/"))
    return start + parts["port"] + "/".join(segments) + (parts["query"] and parts["query"][0] + HIDDEN)


def flag(text: str, may_be_a_word: bool) -> str | None:
    """Returns a flag's name, without a value that is attached. With `may_be_a_word`, so is `-coverprofile`."""
    is_word = text[1:].lower() in COMMON_WORDS or (may_be_a_word and text[1:].isalpha())
    if (is_word or _LONG_FLAG.fullmatch(text) or _SHORT_FLAGS.fullmatch(text)) and without_random_parts(text) == text:
        return text
    return text[:2] + HIDDEN if text[1:2].isalpha() else None


def number_or_symbol(text: str) -> str | None:
    """Returns the word if it is a small number, a symbol or a variable's name."""
    return without_random_parts(text) if _SMALL_NUMBER.fullmatch(text) or _SYMBOL.fullmatch(text) else None


def common_words(text: str) -> str | None:
    return text if COMMON_WORDS.issuperset(re.split(r"[-:]", text.lower())) else None


def _unless_random(text: str) -> str | None:
    """Slashes cut a key into parts that may each look plain, so the whole word is judged first."""
    return without_random_parts(text) if text.islower() or not is_random(text) else None


def without_random_parts(text: str) -> str:
    if len(text) < 10:
        return text
    return _SEGMENT.sub(lambda part: HIDDEN if is_random(part[0]) else part[0], KEY_SHAPE.sub(HIDDEN, text))


def is_random(text: str) -> bool:
    """Random text changes between small letters, capitals and digits far more often than names do."""
    changes = len(_KIND_CHANGES.findall(_NUMERONYM.sub("", text)))
    return changes >= max(4, len(text) / 7)
