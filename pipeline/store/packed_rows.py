"""A bundle's rows in compressed groups of whole transcripts, so that an import unpacks one group at a time."""

from collections import defaultdict
from collections.abc import Iterator

import pyarrow as pa

from agent_debrief.pipeline.batches import Batch, arrow_schema, compressed, decompressed, grouped
from agent_debrief.pipeline.schema import WORK_TABLES

GROUP_ROWS = 50_000


class PackedRows:
    def __init__(self, transcript_ids: list[str], rows: int) -> None:
        """Makes room for about this many rows of these transcripts."""
        self.transcript_ids, groups = transcript_ids, rows // GROUP_ROWS + 1
        self._group_of = {each: place * groups // len(transcript_ids) for place, each in enumerate(transcript_ids)}
        self._groups: list[dict[str, list[pa.Buffer]]] = [defaultdict(list) for _ in range(groups)]

    def add(self, name: str, table: pa.Table) -> None:
        """Raises ValueError for a row of another transcript."""
        for group, rows in grouped(table, "transcript_id", self._group_of.get):
            if group is None:
                raise ValueError("its tables do not fit together")
            self._groups[group][name].append(compressed(rows))

    def take_batches(self) -> Iterator[Batch]:
        """Yields each group, and lets go of it."""
        while self._groups:
            group = self._groups.pop(0)
            pieces = {name: [arrow_schema(name).empty_table(), *map(decompressed, group[name])] for name in WORK_TABLES}
            yield {name: pa.concat_tables(tables) for name, tables in pieces.items()}
