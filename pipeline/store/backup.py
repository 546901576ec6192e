"""Copies one snapshot of a store's tables, without a lock."""

import shutil

from agent_debrief.core import private_files
from agent_debrief.pipeline.store import recovery_copy
from agent_debrief.pipeline.store.layout import Manifest, Store
from agent_debrief.pipeline.store.parts import read_part
from agent_debrief.pipeline.store.snapshot import tables_of
from agent_debrief.pipeline.store.transaction import write_manifest


def copy_tables(store: Store, copy: Store) -> Manifest:
    """Returns the manifest of what it copied. Raises if a part is damaged."""

    def write(manifest: Manifest) -> Manifest:
        shutil.rmtree(copy.parts_path, ignore_errors=True)  # A writer retired a part during the last try.
        private_files.make_folder(copy.parts_path)
        for name, parts in manifest.tables.items():
            for part in parts:
                read_part(store, name, part)
                with private_files.create(copy.parts_path / part.file) as file:
                    file.write(store.read_part_file(part.file))
        return manifest

    manifest = store.read_snapshot(write)
    forgotten = tables_of(copy, manifest, ["forgotten"])["forgotten"]["digest"].to_pylist()
    recovery_copy.write(copy, recovery_copy.RecoveryCopy(manifest.salt, forgotten))
    write_manifest(copy, manifest)
    return manifest
