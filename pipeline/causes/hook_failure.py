"""A hook ended with an error. This is a cause only in the view `friction`.

It is said to break only if it crashed, timed out or was not found, since status 1 alone may be a warning.
"""

from agent_debrief.pipeline.causes import Advice, Cause


def _advice(_usual: Advice | None, variant: str, program: str | None) -> Advice:
    event, _, broken = variant.partition(":")
    hook = " ".join(filter(None, [event and f"`{event}`", "hook", program and f"`{program}`"]))
    title, run = f"{'The' if event or program else 'A'} {hook}", f"Run the {hook} by hand from the project's folder"
    if broken:
        return Advice(
            f"{title} keeps breaking",
            f"{run} to see its error. Repair its command in your settings or plugin, or remove it: while it breaks, it "
            "does not do its job.",
        )
    return Advice(
        f"{title} keeps ending with an error status",
        f"{run} to see its message. If it warns on purpose, let it exit with status 0 and give the warning as its "
        "output; if not, repair it.",
    )


CAUSE = Cause(adapted=_advice)
