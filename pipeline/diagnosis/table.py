"""All causes, their error patterns in order of priority, and the advice for a failure that recurs."""

from importlib import import_module
from pathlib import Path

from agent_debrief.pipeline import causes
from agent_debrief.pipeline.causes import Advice, Cause

CAUSES: dict[str, Cause] = {
    path.stem: import_module(f"{causes.__name__}.{path.stem}").CAUSE
    for path in sorted(Path(causes.__file__).parent.glob("[!_]*.py"))
}
ERROR_PATTERNS = sorted(
    (each._replace(cause=name) for name, cause in CAUSES.items() for each in cause.patterns),
    key=lambda each: each.priority,
)
BY_NAME = {error.name: error for error in ERROR_PATTERNS}


def advice_for(name: str, variant: str | None, subject: str | None) -> Advice | None:
    """Returns None where failures of this kind have too little in common to be listed together."""
    cause = CAUSES.get(name, Cause())
    named = [each for each in cause.patterns if each.name == variant]
    error = next(iter(named or [each for each in cause.patterns if subject and each.subject == subject]), None)
    if error and error.is_one_off:
        return None
    subject = (error and error.subject) or subject
    own = Advice(error.title, error.line, error.by_hand, error.is_personal) if error and error.title else None
    advice = cause.adapted(own or cause.advice, variant or "", subject)
    if advice is None or (subject is None and "{}" in advice.title):
        return None
    title, line, by_hand = (text.replace("{}", subject or "") for text in advice[:3])
    return Advice(title, line, by_hand, advice.is_personal)
