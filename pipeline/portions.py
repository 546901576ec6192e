"""Cuts work into portions that fit in memory."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def portions(items: Iterable[T], size_of: Callable[[T], int], full_size: int, most_items: int) -> Iterator[list[T]]:
    """The items in order. A portion ends with the one that fills it."""
    portion: list[T] = []
    size = 0
    for item in items:
        portion.append(item)
        size += size_of(item)
        if size >= full_size or len(portion) >= most_items:
            yield portion
            portion, size = [], 0
    if portion:
        yield portion
