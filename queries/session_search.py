"""The sessions that match a search."""

from agent_debrief.queries import answers
from agent_debrief.queries.database import Database
from agent_debrief.queries.results import Session

FLAGGED = "flagged"  # In place of a finding's kind: any problem or warning.
_NAMED = """
    SELECT session_id FROM steps.session_names
    WHERE list_bool_and(list_transform(?::VARCHAR[], lambda word: contains(names, lower(word))))
"""


def runtimes(database: Database) -> list[str]:
    return database.column("SELECT DISTINCT runtime FROM steps.scoped_transcripts ORDER BY runtime", str)


def search(database: Database, text: str, *, finding: str | None, runtime: str | None, sort: str) -> list[Session]:
    """Returns the sessions that pass the filters, and among whose stored names every word of the text stands."""
    found = answers.sessions(database, finding=None if finding == FLAGGED else finding, sort=sort)
    named = set(database.column(_NAMED, str, [text.split()])) if text.split() else None
    return [
        each
        for each in found
        if runtime in (None, each.runtime)
        and (named is None or each.session_id in named)
        and (finding != FLAGGED or each.problems or each.warnings)
    ]
