"""Writes the reference pages: the rules from their modules, and the views from their headers."""

import re
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path

from agent_debrief.pipeline.diagnosis.table import CAUSES
from agent_debrief.queries import catalog
from agent_debrief.queries.rules import finding_rules, pattern_rules

_NOTICE = "<!-- Written by `python docs/generate.py`. Edit {source} instead. -->\n"
_ORDER = [
    "sessions",
    "transcripts",
    "findings",
    "friction",
    "loops",
    "tool_calls",
    "requests",
    "reviews",
    "ingest_problems",
]


def header_of(view: str) -> tuple[str, dict[str, str]]:
    """A view's summary, and its columns with their descriptions."""
    sql = catalog.sql_of(f"main.{view}")
    return sql.partition("\n")[0].removeprefix("-- "), dict(re.findall(r"(?m)^--   (\S+) +(.+)$", sql))


def views_page() -> str:
    parts = [
        "# Views\n",
        _NOTICE.format(source="the headers in queries/views/"),
        "`debrief sql` and the Python API query these. Their names and columns stay; new ones may be added. Null means "
        "unknown.\n[Signals](../signals.md) says how each figure is decided, and "
        "[SQL and Python](../sql-and-python.md) has examples.\n",
    ]
    for view in sorted(catalog.view_names(), key=lambda name: _ORDER.index(name) if name in _ORDER else len(_ORDER)):
        summary, columns = header_of(view)
        rows = "".join(f"| `{name}` | {meaning} |\n" for name, meaning in columns.items())
        parts += [f"## {view}\n", f"{summary}\n", f"| Column | Meaning |\n|---|---|\n{rows}"]
    return "\n".join(parts)


def _description(module: str, thresholds: Mapping[str, float]) -> str:
    text = str(import_module(f"agent_debrief.{module}").__doc__).strip()
    return text.format(**{name: f"{value:,}" for name, value in thresholds.items()})


def rules_page() -> str:
    parts = [
        "# Rules\n",
        _NOTICE.format(source="the modules in queries/rules/ and pipeline/causes/"),
        "## Findings\n",
        "What is worth a look in one session. [Signals](../signals.md#findings) says what a severity means.\n",
    ]
    for name, rule in finding_rules().items():
        parts.append(
            f"**`{name}`** ({rule.severity}). {_description(f'queries.rules.findings.{name}', rule.thresholds)}\n"
        )
    parts += [
        "## Patterns\n",
        "Where money or time keeps going. Those that recur are among [the fixes](../fixes.md#the-list).\n",
    ]
    for name, pattern in pattern_rules().items():
        parts.append(f"**`{name}`**. {_description(f'queries.rules.patterns.{name}', pattern.thresholds)}\n")
    rows = [
        f"| `{name}` | {'friction' if cause.is_friction else 'ordinary work'}"
        f" | {' '.join(_description(f'pipeline.causes.{name}', {}).split())} |\n"
        for name, cause in CAUSES.items()
    ]
    return "\n".join([*parts, "## Causes\n", "| Cause | Counts as | Means |\n|---|---|---|\n" + "".join(rows)])


PAGES = {"rules.md": rules_page, "views.md": views_page}

if __name__ == "__main__":
    for name, page in PAGES.items():
        Path(__file__).with_name("reference").joinpath(name).write_text(page(), encoding="utf-8")
