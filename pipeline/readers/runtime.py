"""What a runtime's reader has to supply."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

from agent_debrief.core.settings import Settings
from agent_debrief.pipeline.readers.jsonl import Lines
from agent_debrief.pipeline.readers.sources import Source
from agent_debrief.pipeline.schema import Reading

# The bounds keep sums within 64 bits whatever a damaged file says.
Count = Annotated[int, Meta(ge=0, le=10**12)]
Dollars = Annotated[float, Meta(ge=0, le=1e9)]
LOST_SEQUEL = "a file in which it goes on was not read"
CUT_RUN = "the run's output ends before its result, so the run was stopped or is still going"
UNKNOWN_ORDER = "the runs of its session have no times, and nothing else tells which came last"


class Contents(Struct):
    """What a reader found in one source."""

    readings: list[Reading]
    unknown_types: Counter[str | None]  # As the source spells them, so they may hold any text.
    problems: list[tuple[int | None, str]]  # The number of each record that was skipped, and why.
    size_bytes: int  # Of two readings of one transcript, the larger is trusted more.
    lines_before: int = 0  # In a series, the lines of the earlier files, from which this one's rows are numbered on.

    @classmethod
    def of(cls, file: Lines, readings: Iterable[Reading]) -> "Contents":
        return cls(list(readings), file.unknown_types, file.problems, file.size_bytes)


class Runtime(NamedTuple):
    """A runtime's reader. Each runtime's package has one, named `RUNTIME`, in its module `reader`."""

    name: str
    tools: Collection[str]  # The names of its built-in tools, which anonymized output may show.
    read: Callable[[Source, Settings], Contents]
    # Whether a record or a document, given its top-level keys, is this reader's. Only `type` is decoded.
    recognises: Callable[[dict[str, object]], bool] = lambda _record: False
    # Given a session's path and id, returns the other files that may hold its subagents, or more of itself.
    subagent_files: Callable[[Path, str], Iterable[Path]] = lambda _path, _session_id: ()
    # Reads the files of a series as one transcript, whose reading is in the first file's contents. Returns the
    # contents of each file, or nothing if they turn out not to belong together.
    read_series: Callable[[Sequence[Source], Settings], list[Contents]] = lambda _files, _settings: []
    # The words of the command that resumes a session, when its id is put after them.
    resume: Sequence[str] = ()
    reads_documents: bool = False  # Whether its files may be indented JSON, and not only JSON lines.
