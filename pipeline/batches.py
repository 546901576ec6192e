"""Rows as Arrow tables, which is how they travel between processes and into Parquet and DuckDB."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby
from typing import Any, TypeVar

import pyarrow as pa
from msgspec import Struct
from msgspec.structs import astuple

from agent_debrief.pipeline.schema import ROW_TABLES, TABLES, Reading, fields
from agent_debrief.pipeline.sharing import Share

Batch = dict[str, pa.Table]
K = TypeVar("K")

_ARROW_TYPES = {
    "VARCHAR": pa.string(),
    "BIGINT": pa.int64(),
    "DOUBLE": pa.float64(),
    "BOOLEAN": pa.bool_(),
    "TIMESTAMPTZ": pa.timestamp("us", "UTC"),
}


@cache
def arrow_schema(name: str) -> pa.Schema:
    return pa.schema([pa.field(field.name, _ARROW_TYPES[field.sql_type], field.nullable) for field in fields(name)])


def conformed(name: str, table: pa.Table, columns: list[str] | None = None) -> pa.Table:
    """Returns stored rows in today's columns, or in those named. A column that came later is null.

    Raises ValueError if the rows cannot be this table's.
    """
    wanted = arrow_schema(name) if columns is None else pa.schema(map(arrow_schema(name).field, columns))
    if table.schema == wanted:
        return table
    missing = [field for field in wanted if field.nullable and field.name not in table.column_names]
    if {*table.schema, *missing} != set(wanted):
        raise ValueError(f"{name} has other columns")
    for field in missing:
        table = table.append_column(field, pa.nulls(len(table), field.type))
    return table.select(wanted.names)


def to_table(name: str, rows: Sequence[Struct], owners: list[str] | None = None) -> pa.Table:
    if not rows:
        return arrow_schema(name).empty_table()
    schema = arrow_schema(name)
    arrays = pa.array(list(map(astuple, rows)), pa.struct(schema.remove(0) if owners else schema)).flatten()
    return pa.Table.from_arrays([pa.array(owners, pa.string()), *arrays] if owners else arrays, schema=schema)


def to_rows(name: str, table: pa.Table) -> list[Any]:
    columns = [table[field].combine_chunks() for field in TABLES[name].__struct_fields__]
    plain = [column.view(pa.int64()) if pa.types.is_timestamp(column.type) else column for column in columns]
    return list(map(TABLES[name], *(column.to_pylist() for column in plain)))


def to_batch(readings: Sequence[Reading]) -> Batch:
    batch = {"transcripts": to_table("transcripts", [reading.transcript for reading in readings])}
    for name in ROW_TABLES:
        rows, owners = [], []
        for reading in readings:
            rows += getattr(reading, name)
            owners += [reading.transcript.transcript_id] * len(getattr(reading, name))
        batch[name] = to_table(name, rows, owners)
    return batch


def to_readings(batch: Batch) -> list[Reading]:
    readings = {row.transcript_id: Reading(row) for row in to_rows("transcripts", batch["transcripts"])}
    for name in ROW_TABLES:
        for owner, row in zip(batch[name]["transcript_id"].to_pylist(), to_rows(name, batch[name]), strict=True):
            getattr(readings[owner], name).append(row)
    return list(readings.values())


def compressed(table: pa.Table) -> pa.Buffer:
    sink = pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)
    with pa.ipc.new_stream(sink, table.schema, options=options) as writer:
        writer.write_table(table)
    return pa.py_buffer(sink.getvalue().to_pybytes())  # The stream's own buffer has room to spare.


def decompressed(content: pa.Buffer) -> pa.Table:
    return pa.ipc.open_stream(content, options=pa.ipc.IpcReadOptions(use_threads=False)).read_all()


def split(table: pa.Table, column: str, values: Iterable[str]) -> tuple[pa.Table, pa.Table]:
    """Returns the rows whose column holds one of the values, and the rest."""
    slices = _slices(table, column, set(values).__contains__)
    return _copied(slices[True], table.schema), _copied(slices[False], table.schema)


def matching_rows(table: pa.Table, column: str, values: Iterable[str]) -> pa.Table:
    """Returns the rows whose column holds one of the values."""
    return _copied(_slices(table, column, set(values).__contains__)[True], table.schema)


def grouped(table: pa.Table, column: str, key: Callable[[str], K]) -> Iterator[tuple[K, pa.Table]]:
    """Yields each key that the column's values have, with its rows."""
    return ((each, _copied(slices, table.schema)) for each, slices in _slices(table, column, key).items())


def _slices(table: pa.Table, column: str, key: Callable[[str], K]) -> dict[K, list[pa.RecordBatch]]:
    # A transcript's rows stand together, so slices serve. Importing `pyarrow.compute` would take longer than they do.
    slices: dict[K, list[pa.RecordBatch]] = defaultdict(list)
    for batch in table.to_batches():
        start = 0
        for each, run in groupby(map(key, batch[column].to_pylist())):
            slices[each].append(batch.slice(start, length := len(list(run))))
            start += length
    return slices


def _copied(slices: list[pa.RecordBatch], columns: pa.Schema) -> pa.Table:
    """Returns the slices as a new table, since a slice would keep its whole table in memory."""
    return pa.Table.from_batches([pa.concat_batches(slices)] if slices else [], columns)


def with_text_changed(name: str, table: pa.Table, share: Share, change: Callable[[str], str | None]) -> pa.Table:
    """Returns the table with `change` applied to every value of the columns that are shared in this way."""
    for index, field in enumerate(fields(name)):
        if field.share is share and field.sql_type == "VARCHAR":
            values = table[field.name].to_pylist()
            changed = {value: value and change(value) for value in set(values)}
            column = pa.array(map(changed.get, values), pa.string(), size=len(values))
            table = table.set_column(index, table.schema.field(index), column)
    return table


def without_text(name: str, table: pa.Table, *shares: Share) -> pa.Table:
    """Returns the table with nulls in the columns that are shared in these ways."""
    for share in shares:
        table = with_text_changed(name, table, share, lambda _: None)
    return table


def models_in(batch: Batch) -> set[tuple[str, str]]:
    """Returns the models, each with its speed, whose prices these requests need."""
    pairs = zip(batch["requests"]["model"].to_pylist(), batch["requests"]["speed"].to_pylist(), strict=True)
    return {(model, speed) for model, speed in set(pairs) if model}
