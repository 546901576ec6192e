"""Takes batches of transcripts into the store, from an ingest or an import."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import accumulate, groupby
from typing import Any

import pyarrow as pa

from agent_debrief.pipeline import prices
from agent_debrief.pipeline.batches import (
    Batch,
    compressed,
    decompressed,
    matching_rows,
    models_in,
    split,
    to_batch,
    to_readings,
)
from agent_debrief.pipeline.ids import is_stand_in, preferred
from agent_debrief.pipeline.merging import merge_by_id, update
from agent_debrief.pipeline.schema import ID_COLUMNS, WORK_TABLES, Reading
from agent_debrief.pipeline.store.aliases import Aliases, renamed
from agent_debrief.pipeline.store.command_rules import without_commands
from agent_debrief.pipeline.store.forgetting import remember, without_forgotten
from agent_debrief.pipeline.store.transaction import Transaction

# As Python objects, rows take ten times the room, so they merge in rounds. Few, since each may rewrite every part.
_MOST_ROUNDS = 64
_LEAST_ROUND_ROWS = 40_000


class Upsert:
    """Adds batches to a transaction. A new transcript is written at once; a known one is merged at the end."""

    def __init__(self, change: Transaction, keep_commands: bool, reread: bool) -> None:
        self.dropped: set[str] = set()  # Transcripts that were forgotten.
        self.added: set[str] = set()
        self.moved_lines: dict[str, int] = {}  # How far a printed run was numbered on from the stored ones.
        self._change, self._keep_commands, self._reread = change, keep_commands, reread
        self._known = set(change.tables["transcripts"].read(["transcript_id"])["transcript_id"].to_pylist())
        self._forgotten = set(change.tables["forgotten"].read()["digest"].to_pylist())
        self._aliases = Aliases(change)
        self._better_ids: dict[str, str] = {}  # By the pseudonym that each replaces.
        self._models: set[prices.Model] = set()
        self._waiting: list[tuple[set[str], dict[str, pa.Buffer]]] = []  # Compressed: in a rebuild, all rows wait.
        self._waiting_rows: Counter[str] = Counter()  # In order of arrival, which tends to be that of the parts.

    def add(self, batch: Batch) -> None:
        self._aliases.find(batch, self._known)
        offered = {name: renamed(name, batch[name], self._aliases.stored_ids) for name in WORK_TABLES}
        batch, dropped = without_forgotten(offered, self._forgotten)
        if dropped:  # So that they also stay away under another id, as they are now.
            self.dropped |= dropped
            remember(self._change, matching_rows(offered["transcripts"], "transcript_id", dropped), self._forgotten)
        if not self._keep_commands:
            batch = {name: without_commands(name, table) for name, table in batch.items()}
        if not (models := models_in(batch)) <= self._models:
            self._models |= models
            self._look_up_prices()  # Loading them is slow, and until the last batch other cores are reading.
        ids = set(batch["transcripts"]["transcript_id"].to_pylist())
        if known := ids & self._known:
            halves = {name: split(table, "transcript_id", known) for name, table in batch.items()}
            self._waiting.append((known, {name: compressed(half) for name, (half, _) in halves.items()}))
            for half, _ in halves.values():
                self._waiting_rows.update(half["transcript_id"].to_pylist())
            batch = {name: half for name, (_, half) in halves.items()}
        self.added |= ids - known
        self._known |= ids
        self._append(batch)

    def finish(self) -> None:
        rows = self._waiting_rows
        size = max(_LEAST_ROUND_ROWS, rows.total() // _MOST_ROUNDS)
        rounds = dict(zip(rows, (so_far // size for so_far in accumulate(rows.values())), strict=True))
        for _, ids in groupby(rounds, rounds.get):
            self._merge(list(ids))
        if new_ids := {old: new for old, new in self.final_ids().items() if old != new}:
            for name in WORK_TABLES:  # A parent's id also stands in its subagents, and a call's in its forks.
                self._change.tables[name].rewrite(partial(renamed, name, new_ids=new_ids))
        self._look_up_prices()

    def final_ids(self) -> dict[str, str]:
        """Returns the id under which the store keeps each thing that it has known by several."""
        aliases, best = self._aliases.stored_ids, dict(self._better_ids)
        for alias, stored in aliases.items():
            best[stored] = preferred(best.get(stored, stored), alias)
        return best | {alias: best[stored] for alias, stored in aliases.items()}

    def _look_up_prices(self) -> None:
        self._change.manifest.prices = prices.covering(self._change.manifest.prices, self._models)

    def _merge(self, ids: list[str]) -> None:
        stored = to_readings({name: self._change.tables[name].take("transcript_id", ids) for name in WORK_TABLES})
        batches = (
            {name: matching_rows(decompressed(table), "transcript_id", ids) for name, table in batch.items()}
            for held, batch in self._waiting
            if not held.isdisjoint(ids)
        )
        arrived = [reading for batch in batches for reading in to_readings(batch)]
        stand_ins = list(_rows_under_pseudonyms([*stored, *arrived]))
        fresh = {reading.transcript.transcript_id: reading for reading in merge_by_id(arrived)}
        merged = []
        for reading in stored:
            key = reading.transcript.transcript_id
            calls = fresh[key].calls[-1:] if fresh[key].transcript.form == "output" and key not in self.added else []
            lines = [call.line_number for call in calls]
            merged.append(update(reading, fresh[key], reread=self._reread and key not in self.added))
            self.moved_lines.update((key, call.line_number - line) for call, line in zip(calls, lines, strict=True))
        self._append(to_batch(merged))
        self._better_ids.update((old, getattr(row, column)) for row, column, old in stand_ins)

    def _append(self, batch: Batch) -> None:
        for name, table in batch.items():
            self._change.tables[name].append(table)


def _rows_under_pseudonyms(readings: list[Reading]) -> Iterator[tuple[Any, str, str]]:
    """Yields each such row, with the name of its id's column and that id. A merge may give it the real one."""
    for reading in (each for each in readings if each.transcript.label):
        for table, column in ID_COLUMNS.items():
            rows = getattr(reading, table)
            yield from ((row, column, getattr(row, column)) for row in rows if is_stand_in(getattr(row, column)))
