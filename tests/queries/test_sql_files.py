"""A SQL file's header is its documentation, and its folder says what it may use."""

import re
from pathlib import Path

import pytest

import agent_debrief
from agent_debrief.queries import catalog
from agent_debrief.queries.rules import finding_rules, pattern_rules
from agent_debrief.workspace import Workspace

FOLDER = Path(catalog.__file__).parent
TABLES = [
    f"{path.parent.name}.{path.stem}" for folder in ("base", "derived") for path in FOLDER.glob(f"{folder}/*.sql")
]
RULES = [f"rules.{name}" for name in (*finding_rules(), *pattern_rules())]
VIEWS = [f"main.{name}" for name in catalog.view_names()]
SHARED = sorted({name for view in VIEWS for name in catalog.closure_of(view) if name.startswith("questions.")})
DESCRIBED = [name for name in (*sorted(TABLES), *VIEWS, *SHARED) if catalog.sql_of(name)]


@pytest.fixture(scope="module")
def columns(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
        database = Workspace.of(tmp_path_factory.mktemp("store")).open()
    with database:
        names = [*DESCRIBED, *catalog.STORED_TABLES, "rules.findings"]
        return {
            name.removeprefix("main."): database.connection.sql(f"FROM {database.address_of(name)}").columns
            for name in names
        }


@pytest.mark.parametrize("name", DESCRIBED)
def test_a_header_describes_every_column(name, columns):
    described, own = (
        dict(re.findall(r"(?m)^--   (\S+) +(.+)$", catalog.sql_of(name))),
        columns[name.removeprefix("main.")],
    )
    if rest := described.pop("...", None):  # Among the names in it are the relations that describe the others.
        others = [column for relation in re.findall(r"`(.+?)`", rest) for column in columns.get(relation, ())]
        assert set(described) <= set(own) <= {*described, *others}
    else:
        assert list(described) == own


@pytest.mark.parametrize("name", sorted([*TABLES, *RULES]))
def test_a_table_uses_only_the_layers_below_it_and_no_filter(name):
    below = ("stored.", "base.", *(("derived.", "rules.") if catalog.is_per_session(name) else ()))
    used = catalog.closure_of(name)
    assert [each for each in used if "." in each and not each.startswith(below)] == []
    assert {"roots", "filters", "repositories"}.isdisjoint(
        v for each in used for v in catalog.variables_in(catalog.sql_of(each))
    )


@pytest.mark.parametrize("name", RULES)
def test_a_rule_uses_no_other_rule(name):
    assert [each for each in catalog.closure_of(name) if each.startswith("rules.")] == [name]


def test_a_sessions_key_covers_all_that_its_tables_are_worked_out_from():
    own = [name for name in (*TABLES, *RULES) if not catalog.is_whole_store(name)]
    sources = {each for name in own for each in catalog.used_by(catalog.sql_of(name))}
    shared = {each for each in sources if each in catalog.STORED_TABLES or catalog.is_whole_store(each)}
    assert shared == set(catalog.used_by(catalog.sql_of("base.session_keys")))


def test_no_query_is_written_outside_its_folder():
    package, schemas = Path(agent_debrief.__file__).parent, "|".join(catalog.SCHEMAS)
    files = [path for folder in package.iterdir() if folder.name != "queries" for path in folder.glob("**/*.py")]
    assert len(files) > 100
    assert [
        path for path in files if re.search(rf"(FROM|JOIN) (main|{schemas})\.", path.read_text(encoding="utf-8"))
    ] == []
