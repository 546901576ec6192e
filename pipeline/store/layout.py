"""Where a store's files lie, and the manifest that names the current ones."""

import errno
import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, BinaryIO, TypeVar

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from agent_debrief.core import versions
from agent_debrief.core.errors import DamageError, DebriefError
from agent_debrief.core.private_files import UNFINISHED_SUFFIX, make_folder
from agent_debrief.pipeline.prices import PriceList
from agent_debrief.pipeline.store import checksums

T = TypeVar("T")


class Part(Struct, frozen=True):
    file: str
    rows: int
    owners: bytes = b""  # As `owners.py` packs them. A part of format 1 has none.


class Manifest(Struct, forbid_unknown_fields=True):
    format: int = versions.STORE_FORMAT
    tables: dict[str, list[Part]] = {}
    prices: PriceList = msgspec.field(default_factory=PriceList)
    stamps: dict[str, str] = {}  # By path: the state in which each file was last read.
    forgotten_stamps: set[int] = set()  # Hashes of the same for files that hold only forgotten work.
    keeps_commands: bool = True
    salt: str = msgspec.field(default_factory=lambda: os.urandom(16).hex())  # For pseudonyms. It is never exported.
    command_rules: int = 0  # The version of the reading rules by which all stored commands are redacted.
    checksum: str | UnsetType = UNSET  # Only in the file, from format 2 on.

    @property
    def parts(self) -> list[Part]:
        return [part for parts in self.tables.values() for part in parts]


class _Format(Struct):
    format: Annotated[int, Meta(ge=1)]


def usual_path() -> Path:
    """Returns where the store is if nothing names another place."""
    import platformdirs

    return platformdirs.user_data_path("debrief", appauthor=False) / "store"


class Store:
    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        named = path or os.environ.get("DEBRIEF_STORE") or usual_path()
        self.path = Path(os.path.abspath(os.path.expanduser(named)))
        self.manifest_path = self.path / "manifest.json"
        self.recovery_copy_path = self.path / "spare.json"
        self.parts_path = self.path / "tables"
        self.lock_path = self.path / "write.lock"
        self.ledger_path = self.path / "reviews.sqlite"
        self.ledger_mark_path = self.path / "reviews.made"  # Tells a lost ledger from one that never held a review.
        self.reports_path = self.path / "reports"
        self.journal_path = self.path / "changes"
        self.cache_path = self.path / "cache"
        self.damaged_path = self.path / "damaged"

    def exists(self) -> bool:
        return self.manifest_path.exists()

    def create_folder(self) -> None:
        make_folder(self.path)
        if not any(self.path.iterdir()):
            self.path.chmod(0o700)

    def has_forgotten_since(self, earlier: Manifest) -> bool:
        """Returns whether `forget` has run since that state, so that what was made from it must not be written."""
        return self.manifest().tables.get("forgotten", []) != earlier.tables.get("forgotten", [])

    def manifest(self) -> Manifest:
        """Returns the last published state; an empty one if nothing was ever stored."""
        try:
            # In this order: a first ingest writes the manifest before any part.
            has_parts = any(self.parts_path.glob("*.parquet"))
            return self._decoded(self.manifest_path.read_bytes())
        except FileNotFoundError:
            if has_parts:
                raise self.damaged("manifest.json is missing") from None
            return Manifest()
        except OSError as error:
            raise self.unreadable("manifest.json", error) from error
        except ValueError as error:
            raise self.damaged("manifest.json cannot be parsed") from error

    def _decoded(self, text: bytes) -> Manifest:
        found, is_intact = msgspec.json.decode(text, type=_Format).format, checksums.matches_checksum(text)
        if found > versions.STORE_FORMAT:
            newer = f"The store at {self.path} has format {found}, which is newer than this Debrief: upgrade Debrief."
            if checksums.has_checksum(text) and not is_intact:
                raise DamageError(f"{newer} Or its manifest is damaged, which `debrief doctor --repair` puts right.")
            raise DebriefError(newer)
        manifest = msgspec.json.decode(text, type=Manifest)
        if manifest.checksum is not UNSET and not is_intact:
            raise self.damaged("manifest.json does not match its checksum")
        manifest.checksum = UNSET
        return manifest

    def read_snapshot(self, read: Callable[[Manifest], T]) -> T:
        """Calls `read` on the last published state, without a lock; again if a writer retires a part meanwhile."""
        manifest = self.manifest()
        while True:
            try:
                return read(manifest)
            except DebriefError:
                previous, manifest = manifest, self.manifest()
                if manifest.tables == previous.tables:
                    raise

    def leftovers(self, manifest: Manifest) -> list[Path]:
        """Returns the files that the manifest does not name: retired, or left by a run that was stopped."""
        current = {part.file for part in manifest.parts}
        strays = [path for path in self.parts_path.glob("*.parquet") if path.name not in current]
        return [*strays, *self.path.glob(f".*.json.*{UNFINISHED_SUFFIX}")]

    def read_part_file(self, file: str, opened: BinaryIO | None = None) -> bytes:
        """Returns the content of a part, which may be open already. Raises if it differs from its checksum."""
        try:
            content = opened.read() if opened else (self.parts_path / file).read_bytes()
        except OSError as error:
            raise self.unreadable(file, error) from error
        if checksums.part_differs(file, content):
            raise self.damaged(f"{file} cannot be read: it does not match its checksum")
        return content

    def damaged(self, reason: str) -> DamageError:
        return DamageError(
            f"The store at {self.path} is damaged ({reason}); `debrief doctor --repair` keeps all that is intact."
        )

    def unreadable(self, file: str, error: OSError) -> DebriefError:
        """Returns the error for a file that did not open. A refusal by the system is no damage, and needs no repair."""
        if error.errno in (errno.ENOENT, errno.EIO):
            return self.damaged(f"{file} is missing" if error.errno == errno.ENOENT else f"{file} cannot be read")
        return DebriefError(f"Cannot read {file} in the store at {self.path}: {error.strerror}.")
