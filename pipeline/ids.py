"""What the form of an id tells: whether it was drawn at random, may hold a name, or stands in for another."""

import re
from hashlib import blake2b

UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_LONG_RUN = re.compile(rf"{UUID}|[A-Za-z0-9]{{16,}}")
_COUNTER = re.compile(r"[:_]\d{1,4}$")
_NAMELESS_PART = (
    rf"(?:exec-)?{UUID}|(?:acompact-|aprompt_suggestion-)?(?=[a-f]*\d)[0-9a-f]{{6,}}|(?:call_|advisor-)?\d+"
    r"|(?:(?:srv)?toolu|msg|req|resp|call|chatcmpl|ws|ses)[_-](?:bdrk_|vrtx_)?[A-Za-z0-9]{20,}"
)
_NAMELESS = re.compile(rf"(?:{_NAMELESS_PART})(?:[/:](?:{_NAMELESS_PART}))*")
_PSEUDONYM = re.compile(r"id-[0-9a-f]{16}")
_PLAIN_HASH = re.compile(r"[0-9a-f]{32}")


def is_random(text: str) -> bool:
    """Returns whether an id looks drawn at random. A provider may also count, as in `functions.bash:0`."""
    return any(len(set(run)) >= 8 for run in _LONG_RUN.findall(text)) and not _COUNTER.search(text)


def is_nameless(text: str) -> bool:
    """Returns whether an id is sure to give away no name of a file, an agent or a tool."""
    return bool(_NAMELESS.fullmatch(text)) and not is_plain_hash(text)


def nameless_parts(text: str) -> list[str]:
    return re.findall(_NAMELESS_PART, text)


def trial_name(text: str) -> str:
    """Returns a trial's made-up id without the checksum in it, which depends on the name of its job's folder."""
    return re.sub(r"^([^/]+)-[0-9a-f]{8}(?=/|$)", r"\1", text)


def is_pseudonym(text: str) -> bool:
    """Returns whether this stands in for an id in an anonymized bundle or report."""
    return bool(_PSEUDONYM.fullmatch(text))


def plain_hash(text: str) -> str:
    """Returns what stands in for an id in the anonymized bundles and reports of format 2."""
    return blake2b(text.encode(), digest_size=16).hexdigest()


def is_plain_hash(text: str) -> bool:
    return bool(_PLAIN_HASH.fullmatch(text))


def is_stand_in(text: str) -> bool:
    return is_pseudonym(text) or is_plain_hash(text)


def preferred(first: str, second: str) -> str:
    """Returns the better of two ids for one thing: a real one, and the first of two real ones."""
    return min(first, second, key=lambda each: (is_plain_hash(each), each if is_stand_in(each) else ""))
