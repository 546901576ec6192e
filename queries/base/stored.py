"""Gives DuckDB the stored rows: those of one snapshot of the store, or of transcripts that were just read."""

import glob
import os
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

from agent_debrief.core.errors import DebriefError
from agent_debrief.core.versions import FIRST_VOUCHING_RULES
from agent_debrief.pipeline import prices
from agent_debrief.pipeline.schema import TABLES, fields
from agent_debrief.pipeline.store import checksums
from agent_debrief.pipeline.store.layout import Manifest, Store

if TYPE_CHECKING:
    import pyarrow as pa

    from agent_debrief.pipeline.batches import Batch

# Here Linux has a name for each open file, which still serves once a writer has deleted the file.
_OPEN_FILES = "/proc/self/fd"


class StoredRows(NamedTuple):
    tables: Mapping[str, Callable[[], "str | pa.Table"]]  # Each gives a query or the rows, when it is first needed.
    rows: int
    prices: Callable[[], prices.PriceList]
    manifest: Manifest | None = None  # Only if the rows are exactly those of its parts.


def of_batch(batch: "Batch", store: Store | None) -> StoredRows:
    """The store, if there is one, only saves loading the price data."""
    from agent_debrief.pipeline.batches import models_in

    def price_list() -> prices.PriceList:
        known = prices.PriceList()
        with suppress(DebriefError):
            known = store.manifest().prices if store else known
        return prices.covering(known, models_in(batch))

    tables = {name: partial(batch.get, name) for name in batch}
    return StoredRows(tables, sum(map(len, batch.values())), cache(price_list))


def of_snapshot(store: Store, manifest: Manifest, held: ExitStack) -> StoredRows:
    """Checks every part, and keeps it open in `held`, so that later writes change nothing."""
    rows = sum(part.rows for part in manifest.parts)
    # Parts of format 1 have only Parquet's own checksums, which Arrow verifies and DuckDB does not.
    is_old = not all(checksums.names_checksum(part.file) for part in manifest.parts)
    if is_old or (manifest.parts and manifest.command_rules < FIRST_VOUCHING_RULES):
        from agent_debrief.pipeline.upgrades.store import upgraded_tables

        return of_batch(upgraded_tables(store, manifest), None)._replace(prices=lambda: manifest.prices)
    tables = {
        name: partial(_table, name, [_hold(store, part.file, held) for part in manifest.tables.get(name, [])])
        for name in TABLES
    }
    return StoredRows(tables, rows, lambda: manifest.prices, manifest)


def lasting_path(file: BinaryIO) -> str | None:
    """Returns a path by which an open file can be read even if it is deleted, where the system has such."""
    return f"{_OPEN_FILES}/{file.fileno()}" if os.path.isdir(_OPEN_FILES) else None


def scan(*paths: str | Path) -> str:
    """Returns a query for the rows of some Parquet files."""
    # A path is a glob pattern to DuckDB, and a folder named `a=7` would become a column.
    patterns = ", ".join(quoted(glob.escape(str(path))) for path in paths)
    return f"FROM read_parquet([{patterns}], hive_partitioning = false, union_by_name = true)"


def quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _table(name: str, files: list[BinaryIO]) -> "str | pa.Table":
    empty = f"SELECT {', '.join(f'NULL::{field.sql_type} AS {field.name}' for field in fields(name))} WHERE false"
    if not files:
        return empty
    if paths := list(filter(None, map(lasting_path, files))):
        return f"{empty} UNION ALL BY NAME {scan(*paths)}"  # A column is null in parts from before it was added.
    import pyarrow as pa
    import pyarrow.parquet as pq

    from agent_debrief.pipeline.batches import conformed

    return pa.concat_tables(conformed(name, pq.ParquetFile(file).read()) for file in files)


def _hold(store: Store, file: str, held: ExitStack) -> BinaryIO:
    try:
        opened = held.enter_context((store.parts_path / file).open("rb", buffering=0))
    except OSError as error:
        raise store.unreadable(file, error) from error
    store.read_part_file(file, opened)  # DuckDB checks nothing, and would add up whatever it finds.
    return opened
