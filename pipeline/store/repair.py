"""Makes a damaged store whole again, and tells what that cost."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from agent_debrief.core import private_files
from agent_debrief.core.errors import DamageError
from agent_debrief.pipeline import prices
from agent_debrief.pipeline.batches import models_in, to_table
from agent_debrief.pipeline.schema import PATH_TABLES, Forgotten, Problem
from agent_debrief.pipeline.store import owners, recovery_copy, salvage
from agent_debrief.pipeline.store.forgetting import remove_rows
from agent_debrief.pipeline.store.layout import Manifest, Part, Store
from agent_debrief.pipeline.store.snapshot import damaged_parts, tables_of
from agent_debrief.pipeline.store.transaction import Transaction, transaction

_TO_BE_READ = "?"  # A stamp that no file has.


class Loss(Struct):
    """The rows of one table that a repair could not bring back."""

    table: str
    rows: int | None  # None if the manifest, which had counted them, was lost too.
    transcript_ids: list[str]  # Whose rows they were, as far as that is known.


class Damage(NamedTuple):
    files: list[str]  # All that were damaged or missing, by their path in the store.
    before: Manifest | None = None  # The manifest as it was, unless that is one of them.
    to_read: Sequence[str] = ()  # The addresses of the sources that may give rows back.
    has_new_salt: bool = False


def repair(store: Store, aside: Path) -> Damage:
    """Publishes all intact rows, and moves damaged files into the folder `aside`. The caller holds the write lock."""
    files, before, copy = [], None, None
    try:
        before = store.manifest()
    except DamageError:
        files.append(store.manifest_path)
    try:
        copy = recovery_copy.read(store)
    except DamageError:
        files.append(store.recovery_copy_path)
    broken = damaged_parts(store, before) if before else {}
    files += [store.parts_path / part.file for part in broken]
    if not files:
        return Damage([])

    manifest = _without(before, set(broken)) if before else Manifest(salt=copy.salt) if copy else Manifest()
    change = Transaction(store, manifest)
    change.removes_names = True
    # A manifest that names a missing part may be an old one put back, and other parts the only copy.
    if not before or not all((store.parts_path / part.file).exists() for part in broken):
        files += [store.parts_path / name for name in salvage.adopt_all_parts(store, change)]
    salvage.stand_in_for_lost_transcripts(change)
    _forget_again(change, copy.forgotten if copy else [])
    manifest.prices = prices.covering(manifest.prices, models_in({"requests": change.tables["requests"].read()}))
    # If only the list of forgotten work is lost, reading again could bring back nothing but that work.
    to_read = [] if all(_table_of(file.name) in ("forgotten", "spare.json") for file in files) else _addresses(change)
    manifest.stamps.update(dict.fromkeys(to_read, _TO_BE_READ))
    change.write_parts()
    for file in files:
        move_aside(file, aside)
    change.commit()
    names = sorted({file.relative_to(store.path).as_posix() for file in files})
    return Damage(names, before, to_read, has_new_salt=not (before or copy))


def move_aside(file: Path, aside: Path) -> None:
    private_files.make_folder(aside)
    with suppress(FileNotFoundError):
        file.rename(aside / file.name)


def _without(manifest: Manifest, broken: set[Part]) -> Manifest:
    tables = {name: [part for part in parts if part not in broken] for name, parts in manifest.tables.items()}
    # Parts that it did not name may hold commands as they were before their rules changed.
    return replace(manifest, tables=tables, stamps=dict(manifest.stamps), command_rules=0)


def _forget_again(change: Transaction, copied: list[int]) -> None:
    listed = set(change.tables["forgotten"].read()["digest"].to_pylist())
    change.tables["forgotten"].append(to_table("forgotten", [Forgotten(each) for each in sorted({*copied} - listed)]))
    if digests := listed.union(copied):
        remove_rows(change, digests)


def _addresses(change: Transaction) -> list[str]:
    """Returns where the store's rows were read from. One of the manifest and the tables may be all that is left."""
    named = (change.tables[name].read(["path"])["path"].to_pylist() for name in ("files", *PATH_TABLES))
    return sorted(set(change.manifest.stamps).union(*named))


def _table_of(file: str) -> str:
    return file.rpartition("/")[2].partition("-")[0]


def losses(store: Store, damage: Damage) -> list[Loss]:
    """Returns what the damaged parts held and the store now lacks."""
    now = store.manifest()
    transcripts = tables_of(store, now, ["transcripts"])["transcripts"]
    runtimes = dict(zip(transcripts["transcript_id"].to_pylist(), transcripts["runtime"].to_pylist(), strict=True))
    found = []
    for name in sorted({_table_of(file) for file in damage.files if file.endswith(".parquet")}):
        # A stand-in for a transcript's row does not make up for it.
        stand_ins = [each for each in runtimes if name == "transcripts" and runtimes[each] == salvage.UNKNOWN_RUNTIME]
        if not damage.before:
            found.append(Loss(name, None, sorted(stand_ins)))
            continue
        old, new = damage.before.tables.get(name, []), now.tables.get(name, [])
        broken = [part for part in old if f"{store.parts_path.name}/{part.file}" in damage.files]
        if all(part.owners for part in old):
            had, has = owners.rows_by_owner(old), owners.rows_by_owner(new)
            has.subtract(map(owners.short_hash, stand_ins))
            lacking = (had - has) & owners.rows_by_owner(broken)
            rows, ids = lacking.total(), [each for each in runtimes if owners.short_hash(each) in lacking]
        else:
            rows, ids = sum(part.rows for part in old) - sum(part.rows for part in new) + len(stand_ins), stand_ins
        if rows > 0:
            found.append(Loss(name, rows, sorted(ids)))
    return found


def note_loss(store: Store, record: Path) -> None:
    """Lists the record of a repair among the problems for as long as it exists, since figures are now too low."""
    with transaction(store) as change:
        reason = "rows were lost to damage, so the figures of the transcripts that this file names are too low"
        change.tables["problems"].append(to_table("problems", [Problem(str(record), None, reason)]))
        change.manifest.stamps[str(record)] = _TO_BE_READ
