"""What the agent is told of an episode: what was seen, and what to try. It names things, and quotes no output."""

from typing import Literal

from msgspec import Struct

from agent_debrief.pipeline.schema import Call


class Episode(Struct, frozen=True):
    """A streak of one agent's failures."""

    kind: Literal["stuck", "failed_fixes", "failed_edits"]
    subject: str | None  # The redacted command, the program or the file.
    count: int  # Attempts, rounds of edits, or edits.
    call_ids: list[str]
    is_current: bool
    is_one_test: bool | None
    is_steady: bool | None


_REREAD = "Read the file again, and copy a few lines exactly as they stand now. If that fails too, ask the user."
_WAIT = (
    "Do not start it again as it is. Check whether an earlier copy is still running, and what it waits for. Then run a "
    "smaller part of it, give it a longer timeout, or ask the user."
)
_RETHINK = (
    "Stop editing for a moment. Read the whole failure, and check what you assume about its cause, for instance by "
    "running one test alone with more output. Undo the edits that did not help. If it stays unclear, ask the user."
)


def warning_of(episode: Episode, calls: list[Call]) -> str:
    """Returns the warning for an episode, given its calls."""
    from agent_debrief.reports.words import plain

    last, count = calls[-1], episode.count
    named = f" ({episode.subject})" if episode.subject else ""
    if episode.kind == "failed_fixes":
        tests = "the same test is" if episode.is_one_test else "the tests are"
        red = "still red" if episode.is_steady else "red again"
        seen, advice = f"{tests} {red} after {count} rounds of edits{named}", _RETHINK
    elif episode.kind == "failed_edits":
        seen, advice = f"{count} edits in a row failed to apply to {episode.subject or 'one file'}", _REREAD
    else:
        times_out = all(call.cause == "timeout" for call in calls[-count:])
        ending = "timed out" if times_out else "failed"
        seen = (
            f"you are stuck in a loop, as the same {last.tool} call{named} has {ending} "
            f"{count} times in a row with nothing changed in between"
        )
        otherwise = "Change something before you try it again, or ask the user."
        advice = _WAIT if times_out else _REREAD if last.category == "edit" else otherwise
    return plain(f"Debrief: {seen}. {advice}")
