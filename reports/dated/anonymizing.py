"""A report for sharing: no command or path, and pseudonyms for projects, people and private models and tools."""

from functools import cache
from typing import Any

import polars as pl
from msgspec.structs import replace

from agent_debrief.pipeline.anonymizer import Anonymizer
from agent_debrief.pipeline.sharing import Share
from agent_debrief.queries.dimensions import DIMENSIONS, NO_MODEL
from agent_debrief.reports.dated.counting import ReportWithRows, recounted

# How each text in the session rows is shared, by the name of its column or field.
_SHARES = {
    **{name: dimension.share for name, dimension in DIMENSIONS.items()},
    "session_id": Share.ID,
    "tool": Share.TOOL,
    "cost_source": Share.PUBLIC,
    "warnings": Share.PUBLIC,
    "problems": Share.PUBLIC,
}


def anonymized(counted: ReportWithRows, anonymizer: Anonymizer) -> ReportWithRows:
    text = cache(anonymizer.text)

    def shared(name: str, value: Any) -> Any:
        if isinstance(value, list):
            return [shared(name, each) for each in value]
        if isinstance(value, dict):
            return {key: shared(key, each) for key, each in value.items()}
        is_name = isinstance(value, str) and (name, value) != ("model", NO_MODEL)
        return text(value, _SHARES[name]) if is_name else value

    report = anonymizer.record(counted.report)
    edition = replace(report.edition, scope=replace(report.edition.scope, anonymized=True))
    rows = pl.DataFrame(shared("", counted.facts.to_dict(as_series=False)), counted.facts.schema)
    return ReportWithRows(
        recounted(replace(report, edition=edition), rows), rows, shared("session_id", counted.reviewed)
    )
