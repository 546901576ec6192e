"""The SQL files by the names that they have in SQL, and what each of them uses.

A file's folder is its schema, and that of the public views is `main`. Rules are in `rules`, `baseline`, `measure`
and `live`.
"""

import re
from functools import cache
from pathlib import Path

from agent_debrief.pipeline.schema import TABLES
from agent_debrief.queries.dimensions import COMPARED, DIMENSIONS, FILTERS
from agent_debrief.queries.rules import finding_rules, pattern_rules

SCHEMAS = ("stored", "base", "derived", "rules", "baseline", "measure", "live", "questions")
STORED_TABLES = [f"stored.{name}" for name in TABLES]

_FOLDER = Path(__file__).parent
_NAMES = re.compile(rf"\b((?:main|{'|'.join(SCHEMAS)})\.\w+)|\b(\w+)\(")
_VALUES = "to_json(struct_pack(*COLUMNS(* EXCLUDE (session_id, places))))::VARCHAR AS facts"


def view_names() -> list[str]:
    return sorted(path.stem for path in (_FOLDER / "views").glob("*.sql"))


def is_whole_store(name: str) -> bool:
    """Returns whether a relation's rows can depend on any session, but on no filter."""
    is_ownership = name.startswith("base.") and not name.startswith("base.own_")
    return is_ownership or name in ("questions.files", "questions.places")


def is_per_session(name: str) -> bool:
    """Returns whether a relation has the same rows for a session whichever others are present."""
    return name.startswith(("derived.", "rules."))


@cache
def sql_of(name: str) -> str:
    """Returns the query of a relation, or the statement that makes a macro. Nothing for a table made in Python."""
    if branches := _branches_of(name):
        return "\nUNION ALL BY NAME\n".join(branches)
    path = _path_of(name)
    return path.read_text(encoding="utf-8") if path else _macros().get(name, "")


@cache
def used_by(sql: str) -> list[str]:
    """Returns the relations and macros that one of our own queries names."""
    found = _NAMES.findall(re.sub(r"--.*|^CREATE MACRO \w+", "", sql))
    return list(dict.fromkeys(relation or macro for relation, macro in found if relation or macro in _macros()))


@cache
def closure_of(name: str) -> frozenset[str]:
    """Returns a relation with all that it uses, directly or not."""
    return frozenset([name]).union(*map(closure_of, used_by(sql_of(name))))


@cache
def variables_in(sql: str) -> list[str]:
    return sorted(set(re.findall(r"getvariable\('(\w+)'\)", sql)))


def _path_of(name: str) -> Path | None:
    schema, _, stem = name.rpartition(".")
    if schema in ("rules", "baseline", "measure", "live"):
        return next(_FOLDER.glob(f"rules/*/{stem}{'' if schema == 'rules' else f'.{schema}'}.sql"), None)
    path = _FOLDER / ("views" if schema == "main" else schema) / f"{stem}.sql"
    return path if path.exists() else None


def _branches_of(name: str) -> list[str]:
    """Returns one query for each rule, if the name is that of a table which collects the rules' rows."""
    match name:
        case "rules.findings":
            return [
                f"SELECT '{kind}' AS kind, {bool(rule.streak)} AS is_streak, session_id, places, {_VALUES},"
                f" facts ->> 'subject' AS subject, coalesce(facts ->> 'severity', '{rule.severity}') AS severity"
                f" FROM rules.{kind}"
                for kind, rule in finding_rules().items()
            ]
        case "live.findings":
            return [
                f"SELECT '{kind}' AS kind, {rule.position} AS position, places, {_VALUES}"
                f" FROM {'live' if _path_of(f'live.{kind}') else 'rules'}.{kind}"
                for kind, rule in finding_rules().items()
                if rule.streak
            ]
        case "rules.patterns":
            return [f"SELECT '{cause}' AS cause, * FROM rules.{cause}" for cause in pattern_rules()]
        case "measure.patterns":
            measured = [cause for cause in pattern_rules() if _path_of(f"measure.{cause}")]
            return [f"SELECT '{cause}' AS cause, * FROM measure.{cause}" for cause in measured]
        case "baseline.patterns":
            chosen = [cause for cause in pattern_rules() if _path_of(f"baseline.{cause}")]
            return [f"FROM rules.patterns WHERE cause NOT IN {chosen}", *(f"FROM baseline.{each}" for each in chosen)]
    return []


@cache
def _macros() -> dict[str, str]:
    """Returns the statement for each. `r` is a session, a piece of its spend or a review."""
    values = " ".join(f"WHEN '{name}' THEN {each.expression}" for name, each in DIMENSIONS.items())
    fields = ", ".join(f"{name}: {each.expression}" for name, each in COMPARED.items())
    given = {name: f"getvariable('filters').{name}" for name in FILTERS}
    tests = " AND ".join(
        f"({value} IS NULL OR {FILTERS[name].test.format(name=name, value=value)})" for name, value in given.items()
    )
    text = (_FOLDER / "macros.sql").read_text(encoding="utf-8") + (
        f"CREATE MACRO dimension_of(r, name) AS CASE name {values} END;"
        f"CREATE MACRO dimensions_of(r) AS {{{fields}}};"
        f"CREATE MACRO passes_filters(r) AS {tests};"
    )
    return {found[1]: found[0] for found in re.finditer(r"CREATE MACRO (\w+)[^;]+", text)}
