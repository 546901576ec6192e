"""Copies a store while it may be in use."""

import shutil
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from agent_debrief.core import private_files
from agent_debrief.core.errors import DebriefError
from agent_debrief.pipeline.changes.journal import Journal
from agent_debrief.pipeline.ingest.discovery import refuse_writing_under
from agent_debrief.pipeline.reviews import salvage
from agent_debrief.pipeline.store.backup import copy_tables
from agent_debrief.pipeline.store.layout import Store
from agent_debrief.workspace import Workspace


class Backup(Struct):
    folder: str
    transcripts: int
    reviews: int


def back_up(workspace: Workspace, folder: Path) -> Backup:
    """Writes the copy to `folder`, atomically. It never waits for a writer, and refuses to copy damage."""
    store = workspace.store
    _refuse_bad_place(workspace, folder)
    draft = Store(private_files.draft_of(folder))
    try:
        manifest = copy_tables(store, draft)
        reviews = salvage.copy(store, draft)
        Journal(store).copy_to(draft)
        _copy_reports(store.reports_path, draft.reports_path)
        if store.has_forgotten_since(manifest):
            raise DebriefError("Sessions were forgotten while this backup was made: run it again.")
        with suppress(FileNotFoundError):
            folder.rmdir()
        draft.path.rename(folder)
        private_files.sync_folder(folder.parent)
    except OSError as error:
        raise DebriefError(f"Cannot write a backup to {folder}: {error.strerror}.") from error
    finally:
        shutil.rmtree(draft.path, ignore_errors=True)
    return Backup(str(folder), sum(part.rows for part in manifest.tables.get("transcripts", [])), reviews)


def _refuse_bad_place(workspace: Workspace, folder: Path) -> None:
    store = workspace.store
    refuse_writing_under(folder, workspace.settings)
    if not (store.manifest().parts or store.ledger_path.exists() or Journal(store).entries()):
        raise DebriefError(f"The store at {store.path} is empty, so there is nothing to back up.")
    if folder.is_relative_to(store.path.resolve()):
        raise DebriefError(f"{folder} is inside the store; a backup needs a folder elsewhere.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise DebriefError(f"{folder} exists and is not empty; name a new or empty folder.")


def _copy_reports(folder: Path, target: Path) -> None:
    for file in folder.rglob("[!.]*"):  # Locks and drafts begin with a dot.
        if file.is_file():
            private_files.make_folder((copy := target / file.relative_to(folder)).parent)
            private_files.replace(copy, file.read_bytes())
