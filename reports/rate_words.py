"""How rates, differences and verdicts are spelled, the same in every format."""

from agent_debrief.pipeline.sharing import Share
from agent_debrief.queries.dimensions import DIMENSIONS
from agent_debrief.reports import words
from agent_debrief.reports.stats.metrics import FEWEST_SESSIONS, METRICS, Comparison, Group, Metric, Rate, Verdict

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


def amount(metric: Metric, number: float | None) -> str:
    if metric.unit == "openings":
        return words.UNKNOWN if number is None else f"{number:,.0f}"
    return words.dollars(number) if metric.is_money else words.percent(number)


def value(metric: Metric, rate: Rate) -> str:
    return words.dollars(rate.value, lower_bound=rate.is_lower_bound) if metric.is_money else amount(metric, rate.value)


def interval(metric: Metric, rate: Rate) -> str:
    return words.UNKNOWN if rate.low is None else f"{amount(metric, rate.low)} to {amount(metric, rate.high)}"


def counts(metric: Metric, rate: Rate) -> str:
    """Spells the two sides of the rate."""
    if metric.unit == "dollars":
        return f"{words.dollars(rate.numerator)} of {words.dollars(rate.denominator)}"
    whole = words.counted(int(rate.denominator), metric.unit[:-1])
    if metric.unit == "openings":
        return whole
    return f"{words.dollars(rate.numerator)} for {whole}" if metric.is_money else f"{rate.numerator:,} of {whole}"


def sample(metric: Metric, rate: Rate) -> str:
    """Spells the two sides, and how many sessions they come from."""
    among = "" if metric.unit == "sessions" else f" in {words.counted(rate.sessions, 'session')}"
    return counts(metric, rate) + among + without_incomplete(rate.sessions_with_incomplete_lines)


def without_incomplete(sessions: int | None) -> str:
    """Returns the clause that says how many sessions a cost per 100 lines leaves out; nothing if there are none."""
    return f", without {words.counted(sessions, 'session')} whose lines are incomplete" if sessions else ""


def signed(metric: Metric, number: float | None, digits: int = 1) -> str:
    """Spells a difference of rates: in dollars, in tokens or in percentage points."""
    if number is None:
        return words.UNKNOWN
    is_share = metric.unit not in ("lines", "openings")
    return with_sign(number, f"{100 * abs(number):.{digits}f} pts" if is_share else amount(metric, abs(number)))


def with_sign(number: float, size: str) -> str:
    is_seen = any(digit in size for digit in "123456789")
    return size if not is_seen else f"+{size}" if number > 0 else f"-{size}"


def change(metric: Metric, rate: Rate) -> str:
    return signed(metric, rate.difference.value) if rate.difference else ""


def change_interval(metric: Metric, rate: Rate) -> str:
    if rate.difference is None or rate.difference.low is None:
        return words.UNKNOWN if rate.difference else ""
    return f"{signed(metric, rate.difference.low).removesuffix(' pts')} to {signed(metric, rate.difference.high)}"


def verdict(rate: Rate) -> str:
    return rate.difference.verdict if rate.difference else ""


def grouping(by: str) -> str:
    return by.replace("_", " ")


def against(by: str) -> str:
    if by not in DIMENSIONS:
        return "The period is set against its baseline."
    within = _WITHIN if DIMENSIONS[by].is_within_repositories else ""
    return _AGAINST[DIMENSIONS[by].order].format(by) + within


def holds_paths(by: str) -> bool:
    return by in DIMENSIONS and DIMENSIONS[by].share in (Share.PROJECT, Share.REPOSITORY)


def names(comparison: Comparison) -> dict[str | None, str]:
    """Returns what each group is called."""
    return words.key_names((group.name for group in comparison.groups), shortened=holds_paths(comparison.by))


def overall_verdict(group: Group) -> Verdict:
    order: tuple[Verdict, ...] = ("worse", "better", "no clear change")
    return next((each for each in order if group.judged(each)), "too little data")


def has_verdict(compared: Comparison) -> bool:
    """Returns whether any rate of the second of two periods could be judged."""
    return overall_verdict(compared.groups[1]) != "too little data"


def periods(compared: Comparison) -> str:
    old, new = compared.groups
    return f"{words.counted(new.sessions, 'session')} started {new.name}, against {old.sessions:,} started {old.name}."


def grounds(compared: Comparison) -> str:
    """Says which periods are compared, and why they give no verdict if they do not."""
    why = "" if has_verdict(compared) else f" A verdict needs {FEWEST_SESSIONS} on each side that count for the rate."
    return periods(compared) + why


def summary(compared: Comparison) -> str:
    return f"{headline(compared.groups[1])}. {grounds(compared)}"


def newest_groups(breakdown: Comparison) -> list[Group]:
    """Returns the known groups, without versions that a later one has followed."""
    superseded = {group.against for group in breakdown.groups}
    return [group for group in breakdown.groups if group.name and group.name not in superseded]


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
