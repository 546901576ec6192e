"""What a session's page shows, whether it is opened from the list or through a review link."""

from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request

from agent_debrief.core.errors import DebriefError
from agent_debrief.core.settings import Settings
from agent_debrief.queries.questions.story import StoryRows
from agent_debrief.reports.sessions import spending, timeline
from agent_debrief.reports.sessions.story import Spot
from agent_debrief.reports.sessions.story_document import StoryText
from agent_debrief.workspace import sessions


def session_values(request: Request, rows: StoryRows | None, settings: Settings) -> dict[str, Any]:
    if rows is None:
        return {"story": None}
    at = request.query_params.get("at")
    try:
        story = sessions.story_from(rows, settings, None if at is None else Spot.parse(at))
    except DebriefError as error:
        raise HTTPException(400, str(error)) from error
    return {
        "story": story,
        "text": StoryText(story),
        "analysis": rows.analysis,
        "calls": rows.calls,
        "timeline": timeline.blocks(timeline.segments(rows.calls)),
        "spending": spending.sections(rows.analysis),
        "spending_caveat": spending.CAVEAT,
    }
