"""Exports the store's rows as a bundle, and imports bundles."""

from collections.abc import Iterable
from pathlib import Path

from agent_debrief.core.errors import DebriefError
from agent_debrief.pipeline.anonymizer import Anonymizer
from agent_debrief.pipeline.batches import matching_rows
from agent_debrief.pipeline.ingest.discovery import named_roots, refuse_writing_under
from agent_debrief.pipeline.schema import WORK_TABLES
from agent_debrief.pipeline.store import bundles
from agent_debrief.pipeline.store.digests import digest
from agent_debrief.pipeline.store.forgetting import without_forgotten
from agent_debrief.pipeline.store.snapshot import read_tables
from agent_debrief.queries import maintenance
from agent_debrief.workspace import Place, Workspace


def export(workspace: Workspace, folder: Path, label: str, *, anonymize: bool, with_commands: bool) -> bundles.Contents:
    """Writes the covered sessions to a bundle."""
    refuse_writing_under(folder, workspace.settings)
    workspace.refresh(wait=True)
    batch = read_tables(workspace.store, WORK_TABLES)
    if workspace.scope.is_narrowed:
        with workspace.open() as database:
            chosen, borrowed = maintenance.transcript_ids(database), maintenance.borrowed_row_ids(database)
        batch = {name: matching_rows(table, "transcript_id", chosen) for name, table in batch.items()}
        # Or else a fork would carry its parent's work along, and be charged for it.
        batch, _ = without_forgotten(batch, {digest(*row) for row in borrowed})
    if not len(batch["transcripts"]):
        raise DebriefError(f"The store at {workspace.store.path} holds no such session, so there is nothing to export.")
    anonymizer = Anonymizer(workspace.store.manifest().salt) if anonymize else None
    return bundles.write_bundle(batch, folder, label, anonymizer=anonymizer, with_commands=with_commands)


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
