"""A bundle is a folder of plain Parquet: one store's rows, to be merged into another."""

import hashlib
import os
import re
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq
from msgspec import Meta, Struct

from agent_debrief.core import private_files, versions
from agent_debrief.core.errors import DebriefError
from agent_debrief.core.settings import Settings
from agent_debrief.pipeline.anonymizer import Anonymizer
from agent_debrief.pipeline.batches import conformed, with_text_changed, without_text
from agent_debrief.pipeline.schema import WORK_TABLES
from agent_debrief.pipeline.sharing import Share
from agent_debrief.pipeline.store import command_rules, unpacked_size
from agent_debrief.pipeline.store.layout import Store
from agent_debrief.pipeline.store.packed_rows import GROUP_ROWS, PackedRows
from agent_debrief.pipeline.store.parts import to_parquet
from agent_debrief.pipeline.store.transaction import transaction
from agent_debrief.pipeline.store.upsert import Upsert
from agent_debrief.pipeline.upgrades.store import corrector

MEGABYTES = 1024  # The most that a bundle may take once it is unpacked, unless the user allows more.

_CONTENTS = "bundle.json"
_LABEL = r"^\w[\w .@-]{0,63}$"


class Contents(Struct):
    format: Annotated[int, Meta(ge=1)]
    label: Annotated[str, Meta(pattern=_LABEL)]
    anonymized: bool
    has_commands: bool
    transcripts: int
    sha256: dict[str, str]  # By table.


class ImportResult(Struct):
    bundles: int
    transcripts: int
    new_transcripts: int
    forgotten_transcripts: int


def write_bundle(
    pieces: Mapping[str, Iterable[pa.Table]],
    folder: Path,
    label: str,
    *,
    anonymizer: Anonymizer | None,
    with_commands: bool,
) -> Contents:
    """Writes each table's pieces to `folder`, atomically. An earlier bundle is replaced; anything else is refused.

    The pieces of `transcripts` are read twice.
    """
    if not re.fullmatch(_LABEL, label) or label == "local":
        raise DebriefError(
            f"{label!r} cannot be a label: use up to 64 letters, digits, spaces and . @ _ -, but not 'local'."
        )
    own_files = {_CONTENTS, *(f"{name}.parquet" for name in WORK_TABLES)}
    present = set(os.listdir(folder)) if folder.is_dir() else set()
    if folder.is_file() or (present and (_CONTENTS not in present or present - own_files)):
        raise DebriefError(f"{folder} exists and is not a bundle; name a new or empty folder.")
    draft = private_files.draft_of(folder)
    private_files.make_folder(draft)
    try:
        hashes, correct = {}, corrector(pieces["transcripts"])
        for name in WORK_TABLES:
            shared = (
                _for_sharing(name, correct(name, piece), label, anonymizer, with_commands) for piece in pieces[name]
            )
            with private_files.create(draft / f"{name}.parquet") as file:
                file.write(content := to_parquet(name, shared, GROUP_ROWS))
            hashes[name] = hashlib.sha256(content).hexdigest()
        transcripts = pq.read_metadata(draft / "transcripts.parquet").num_rows
        contents = Contents(versions.STORE_FORMAT, label, bool(anonymizer), with_commands, transcripts, hashes)
        private_files.replace(draft / _CONTENTS, msgspec.json.format(msgspec.json.encode(contents)))
        if folder.exists():
            shutil.rmtree(folder)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return contents


def _for_sharing(
    name: str, table: pa.Table, label: str, anonymizer: Anonymizer | None, with_commands: bool
) -> pa.Table:
    table = table if with_commands else without_text(name, table, Share.COMMAND)
    if anonymizer:
        for share in Share:
            table = with_text_changed(name, table, share, partial(anonymizer.text, share=share))
    if name == "transcripts":  # What came from another bundle keeps that bundle's label.
        table = table.set_column(table.column_names.index("label"), "label", table["label"].fill_null(label))
    return table


