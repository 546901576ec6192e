"""Every rule fires on its own example, and on neither its near miss nor its unknown. All share one database."""

import pytest

from agent_debrief.core.settings import Settings
from agent_debrief.pipeline.ingest.loose_files import read_loose
from agent_debrief.queries.database import Database
from agent_debrief.queries.rules import finding_rules, pattern_rules
from tests.formats import started

RULES = finding_rules() | pattern_rules()
CASES = [(name, case) for name in RULES for case in ("fires", "near_miss", "unknown")]


@pytest.fixture(scope="module")
def fired(tmp_path_factory):
    """Each case is a session in a repository of its own."""
    home = tmp_path_factory.mktemp("cases")
    for name, case in CASES:
        builder = started(RULES[name].cases.runtime, home, f"{name} {case}", cwd=f"/work/{name}/{case}")
        for method, arguments, options in getattr(RULES[name].cases, case):
            if callable(member := getattr(builder, method)):
                member(*arguments, **options)
            else:
                setattr(builder, method, *arguments)
        builder.save()
    sql = """
        SELECT (kind, project) FROM (
            SELECT session_id, kind FROM main.findings UNION SELECT session_id, cause FROM baseline.patterns
        ) JOIN questions.covered USING (session_id)
    """
    with Database.of_batch(read_loose([home], Settings()), Settings(timezone="UTC")) as database:
        return set(database.column(sql, tuple[str, str]))


@pytest.mark.parametrize(("name", "case"), CASES)
def test_a_rule_fires_only_on_its_example(name, case, fired):
    assert ((name, f"/work/{name}/{case}") in fired) == (case == "fires")
