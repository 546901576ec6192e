"""Takes forgotten sessions out of earlier reports, which are then counted again from their remaining rows."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

import polars as pl
from msgspec.structs import replace

from agent_debrief.pipeline.anonymizer import Anonymizer
from agent_debrief.pipeline.ids import plain_hash
from agent_debrief.pipeline.sharing import Share
from agent_debrief.reports.dated import archive, stored_reports
from agent_debrief.reports.dated.contents import Report
from agent_debrief.reports.dated.counting import ReportWithRows, recounted
from agent_debrief.reports.dated.stored_reports import HTML, JSON, MARKDOWN, ROWS, UNREADABLE
from agent_debrief.reports.fixes import listing


class Forgotten:
    def __init__(self, session_ids: Collection[str], projects: Collection[str], anonymizer: Anonymizer) -> None:
        shared = (anonymizer.text(each, Share.ID) or each for each in session_ids)
        self._ids, self._projects = {*session_ids, *shared, *map(plain_hash, session_ids)}, list(projects)

    def remaining(self, rows: pl.DataFrame) -> pl.DataFrame:
        is_gone = pl.col("session_id").is_in(list(self._ids)) | pl.col("project").is_in(self._projects)
        return rows.filter(~is_gone.fill_null(False))

    def is_among(self, session_ids: Collection[str]) -> bool:
        return not self._ids.isdisjoint(session_ids)

    def is_named_in(self, text: str) -> bool:
        """Returns whether the text holds one of the ids or projects, also as a runtime spells a project's folder."""
        names = [*self._ids, *self._projects, *(re.sub(r"\W", "-", project) for project in self._projects)]
        return any(name in text for name in names)


class ReportOutcome(NamedTuple):
    """What became of one report."""

    day: Path
    number: int
    total: int
    is_changed: bool
    is_deleted_as_damaged: bool


def refuse_newer_reports(folder: Path) -> None:
    for day in archive.days_under(folder):
        stored_reports.refuse_newer(day)


def forget_sessions(
    folder: Path, forgotten: Forgotten, like: pl.DataFrame, on_step: Callable[[ReportOutcome], None]
) -> None:
    """Rewrites every report under the folder that holds these sessions. `like` has today's columns of session rows."""
    days, numbers = archive.days_under(folder), count(1)
    for series in sorted({day.parent for day in days}):
        with archive.locked(series):
            changed: set[Path] = set()
            for day in archive.days_in(series):
                is_changed, is_damaged = _forget_in(day, forgotten, like, changed)
                if is_changed:
                    changed.add(day)
                on_step(ReportOutcome(day, next(numbers), len(days), is_changed, is_changed and is_damaged))
            archive.write_index(series)


def _forget_in(day: Path, forgotten: Forgotten, like: pl.DataFrame, changed: set[Path]) -> tuple[bool, bool]:
    """Returns whether the day's report changed, and whether it is damaged."""
    archive.remove_drafts(day)
    try:
        counted = ReportWithRows(stored_reports.read_report(day), *stored_reports.read_rows(day, like))
    except UNREADABLE:  # It cannot be counted again, so it goes if it may hold them.
        if must_go := _may_hold(day, forgotten, like):
            _remove(day)
        return must_go, True
    left = len(forgotten.remaining(counted.facts))
    if not left:
        _remove(day)
    elif left < len(counted.facts) or forgotten.is_among(counted.reviewed):
        archive.write_day(day, _without(counted, forgotten))
    elif _quotes_changed_day(day, counted.report, changed):
        archive.write_day(day, counted)
    else:
        return False, False
    return True, False


def _quotes_changed_day(day: Path, report: Report, changed: set[Path]) -> bool:
    """Returns whether the report quotes the totals of an earlier day that changed, in this run or in a stopped one."""
    if not report.movement:
        return False
    earlier = day.with_name(report.movement.since.isoformat())
    if earlier in changed:
        return True
    entry = stored_reports.read_entry(earlier)
    return entry is not None and entry.sessions != report.movement.figures["sessions"].before


def _without(counted: ReportWithRows, forgotten: Forgotten) -> ReportWithRows:
    """The review section, and a repository's fixes, go whole if they rest on a forgotten session: they have no rows."""
    report, rows = counted.report, forgotten.remaining(counted.facts)
    kept, edition, keeps_reviews = set(rows["session_id"]), report.edition, not forgotten.is_among(counted.reviewed)
    roots = tuple("(forgotten)" if forgotten.is_named_in(root) else root for root in edition.scope.roots)
    gone = counted.facts.join(rows, on="session_id", how="anti")
    report = replace(
        report,
        fixes=report.fixes and listing.without(report.fixes, set(gone["repository"]), len(gone)),
        worst_sessions=[each for each in report.worst_sessions if each.session_id in kept],
        edition=replace(edition, scope=replace(edition.scope, roots=roots)),
        timelines={key: timeline for key, timeline in report.timelines.items() if key in kept},
        reviews=report.reviews if keeps_reviews else None,
    )
    return ReportWithRows(recounted(report, rows), rows, counted.reviewed if keeps_reviews else [])


def _may_hold(day: Path, forgotten: Forgotten, like: pl.DataFrame) -> bool:
    with suppress(*UNREADABLE):
        rows, reviewed = stored_reports.read_rows(day, like)
        if len(forgotten.remaining(rows)) < len(rows) or forgotten.is_among(reviewed):
            return True
    pages = (path for name in (JSON, MARKDOWN, HTML) for path in day.glob(name))
    return any(forgotten.is_named_in(path.read_text("utf-8", "replace")) for path in pages)


def _remove(day: Path) -> None:
    for name in (JSON, MARKDOWN, HTML, ROWS):
        (day / name).unlink(missing_ok=True)
    with suppress(OSError):  # What else the user put there stays.
        day.rmdir()
