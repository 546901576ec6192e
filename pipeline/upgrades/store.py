"""Puts right the rows of a store or a bundle that older rules read."""

from collections.abc import Callable, Iterable
from functools import partial

import pyarrow as pa

from agent_debrief.core.versions import FIRST_VOUCHING_RULES
from agent_debrief.pipeline.batches import Batch
from agent_debrief.pipeline.schema import TABLES
from agent_debrief.pipeline.store.layout import Manifest, Store
from agent_debrief.pipeline.store.snapshot import tables_of
from agent_debrief.pipeline.store.transaction import Transaction
from agent_debrief.pipeline.upgrades import doubles


def upgrade(change: Transaction) -> None:
    correct = corrector(change.tables["transcripts"].in_pieces())
    for name in ("transcripts", "calls"):
        change.tables[name].rewrite(partial(correct, name))
    doubles.merge(change)


def upgraded_tables(store: Store, manifest: Manifest) -> Batch:
    """Returns the rows of a store that has not been written to since, without changing it."""
    tables = tables_of(store, manifest, TABLES)
    correct = corrector([tables["transcripts"]])
    return {name: correct(name, table) for name, table in tables.items()}


def corrector(transcripts: Iterable[pa.Table]) -> Callable[[str, pa.Table], pa.Table]:
    """Returns a function that puts right the rows, in any table, of those transcripts that older rules read."""
    versions = (zip(each["transcript_id"].to_pylist(), each["rules"].to_pylist(), strict=True) for each in transcripts)
    if not (old_ids := {each for piece in versions for each, rules in piece if rules < FIRST_VOUCHING_RULES}):
        return lambda _name, table: table
    from agent_debrief.pipeline.upgrades.old_rows import corrected

    return partial(corrected, old_ids=old_ids)
