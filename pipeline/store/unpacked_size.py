"""Finds out how much memory a Parquet file would take, without taking it."""

from collections.abc import Iterator
from itertools import product

import pyarrow as pa
import pyarrow.parquet as pq

_VALUE_BYTES = 8


def in_steps(content: bytes) -> Iterator[int]:
    """Yields sizes that add up to an upper bound, so that the caller can stop before too much is unpacked."""
    import pyarrow.compute as pc

    file = pq.ParquetFile(pa.BufferReader(content))
    groups = [file.metadata.row_group(index) for index in range(file.num_row_groups)]
    chunks = [group.column(index) for group in groups for index in range(group.num_columns)]
    yield sum(max(chunk.num_values * _VALUE_BYTES, chunk.total_uncompressed_size) for chunk in chunks)
    # One long text may stand in a million rows, and yet only once in the file.
    texts = [field.name for field in file.schema_arrow if field.type == pa.string()]
    file = pq.ParquetFile(pa.BufferReader(content), read_dictionary=texts)
    for group, name in product(range(file.num_row_groups), texts):
        for chunk in file.read_row_group(group, [name], use_threads=False)[name].chunks:
            yield pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices), min_count=0).as_py()
