"""What a session's page shows, whether it is opened from the list or through a review link."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from agent_debrief.core.errors import DebriefError
from agent_debrief.core.settings import Settings
from agent_debrief.pipeline.reviews.cards import Card
from agent_debrief.queries.questions.story import StoryRows
from agent_debrief.reports.sessions import spending, timeline
from agent_debrief.reports.sessions.context_chart import context_chart
from agent_debrief.reports.sessions.story import Spot
from agent_debrief.reports.sessions.story_document import StoryText
from agent_debrief.review_server.rendering import render
from agent_debrief.workspace import sessions


def session_page(
    request: Request, card: Card, rows: StoryRows | None, settings: Settings, **values: object
) -> Response:
    if rows:
        at = request.query_params.get("at")
        try:
            story = sessions.story_from(rows, settings, None if at is None else Spot.parse(at))
        except DebriefError as error:
            raise HTTPException(400, str(error)) from error
        values |= {
            "text": StoryText(story),
            "rows": rows,
            "timeline": timeline.blocks(timeline.segments(rows.calls)),
            "chart": context_chart(rows),
            "spending": spending.sections(rows.analysis),
            "spending_caveat": spending.CAVEAT,
        }
    return render(
        "session.html", card=card, zone=settings.zone, **{"text": None, "reviews": [], "is_closed": False, **values}
    )
