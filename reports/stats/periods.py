"""The periods that are set against each other. A session belongs to the one in which it started."""

from contextlib import suppress
from datetime import UTC, datetime, time, timedelta, tzinfo
from typing import NamedTuple, Self

from agent_debrief.core import words
from agent_debrief.core.errors import DebriefError
from agent_debrief.core.settings import parse_duration
from agent_debrief.queries.scope import parse_moment
from agent_debrief.reports.stats.metrics import BASELINE_DAYS, RECENT_DAYS

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TICK = timedelta(microseconds=1)


class Period(NamedTuple):
    start: datetime | None
    end: datetime | None  # Not included.

    @classmethod
    def parse(cls, text: str, zone: tzinfo, now: datetime) -> Self:
        """`FROM..TO`, where either end may be left out. Ages count from one `now`, so that periods can touch."""

        def moment(part: str, *, end_of_day: bool) -> datetime | None:
            with suppress(DebriefError, OverflowError):
                return (now.astimezone(UTC) - parse_duration(part)).astimezone(zone)
            return parse_moment(part, zone, end_of_day=end_of_day) if part.strip() else None

        first, dots, last = text.partition("..")
        if not dots or not (first + last).strip():
            raise DebriefError(f"{text!r} is not a period such as 2026-05-01..2026-05-31, 14d..7d or 7d..")
        period = cls(moment(first, end_of_day=False), moment(last, end_of_day=True))
        if period.start and period.end and period.start >= period.end:
            raise DebriefError(f"The period {text!r} is empty: its start must come before its end.")
        return period

    @classmethod
    def recent(cls, newest: datetime) -> Self:
        """The whole days up to and including that of the newest session."""
        end = datetime.combine(newest.date() + timedelta(days=1), time(), newest.tzinfo)
        return cls(end - timedelta(days=RECENT_DAYS), end)

    def baseline(self, days: int = BASELINE_DAYS) -> "Period":
        if self.start is None or self.start.year == 1:
            raise DebriefError("Nothing comes before that period: give --against.")
        return Period(self.start - timedelta(days=days), self.start)

    @property
    def days(self) -> int | None:
        return (self.end - self.start).days if self.start and self.end else None

    @property
    def bounds_us(self) -> tuple[int, int]:
        return to_us(self.start) if self.start else -(2**62), to_us(self.end) if self.end else 2**62

    def overlaps(self, other: "Period") -> bool:
        return self.bounds_us[0] < other.bounds_us[1] and other.bounds_us[0] < self.bounds_us[1]

    @property
    def name(self) -> str:
        start, end = self.start and _spelled(self.start), self.end and _spelled(self.end, _TICK)
        return f"{start} to {end}" if start and end else f"from {start}" if start else f"up to {end}"


def to_us(moment: datetime) -> int:
    return (moment - _EPOCH) // _TICK


def from_us(microseconds: int, zone: tzinfo) -> datetime:
    return (_EPOCH + microseconds * _TICK).astimezone(zone)


def _spelled(moment: datetime, before: timedelta = timedelta()) -> str:
    return f"{moment - before:%Y-%m-%d}" if moment.time() == time() else words.minute(moment)
