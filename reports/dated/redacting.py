"""Changes the commands that earlier reports quote, and takes out the fixes whose subjects may no longer be kept."""

import re
from collections.abc import Callable, Container, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import polars as pl
from msgspec.structs import replace

from agent_debrief.core.errors import DebriefError
from agent_debrief.core.versions import FIRST_VOUCHING_RULES
from agent_debrief.pipeline.anonymizer import Anonymizer
from agent_debrief.pipeline.sharing import Share
from agent_debrief.reports.dated import archive, stored_reports
from agent_debrief.reports.dated.contents import Report
from agent_debrief.reports.dated.counting import ReportWithRows
from agent_debrief.reports.dated.stored_reports import HTML, MARKDOWN, UNREADABLE
from agent_debrief.reports.fixes.entries import Fix
from agent_debrief.reports.fixes.listing import Applied, Fixes, filtered

_NAMES_RUNTIMES = re.compile(r"In [\d,]+ of [\d,]+( (?!sessions ).+? )sessions ")


class Redaction(NamedTuple):
    shown: Callable[[str, str], str]  # Given a loop's tool and signature, returns the signature that it may have.
    subjects: Container[str]  # A fix that is about any other name goes whole, since its wording holds that name.
    anonymizer: Anonymizer
    spares_current: bool  # Whether only the reports of older reading rules can hold other names.


def redact_all(folder: Path, redaction: Redaction, like: pl.DataFrame) -> list[Path]:
    """Rewrites each report that this changes. Returns those that cannot be rewritten."""
    left = []
    for series in sorted({day.parent for day in archive.days_under(folder)}):
        with archive.locked(series):
            left += [day for day in archive.days_in(series) if not _redact(day, redaction, like)]
    return left


def _redact(day: Path, redaction: Redaction, like: pl.DataFrame) -> bool:
    """Returns False if the report is damaged or newer."""
    archive.remove_drafts(day)
    try:
        stored_reports.refuse_newer(day)
        report, rows = stored_reports.read_report(day), stored_reports.read_rows(day, like)
    except (DebriefError, *UNREADABLE):
        return False
    data, changes, fixes = msgspec.to_builtins(report), dict[str, str](), report.fixes
    is_old = report.edition.rules.reader_rules < FIRST_VOUCHING_RULES
    if report.edition.scope.anonymized:  # It holds no command, and its subjects are pseudonyms.
        fixes = _changed(fixes, lambda fix: _without_agents(fix, redaction.anonymizer)) if is_old else fixes
    elif is_old or not redaction.spares_current:
        changes = {old: new for tool, old in _loops_in(data) if (new := redaction.shown(tool, old)) != old}
        fixes = fixes and filtered(fixes, lambda fix: _may_stay(fix, redaction.subjects))
    pages = [day / MARKDOWN, day / HTML]
    if changes or fixes != report.fixes or not all(page.exists() for page in pages):
        for page in pages:  # First, so that a run which is stopped leaves no old page beside the new JSON.
            page.unlink(missing_ok=True)
        redacted = replace(msgspec.convert(_replaced(data, changes), Report), fixes=fixes)
        archive.write_day(day, ReportWithRows(redacted, *rows))
    return True


def _changed(found: Fixes | None, change: Callable[[Fix], Fix]) -> Fixes | None:
    if found is None:
        return None
    fixes, mended = (list(map(change, each)) for each in (found.fixes, found.mended))
    return replace(found, fixes=fixes, mended=mended)


def _may_stay(fix: Fix | Applied, subjects: Container[str]) -> bool:
    if isinstance(fix, Fix) and fix.cure:
        return False
    return fix.subject is None or fix.subject in subjects or fix.cause == "approval_wait"


def _without_agents(fix: Fix, anonymizer: Anonymizer) -> Fix:
    """Returns a fix with pseudonyms for the private agents that its evidence names, as it did in format 2."""

    def shared(name: re.Match[str]) -> str:
        is_done = name[0] == "and" or name[0].startswith("runtime-")
        return name[0] if is_done else str(anonymizer.text(name[0], Share.RUNTIME))

    if not (found := _NAMES_RUNTIMES.match(fix.evidence)):
        return fix
    return replace(fix, evidence=fix.evidence.replace(found[1], re.sub(r"[^\s,]+", shared, found[1]), 1))


def _loops_in(value: Any) -> Iterator[tuple[str, str]]:
    """Yields the tool and the signature of each loop, wherever it stands in a report."""
    if isinstance(value, dict) and {"tool", "signature"} <= value.keys():
        yield value["tool"], value["signature"]
    elif isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _loops_in(each)


def _replaced(value: Any, changes: dict[str, str], key: str = "") -> Any:
    """Returns plain data with the new signatures, also where a finding has one as its subject or in its message."""
    if isinstance(value, dict):
        changed = {name: _replaced(each, changes, name) for name, each in value.items()}
        if isinstance(value.get("message"), str) and (old := _quoted_in(value["message"], changes)):
            changed["message"] = value["message"].replace(f": {old}", f": {changes[old]}")
        return changed
    if isinstance(value, list | tuple):
        return [_replaced(each, changes) for each in value]
    return changes.get(value, value) if key in ("signature", "subject") else value


def _quoted_in(message: str, signatures: dict[str, str]) -> str | None:
    return max((each for each in signatures if f": {each}" in message), key=len, default=None)
