"""Clears what must not be kept from the files that repairs moved aside. Being damaged, they cannot be rewritten."""

import re
from collections.abc import Collection

from agent_debrief.core import private_files
from agent_debrief.pipeline.store.layout import Store

RECORD = "repair.json"


def delete_tables(store: Store) -> int:
    """Deletes the parts of tables and the manifests, whose content cannot be checked. Returns how many there were."""
    files = [*store.damaged_path.glob("*/*.parquet"), *store.damaged_path.glob(f"*/{store.manifest_path.name}")]
    for file in files:
        file.unlink()
    return len(files)


def delete_mentions(store: Store, ids: Collection[str]) -> int:
    """Takes these ids out of the repairs' records, and deletes any other file that holds one. Returns how many."""
    pattern, deleted = re.compile(b"|".join(re.escape(each.encode()) for each in sorted(ids, reverse=True))), 0
    for file in store.damaged_path.glob("*/*") if ids else ():
        if not (file.is_file() and pattern.search(content := file.read_bytes())):
            continue
        if file.name == RECORD:
            private_files.replace(file, pattern.sub(b"(forgotten)", content))
        else:
            file.unlink()
            deleted += 1
    return deleted
