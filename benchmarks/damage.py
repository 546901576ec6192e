"""Damages copies of one store at random, and checks what commands and `doctor --repair` make of each.

    python benchmarks/damage.py [--trials 200] [--seed 1]

A damage is a flipped bit, a cut or the loss of one file. It is harmless if every view stays the same, and refused if
reading them raises Debrief's own error. After the repair, every row that was not in the damaged file must be there, no
forgotten session may be back, and the losses that the repair names must be the true ones. Exits 1 if any of this fails.
"""

import argparse
import os
import random
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

import pyarrow as pa
from msgspec.structs import astuple

from agent_debrief import DebriefError
from agent_debrief.core.settings import Settings
from agent_debrief.demo.corpus import write_corpus
from agent_debrief.pipeline.batches import to_rows
from agent_debrief.pipeline.reviews.cards import Review, parse
from agent_debrief.pipeline.reviews.ledger import Ledger
from agent_debrief.pipeline.schema import KEYS, WORK_TABLES
from agent_debrief.pipeline.store import parts
from agent_debrief.pipeline.store.layout import Store
from agent_debrief.pipeline.store.salvage import UNKNOWN_RUNTIME
from agent_debrief.pipeline.store.snapshot import tables_of
from agent_debrief.workspace import Workspace, doctor, forgetting, repairing

VIEWS = ("transcripts", "tool_calls", "requests", "reviews")
DAMAGES = ("flip", "cut", "loss")
REVIEWS = 30
Row = tuple[object, ...]


class Trials:
    """A store with reviews, a forgotten session and several parts a table. Half of its transcripts are gone."""

    def __init__(self, folder: Path, sessions: int) -> None:
        self._folder, self._whole = folder, Workspace(Store(folder / "whole"), Settings(timezone="UTC"), ingests=False)
        write_corpus(folder / "root", sessions, end=datetime(2026, 6, 1, tzinfo=UTC))
        usual, parts.MIN_PART_ROWS = parts.MIN_PART_ROWS, 10 * sessions
        try:
            self._whole.under([folder / "root"]).ingest()
            self._forgotten, *kept = (each.session_id for each in forgetting.choose(self._whole, [], None))
            forgetting.forget(self._whole, [self._forgotten], delete_reviews=True)
        finally:
            parts.MIN_PART_ROWS = usual
        for file in sorted((folder / "root").rglob("*.jsonl"))[::2]:
            if self._forgotten not in str(file):
                file.unlink()
        self._whole.under([folder / "root"]).ingest()
        Ledger(self._whole.store).save_all(_review(number, kept[number % len(kept)]) for number in range(REVIEWS))
        self._views, self._rows = _views(self._whole), _rows(self._whole.store)

    def run(self, count: int, seed: int) -> Iterator[tuple[str, str, str, list[str]]]:
        """Yields each trial's kind of file, damage and outcome, and what went wrong in it."""
        store, chance = self._whole.store, random.Random(seed)
        files = [store.parts_path / part.file for part in store.manifest().parts]
        kinds = {kind: [file for file in files if _kind(file) == kind] for kind in map(_kind, files)}
        kinds |= {file.name: [file] for file in (store.manifest_path, store.recovery_copy_path, store.ledger_path)}
        for _ in range(count):
            file, damage = chance.choice(kinds[chance.choice(sorted(kinds))]), chance.choice(DAMAGES)
            yield _kind(file), damage, *self.one(file, damage, chance.random())

    def one(self, file: Path, damage: str, place: float) -> tuple[str, list[str]]:
        copy = self._whole._replace(store=Store(self._folder / "copy"))
        shutil.rmtree(copy.store.path, ignore_errors=True)
        shutil.copytree(self._whole.store.path, copy.store.path)
        _spoil(copy.store.path / file.relative_to(self._whole.store.path), damage, place)
        try:
            outcome = "harmless" if _views(copy) == self._views else "wrong"
        except DebriefError:
            outcome = "refused"
        return outcome, [*(["wrong figures"] if outcome == "wrong" else []), *self._faults_of_repair(copy, file)]

    def _faults_of_repair(self, copy: Workspace, file: Path) -> Iterator[str]:
        repair = repairing.repair(copy)
        yield from doctor.examine(copy).store.faults
        rows, kind = _rows(copy.store), _kind(file)
        at_risk = _keyed(kind, parts.read_file(self._whole.store, kind, file.name)) if kind in WORK_TABLES else {}
        for name, before in self._rows.items():
            differing = {key for key, row in before.items() if rows[name].get(key) != row}
            if differing - (at_risk.keys() if name == kind else set()) or rows[name].keys() - before.keys():
                yield f"intact rows of {name} changed"
            lost = [key for key in before if key not in rows[name] or UNKNOWN_RUNTIME in rows[name][key][1:2]]
            said = [(loss.rows, loss.transcript_ids) for loss in repair.losses if loss.table == name]
            owners = sorted({key[0] for key in lost} & {key[0] for key in rows["transcripts"]})
            if said != ([(len(lost), owners)] if lost else []):
                yield f"{len(lost)} rows of {name} were lost, but the repair said {said}"
        reviews, whole = Ledger(copy.store).reviews(), Ledger(self._whole.store).reviews()
        said_kept = REVIEWS if repair.reviews_kept is None else repair.reviews_kept
        if len(reviews) != said_kept or repair.reviews_lost not in (None, REVIEWS - len(reviews)):
            yield "the repair miscounted the reviews"
        if any(each not in whole for each in reviews):
            yield "a review changed"
        copy.under([self._folder / "root"]).ingest(rebuild=True)
        transcripts = tables_of(copy.store, copy.store.manifest(), ["transcripts"])["transcripts"]
        if self._forgotten in transcripts["transcript_id"].to_pylist():
            yield "a forgotten session came back"
        if copy.store.manifest().salt != self._whole.store.manifest().salt:
            yield "the pseudonyms changed"


