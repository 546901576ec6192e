"""A folder of dated reports and its index. A run writes only its own day; only `forget` changes an earlier one."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path

import filelock
from msgspec.structs import replace

from agent_debrief.core import private_files
from agent_debrief.core.errors import DebriefError
from agent_debrief.core.versions import REPORT_FORMAT
from agent_debrief.reports.dated import document, movement, page, stored_reports
from agent_debrief.reports.dated.contents import Coverage, IndexEntry, Movement, Report, ReportMetadata
from agent_debrief.reports.dated.counting import ReportWithRows
from agent_debrief.reports.dated.stored_reports import HTML, JSON, MARKDOWN, ROWS, UNREADABLE
from agent_debrief.reports.render import markdown
from agent_debrief.reports.render.data_formats import to_json

DAY = "[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]"
_INDEX = "index.html"
_Entries = dict[str, IndexEntry | None]  # By day.


def publish(folder: Path, counted: ReportWithRows) -> Report:
    """Writes the day's files and the index. Returns the report with what moved its numbers."""
    day = folder / counted.report.edition.date.isoformat()
    with locked(folder):
        entries = _entries(folder)
        _refuse_replacing(day, counted.report.edition, entries)
        report = write_day(day, counted)
        _write_index(folder, entries | {day.name: stored_reports.read_entry(day)})
    return report


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    private_files.make_folder(folder)
    with filelock.FileLock(folder / ".debrief.lock", mode=0o600):
        yield


def days_in(folder: Path) -> list[Path]:
    return sorted(day for day in folder.glob(DAY) if day.is_dir())


def days_under(folder: Path) -> list[Path]:
    """Returns the days of every series in the folder or below it."""
    return [day for day in folder.rglob(DAY) if day.is_dir()]


def remove_drafts(day: Path) -> None:
    for draft in day.glob(f".*{private_files.UNFINISHED_SUFFIX}"):
        draft.unlink()


def write_day(day: Path, counted: ReportWithRows) -> Report:
    """Writes one day's files in today's format. Returns the report with what moved its numbers."""
    edition = replace(counted.report.edition, format=REPORT_FORMAT)
    report = replace(counted.report, edition=edition, movement=_movement(day, counted))
    # The rows go last: while they are the old ones, a `forget` that was stopped still finds this day.
    contents = {
        JSON: (data := to_json(report)),
        MARKDOWN: markdown.render(document.in_full(report)),
        HTML: page.render(report).encode(),
        ROWS: stored_reports.rows_file(counted.facts, counted.reviewed, data),
    }
    private_files.make_folder(day)
    for name, content in contents.items():
        private_files.replace(day / name, content)
    return report


def write_index(folder: Path) -> None:
    _write_index(folder, _entries(folder))


def _entries(folder: Path) -> _Entries:
    return {day.name: stored_reports.read_entry(day) for day in days_in(folder)}


def _write_index(folder: Path, entries: _Entries) -> None:
    listed = {day: entries[day] for day in sorted(entries, reverse=True) if (folder / day / HTML).exists()}
    private_files.replace(folder / _INDEX, page.render_index(listed))


def _refuse_replacing(day: Path, new: ReportMetadata, entries: _Entries) -> None:
    index = day.parent / _INDEX
    if index.exists() and page.GENERATOR.encode() not in index.read_bytes():
        raise DebriefError(f"Will not replace {index}, which Debrief did not write: give --out a folder of its own.")
    stored_reports.refuse_newer(day)
    for name, entry in entries.items():
        if entry and entry.edition.scope.anonymized != new.scope.anonymized:
            kind = "a report with names" if new.scope.anonymized else "an anonymized report"
            raise DebriefError(
                f"{day.with_name(name)} holds {kind}, and a folder with both kinds is not safe to share:"
                " give --out a folder of its own."
            )
    old = entries.get(day.name)
    if old is None or old.edition.series == new.series:
        return
    if new.series != (Coverage(), False):  # The full report always gets its place.
        raise DebriefError(f"{day} holds a report of another scope: give --out a folder of its own.")


def _movement(day: Path, counted: ReportWithRows) -> Movement | None:
    """Returns what moved the numbers since the last intact report of the same scope."""
    edition = counted.report.edition
    for earlier in reversed([each for each in days_in(day.parent) if each.name < day.name]):
        entry = stored_reports.read_entry(earlier)
        if entry and entry.edition.series == edition.series:
            with suppress(*UNREADABLE):
                since, before = (
                    date.fromisoformat(earlier.name),
                    stored_reports.read_baseline(earlier, entry, counted.facts),
                )
                return movement.between(since, entry.edition.rules, before, edition.rules, counted.facts)
    return None
