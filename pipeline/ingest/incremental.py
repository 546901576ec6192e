"""Brings the store up to date with the sources under some roots, reading only those that changed."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from zlib import crc32

from msgspec import Struct

from agent_debrief.core.settings import Settings
from agent_debrief.core.versions import READER_RULES
from agent_debrief.pipeline.ingest.discovery import default_roots, discover, refuse_writing_under
from agent_debrief.pipeline.ingest.series import joined
from agent_debrief.pipeline.readers.sources import KNOWN_UNREADABLE, Source, file_at
from agent_debrief.pipeline.store.layout import Manifest, Store

if TYPE_CHECKING:
    from agent_debrief.pipeline.store.command_rules import OnStricterRules


class IngestResult(Struct):
    """What an ingest did."""

    store: str
    roots: list[str]
    files_found: int
    files_read: int = 0
    bytes_read: int = 0
    new_transcripts: int = 0
    problems: int = 0  # Skipped files and lines, among the files that were read.


class _Plan(NamedTuple):
    to_read: list[Source]
    gone: list[str]


def ingest(
    store: Store,
    settings: Settings,
    roots: Sequence[Path] = (),
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    rebuild: bool = False,
    on_progress: Callable[[int, int], None] = lambda _done, _total: None,
    on_busy: Callable[[], None] | None = None,
    on_stricter_rules: "OnStricterRules" = lambda _kept: None,
) -> IngestResult:
    """Reads what is new into the store.

    `on_progress` gets the bytes read and their total. `on_busy` is called before waiting for another writer, and may
    raise instead. `on_stricter_rules` is called if the stored names were cleared or redacted again.
    """
    roots = list(roots) or default_roots(settings)
    refuse_writing_under(store.path, settings, roots)
    rules = f"{READER_RULES}.{crc32(repr((settings.keep_commands, settings.test_commands)).encode()):x}"
    files = discover(roots)
    found = joined(files)
    result = IngestResult(str(store.path), [str(root) for root in roots], sum(not file.error for file in files))
    manifest = store.manifest()
    if not any(_plan(manifest, found, rules, rebuild)) and (not store.exists() or _is_tidy(store, manifest, settings)):
        return result

    # Most runs end above, without the time that Arrow takes to import.
    from agent_debrief.pipeline.ingest.file_rows import record_files
    from agent_debrief.pipeline.ingest.workers import read_all
    from agent_debrief.pipeline.schema import PATH_TABLES
    from agent_debrief.pipeline.store import command_rules
    from agent_debrief.pipeline.store.forgetting import forget_paths
    from agent_debrief.pipeline.store.transaction import transaction
    from agent_debrief.pipeline.store.upsert import Upsert
    from agent_debrief.pipeline.upgrades import doubles

    with (
        transaction(store, on_busy) as change,
        command_rules.enforced(store, change, settings.keep_commands, on_stricter_rules),
    ):
        plan = _plan(change.manifest, found, rules, rebuild)  # Again, since another ingest may have had its turn.
        total = sum(file.size for source in plan.to_read for file in source.files)
        upsert, chunks = Upsert(change, settings.keep_commands, reread=True), []
        for chunk in read_all(plan.to_read, settings, workers, scheduler) if plan.to_read else ():
            upsert.add(chunk.batch)
            chunks.append(chunk._replace(batch={name: chunk.batch[name] for name in ("files", *PATH_TABLES)}))
            result.files_read += sum(bool(file.stamp and not file.error) for file in chunk.sources)
            result.bytes_read += sum(file.size for file in chunk.sources)
            result.problems += len(chunk.batch["problems"])
            on_progress(result.bytes_read, total)
        upsert.finish()
        forget_paths(change, record_files(change, chunks, plan.gone, upsert))
        doubles.take_from_parents(change, upsert.added)
        result.new_transcripts = len(upsert.added)
    return result


def _plan(manifest: Manifest, found: list[Source], rules: str, rebuild: bool) -> _Plan:
    """Returns the sources that have to be read, with the rules in their stamps, and the addresses of those gone."""
    stamps, addresses, changed = manifest.stamps, [source.address for source in found], []
    for source, address in zip(found, addresses, strict=True):
        stamp = source.stamp and f"{source.stamp}:{rules}"
        # A sequel may have been read on its own since, or have failed to open.
        has_stale_sequel = source.sequels and any(stamps.get(each.path) != stamp for each in source.sequels)
        if rebuild or not stamp or stamps.get(address) != stamp or has_stale_sequel:
            changed.append(source._replace(stamp=stamp))
    if manifest.forgotten_stamps:
        from agent_debrief.pipeline.digests import digest

        changed = [each for each in changed if digest(each.address, each.stamp) not in manifest.forgotten_stamps]
    elsewhere = set(stamps).difference(addresses, [each.address for source in found for each in source.sequels])
    listed = {None, *(source.path for source in found if not source.error)} if elsewhere else set()
    # If a source that could not be read is no longer among those found, neither is its problem.
    unread = {address for address in elsewhere if not stamps[address] or stamps[address].startswith(KNOWN_UNREADABLE)}
    return _Plan(changed, [address for address in elsewhere if address in unread or file_at(address) in listed])


def _is_tidy(store: Store, manifest: Manifest, settings: Settings) -> bool:
    has_current_commands = (manifest.keeps_commands, manifest.command_rules) == (settings.keep_commands, READER_RULES)
    return manifest.prices.is_current and has_current_commands and not store.leftovers(manifest)
