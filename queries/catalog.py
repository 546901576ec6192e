"""The SQL files: public views, the steps behind them, and the questions that commands ask."""

import re
from functools import cache
from pathlib import Path

from agent_debrief.pipeline.schema import TABLES
from agent_debrief.queries.dimensions import COMPARED, DIMENSIONS, Dimension

STORED_TABLES = [f"stored.{name}" for name in TABLES]
_LOOKUP_TABLES = ["stored.rates", "stored.own_prices", "stored.reviews"]


def _struct_of(dimensions: dict[str, Dimension]) -> str:
    return "(r) AS {" + ", ".join(f"{name}: {each.expression}" for name, each in dimensions.items()) + "}"


MACROS = {
    # A struct of the dimensions' values for a session, and for a piece of spend.
    "dimensions_of": _struct_of(COMPARED),
    "spend_dimensions_of": _struct_of(DIMENSIONS),
    # The other causes are ordinary work.
    "is_friction": "(cause) AS cause NOT IN ('test_failed', 'build_failed', 'no_match')",
    # Rows without a time are put in order on a clock that starts in 1970.
    "known_time": "(moment) AS if(moment >= TIMESTAMPTZ '1971-01-01 00:00:00Z', moment, NULL)",
    "is_in_period": """(moment) AS (getvariable('since') IS NULL OR moment >= getvariable('since'))
        AND (getvariable('until') IS NULL OR moment < getvariable('until'))""",
    # "Bug fix", "bug-fix" and "bug_fix" are one job type.
    "job_key": r"(name) AS regexp_replace(lower(trim(name)), '[\s_-]+', '_', 'g')",
    # A row that lacks a filter's column does not pass.
    "passes_filters": """(r) AS len(list_filter(
        getvariable('filters'), lambda f: NOT coalesce(ends_with('/' || (to_json(r) ->> f.name), '/' || f.value), false)
    )) = 0""",
}

_FOLDER = Path(__file__).parent
_USES = re.compile(r"(?m)^-- Uses: ((?:.*,\n--)*.*)$")
_SOURCE = re.compile(r"\b(?:FROM|JOIN) +((?:steps\.|stored\.)?\w+)")


@cache
def relations() -> dict[str, str]:
    """Returns the text of each view and step, by the name that it has in SQL."""
    return {
        prefix + path.stem: path.read_text(encoding="utf-8")
        for folder, prefix in (("views", ""), ("steps", "steps."))
        for path in sorted((_FOLDER / folder).glob("*.sql"))
    }


def view_names() -> list[str]:
    return [name for name in relations() if "." not in name]


@cache
def question(name: str) -> str:
    return (_FOLDER / "questions" / f"{name}.sql").read_text(encoding="utf-8")


def sources_of(sql: str) -> list[str]:
    """Returns the views, steps, macros and stored tables that one of our own queries needs.

    A file lists them in its header. A short query in Python names each after FROM or JOIN.
    """
    if uses := _USES.search(sql):
        return [name for name in re.findall(r"[\w.]+", uses[1]) if name != "nothing"]
    return [name for name in _SOURCE.findall(sql) if name in relations() or name.startswith("stored.")]


def named_in(sql: str) -> list[str]:
    """Returns the tables, steps and views that a user's query may need; if it reads the catalog, all but steps."""
    words = set(re.findall(r"\w+", sql.lower()))
    if any(
        word in ("show", "information_schema", "pg_catalog") or word.startswith(("duckdb_", "query")) for word in words
    ):
        return [*STORED_TABLES, *_LOOKUP_TABLES, *view_names()]
    return [name for name in (*STORED_TABLES, *_LOOKUP_TABLES, *relations()) if words.issuperset(name.split("."))]
