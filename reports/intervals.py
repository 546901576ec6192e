"""The interval of a share of sessions. It needs only the standard library, so that a page can show one cheaply."""

from math import sqrt
from statistics import NormalDist

CONFIDENCE = 0.95
Z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)


def wilson(successes: int, total: int) -> tuple[float, float] | None:
    """Wilson's 95% score interval, or None if there was no trial."""
    if not total:
        return None
    centre = (successes + Z**2 / 2) / (total + Z**2)
    half = Z * sqrt(successes * (total - successes) / total + Z**2 / 4) / (total + Z**2)
    return (0.0 if successes == 0 else centre - half, 1.0 if successes == total else centre + half)
