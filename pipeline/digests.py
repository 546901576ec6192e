"""How the store remembers an id or a path without keeping it."""

from hashlib import blake2b


def digest(*parts: object) -> int:
    text = "/".join(map(str, parts))
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)
