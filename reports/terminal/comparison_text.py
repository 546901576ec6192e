"""Comparisons, for the terminal."""

from collections.abc import Sequence

from rich.text import Text

from agent_debrief.queries.dimensions import DIMENSIONS
from agent_debrief.reports import rate_words, words
from agent_debrief.reports.stats.metrics import COMPARED_METRICS, Comparison, Group, Metric, Rate
from agent_debrief.reports.terminal.layout import Cell, Terminal

_STYLES = {"worse": "bold red", "better": "bold green", "too little data": "dim"}
_LARGEST, _LARGEST_JUDGED = 10, 100  # How many groups are shown, besides those that are better or worse.


def show_comparison(terminal: Terminal, comparison: Comparison) -> None:
    names, groups = rate_words.names(comparison), _shown(comparison)
    if comparison.by not in DIMENSIONS:
        terminal.line(rate_words.summary(comparison), style="bold", indent=0)
    for key in comparison.groups[0].rates:
        metric = COMPARED_METRICS[key]
        terminal.heading(metric.name)
        left_out = sum(group.rates[key].sessions_with_incomplete_lines for group in comparison.groups)
        terminal.line(f"{metric.meaning.capitalize()}{rate_words.without_incomplete(left_out)}.", style="dim", indent=0)
        rows = [(names[group.name], metric, group.rates[key]) for group in groups]
        _show_rates(terminal, rate_words.grouping(comparison.by).capitalize(), rows)
    if len(groups) < len(comparison.groups):
        terminal.note(
            f"Shown are {len(groups):,} of {len(comparison.groups):,} groups: the largest, and those that are better or"
            " worse. --json gives all."
        )
    terminal.note(
        f"{rate_words.against(comparison.by)} {rate_words.METHOD} For the opening context, half as many will do."
        f" Judged here: {words.counted(comparison.differences_judged, 'difference')}. Sessions are dated by their"
        f" start, in {comparison.timezone}."
    )
    terminal.line(comparison.caveat, indent=0)


def _shown(comparison: Comparison) -> list[Group]:
    if comparison.by not in DIMENSIONS or DIMENSIONS[comparison.by].order != "size":
        return comparison.groups
    return [
        group
        for place, group in enumerate(comparison.groups)
        if group.stands_out or place < (_LARGEST_JUDGED if group.judged("no clear change") else _LARGEST)
    ]


def verdict_cell(rate: Rate) -> Text:
    verdict = rate_words.verdict(rate)
    return Text(verdict, _STYLES.get(verdict, ""))


def _show_rates(terminal: Terminal, title: str, rates: Sequence[tuple[str, Metric, Rate]]) -> None:
    details = ["Change's interval", "Counts"]
    rows: list[list[Cell]] = []
    for name, metric, rate in rates:
        figures = (spell(metric, rate) for spell in (rate_words.value, rate_words.interval, rate_words.change))
        grounds = (spell(metric, rate) for spell in (rate_words.change_interval, rate_words.counts))
        rows.append([name, f"{rate.sessions:,}", *figures, verdict_cell(rate), *grounds])
    headers = [f"{title}~", "Sessions>", "Rate>", "95% interval>", "Change>", "Verdict", *details]
    terminal.table(headers, rows, spare=details)
