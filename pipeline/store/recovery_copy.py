"""A second copy of the two things that neither the parts nor a transcript could give back."""

import msgspec
from msgspec import Struct

from agent_debrief.core import private_files
from agent_debrief.pipeline.store import checksums
from agent_debrief.pipeline.store.layout import Store


class RecoveryCopy(Struct):
    salt: str
    forgotten: list[int]


def write(store: Store, recovery_copy: RecoveryCopy) -> None:
    private_files.replace(store.recovery_copy_path, checksums.with_checksum(msgspec.json.encode(recovery_copy)))


def read(store: Store) -> RecoveryCopy | None:
    """Returns None if the store has no such copy, which its next write makes. Raises if the copy is damaged."""
    try:
        text = store.recovery_copy_path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise store.unreadable(store.recovery_copy_path.name, error) from error
    if not checksums.matches_checksum(text):
        raise store.damaged(f"{store.recovery_copy_path.name} does not match its checksum")
    return msgspec.json.decode(text, type=RecoveryCopy)
