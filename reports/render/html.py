"""The one Jinja environment, for reports and for served pages. Everything that goes into a template is escaped."""

from functools import cache
from pathlib import Path

import jinja2

from agent_debrief.core import words
from agent_debrief.reports.render.document import coded, spans

FOLDER = Path(__file__).parent.with_name("templates")
STYLESHEET = FOLDER / "debrief.css"
_FILTERS = (
    coded,
    spans,
    words.counted,
    words.dollars,
    words.first_of,
    words.minute,
    words.number,
    words.percent,
    words.place,
    words.plain,
    words.spaced,
    words.span,
)


@cache
def templates(*more_folders: Path) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([FOLDER, *more_folders]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update({each.__name__: each for each in _FILTERS})
    environment.filters.update(
        heading=lambda name: words.spaced(name).capitalize().replace("Api ", "API "),
        kind=lambda block: type(block).__name__,
    )
    environment.globals.update(LOWER_BOUND=words.LOWER_BOUND)
    return environment
