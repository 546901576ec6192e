"""Reads the files of a dated report, whichever release wrote them. What its format lacks is unknown."""

import io
import json
from pathlib import Path

import msgspec
import polars as pl

from agent_debrief.core.errors import DebriefError
from agent_debrief.core.versions import REPORT_FORMAT
from agent_debrief.pipeline.store.checksums import checksum
from agent_debrief.reports.dated.contents import IndexEntry, Report

JSON, MARKDOWN, HTML, ROWS = "report.json", "report.md", "report.html", "sessions.parquet"
UNREADABLE = (OSError, ValueError, pl.exceptions.PolarsError, pl.exceptions.PanicException)
_FIRST_WITH_CHECKSUMS = 3
_BLANK = b"crc32:00000000"  # What stands in the place of a file's checksum while that is worked out.


class _Metadata(msgspec.Struct):
    format: int = 1


class _Versioned(msgspec.Struct):
    edition: _Metadata


def refuse_newer(day: Path) -> None:
    """Raises if a later Debrief wrote the day's report, since writing it again would lose what that one added."""
    try:
        found = msgspec.json.decode((day / JSON).read_bytes(), type=_Versioned).edition.format
    except UNREADABLE:
        return
    if found > REPORT_FORMAT:
        raise DebriefError(
            f"The report in {day} has format {found}, which is newer than this Debrief: upgrade Debrief."
        )


def read_entry(day: Path) -> IndexEntry | None:
    """Returns what the index shows of a report, or None if it cannot be read."""
    try:
        return msgspec.json.decode((day / JSON).read_bytes(), type=IndexEntry)
    except UNREADABLE:
        return None


def read_report(day: Path) -> Report:
    return msgspec.json.decode((day / JSON).read_bytes(), type=Report)


def read_rows(day: Path, like: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """Returns the report's session rows, with the columns of `like`, and the ids of the sessions behind its reviews."""
    return _rows_in(_checked_rows(day), like)


def _rows_in(content: bytes, like: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    reviewed = msgspec.json.decode(pl.read_parquet_metadata(content).get("reviewed", ""), type=list[str])
    return pl.concat([like.clear(), pl.read_parquet(content)], how="diagonal_relaxed"), reviewed


def read_baseline(day: Path, entry: IndexEntry, like: pl.DataFrame) -> pl.DataFrame:
    """Returns the session rows of a report that another is set against. Raises if either of its files is damaged."""
    content = _checked_rows(day)
    rows, written_with = _rows_in(content, like)[0], pl.read_parquet_metadata(content).get("report")
    has_checksums = written_with is not None or entry.edition.format >= _FIRST_WITH_CHECKSUMS
    if len(rows) != entry.sessions or (has_checksums and written_with != checksum((day / JSON).read_bytes())):
        raise ValueError("its files do not fit together")
    return rows


def rows_file(rows: pl.DataFrame, reviewed: list[str], report: bytes) -> bytes:
    """Returns the file of a report's session rows. It holds its own checksum, and that of report.json."""
    notes = {"reviewed": json.dumps(reviewed), "report": checksum(report), "checksum": _BLANK.decode()}
    rows.write_parquet(file := io.BytesIO(), metadata=notes)
    before, _, after = (content := file.getvalue()).rpartition(_BLANK)
    return before + _BLANK[:-8] + checksum(content).encode() + after


def _checked_rows(day: Path) -> bytes:
    content = (day / ROWS).read_bytes()  # Polars would take a path for a pattern.
    before, mark, rest = content.rpartition(_BLANK[:-8])
    if mark and rest[:8] != checksum(before + _BLANK + rest[8:]).encode():
        raise ValueError("its rows do not match their checksum")
    return content
