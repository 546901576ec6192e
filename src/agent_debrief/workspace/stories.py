"""Tells one session's story. Nothing else reads a transcript's text in order to show it."""

from agent_debrief.core.errors import DebriefError
from agent_debrief.core.settings import Settings
from agent_debrief.pipeline.ingest.texts import read_texts
from agent_debrief.queries import answers
from agent_debrief.queries.story_rows import StoryRows, story_rows
from agent_debrief.reports.story import Spot, Story, tell
from agent_debrief.workspace import Workspace, analysis


def story_of(workspace: Workspace, target: str, spot: Spot | None = None) -> Story:
    """Reads a path afresh, or looks an id up in the store."""
    if analysis.is_path(target):
        with analysis.of_files(workspace, [analysis.resolved(target)]) as database:
            workspace.warn_of_missing_work(database)
            ids = answers.newest_session_ids(database, 2)
            if len(ids) > 1:
                raise DebriefError(f"{target} holds several sessions: give one transcript, or an id.")
            rows = story_rows(database, ids[0]) if ids else None
    else:
        workspace.refresh()
        with workspace.open_for_figures() as database:
            database.restrict([session_id := answers.resolve_session(database, target)])
            rows = story_rows(database, session_id)
    if rows is None:
        raise DebriefError(f"Found no session to show in {target}; `debrief analyze` says why.")
    return story_from(rows, workspace.settings, spot)


def story_from(rows: StoryRows, settings: Settings, spot: Spot | None = None) -> Story:
    """Returns the story of these rows, with their transcripts' text unless the settings forbid that."""
    texts = read_texts(rows.paths, settings, rows.analysis.session_id) if settings.show_text else None
    return tell(rows, texts, spot)
