import runpy
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_debrief.core import intervals

calibration = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "calibration.py"))


def sums(sessions):
    terms = [(1, x > 0, 0, y, x, y * y, x * y, x * x, x**4) for y, x in sessions]
    return intervals.Sums(*map(sum, zip(*terms, strict=True)))


@pytest.mark.parametrize(
    ("successes", "total", "expected"),
    [(81, 263, (0.2553, 0.3662)), (15, 148, (0.0624, 0.1605)), (0, 20, (0, 0.1611)), (1, 29, (0.0061, 0.1718))],
)
def test_wilson_gives_the_textbook_intervals(successes, total, expected):
    assert intervals.wilson(successes, total) == pytest.approx(expected, abs=1e-4)


def test_no_trial_gives_no_interval():
    assert intervals.wilson(0, 0) is None


def test_a_difference_has_the_textbook_interval():
    found = intervals.of_difference(56 / 70, intervals.wilson(56, 70), 48 / 80, intervals.wilson(48, 80))
    assert found == pytest.approx((0.0524, 0.3339), abs=1e-4)


@pytest.mark.parametrize(("comparisons", "freedom", "expected"), [(1, 3, 3.182), (1, 30, 2.042), (50, 10, 4.587)])
def test_students_quantile_agrees_with_the_tables(comparisons, freedom, expected):
    assert intervals.student(intervals.z_for(comparisons), freedom) == pytest.approx(expected, rel=0.002)


def test_failures_in_one_session_say_less_than_the_same_failures_in_all():
    spread_out = intervals.of_calls(sums([(5, 100)] * 20), 1.96)
    together = intervals.of_calls(sums([(100, 100)] + [(0, 100)] * 19), 1.96)
    assert together[0] < 0.01 < 0.03 < spread_out[0]
    assert spread_out[1] < 0.1 < 0.2 < together[1]


def test_two_sessions_give_no_interval_for_a_cost():
    assert intervals.of_ratio(sums([(1, 10), (1, 10)]), 1.96) is None
    assert intervals.of_ratio(sums([(1, 10)] * 3), 1.96) is not None


@given(st.lists(st.tuples(st.integers(0, 5000), st.integers(1, 5000)).map(sorted), min_size=1, max_size=30))
def test_an_interval_holds_its_own_estimate(sessions):
    sample = sums([(y, max(x, 1)) for y, x in sessions])
    low, high = intervals.of_calls(sample, intervals.z_for(80), in_far_tails=True)
    assert 0 <= low <= sample.ratio <= high <= 1
    low, high = intervals.of_ratio(sample, 1.96) or (0, sample.ratio)
    assert low <= sample.ratio <= high


@pytest.fixture(scope="module")
def skewed():
    return calibration["population"]("skewed", 3000)


@pytest.mark.parametrize("size", [15, 100])
def test_intervals_hold_where_counting_calls_would_not(skewed, size):
    held = calibration["coverage"](skewed, size, 600)
    assert held.pop("by_calls") < 0.75
    assert min(held.values()) > 0.92


@pytest.mark.parametrize("layout", ["12 against 40", "20 projects of 10 to 200"])
def test_samples_of_one_population_are_seldom_flagged(skewed, layout):
    assert calibration["false_alarms"](skewed, layout, 80) <= 0.05


def test_planted_regressions_are_found(skewed):
    changes = {name: value for _, change in calibration["REGRESSIONS"].values() for name, value in change.items()}
    worse = calibration["population"]("skewed", 3000, **changes)
    for key in calibration["REGRESSIONS"]:
        assert calibration["power"](skewed, worse, key, 200, 10) >= 0.9
