"""Rates, differences and verdicts in words, the same in every format."""

from typing import NamedTuple

from agent_debrief.core import words
from agent_debrief.queries.dimensions import DIMENSIONS
from agent_debrief.reports.render.document import Span, Style
from agent_debrief.reports.sessions.listings import without_incomplete
from agent_debrief.reports.stats.metrics import (
    COMPARED_METRICS,
    FEWEST_SESSIONS,
    METRICS,
    Comparison,
    Group,
    Metric,
    Rate,
    Verdict,
)

_STYLES: dict[str, Style] = {"worse": "bad", "better": "good", "too little data": "quiet"}
_AGAINST = {
    "time": "Each {0} is set against the last earlier {0} with sessions.",
    "version": "Each version is set against the one before it.",
    "size": "Each is set against all the others together.",
}
_WITHIN = (
    " A change counts only repositories that both sides worked in, so it is not the difference of the rates shown."
)
METHOD = (
    "Sessions are the unit. A difference is better or worse only if its interval excludes zero, after widening for"
    f" the number of differences judged together; each side needs {FEWEST_SESSIONS} sessions."
)


class RateText(NamedTuple):
    metric: Metric
    rate: Rate

    @property
    def value(self) -> str:
        return (
            "≥ " if self.metric.is_money and self.rate.is_lower_bound and self.rate.value is not None else ""
        ) + amount(self.metric, self.rate.value)

    @property
    def interval(self) -> str:
        metric, rate = self
        return words.UNKNOWN if rate.low is None else f"{amount(metric, rate.low)} to {amount(metric, rate.high)}"

    @property
    def estimate(self) -> str:
        return self.value if self.rate.low is None else f"{self.value} ({self.interval})"

    @property
    def counts(self) -> str:
        """The two sides of the rate."""
        metric, rate = self
        if metric.unit == "dollars":
            return f"{words.dollars(rate.numerator)} of {words.dollars(rate.denominator)}"
        whole = words.counted(int(rate.denominator), metric.unit[:-1])
        if metric.unit == "openings":
            return whole
        return f"{words.dollars(rate.numerator)} for {whole}" if metric.is_money else f"{rate.numerator:,} of {whole}"

    @property
    def sample(self) -> str:
        """The two sides, and how many sessions they come from."""
        among = "" if self.metric.unit == "sessions" else f" in {words.counted(self.rate.sessions, 'session')}"
        return self.counts + among + without_incomplete(self.rate.sessions_with_incomplete_lines)

    @property
    def change(self) -> str:
        return signed(self.metric, self.rate.difference.value) if self.rate.difference else ""

    @property
    def change_interval(self) -> str:
        if (gap := self.rate.difference) is None or gap.low is None:
            return words.UNKNOWN if gap else ""
        return f"{signed(self.metric, gap.low).removesuffix(' pts')} to {signed(self.metric, gap.high)}"

    @property
    def verdict(self) -> Span:
        verdict = self.rate.difference.verdict if self.rate.difference else ""
        return Span(verdict, _STYLES.get(verdict, ""))

    @property
    def tone(self) -> str:
        """How a page colours it: `thin` if it has too little data to be judged, `worse`, `better`, or not at all."""
        verdict = self.verdict.text
        if self.rate.is_thin or verdict == "too little data":
            return "thin"
        return verdict if verdict in ("worse", "better") else ""

    def bar(self, top: float) -> list[float]:
        """Returns the interval's low end, the value and the high end, in percent of a scale from zero to `top`."""
        rate = self.rate
        return [
            round(100 * min((rate.value or 0 if end is None else end) / top, 1), 2)
            for end in (rate.low, rate.value, rate.high)
        ]


def rates_of(group: Group) -> list[RateText]:
    return [RateText(COMPARED_METRICS[key], rate) for key, rate in group.rates.items()]


def amount(metric: Metric, number: float | None) -> str:
    if metric.unit == "openings":
        return words.UNKNOWN if number is None else f"{number:,.0f}"
    return words.dollars(number) if metric.is_money else words.percent(number)


def signed(metric: Metric, number: float | None, digits: int = 1) -> str:
    """Spells a difference of rates: in dollars, in tokens or in percentage points."""
    if number is None:
        return words.UNKNOWN
    is_share = metric.unit not in ("lines", "openings")
    return with_sign(number, f"{100 * abs(number):.{digits}f} pts" if is_share else amount(metric, abs(number)))


def with_sign(number: float, size: str) -> str:
    is_seen = any(digit in size for digit in "123456789")
    return size if not is_seen else f"+{size}" if number > 0 else f"-{size}"


def against(by: str) -> str:
    if by not in DIMENSIONS:
        return "The period is set against its baseline."
    within = _WITHIN if DIMENSIONS[by].is_within_repositories else ""
    return _AGAINST[DIMENSIONS[by].order].format(by) + within


def names(comparison: Comparison) -> dict[str | None, str]:
    """Returns what each group is called."""
    keys = [group.name for group in comparison.groups]
    return DIMENSIONS[comparison.by].names(keys) if comparison.by in DIMENSIONS else {key: str(key) for key in keys}


def periods(compared: Comparison) -> str:
    old, new = compared.groups
    return f"{words.counted(new.sessions, 'session')} started {new.name}, against {old.sessions:,} started {old.name}."


def grounds(compared: Comparison) -> str:
    """Says which periods are compared, and why they give no verdict if they do not."""
    why = "" if compared.has_verdict else f" A verdict needs {FEWEST_SESSIONS} on each side that count for the rate."
    return periods(compared) + why


def summary(compared: Comparison) -> str:
    return f"{headline(compared.groups[1])}. {grounds(compared)}"


def headline(group: Group) -> str:
    moves: tuple[Verdict, ...] = ("worse", "better")
    sentence = "; ".join(f"{listed(group, move)} got {move}" for move in moves if group.judged(move))
    if not sentence:
        return "No clear change" if group.judged("no clear change") else "Too little data to tell"
    return sentence[0].upper() + sentence[1:]


def listed(group: Group, verdict: Verdict) -> str:
    """Names the rates that have this verdict."""
    metrics = group.judged(verdict)
    if len(metrics) == len(group.rates) == len(METRICS):
        return "all four rates"
    return words.listed([metric.name.lower() for metric in metrics])