def _kind(file: Path) -> str:
    return file.name.partition("-")[0]


def _spoil(file: Path, damage: str, place: float) -> None:
    content = bytearray(file.read_bytes())
    byte, bit = divmod(int(place * 8 * len(content)), 8)
    content[byte] ^= 1 << bit
    if damage == "loss":
        file.unlink()
    else:
        file.write_bytes(content if damage == "flip" else content[:byte])


def _review(number: int, session_id: str) -> Review:
    ratings = dict.fromkeys(["overall", "quality", "speed", "resource_efficiency"], 1 + number % 5)
    texts = dict.fromkeys(["job_type", "task", "action", "result"], f"text {number} " * 7)
    given = {"review_id": str(number), "session_id": session_id, "recorded_at": datetime(2026, 6, 1, tzinfo=UTC)}
    return parse({**given, **texts, "completion": "yes", "ratings": ratings}, Review)


def _views(workspace: Workspace) -> list[list[Row]]:
    with workspace.open() as database:
        return [database.frame(f"FROM main.{view} ORDER BY ALL").rows() for view in VIEWS]


def _rows(store: Store) -> dict[str, dict[Row, Row]]:
    return {name: _keyed(name, table) for name, table in tables_of(store, store.manifest(), WORK_TABLES).items()}


def _keyed(name: str, table: pa.Table) -> dict[Row, Row]:
    pairs = zip(table["transcript_id"].to_pylist(), to_rows(name, table), strict=True)
    return {(owner, name in KEYS and KEYS[name].of(row)): astuple(row) for owner, row in pairs}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    outcomes: Counter[tuple[str, str]] = Counter()
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(HOME=folder, USERPROFILE=folder)
        for kind, damage, outcome, faults in Trials(Path(folder), sessions=24).run(given.trials, given.seed):
            outcomes[damage, outcome] += 1
            failures += bool(faults)
            for fault in faults:
                print(f"{damage} in {kind}: {fault}")
    for (damage, outcome), count in sorted(outcomes.items()):
        print(f"{damage:<5} {outcome:<9} {count:>4}")
    print(f"{given.trials - failures} of {given.trials} were harmless or refused, and then repaired as promised.")
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
