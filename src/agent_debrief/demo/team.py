"""The demo's folder: its repositories, their sessions, and a store in which one fix was applied some weeks ago."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

from msgspec.structs import replace

from agent_debrief.core.settings import Settings
from agent_debrief.demo.corpus import PROJECT_NAMES, RESOLVED_DAYS_AGO, write_corpus
from agent_debrief.pipeline.changes.journal import Journal
from agent_debrief.pipeline.ingest.incremental import ingest
from agent_debrief.pipeline.store.layout import Store
from agent_debrief.queries.questions.fixes import recurrences
from agent_debrief.reports.fixes.entries import entry_for
from agent_debrief.workspace import Workspace, fixing

_SESSIONS = 400  # Enough for one week's regression to be clear.


def set_up(folder: Path, settings: Settings) -> Store:
    for name in PROJECT_NAMES:
        (folder / name / ".git").mkdir(parents=True)
        (folder / name / "AGENTS.md").write_text(f"# {name}\n\n- Keep commits small.\n", encoding="utf-8")
    write_corpus(folder / "transcripts", _SESSIONS, projects=folder.as_posix())
    workspace = Workspace(Store(folder / "store"), settings, ingests=False)
    ingest(workspace.store, settings, [folder / "transcripts"])
    for row in workspace.ask(recurrences).rows:
        if (
            row.subject == "python"
            and (fix := entry_for(row))
            and fix.remedy
            and (plan := fixing.plan(workspace, fix, row, None, None))
        ):
            applied_at = datetime.now(UTC) - timedelta(days=RESOLVED_DAYS_AGO)
            Journal(workspace.store).commit(replace(plan.change, at=applied_at), plan.drafts)
    return workspace.store
