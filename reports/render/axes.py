"""The scales of a chart, in percent of its box, so that any width fits and text keeps its size."""

from collections.abc import Callable, Sequence
from math import ceil, floor, log10
from typing import NamedTuple, Self

_LABELS = 3


class Axes(NamedTuple):
    """Values from zero up to `top`, over a row of slots of equal width."""

    top: float
    slots: Sequence[str]  # The label of each.
    spell: Callable[[float], str]

    @classmethod
    def reaching(cls, value: float, slots: Sequence[str], spell: Callable[[float], str]) -> Self:
        """Returns axes whose top is a round number."""
        power = 10.0 ** floor(log10(value))
        return cls(next(step * power for step in (1, 2, 3, 4, 5, 6, 8, 10) if step * power >= value), slots, spell)

    @property
    def levels(self) -> list[tuple[float, str]]:
        return [(self.y(value), self.spell(value)) for value in (0, self.top / 2, self.top)]

    @property
    def labels(self) -> list[tuple[float, str]]:
        """Those of the first slot, the middle one and the last."""
        chosen = {ceil((len(self.slots) - 1) * part / (_LABELS - 1)) for part in range(_LABELS)}
        return [(self.x(slot), self.slots[slot]) for slot in sorted(chosen)]

    def x(self, slot: float) -> float:
        return round(100 * (slot + 0.5) / len(self.slots), 2)

    def y(self, value: float) -> float:
        return round(100 - 100 * value / self.top, 2)
