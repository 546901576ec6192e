"""Timestamps, however they are spelled."""

from datetime import UTC, datetime

Stamp = str | int | float | None

_LATEST = 7_258_118_400_000_000  # The year 2200. Beyond it, and before 1970, a time is taken as unknown.


def to_micros(stamp: Stamp) -> int | None:
    """Microseconds since 1970, from ISO 8601 (UTC unless it says otherwise) or from an epoch count in any unit."""
    if stamp is None:
        return None
    try:
        if isinstance(stamp, str) and stamp[-1:] == "Z":  # As the runtimes spell it.
            micros = round(datetime.fromisoformat(stamp).timestamp() * 1e6)
            return micros if 0 <= micros < _LATEST else None
        if isinstance(stamp, str) and "-" in stamp:
            moment = datetime.fromisoformat(stamp.strip().upper().removesuffix(" UTC"))
            seconds = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
        else:
            seconds = float(stamp)
            seconds /= 1 if seconds < 1e11 else 1e3 if seconds < 1e14 else 1e6 if seconds < 1e17 else 1e9
        micros = round(seconds * 1e6)
    except (ValueError, OverflowError):
        return None
    return micros if 0 <= micros < _LATEST else None
