"""Reads a source with the reader of whichever runtime wrote it."""

from collections import Counter
from contextlib import suppress

from msgspec import Struct

from agent_debrief.core.settings import Settings
from agent_debrief.core.versions import READER_RULES
from agent_debrief.pipeline import ids
from agent_debrief.pipeline.digests import digest
from agent_debrief.pipeline.readers import printed_runs
from agent_debrief.pipeline.readers.documents import opened
from agent_debrief.pipeline.readers.jsonl import ANY, DAMAGED_END, UNEXPECTED_SHAPE, UNEXPECTED_TYPE
from agent_debrief.pipeline.readers.recognition import reader_for
from agent_debrief.pipeline.readers.recognition import runtime_named as runtime_named
from agent_debrief.pipeline.readers.recorder import name_or
from agent_debrief.pipeline.readers.runtime import CUT_RUN, LOST_SEQUEL, Contents, Runtime
from agent_debrief.pipeline.readers.sources import Source, UnreadableError, failure_reason
from agent_debrief.pipeline.schema import File, Problem, Reading, UnknownRecord

_MAX_PROBLEMS = 1000
_UNREAD = (DAMAGED_END, LOST_SEQUEL, CUT_RUN)  # After these, the rest of a transcript is missing, with its ending.
_FOREIGN = "not a transcript of a known runtime"
_NO_WORK = "none of its records was understood as a request or a call, so its format may have changed"


class SourceRows(Struct):
    """All that one source gave."""

    address: str
    readings: list[Reading] = []
    files: list[File] = []
    problems: list[Problem] = []
    unknown_records: list[UnknownRecord] = []
    opened: bool = True  # If not, the next ingest tries again.
    about_session: str | None = None  # If it cannot be read: the session that it only sums up.


def read_files(source: Source, settings: Settings) -> list[SourceRows]:
    """Returns the rows of each of the source's files. Those of a series are read as one transcript, if they can be."""
    if source.sequels and source.runtime:
        with suppress(Exception):  # Reading them one by one then shows which file is at fault.
            runtime, files = runtime_named(source.runtime), source.files
            if series := runtime.read_series(files, settings):
                return [_rows(file.address, runtime, each, series) for file, each in zip(files, series, strict=True)]
    results = [read_source(file, settings) for file in source.files]
    if source.sequels:
        printed_runs.number_on(results)
    return results


def read_source(source: Source, settings: Settings) -> SourceRows:
    """Returns the source's rows. Whatever goes wrong becomes a problem among them."""
    rows, reason = SourceRows(source.address, opened=bool(source.stamp)), source.error
    if reason is None:
        try:
            return _read(source, settings)
        except Exception as error:  # One file must not stop a nightly run.
            reason, rows.opened = failure_reason(error), not isinstance(error, OSError)
            rows.about_session = error.about_session if isinstance(error, UnreadableError) else None
    rows.problems.append(Problem(source.address, None, reason, is_unread=True))
    return rows


def _read(source: Source, settings: Settings) -> SourceRows:
    address = source.address
    runtime = runtime_named(source.runtime) if source.runtime else reader_for(source)
    if runtime is None:
        # An empty file, or a first line that is not whole yet, is still being written.
        is_quiet = source.is_guess or next(opened(source).records(ANY), None) is None
        problem = Problem(address, None, _FOREIGN, source.is_in_own_folder or None)
        return SourceRows(address, problems=[] if is_quiet else [problem])
    contents = runtime.read(source, settings)
    return _rows(address, runtime, contents, [contents])


def _rows(address: str, runtime: Runtime, contents: Contents, series: list[Contents]) -> SourceRows:
    """Returns the rows of one source, given the contents of all that were read with it."""
    size_bytes, bad_lines = sum(each.size_bytes for each in series), sum(len(each.problems) for each in series)
    files = []
    name, version = runtime.name, None
    _add_fingerprints(series[0].readings)
    for transcript in (reading.transcript for reading in series[0].readings):
        transcript.size_bytes, transcript.bad_lines, transcript.rules = size_bytes, bad_lines, READER_RULES
        name, version = transcript.runtime, transcript.runtime_version or version
        # The first file stands for the whole series, since a transcript goes by the path of its largest file.
        own_bytes = size_bytes if contents is series[0] else contents.size_bytes
        lines_before = contents.lines_before if len(series) > 1 else None
        files.append(
            File(address, transcript.transcript_id, own_bytes, lines_before=lines_before, form=transcript.form)
        )
    listed = sorted(contents.problems, key=lambda each: not each[1].startswith(_UNREAD))[:_MAX_PROBLEMS]
    problems = [Problem(address, line, reason, reason.startswith(_UNREAD) or None) for line, reason in listed]
    if (more := len(contents.problems) - _MAX_PROBLEMS) > 0:
        problems.append(Problem(address, None, f"{more} more lines could not be read"))
    if _has_lost_its_work(contents, series[0].readings) and not any(row.is_unread for row in problems):
        problems.insert(0, Problem(address, None, _NO_WORK, is_unread=True))
    types = Counter(name_or(each, "?") for each in contents.unknown_types.elements())
    unknown = [UnknownRecord(address, name, version, *each) for each in types.most_common(100)]
    return SourceRows(address, contents.readings, files, problems, unknown)


def _has_lost_its_work(contents: Contents, readings: list[Reading]) -> bool:
    """Returns whether a source gave no request or call, and has records that its reader did not understand.

    A session that was opened and left gives none either, but all its records are known.
    """
    is_misread = any(reason.startswith((UNEXPECTED_SHAPE, UNEXPECTED_TYPE)) for _, reason in contents.problems)
    return (is_misread or bool(contents.unknown_types)) and not any(each.requests or each.calls for each in readings)


def _add_fingerprints(readings: list[Reading]) -> None:
    """Fingerprints each transcript whose id may hold a name. The name plays no part, so it cannot be guessed."""
    for place, reading in enumerate(readings):
        transcript, main = reading.transcript, readings[0].transcript
        if transcript.fingerprint is None and reading.requests and not ids.is_nameless(transcript.transcript_id):
            start = ids.nameless_parts(transcript.transcript_id), transcript.first_at, transcript.started_at
            if place and main.fingerprint:
                transcript.fingerprint = digest(main.fingerprint, place)
            elif any(start):
                transcript.fingerprint = digest(*start, reading.requests[0].origin, place)
