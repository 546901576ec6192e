"""The strip that shows a session's calls in order, in percent of its width."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

from msgspec import Struct

from agent_debrief.pipeline.sharing import Public
from agent_debrief.queries.questions.story import CallRow

_MARKS = ("loop", "other", "edit", "refused", "failed", "green", "red")  # In the order of drawing.


class Segment(Struct, frozen=True):
    """Consecutive calls that a timeline draws alike."""

    mark: Public
    in_loop: bool
    calls: int


class Block(NamedTuple):
    mark: str
    x: float
    width: float


def segments(calls: Iterable[CallRow]) -> list[Segment]:
    return [Segment(*look, len(list(alike))) for look, alike in groupby(calls, lambda call: (call.mark, call.in_loop))]


def blocks(segments: Sequence[Segment]) -> list[Block]:
    """Returns the loops' bands first and the rarest marks last, so that these are drawn on top."""
    total = sum(each.calls for each in segments)
    gap = 0.14 if total <= 120 else 0
    drawn = []
    for start, each in zip(accumulate((each.calls for each in segments), initial=0), segments, strict=False):
        pieces = [(each.mark, start + n + gap, 1 - 2 * gap) for n in range(each.calls)] if gap else []
        pieces = (pieces or [(each.mark, start, each.calls)]) + ([("loop", start, each.calls)] if each.in_loop else [])
        drawn += [Block(mark, round(100 * x / total, 3), round(100 * width / total, 3)) for mark, x, width in pieces]
    return sorted(drawn, key=lambda block: _MARKS.index(block.mark))