def import_bundles(
    store: Store,
    settings: Settings,
    folders: Sequence[Path],
    on_busy: Callable[[], None] | None,
    on_stricter_rules: command_rules.OnStricterRules,
    megabytes: int,
) -> ImportResult:
    """Merges the bundles into the store: all of them, or none if one cannot be read."""
    bundles = [_read_bundle(folder, megabytes) for folder in folders]
    with (
        transaction(store, on_busy) as change,
        command_rules.enforced(store, change, settings.keep_commands, on_stricter_rules),
    ):
        upsert = Upsert(change, settings.keep_commands, reread=False)
        for bundle in bundles:
            for batch in bundle.take_batches():
                upsert.add(batch)
        upsert.finish()
    final_ids = upsert.final_ids()
    offered = {final_ids.get(each, each) for bundle in bundles for each in bundle.transcript_ids}
    return ImportResult(len(bundles), len(offered), len(upsert.added), len(upsert.dropped))


def _read_bundle(folder: Path, megabytes: int) -> PackedRows:
    """Returns a bundle's rows, put right if older rules read them. Raises if they would pass this size."""
    if not (folder / _CONTENTS).is_file():
        raise DebriefError(f"{folder} is not a bundle: it has no {_CONTENTS}.")
    try:
        _refuse_larger(folder, megabytes, (folder / _CONTENTS).stat().st_size)
        described = msgspec.json.decode((folder / _CONTENTS).read_bytes())
        if msgspec.convert(described["format"], int) > versions.STORE_FORMAT:
            raise DebriefError(f"The bundle {folder} has a format that is newer than this Debrief: upgrade Debrief.")
        contents = msgspec.convert(described, Contents)
        if strange := contents.sha256.keys() - WORK_TABLES.keys():
            raise ValueError(f"there is no table {min(strange)!r}")
        rows = _packed(_checked_files(folder, contents, megabytes))
        if not len(rows.transcript_ids) == len(set(rows.transcript_ids)) == contents.transcripts:
            raise ValueError("its tables do not fit together")
    except (OSError, ValueError, KeyError, TypeError, pa.ArrowException) as error:
        reason = (
            f"{Path(error.filename).name} cannot be read" if isinstance(error, OSError) and error.filename else error
        )
        raise DebriefError(f"The bundle {folder} is damaged ({reason}); nothing was imported.") from error
    return rows


def _checked_files(folder: Path, contents: Contents, megabytes: int) -> dict[str, bytes]:
    """Returns the content of each table's file, once all are known to be whole and small enough."""
    paths = {name: folder / f"{name}.parquet" for name in WORK_TABLES}
    # Any other table came later than the bundle.
    paths = {name: path for name, path in paths.items() if name in contents.sha256 or path.exists()}
    _refuse_larger(folder, megabytes, sum(path.stat().st_size for path in paths.values()))
    files, size = {}, 0
    for name, path in paths.items():
        if not path.is_file():
            raise ValueError(f"{path.name} is not a regular file")
        files[name] = path.read_bytes()
        if hashlib.sha256(files[name]).hexdigest() != contents.sha256.get(name):
            raise ValueError(f"{path.name} does not match its checksum")
        conformed(name, pq.ParquetFile(pa.BufferReader(files[name])).schema_arrow.empty_table())
        for step in unpacked_size.in_steps(files[name]):
            _refuse_larger(folder, megabytes, size := size + step)
    return files


def _refuse_larger(folder: Path, megabytes: int, size: int) -> None:
    if size > megabytes * 2**20:
        raise DebriefError(
            f"The bundle {folder} is too large: unpacked, it passes the limit of {megabytes:,} MB, which --max-size "
            "raises; nothing was imported."
        )


def _packed(files: dict[str, bytes]) -> PackedRows:
    opened = {name: pq.ParquetFile(pa.BufferReader(content)) for name, content in files.items()}
    transcripts = opened["transcripts"].read(["transcript_id", "rules"])
    ids, correct = transcripts["transcript_id"].to_pylist(), corrector([transcripts])
    rows = PackedRows(ids, sum(file.metadata.num_rows for file in opened.values()))
    for name, file in opened.items():
        for batch in file.iter_batches(GROUP_ROWS, use_threads=False):
            rows.add(name, correct(name, conformed(name, pa.Table.from_batches([batch]))))
    return rows
