"""What `doctor` finds, and what it repaired."""

from typing import Literal

from msgspec import Struct

from agent_debrief.pipeline.store.repair import Loss
from agent_debrief.queries.questions import maintenance

Part = Literal["server", "loops", "review", "history"]
HOOK_PARTS: dict[Part, str] = {
    "loops": "the loop warning",
    "review": "the review link",
    "history": "the background ingest",
}
PARTS: dict[Part, str] = {"server": "the MCP server", **HOOK_PARTS}


class Installed(Struct, frozen=True):
    """One place that starts one part of Debrief."""

    part: Part
    path: str  # The settings file.
    program: str
    is_plugin: bool = False


class ClientSetup(Struct):
    runtime: str
    installed: list[Installed] = []
    faults: list[str] = []  # Each says what is wrong, and what to do.


class Root(Struct):
    path: str
    exists: bool
    files: int
    bytes: int


class StoreHealth(Struct):
    path: str
    exists: bool
    format: int | None = None
    files: int = 0
    bytes: int = 0
    leftover_files: int = 0
    sessions: int | None = None
    transcripts: int | None = None
    transcripts_without_file: int | None = None  # For these, the store is the only record.
    faults: list[str] = []


class Diagnosis(Struct):
    settings_path: str
    settings_exist: bool
    timezone: str
    reader_rules: int
    query_rules: int
    prices: str
    roots: list[Root]
    store: StoreHealth
    unknown_record_types: list[maintenance.UnknownType] = []
    unpriced_models: list[maintenance.UnpricedModel] = []
    ingest_problems: int = 0
    recent_problems: list[maintenance.IngestProblem] = []
    clients: list[ClientSetup] = []
    background_failure: str | None = None  # When and why the last run that the hook started failed.


class Repair(Struct):
    damaged_files: list[str]  # Also the missing ones, by their path in the store.
    folder: str | None = None  # Where they went, with a copy of this record.
    files_read: int = 0
    losses: list[Loss] = []
    reviews_kept: int | None = None  # None unless the ledger was damaged.
    reviews_lost: int | None = None  # None also if that is not known.
    has_new_pseudonyms: bool = False
