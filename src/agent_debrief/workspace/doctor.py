"""Examines the roots, the store and the prices, and changes nothing."""

import os
from pathlib import Path

from agent_debrief.core import versions
from agent_debrief.core.errors import DebriefError
from agent_debrief.core.settings import settings_path
from agent_debrief.pipeline import prices
from agent_debrief.pipeline.changes.journal import Journal
from agent_debrief.pipeline.ingest.discovery import discover, runtime_roots
from agent_debrief.pipeline.reviews.ledger import Ledger
from agent_debrief.pipeline.store import recovery_copy, snapshot
from agent_debrief.queries.database import Database
from agent_debrief.queries.questions import maintenance
from agent_debrief.reports.doctor.diagnosis import Diagnosis, Root, StoreHealth
from agent_debrief.workspace import Workspace

_RECENT_PROBLEMS = 20


def examine(workspace: Workspace) -> Diagnosis:
    store, settings = workspace.store, workspace.settings
    roots = [Path(root).expanduser() for root in settings.roots] or runtime_roots()
    health = StoreHealth(str(store.path), store.exists())
    diagnosis = Diagnosis(
        str(settings_path()),
        settings_path().exists(),
        settings.zone.key,
        versions.READER_RULES,
        versions.QUERY_RULES,
        prices.installed_version(),
        [*map(_root, roots)],
        health,
    )
    try:
        health.faults += snapshot.faults(store)
        manifest = store.manifest()
        if not health.faults:
            with workspace.open(saves=False) as database:
                _count(database, diagnosis)
        recovery_copy.read(store)
        Journal(store).entries()
    except DebriefError as error:
        health.faults.append(str(error))
    else:
        health.format = manifest.format if health.exists else None
        health.leftover_files = len(store.leftovers(manifest))
    if fault := Ledger(store).health():
        health.faults.append(fault)
    sizes = [file.stat().st_size for file in (*store.parts_path.glob("*"), *store.path.glob("*")) if file.is_file()]
    health.files, health.bytes = len(sizes), sum(sizes)
    return diagnosis


def _root(path: Path) -> Root:
    files = [file for file in discover([path]) if not file.error]
    return Root(str(path), os.path.exists(path), len(files), sum(file.size for file in files))


def _count(database: Database, diagnosis: Diagnosis) -> None:
    health = diagnosis.store
    health.sessions, health.transcripts, health.transcripts_without_file = maintenance.counts(database)
    diagnosis.unknown_record_types = maintenance.unknown_types(database)
    diagnosis.unpriced_models = maintenance.unpriced_models(database)
    problems = maintenance.ingest_problems(database)
    changed = {path: os.path.getmtime(path) if os.path.exists(path) else 0 for path in {each.path for each in problems}}
    diagnosis.ingest_problems = len(problems)
    diagnosis.recent_problems = sorted(problems, key=lambda problem: -changed[problem.path])[:_RECENT_PROBLEMS]
