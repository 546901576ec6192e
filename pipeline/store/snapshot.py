"""Reads whole tables from one snapshot, without a lock, and checks a store's files."""

from collections.abc import Iterable

from agent_debrief.core.errors import DamageError
from agent_debrief.pipeline.batches import Batch
from agent_debrief.pipeline.store.layout import Manifest, Part, Store
from agent_debrief.pipeline.store.parts import read_part, stored_tables


def tables_of(store: Store, manifest: Manifest, names: Iterable[str]) -> Batch:
    return {name: table.read() for name, table in stored_tables(store, manifest, names).items()}


def damaged_parts(store: Store, manifest: Manifest) -> dict[Part, DamageError]:
    """Reads every part against its checksum. Returns what is wrong with each that is damaged or missing."""
    found = {}
    for name, parts in manifest.tables.items():
        for part in parts:
            try:
                read_part(store, name, part)
            except DamageError as error:
                found[part] = error
    return found


def faults(store: Store) -> list[str]:
    """Returns a sentence for each part of the last snapshot that is damaged or missing."""
    manifest = store.manifest()
    found = damaged_parts(store, manifest)
    # A writer may have retired them meanwhile.
    return faults(store) if found and store.manifest().tables != manifest.tables else list(map(str, found.values()))
