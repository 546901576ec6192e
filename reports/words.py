"""How figures and transcript text are spelled, the same in every format."""

import re
from collections import Counter
from collections.abc import Collection
from datetime import datetime

UNKNOWN = "–"
COST_CAVEAT = "List prices are not a bill, and most edits made by shell commands are not seen."

# Control characters could drive a terminal, and the direction marks could disguise a command.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def plain(text: object) -> str:
    """Text from a transcript, made safe to show on one line."""
    return UNKNOWN if text is None else _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def dollars(amount: float | None, *, lower_bound: bool = False) -> str:
    if amount is None:
        return UNKNOWN
    digits = 4 if 0 < abs(amount) < 0.01 else 2
    return f"{'≥ ' if lower_bound else ''}{'-' if amount < 0 else ''}${abs(amount):,.{digits}f}"


def percent(rate: float | None) -> str:
    return UNKNOWN if rate is None else f"{rate:.1%}"


def share(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,}" + (f" ({part / whole:.1%})" if whole else "")


def compact(number: int) -> str:
    for size, letter in ((10**9, "B"), (10**6, "M"), (10**3, "k")):
        if number >= size:
            return f"{number / size:.1f}{letter}"
    return str(number)


def minute(moment: datetime | None) -> str:
    return UNKNOWN if moment is None else f"{moment:%Y-%m-%d %H:%M}"


def duration(start: datetime | None, end: datetime | None) -> str:
    if start is None or end is None:
        return UNKNOWN
    seconds = max(int(end.timestamp() - start.timestamp()), 0)
    hours, minutes = divmod(seconds // 60, 60)
    return f"{hours}h {minutes:02}m" if hours else f"{minutes}m" if minutes else f"{seconds}s"


def ending(ended_green: bool | None, test_runs: int) -> str:
    return {True: "green", False: "red", None: "unknown" if test_runs else "not run"}[ended_green]


def folder_name(project: str | None) -> str:
    return plain(project and (project.rpartition("/")[2] or project))


def short_paths(paths: Collection[str]) -> dict[str, str]:
    """For each path, as many of its last folders as tell it from the others."""
    endings = Counter(ending for path in paths for ending in _endings(path))
    return {path: next((each for each in _endings(path) if endings[each] == 1), path) for path in paths}


def _endings(path: str) -> list[str]:
    folders = path.split("/")
    return [ending for start in reversed(range(len(folders))) if (ending := "/".join(folders[start:]))]


def place(path: str | None, line_number: int | None) -> str:
    if path is None:
        return f"line {line_number} of an imported transcript"
    return plain(path) + (f":{line_number}" if line_number else "")
