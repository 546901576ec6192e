"""The places whose text an agent may be shown: those in one repository, of one runtime."""

from datetime import datetime

from msgspec import Struct

from agent_debrief.queries.database import Database


class Stop(Struct, frozen=True):
    """The person stopped the agent, or refused one of its calls."""

    session_id: str
    transcript_id: str
    call_id: str | None
    origin: int | None
    tool: str | None
    happened_at: datetime | None
    prompt_id: str | None
    all_paths: list[str]


def stops(database: Database, repository: str, runtime: str) -> list[Stop]:
    return database.ask("corrections", Stop, own_repository=repository, own_runtime=runtime)


def paths_by_session(database: Database, repository: str, runtime: str) -> dict[str, list[str]]:
    sql = "SELECT (session_id, all_paths) FROM questions.places WHERE repository = ? AND runtime = ?"
    return dict(database.column(sql, tuple[str, list[str]], [repository, runtime]))


def runtime_of(database: Database, path: str) -> str | None:
    sql = "SELECT runtime FROM questions.places WHERE list_contains(all_paths, ?)"
    return next(iter(database.column(sql, str, [path])), None)
