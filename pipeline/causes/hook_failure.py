"""A hook ended with an error. This is a cause only in the view `friction`.

It is said to break only if it crashed, timed out or was not found, since status 1 alone may be a warning.
"""

from agent_debrief.core.words import hook_name
from agent_debrief.pipeline.causes import Advice, Cause


def _advice(_usual: Advice | None, variant: str, program: str | None) -> Advice:
    event, _, broken = variant.partition(":")
    hook = hook_name(event, program)
    title = f"{'The' if event or program else 'A'} {hook}"
    return Advice(f"{title} keeps {'breaking' if broken else 'ending with an error status'}")


CAUSE = Cause(adapted=_advice)
