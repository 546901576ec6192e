"""What `export`, `forget` and `doctor` need to know of the store."""

from msgspec import Struct

from agent_debrief.queries.database import Database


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


def transcript_ids(database: Database) -> list[str]:
    """Returns the ids of the covered sessions' transcripts."""
    return database.column("SELECT transcript_id FROM steps.scoped_transcripts", str)


def own_row_ids(database: Database) -> list[tuple[str, int]]:
    """Returns the id and origin of every row that the covered sessions own."""
    return database.column(
        """
        SELECT (call_id, origin) FROM steps.own_calls
        UNION SELECT (request_id, origin) FROM steps.own_requests
        UNION SELECT (prompt_id, 0::BIGINT) FROM steps.own_prompts
        UNION SELECT (event_id, 0::BIGINT) FROM steps.own_events
        UNION SELECT (id, origin) FROM steps.duplicate_rows
        WHERE owner_id IN (SELECT transcript_id FROM steps.scoped_transcripts)
        """,
        tuple[str, int],
    )


def borrowed_rows(database: Database) -> list[tuple[str, str, int]]:
    """Returns the transcript, id and origin of every row that a covered transcript copied from an uncovered one."""
    return database.column(
        """
        SELECT (transcript_id, id, origin)
        FROM steps.duplicate_rows SEMI JOIN steps.scoped_transcripts USING (transcript_id)
        WHERE owner_id NOT IN (SELECT transcript_id FROM steps.scoped_transcripts)
        """,
        tuple[str, str, int],
    )


def projects_of_no_other_session(database: Database) -> list[str]:
    return database.column(
        """
        SELECT project FROM steps.agents WHERE project IS NOT NULL
        GROUP BY project HAVING bool_and(session_id IN (SELECT session_id FROM steps.scoped_transcripts))
        """,
        str,
    )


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
        FROM steps.own_requests WHERE has_tokens AND list_price_usd IS NULL GROUP BY ALL ORDER BY tokens DESC, model
        """,
        UnpricedModel,
    )
