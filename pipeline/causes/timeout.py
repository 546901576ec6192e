"""A command or a request ran out of time."""

from agent_debrief.pipeline.causes import Advice, Cause, ErrorPattern

_PATTERNS = (
    ErrorPattern(
        "command_timeout",
        150,
        {
            r"(?:\w+ error: )?Command timed out": "Command timed out after 2m 0s",
            r"\w+ tool terminated command after exceeding timeout": (
                "bash tool terminated command after exceeding timeout 1000 ms"
            ),
            r"Command was automatically cancelled because": "Command was automatically cancelled because it exceeded",
        },
        about="program",
        stops_tests=True,
        title="`{}` runs until it is timed out",
    ),
    ErrorPattern(
        "timed_out",
        910,
        {
            r".*\btimed out": "Error: the request timed out",
            r".*\btimeout (?:of )?\d+\w* exceeded": "TimeoutError: Timeout 3000ms exceeded.",
            r".*deadline exceeded": "error: context deadline exceeded",
        },
        about="program",
        is_one_off=True,
    ),
)

CAUSE = Cause(_PATTERNS, advice=Advice("`{}` times out"))
