"""What `export`, `forget` and `doctor` need to know of the store."""

from collections.abc import Collection
from typing import NamedTuple

from msgspec import Struct

from agent_debrief.pipeline.sharing import Private
from agent_debrief.queries.database import Database

_COVERED = "SELECT transcript_id FROM base.transcripts SEMI JOIN questions.covered USING (session_id)"


class UnknownType(Struct, frozen=True):
    runtime: str
    runtime_version: str | None
    record_type: str
    records: int
    files: int


class UnpricedModel(Struct, frozen=True):
    model: str | None
    speed: str
    requests: int
    tokens: int


class IngestProblem(Struct, frozen=True):
    path: Private
    line_number: int | None
    reason: str
    is_unread: bool | None = None


class Owned(NamedTuple):
    """All that `forget` removes with some sessions."""

    transcript_ids: list[str]
    rows: list[tuple[str, int]]  # The id and origin of each that they own, also as their forks hold it.
    projects: list[str]  # Those of no other session.


def owned_by(database: Database, session_ids: Collection[str]) -> Owned:
    chosen, ids = database.of_sessions(session_ids), list(session_ids)
    transcript_ids = chosen.column("SELECT transcript_id FROM base.transcripts", str)
    own = """
        SELECT (call_id, origin) FROM base.own_calls UNION SELECT (request_id, origin) FROM base.own_requests
        UNION SELECT (prompt_id, 0::BIGINT) FROM base.own_prompts
        UNION SELECT (event_id, 0::BIGINT) FROM base.own_events
    """
    copies = "SELECT (id, origin) FROM base.duplicate_rows WHERE owner_id IN (SELECT unnest(?::VARCHAR[]))"
    projects = """
        SELECT project FROM base.agents WHERE project IS NOT NULL
        GROUP BY project HAVING bool_and(session_id IN (SELECT unnest(?::VARCHAR[])))
    """
    rows = chosen.column(own, tuple[str, int]) + database.column(copies, tuple[str, int], [transcript_ids])
    return Owned(transcript_ids, rows, database.column(projects, str, [ids]))


def transcript_ids(database: Database) -> list[str]:
    """Returns the ids of the covered sessions' transcripts."""
    return database.column(_COVERED, str)


def borrowed_rows(database: Database) -> list[tuple[str, str, int]]:
    """Returns the transcript, id and origin of every row that a covered transcript copied from an uncovered one."""
    return database.column(
        "SELECT (transcript_id, id, origin) FROM base.duplicate_rows"
        f" WHERE transcript_id IN ({_COVERED}) AND owner_id NOT IN ({_COVERED})",
        tuple[str, str, int],
    )


def counts(database: Database) -> tuple[int, int, int]:
    """Returns how many sessions and transcripts there are, and how many of those have no file."""
    sql = """
        SELECT (count(DISTINCT session_id), count(*), count(*) FILTER (file_exists IS NOT TRUE))
        FROM base.transcripts JOIN questions.files USING (transcript_id) WHERE after_line = -1
    """
    return database.column(sql, tuple[int, int, int])[0]


def ingest_problems(database: Database) -> list[IngestProblem]:
    return database.fetch("FROM main.ingest_problems", IngestProblem)


def unread_sources(database: Database) -> int:
    return database.column("SELECT count(DISTINCT path) FROM main.ingest_problems WHERE is_unread", int)[0]


def unknown_types(database: Database) -> list[UnknownType]:
    return database.fetch(
        """
        SELECT runtime, runtime_version, record_type, sum(records)::BIGINT AS records, count(*) AS files
        FROM stored.unknown_records GROUP BY ALL ORDER BY runtime, runtime_version DESC, records DESC, record_type
        """,
        UnknownType,
    )


def unpriced_models(database: Database) -> list[UnpricedModel]:
    return database.fetch(
        """
        SELECT model, speed, count(*) AS requests, sum(whole_input + output_tokens)::BIGINT AS tokens
        FROM base.own_requests WHERE has_tokens AND list_price_usd IS NULL GROUP BY ALL ORDER BY tokens DESC, model
        """,
        UnpricedModel,
    )
