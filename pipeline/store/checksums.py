"""How a store's files show damage: a part has its checksum in its name, and a JSON file as its first key."""

import os
import re
from zlib import crc32

_PART_NAME = re.compile(r"\w+-[0-9a-f]{16}-([0-9a-f]{8})\.parquet")
_OPENING = b'{"checksum":"'
_BODY = len(_OPENING) + len('01234567",')


def checksum(content: bytes) -> str:
    return f"{crc32(content):08x}"


def part_name(table: str, content: bytes) -> str:
    return f"{table}-{os.urandom(8).hex()}-{checksum(content)}.parquet"


def names_checksum(file: str) -> bool:
    """Returns whether a part's name holds a checksum. Those of format 1 have only Parquet's own, one for each page."""
    return bool(_PART_NAME.fullmatch(file))


def part_differs(file: str, content: bytes) -> bool:
    return bool((named := _PART_NAME.fullmatch(file)) and int(named[1], 16) != crc32(content))


def with_checksum(document: bytes) -> bytes:
    """Returns a JSON object with one more key, which holds the checksum of all that follows it."""
    return b'%s%08x",%s' % (_OPENING, crc32(body := document[1:]), body)


def has_checksum(document: bytes) -> bool:
    return document.startswith(_OPENING)


def matches_checksum(document: bytes) -> bool:
    return document.startswith(b'%s%08x",' % (_OPENING, crc32(memoryview(document)[_BODY:])))
