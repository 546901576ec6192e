"""Exports the store's rows as a bundle, and imports bundles."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import pyarrow as pa

from agent_debrief.core.errors import DebriefError
from agent_debrief.pipeline.anonymizer import Anonymizer
from agent_debrief.pipeline.batches import matching_rows
from agent_debrief.pipeline.digests import digest
from agent_debrief.pipeline.ingest.discovery import named_roots, refuse_writing_under
from agent_debrief.pipeline.schema import WORK_TABLES
from agent_debrief.pipeline.store import bundles
from agent_debrief.pipeline.store.forgetting import without_forgotten
from agent_debrief.pipeline.store.layout import Manifest
from agent_debrief.pipeline.store.parts import stored_tables
from agent_debrief.queries.questions import maintenance
from agent_debrief.workspace import Place, Workspace


def export(workspace: Workspace, folder: Path, label: str, *, anonymize: bool, with_commands: bool) -> bundles.Contents:
    """Writes the covered sessions to a bundle."""
    refuse_writing_under(folder, workspace.settings)
    workspace.refresh(wait=True)
    store = workspace.store
    with workspace.open() as database:
        workspace.warn_of_missing_work(database)

    def write(manifest: Manifest) -> bundles.Contents:
        pieces = _covered_rows(workspace, manifest)
        pieces["transcripts"] = list(pieces["transcripts"])
        if not any(map(len, pieces["transcripts"])):
            raise DebriefError(f"The store at {store.path} holds no such session, so there is nothing to export.")
        anonymizer = Anonymizer(manifest.salt) if anonymize else None
        return bundles.write_bundle(pieces, folder, label, anonymizer=anonymizer, with_commands=with_commands)

    return store.read_snapshot(write)


def _covered_rows(workspace: Workspace, manifest: Manifest) -> dict[str, Iterable[pa.Table]]:
    """Returns each table in pieces, which are read only when they are used."""
    tables = stored_tables(workspace.store, manifest, WORK_TABLES)
    if not workspace.scope.is_narrowed:
        return {name: table.in_pieces() for name, table in tables.items()}
    with workspace.open() as database:
        chosen, borrowed = set(maintenance.transcript_ids(database)), maintenance.borrowed_rows(database)

    def rows_of(name: str, ids: set[str]) -> Iterator[pa.Table]:
        return (matching_rows(piece, "transcript_id", ids) for piece in tables[name].in_pieces())

    if not (forks := {transcript_id for transcript_id, _, _ in borrowed}):
        return {name: rows_of(name, chosen) for name in tables}
    # A fork leaves its parent's work behind, or else it would be charged for it.
    whole = {name: pa.concat_tables(rows_of(name, forks)) for name in tables}
    own, _ = without_forgotten(whole, {digest(row_id, origin) for _, row_id, origin in borrowed})
    return {name: chain(rows_of(name, chosen - forks), [own[name]]) for name in tables}


def import_bundles(workspace: Workspace, folders: Iterable[Place], megabytes: int) -> bundles.ImportResult:
    refuse_writing_under(workspace.store.path, workspace.settings)
    return bundles.import_bundles(
        workspace.store,
        workspace.settings,
        named_roots(folders),
        workspace.say_waiting,
        workspace.redact_reports,
        megabytes,
    )
