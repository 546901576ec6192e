"""Exports the store's rows as a bundle, and imports bundles."""

from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa

from agent_debrief.core.errors import DebriefError
from agent_debrief.pipeline.anonymizer import Anonymizer
from agent_debrief.pipeline.batches import matching_rows
from agent_debrief.pipeline.ingest.discovery import named_roots, refuse_writing_under
from agent_debrief.pipeline.schema import WORK_TABLES
from agent_debrief.pipeline.store import bundles
from agent_debrief.pipeline.store.digests import digest
from agent_debrief.pipeline.store.forgetting import without_forgotten
from agent_debrief.pipeline.store.layout import Manifest
from agent_debrief.pipeline.store.parts import StoredTable
from agent_debrief.queries import maintenance
from agent_debrief.workspace import Place, Workspace


def export(workspace: Workspace, folder: Path, label: str, *, anonymize: bool, with_commands: bool) -> bundles.Contents:
    """Writes the covered sessions to a bundle."""
    refuse_writing_under(folder, workspace.settings)
    workspace.refresh(wait=True)
    store = workspace.store

    def write(manifest: Manifest) -> bundles.Contents:
        pieces = _covered_rows(workspace, manifest)
        pieces["transcripts"] = list(pieces["transcripts"])
        if not any(map(len, pieces["transcripts"])):
            raise DebriefError(f"The store at {store.path} holds no such session, so there is nothing to export.")
        anonymizer = Anonymizer(manifest.salt) if anonymize else None
        return bundles.write_bundle(pieces, folder, label, anonymizer=anonymizer, with_commands=with_commands)

    return store.read_snapshot(write)


def _covered_rows(workspace: Workspace, manifest: Manifest) -> dict[str, Iterable[pa.Table]]:
    """Returns each table in pieces. Those of a whole store are read only when they are used."""
    tables = {name: StoredTable(workspace.store, name, manifest.tables.get(name, [])) for name in WORK_TABLES}
    if not workspace.scope.is_narrowed:
        return {name: table.in_pieces() for name, table in tables.items()}
    with workspace.open() as database:
        chosen, borrowed = maintenance.transcript_ids(database), maintenance.borrowed_row_ids(database)
    batch = {
        name: pa.concat_tables(matching_rows(piece, "transcript_id", chosen) for piece in table.in_pieces())
        for name, table in tables.items()
    }
    # Or else a fork would carry its parent's work along, and be charged for it.
    batch, _ = without_forgotten(batch, {digest(*row) for row in borrowed})
    return {name: [table] for name, table in batch.items()}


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
