"""Recognises a stored transcript that arrives under another id.

That happens when one of the two is anonymized, and when a trial's id was made of the name of a folder.
"""

import os
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Set

import pyarrow as pa

from agent_debrief.pipeline import ids
from agent_debrief.pipeline.batches import Batch, matching_rows, to_rows, with_text_changed
from agent_debrief.pipeline.schema import Transcript
from agent_debrief.pipeline.sharing import Share
from agent_debrief.pipeline.store.transaction import Transaction


class Aliases:
    def __init__(self, change: Transaction) -> None:
        self.stored_ids: dict[str, str] = {}  # By the other id under which a transcript arrived.
        self._change = change
        self._by_mark: defaultdict[Hashable, list[Transcript]] = defaultdict(list)
        self._indexed: set[str] = set()
        self._paths: dict[str, set[str]] | None = None

    def find(self, batch: Batch, known: Set[str]) -> None:
        """Notes which of the batch's transcripts are among the known ones under another id."""
        arriving = set(batch["transcripts"]["transcript_id"].to_pylist())
        new = arriving - known - self.stored_ids.keys()
        self.stored_ids.update((each, hashed) for each in new if (hashed := ids.plain_hash(each)) in known)
        if any(map(ids.is_plain_hash, new)):
            self.stored_ids.update((hashed, each) for each in known if (hashed := ids.plain_hash(each)) in new)
        if not (named := {each for each in new - self.stored_ids.keys() if not ids.is_nameless(each)}):
            return
        self._index(known)
        taken = {self.stored_ids.get(each, each) for each in arriving}
        for row in to_rows("transcripts", matching_rows(batch["transcripts"], "transcript_id", named)):
            alike = (each for mark in _marks(row) for each in self._by_mark[mark] if each.transcript_id not in taken)
            for stored in sorted(alike, key=lambda each: _extent(each) != _extent(row)):
                if self._is_same(stored, row, batch):
                    taken.add(self.stored_ids.setdefault(row.transcript_id, stored.transcript_id))
                    break

    def _index(self, known: Set[str]) -> None:
        if named := {each for each in known - self._indexed if not ids.is_nameless(each)}:
            stored = matching_rows(self._change.tables["transcripts"].read(), "transcript_id", named)
            for row in to_rows("transcripts", stored):
                for mark in _marks(row):
                    self._by_mark[mark].append(row)
        self._indexed |= known

    def _is_same(self, stored: Transcript, row: Transcript, batch: Batch) -> bool:
        pair = stored.transcript_id, row.transcript_id
        is_one_trial = stored.form == row.form == "atif" and len(set(map(ids.trial_name, pair))) == 1
        if stored.fingerprint is None or row.fingerprint is None:  # They only have the same extent.
            are_of_one_kind = len({(ids.is_pseudonym(each), ids.is_plain_hash(each)) for each in pair}) == 1
            return not are_of_one_kind or (
                is_one_trial and (row.first_at is not None or self._has_moved(stored, row, batch))
            )
        if stored.fingerprint != row.fingerprint:
            return False
        if any(map(ids.is_stand_in, pair)):
            return True
        is_copy = _extent(stored) == _extent(row) and stored.reward == row.reward
        return is_one_trial and (is_copy or self._has_moved(stored, row, batch))

    def _has_moved(self, stored: Transcript, row: Transcript, batch: Batch) -> bool:
        """Returns whether the stored transcript has no file left but the one that was just read."""
        if self._paths is None:
            self._paths = _paths_by_id(self._change.tables["files"].read())
        read = _paths_by_id(batch["files"])[row.transcript_id] if "files" in batch else set()
        before = self._paths[stored.transcript_id]
        return bool(before or stored.label) and not any(map(os.path.exists, before - read))


def renamed(name: str, table: pa.Table, new_ids: Mapping[str, str]) -> pa.Table:
    """Returns the table with these ids replaced, in whichever column they stand."""
    return with_text_changed(name, table, Share.ID, lambda each: new_ids.get(each, each)) if new_ids else table


def _marks(row: Transcript) -> Iterator[Hashable]:
    """Yields what a transcript may be found by. Before store format 3, none had a fingerprint."""
    if row.fingerprint is not None:
        yield row.fingerprint
    yield _extent(row)


def _extent(row: Transcript) -> Hashable:
    return row.role, row.form, row.started_at, row.ended_at, row.size_bytes


def _paths_by_id(files: pa.Table) -> dict[str, set[str]]:
    paths: dict[str, set[str]] = defaultdict(set)
    for file in to_rows("files", files):
        paths[file.transcript_id].add(file.path)
    return paths
