"""A stored table as a list of immutable Parquet parts. Changing rows means writing new parts for the old."""

import io
from collections.abc import Callable, Collection, Iterable, Iterator

import pyarrow as pa
import pyarrow.parquet as pq

from agent_debrief.core import private_files
from agent_debrief.pipeline.batches import arrow_schema, conformed, split
from agent_debrief.pipeline.schema import ID_COLUMNS
from agent_debrief.pipeline.store import checksums, owners
from agent_debrief.pipeline.store.layout import Manifest, Part, Store

# Parts are small enough that a grown transcript rewrites little, and grow with the table so that they stay few.
MIN_PART_ROWS = 32_768
_PARTS_WANTED = 12
_UNIQUE_TEXT = set(ID_COLUMNS.values())


def read_part(store: Store, name: str, part: Part, columns: list[str] | None = None) -> pa.Table:
    """Returns a part's rows in today's columns, or in those named. Raises if it is damaged."""
    table = read_file(store, name, part.file, columns)
    if len(table) != part.rows:
        raise store.damaged(f"{part.file} is not what the manifest says")
    return table


def read_file(store: Store, name: str, file: str, columns: list[str] | None = None) -> pa.Table:
    content = pa.BufferReader(store.read_part_file(file))
    try:
        # A part is small and local, so Arrow's threads would cost more than they save.
        with pq.ParquetFile(content, page_checksum_verification=True, pre_buffer=False) as opened:
            table = conformed(name, opened.read(columns, use_threads=False), columns)
        if not checksums.names_checksum(file):
            table.validate(full=True)
    except (OSError, ValueError, KeyError, pa.ArrowException) as error:
        raise store.damaged(f"{file} cannot be read") from error
    return table


def write_part(store: Store, name: str, table: pa.Table) -> Part:
    private_files.make_folder(store.parts_path)
    content = to_parquet(name, [table])
    part = Part(checksums.part_name(name, content), len(table), owners.packed(table))
    with private_files.create(store.parts_path / part.file) as file:
        file.write(content)
    return part


def to_parquet(name: str, pieces: Iterable[pa.Table], group_rows: int | None = None) -> bytes:
    """Returns one file's content, and holds only one piece of the table at a time."""
    columns, file = arrow_schema(name), io.BytesIO()
    times = {field.name: "DELTA_BINARY_PACKED" for field in columns if pa.types.is_timestamp(field.type)}
    repetitive = [field.name for field in columns if field.type == pa.string() and field.name not in _UNIQUE_TEXT]
    with pq.ParquetWriter(
        file, columns, compression="zstd", use_dictionary=repetitive, column_encoding=times, write_page_checksum=True
    ) as writer:
        for piece in filter(len, pieces):
            writer.write_table(piece, group_rows)
    return file.getvalue()


class StoredTable:
    """One table within a transaction."""

    def __init__(self, store: Store, name: str, parts: list[Part]) -> None:
        self._store, self._name, self._parts = store, name, list(parts)
        self._unwritten: list[pa.Table] = []
        self._changed = False

    def read(self, columns: list[str] | None = None) -> pa.Table:
        return pa.concat_tables(self.in_pieces(columns))

    def in_pieces(self, columns: list[str] | None = None) -> Iterator[pa.Table]:
        for table in (arrow_schema(self._name).empty_table(), *self._unwritten):
            yield table.select(columns) if columns else table
        for part in self._parts:
            yield read_part(self._store, self._name, part, columns)

    def clear(self) -> None:
        self._parts, self._unwritten = [], []

    def append(self, table: pa.Table) -> None:
        if len(table):
            self._unwritten.append(table)
            self._changed = True
            if sum(map(len, self._unwritten)) >= self._part_rows():
                self._write()

    def take(self, column: str, values: Collection[str]) -> pa.Table:
        """Removes and returns the rows whose column holds one of the values."""
        taken = [arrow_schema(self._name).empty_table()]

        def without(table: pa.Table) -> pa.Table:
            matching, rest = split(table, column, values)
            taken.append(matching)
            return rest

        def holds_any(part: Part) -> bool:
            if column == "transcript_id" and part.owners:
                return owners.may_hold(part, wanted)
            return not wanted.isdisjoint(read_part(self._store, self._name, part, [column])[column].to_pylist())

        if wanted := set(values):
            self.rewrite(without, holds_any)
        return pa.concat_tables(taken)

    def rewrite(
        self, change: Callable[[pa.Table], pa.Table], affects: Callable[[Part], bool] = lambda _part: True
    ) -> None:
        affected = [part for part in self._parts if affects(part)]
        self._parts = [part for part in self._parts if part not in affected]
        self._unwritten = [change(table) for table in self._unwritten]
        for part in affected:
            self.append(change(read_part(self._store, self._name, part)))

    def finish(self) -> list[Part]:
        """Writes what is pending, together with the parts that are too small to stand alone or lack a checksum."""
        self.rewrite(lambda table: table, lambda part: not checksums.names_checksum(part.file))
        if self._changed:
            half = self._part_rows() // 2
            self.rewrite(lambda table: table, lambda part: part.rows < half)
            self._write()
            self._changed = False
        return self._parts

    def _part_rows(self) -> int:
        return max(MIN_PART_ROWS, sum(part.rows for part in self._parts) // _PARTS_WANTED)

    def _write(self) -> None:
        if rows := sum(map(len, self._unwritten)):
            table, pieces = pa.concat_tables(self._unwritten), max(rows // self._part_rows(), 1)
            size = -(-rows // pieces)
            self._parts += [
                write_part(self._store, self._name, table.slice(start, size)) for start in range(0, rows, size)
            ]
        self._unwritten = []


def stored_tables(store: Store, manifest: Manifest, names: Iterable[str]) -> dict[str, StoredTable]:
    """Returns these tables of a snapshot, without reading them."""
    return {name: StoredTable(store, name, manifest.tables.get(name, [])) for name in names}
