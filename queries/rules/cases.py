"""The short sessions that show where a rule's edge lies. The tests write each as a transcript, and ask the rule."""

from typing import NamedTuple

Step = tuple[str, tuple[object, ...], dict[str, object]]


class Cases(NamedTuple):
    fires: list[Step]
    near_miss: list[Step]
    unknown: list[Step]  # The transcript does not tell, so the rule stays silent.
    runtime: str = "claude-code"


def step(method: str, *arguments: object, **options: object) -> Step:
    """Returns a call to a transcript builder's method, or a new value for one of its attributes."""
    return method, arguments, options


def request(*, uncached: int = 0, cached: int = 0) -> Step:
    """Returns a request with a context of so many tokens."""
    return step("reply", input_tokens=uncached, cache_read_input_tokens=cached, cache_creation_input_tokens=0)


def red(command: str) -> Step:
    return step("shell", command, "FAILED tests/test_cart.py::test_tax\n1 failed, 3 passed in 0.1s", 1)


EDIT = step("edit")
OK = step("shell", "ls")
RED = red("pytest")
GREEN = step("shell", "pytest", "4 passed in 0.1s")
NO_VERDICT = step("shell", "pytest", exit_code=None)
