"""The text of a transcript, for a person who asks to see it.

A reader hands all text to its `Recorder`, which drops it. Only inside `quoting` is it held, in memory and apart from
the rows, so that no row can carry it into the store.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

from msgspec import Struct


class CallText(Struct):
    given: str = ""  # The command, the patch, or the arguments as JSON.
    output: str = ""
    changed_paths: list[str] = []


class Quotes(Struct):
    """What one transcript says, uncut and with its secrets."""

    title: str | None = None
    folder: str | None = None  # Where the agent was started.
    plan: str | None = None  # The approved plan that it began from, before any prompt.
    prompts: dict[str, str] = {}  # By id.
    calls: dict[tuple[str, int], CallText] = {}  # By id and origin.
    hooks: dict[str, CallText] = {}  # The command and the error of each that failed, by the event's id.


def call_text(texts: Mapping[str, Quotes], transcript_id: str, call_id: str, origin: int) -> CallText:
    """Returns an empty text if the transcript or the call is gone."""
    return texts.get(transcript_id, Quotes()).calls.get((call_id, origin), CallText())


listener: ContextVar[dict[str, Quotes] | None] = ContextVar("listener", default=None)


@contextmanager
def quoting() -> Iterator[dict[str, Quotes]]:
    """Collects the text of each transcript that this thread reads in the block, by the transcript's id."""
    found: dict[str, Quotes] = {}
    token = listener.set(found)
    try:
        yield found
    finally:
        listener.reset(token)
