"""What a session's page shows, whether it is opened from the list or through a review link."""

from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request

from agent_debrief.core.errors import DebriefError
from agent_debrief.core.settings import Settings
from agent_debrief.queries.story_rows import StoryRows
from agent_debrief.reports.dated.charts import segments
from agent_debrief.reports.story import Spot
from agent_debrief.workspace import stories


def session_values(request: Request, rows: StoryRows | None, settings: Settings) -> dict[str, Any]:
    if rows is None:
        return {"story": None}
    at = request.query_params.get("at")
    try:
        story = stories.story_from(rows, settings, None if at is None else Spot.parse(at))
    except DebriefError as error:
        raise HTTPException(400, str(error)) from error
    return {"story": story, "analysis": rows.analysis, "calls": rows.calls, "segments": segments(rows.calls)}
