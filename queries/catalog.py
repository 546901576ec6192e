"""The SQL files: public views, the steps behind them, and the questions that commands ask."""

import re
from functools import cache
from pathlib import Path

_FOLDER = Path(__file__).parent
_SOURCE = re.compile(r"\b(?:FROM|JOIN) +((?:steps\.|stored\.)?\w+)")


@cache
def relations() -> dict[str, str]:
    """The text of each view and step, by the name that it has in SQL."""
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
    """The views, steps and stored tables that one of our own queries reads."""
    return [name for name in _SOURCE.findall(sql) if name in relations() or name.startswith("stored.")]


def views_named_in(sql: str) -> list[str]:
    """The views that a user's query may need. All of them, if it looks at the catalog."""
    words = set(re.findall(r"\w+", sql.lower()))
    if any(
        word in ("show", "information_schema", "pg_catalog") or word.startswith(("duckdb_", "query")) for word in words
    ):
        return view_names()
    return [
        name for name in relations() if name.removeprefix("steps.") in words and ("." not in name or "steps" in words)
    ]
