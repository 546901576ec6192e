"""What `doctor --repair` did."""

from msgspec import Struct

from agent_debrief.pipeline.store.repair import Loss


class Repair(Struct):
    damaged_files: list[str]  # Also the missing ones, by their path in the store.
    folder: str | None = None  # Where they went, with a copy of this record.
    files_read: int = 0
    losses: list[Loss] = []
    reviews_kept: int | None = None  # None unless the ledger was damaged.
    reviews_lost: int | None = None  # None also if that is not known.
    has_new_pseudonyms: bool = False
