"""A change to the store. Nothing shows until the manifest is replaced, which is one atomic step."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress

import msgspec

from agent_debrief.core import private_files, versions
from agent_debrief.core.errors import UnwritableError
from agent_debrief.pipeline.schema import TABLES
from agent_debrief.pipeline.store import cache_folder, checksums, recovery_copy
from agent_debrief.pipeline.store.layout import Manifest, Store
from agent_debrief.pipeline.store.locking import write_lock
from agent_debrief.pipeline.store.parts import stored_tables


class Transaction:
    def __init__(self, store: Store, manifest: Manifest) -> None:
        self.manifest = manifest
        self.tables = stored_tables(store, manifest, TABLES)
        self.removes_names = False  # Whether something leaves the store that no cached table may keep.
        self._store, self._forgotten_before = store, manifest.tables.get("forgotten", [])

    def write_parts(self) -> None:
        """Writes all rows that are pending. They do not show yet."""
        self.manifest.tables = {name: table.finish() for name, table in self.tables.items()}

    def commit(self) -> None:
        self.write_parts()
        store, manifest = self._store, self.manifest
        forgets = manifest.tables["forgotten"] != self._forgotten_before
        if forgets or not store.recovery_copy_path.exists():
            recovery_copy.write(
                store, recovery_copy.RecoveryCopy(manifest.salt, self.tables["forgotten"].read()["digest"].to_pylist())
            )
        manifest.format = versions.STORE_FORMAT  # An older Debrief would drop the columns that it does not know.
        with cache_folder.emptied(store) if forgets or self.removes_names else nullcontext():
            write_manifest(store, manifest)
        _clear_leftovers(store, manifest)


@contextmanager
def transaction(store: Store, on_busy: Callable[[], None] | None = None) -> Iterator[Transaction]:
    store.manifest()  # A newer or damaged store is refused before anything is touched.
    try:
        with write_lock(store, on_busy):
            manifest = store.manifest()
            if not store.exists():
                store.recovery_copy_path.unlink(missing_ok=True)  # That of a store which was emptied by hand.
                write_manifest(store, manifest)
            _clear_leftovers(store, manifest)
            try:
                change = Transaction(store, manifest)
                yield change
                change.commit()
            except BaseException:
                _clear_leftovers(store, store.manifest())  # Only the disk knows whether the change was published.
                raise
    except OSError as error:
        raise UnwritableError(f"Cannot write to the store at {store.path}: {error.strerror or error}.") from error


def write_manifest(store: Store, manifest: Manifest) -> None:
    private_files.sync_folder(store.parts_path)
    private_files.replace(store.manifest_path, checksums.with_checksum(msgspec.json.encode(manifest)))


def _clear_leftovers(store: Store, manifest: Manifest) -> None:
    # If a part is missing, the manifest may be an old one put back, and the strays the only copy.
    if all((store.parts_path / part.file).exists() for part in manifest.parts):
        for path in store.leftovers(manifest):
            with suppress(OSError):  # Windows keeps a file that a reader has open. The next run gets it.
                path.unlink()
