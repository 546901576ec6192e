"""The one Jinja environment, for reports and for served pages. Everything that goes into a template is escaped."""

from functools import cache
from pathlib import Path

import jinja2

from agent_debrief.pipeline.reviews import cards
from agent_debrief.reports import fix_words, rate_words, review_words, session_words, words
from agent_debrief.reports.dated import charts, report_words, selection, summary_words
from agent_debrief.reports.stats.metrics import CAVEAT, METRICS

FOLDER = Path(__file__).with_name("templates")
STYLESHEET = FOLDER / "debrief.css"


@cache
def templates(*more_folders: Path) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([FOLDER, *more_folders]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    for module in (
        cards,
        charts,
        fix_words,
        rate_words,
        report_words,
        review_words,
        selection,
        session_words,
        summary_words,
        words,
    ):
        environment.globals[module.__name__.rpartition(".")[2]] = module
    environment.globals.update(METRICS=METRICS, CAVEAT=CAVEAT)
    environment.filters.update(plain=words.plain, spaced=review_words.spaced, heading=review_words.heading)
    return environment
