"""Which sessions a query covers."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta, tzinfo
from pathlib import Path
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from agent_debrief.core.errors import DebriefError
from agent_debrief.core.settings import Settings, parse_duration
from agent_debrief.queries.dimensions import FILTERS, local_folder


class Scope(Struct, frozen=True):
    """A session is covered, whole, if it was active at some time from `since` up to `until` and passes the filters."""

    roots: tuple[Path, ...] = ()
    since: datetime | None = None
    until: datetime | None = None
    filters: dict[str, str] = {}  # By dimension.
    period_as_typed: tuple[str | None, str | None] = (None, None)
    keeps_inherited: bool = False  # Whether a fork keeps the history that it inherited, as when it is read alone.
    folder: str | None = None  # If the repository was given as a folder, the store may know it by another name.

    @classmethod
    def parse(cls, roots: Iterable[Path], settings: Settings, **given: str | date | None) -> Self:
        """Returns the scope for `since`, `until` and the dimensions' filters, as a user gave them."""
        texts = {name: str(value) for name, value in given.items() if value is not None}
        typed = texts.pop("since", None), texts.pop("until", None)
        since = None if typed[0] is None else parse_moment(typed[0], settings.zone)
        until = None if typed[1] is None else parse_moment(typed[1], settings.zone, end_of_day=True)
        if since and until and since >= until:
            raise DebriefError("The period is empty: --since must come before --until.")
        scope = cls(
            tuple(roots), since, until, {name: FILTERS[name].parse(text) for name, text in texts.items()}, typed
        )
        return scope.in_repository(texts["repository"]) if "repository" in texts else scope

    def in_repository(self, text: str) -> Self:
        filters = {**self.filters, "repository": FILTERS["repository"].parse(text)}
        return replace(self, filters=filters, folder=local_folder(text))

    @property
    def has_filters(self) -> bool:
        return bool(self.since or self.until or self.filters)

    @property
    def is_narrowed(self) -> bool:
        return bool(self.roots) or self.has_filters


EVERYTHING = Scope()


def parse_moment(text: str, zone: tzinfo, *, end_of_day: bool = False) -> datetime:
    """Parses a month, a date, a time, or an age such as `7d`. With `end_of_day`, a month or a date means its end."""
    try:
        if re.fullmatch(r"[\d.]+ ?[a-zA-Z]", text.strip()):
            return (datetime.now(UTC) - parse_duration(text)).astimezone(zone)
        is_month = re.fullmatch(r"\d{4}-\d\d", text.strip())
        moment = datetime.fromisoformat(text.strip() + ("-01" if is_month else ""))
        if end_of_day and is_month:
            moment = (moment + timedelta(days=31)).replace(day=1)
        elif end_of_day and len(text.strip()) <= len("2026-01-31"):
            moment += timedelta(days=1)
        return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC).astimezone(zone)
    except (ValueError, OverflowError, DebriefError) as error:
        raise DebriefError(f"{text!r} is neither a date such as 2026-01-31 nor an age such as 7d.") from error
