"""Recognises what Claude Code printed, and tells apart the sessions in one file."""

from collections import Counter
from pathlib import Path

from agent_debrief.core.settings import Settings
from agent_debrief.pipeline.readers.claude_code.reader import NAME
from agent_debrief.pipeline.readers.claude_code_output.output_format import IGNORED_TYPES, PRINTED, READ_TYPES
from agent_debrief.pipeline.readers.claude_code_output.run import Run
from agent_debrief.pipeline.readers.documents import opened
from agent_debrief.pipeline.readers.runtime import CUT_RUN, Contents, Runtime
from agent_debrief.pipeline.readers.sources import Source, UnreadableError

_ONLY_TOTALS = (
    "the output of `claude -p --output-format json`, which holds only totals;"
    " use `--output-format stream-json --verbose`, or the session's transcript"
)


def recognises(record: dict[str, object]) -> bool:
    kind = record.get("type")
    return (
        "session_id" in record
        and isinstance(kind, str)
        and kind in READ_TYPES
        and ("message" in record or "subtype" in record)
    )


def read(source: Source, settings: Settings) -> Contents:
    file = opened(source)
    runs: dict[str | None, Run] = {}
    key = None
    for line, record in file.usable(PRINTED, ("user", "assistant", "result")):
        if record.type not in READ_TYPES:
            file.unknown_types.update({record.type} - IGNORED_TYPES)
            continue
        if record.audited_at and not runs and any(Path(source.path).parent.glob(".claude/projects/*/*.jsonl")):
            return Contents([], Counter(), [], 0)  # An audit log beside its task's transcript is a mere copy.
        # A job may append several runs to one file. An audit log is one task, whatever ids it uses.
        key = None if record.audited_at else record.session_id or key
        if key not in runs:
            runs[key] = Run(settings)
        runs[key].add(record, line)
    readings = [reading for run in runs.values() if run.session_id for reading in run.readings()]
    if not readings and (summed_up := next((run for run in runs.values() if run.has_result), None)):
        raise UnreadableError(_ONLY_TOTALS, summed_up.session_id)
    if file.ends_in_a_record or any(run.is_cut for run in runs.values()):
        file.problems.append((None, CUT_RUN))
    return Contents.of(file, readings)


RUNTIME = Runtime(NAME, (), read, recognises, reads_documents=True)
