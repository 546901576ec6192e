"""Fills the templates of the served pages."""

from pathlib import Path

from starlette.responses import HTMLResponse

from agent_debrief.pipeline.reviews.cards import GAP_REASONS, JOB_TYPES, RATING_NAMES
from agent_debrief.reports.render.html import templates
from agent_debrief.reports.sessions.text import SessionText

_TEMPLATES = templates(Path(__file__).with_name("templates"))
_TEMPLATES.filters.update(in_words=SessionText)
_TEMPLATES.globals.update(
    home=None, notices=(), GAP_REASONS=GAP_REASONS, JOB_TYPES=JOB_TYPES, RATING_NAMES=RATING_NAMES
)


def render(template: str, status: int = 200, /, **values: object) -> HTMLResponse:
    return HTMLResponse(_TEMPLATES.get_template(template).render(values), status)
