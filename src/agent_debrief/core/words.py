"""How figures and transcript text are spelled, the same in every format."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import pairwise

UNKNOWN = "–"
COST_CAVEAT = "List prices are not a bill, and most edits made by shell commands are not seen."
LOWER_BOUND = "A cost marked ≥ lacks a price, a subagent's file or a final output count."

# Control characters could drive a terminal, and the direction marks could disguise a command.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def plain(text: object) -> str:
    """Returns text from a transcript, made safe to show on one line."""
    return UNKNOWN if text is None else _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def number(count: int | None) -> str:
    return UNKNOWN if count is None else f"{count:,}"


def spaced(name: str | None) -> str:
    """Returns a key such as `red_ending` as words."""
    return plain(name or "unknown").replace("_", " ")


def joined(separator: str, *parts: object) -> str:
    """Returns the parts that are there."""
    return separator.join(str(part) for part in parts if part)


def hook_name(event: str, program: str | None) -> str:
    return joined(" ", event and f"`{event}`", "hook", program and f"`{program}`")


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


def day(moment: datetime) -> str:
    return f"{moment.day} {moment:%B %Y}"


def duration(start: datetime | None, end: datetime | None) -> str:
    return span(end.timestamp() - start.timestamp() if start and end else None)


def span(seconds: float | None) -> str:
    if seconds is None:
        return UNKNOWN
    hours, minutes = divmod(max(int(seconds), 0) // 60, 60)
    return f"{hours}h {minutes:02}m" if hours else f"{minutes}m" if minutes else f"{max(int(seconds), 0)}s"


def listed(names: Sequence[str]) -> str:
    *first, last = names
    return f"{', '.join(first)} and {last}" if first else last


def first_of(names: Sequence[str]) -> str:
    """Returns the first name, and how many more there are."""
    return joined(" ", *map(plain, names[:1]), names[1:] and f"and {len(names) - 1:,} more")


def short_names(paths: Iterable[str | None]) -> dict[str | None, str]:
    """Returns, for each project or repository, as many of its last parts as tell it from the others."""
    known = set(filter(None, paths))
    endings = Counter(ending for path in known for ending in _endings(path))
    names = {path: next((each for each in _endings(path) if endings[each] == 1), path) for path in known}
    return {None: "unknown", **{path: plain(name) for path, name in names.items()}}


def _endings(path: str) -> list[str]:
    folders = path.split("/")
    return [ending for start in reversed(range(len(folders))) if (ending := "/".join(folders[start:]))]


def spot(path: str | None, line_number: int) -> str:
    """Returns a place as `debrief show --at` takes it."""
    return f"{os.path.basename(path)}:{line_number}" if path else str(line_number)


def place(path: str | None, line_number: int | None) -> str:
    if path is None:
        return f"line {line_number} of an imported transcript"
    return plain(path) + (f":{line_number}" if line_number else "")


def short_ids(ids: Iterable[str]) -> dict[str, str]:
    """Returns, for each id, a prefix that tells it from the others. Time-ordered ids share the first eight."""
    ordered = sorted(set(ids))
    length = 13 if any(key[14:15] == "7" or key.startswith("ses_") for key in ordered) else 8
    while any(first[:length] == second[:length] for first, second in pairwise(ordered)):
        length += 1
    return {key: plain(key[:length]) for key in ordered}
