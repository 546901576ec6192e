"""Repairs a damaged store: keeps what is intact, reads again what it can, and records what is lost."""

import os
from datetime import UTC, datetime
from pathlib import Path

from agent_debrief.core import private_files
from agent_debrief.pipeline.changes.journal import Journal
from agent_debrief.pipeline.readers.sources import file_at
from agent_debrief.pipeline.reviews import salvage
from agent_debrief.pipeline.schema import WORK_TABLES
from agent_debrief.pipeline.store import repair as stored
from agent_debrief.pipeline.store.damaged_files import RECORD
from agent_debrief.pipeline.store.locking import write_lock
from agent_debrief.reports.doctor.diagnosis import Repair
from agent_debrief.reports.render.data_formats import to_json
from agent_debrief.workspace import Workspace


def repair(workspace: Workspace) -> Repair:
    store = workspace.store
    if not store.path.is_dir():
        return Repair([])
    aside = store.damaged_path / f"{datetime.now(UTC):%Y-%m-%dT%H%M%SZ}-{os.urandom(2).hex()}"
    with write_lock(store, workspace.say_waiting):
        damage = stored.repair(store, aside)
        reviews = salvage.repair(store, aside)
        changes = Journal(store).repair(lambda file: stored.move_aside(file, aside))
        result = Repair([*damage.files, *changes, *([store.ledger_path.name] if reviews else [])])
        if not result.damaged_files:
            return result
        result.folder, result.has_new_pseudonyms = str(aside), damage.has_new_salt
        result.reviews_kept, result.reviews_lost = reviews or (None, None)
        # Only files that the store was filled from: a team's store must not gain this machine's sessions.
        files = {file for file in map(file_at, damage.to_read) if file and not os.path.isdir(file)}
        if roots := [path for path in map(Path, sorted(files)) if not path.is_relative_to(store.path)]:
            result.files_read = workspace.under(roots).ingest().files_read
        result.losses = stored.losses(store, damage)
        private_files.make_folder(aside)
        private_files.replace(record := aside / RECORD, to_json(result))
        if any(loss.table in WORK_TABLES for loss in result.losses):
            stored.note_loss(store, record)
    return result
