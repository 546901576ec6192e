"""Puts together the files over which a runtime spreads one transcript, so that they are read as one."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from zlib import crc32

from agent_debrief.pipeline.readers.sources import SNIFFED_BYTES, Source, locators

# These are named as runtimes name their own transcripts, so they need not be opened to tell them from printed runs.
_OWN_FILE = re.compile(
    r"[/\\](?:projects[/\\][^/\\]+[/\\][0-9a-f-]{36}|agent-a?[\w-]*[0-9a-f]{6}|chats[/\\].*|(?<=[0-9a-f].)events"
    r"|trajectory|[^/\\]*Z_[0-9a-f-]{36})\.jsonl?$"
)


def joined(sources: Iterable[Source]) -> list[Source]:
    """Returns the sources with each series made into one: its first file, with the others as its sequels."""
    patterns = {runtime: re.compile(each.series) for runtime, each in locators().items() if each.series}
    result: list[Source] = []
    series: dict[tuple[str, str], list[tuple[str, Source]]] = defaultdict(list)
    for source in sources:
        name = "" if source.error or source.runtime else source.path.rpartition(os.sep)[2]
        for runtime, pattern in patterns.items():
            if match := pattern.fullmatch(name):
                series[runtime, match["id"]].append((f"{match['part'] or ''} {match['time']}", source))
                break
        else:
            if printed := name and not _OWN_FILE.search(source.path) and _printed_session(source):
                series[printed].append((source.path, source))
            else:
                result.append(source)
    for (runtime, _), files in series.items():
        result += _as_one(runtime, files) if len(files) > 1 else [files[0][1]]
    return result


def _printed_session(source: Source) -> tuple[str, str] | None:
    """Returns the runtime and the session, if a file holds what a run printed. A resumed run has a file of its own."""
    from agent_debrief.pipeline.readers.jsonl import Lines

    with suppress(OSError):
        head = Lines.of(source).head(SNIFFED_BYTES)
        for runtime, locator in locators().items():
            if locator.run_id and (found := re.match(locator.run_id, head, re.DOTALL)):
                return runtime, found[1].hex()
    return None


def _as_one(runtime: str, files: list[tuple[str, Source]]) -> list[Source]:
    """Returns a series, given its files with their places in it. Further copies of a file stay sources of their own."""
    parts: dict[str, Source] = {}
    copies = []
    for place, file in sorted(files, key=lambda each: (each[0], -each[1].size, each[1].path)):
        if parts.setdefault(place, file) is not file:
            copies.append(file)
    first, *sequels = parts.values()
    if sequels:
        stamps = crc32(repr([(file.path, file.stamp) for file in sequels]).encode())
        first = first._replace(stamp=f"{first.stamp}+{stamps:x}", runtime=runtime, sequels=tuple(sequels))
    return [first, *copies]
