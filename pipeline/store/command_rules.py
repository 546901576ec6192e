"""Holds what is stored to today's rules for names and to `keep_commands`, also where its transcript is gone."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

import pyarrow as pa

from agent_debrief.core.versions import READER_RULES, STORE_FORMAT
from agent_debrief.pipeline.batches import without_text
from agent_debrief.pipeline.schema import WORK_TABLES
from agent_debrief.pipeline.sharing import Share
from agent_debrief.pipeline.store import damaged_files
from agent_debrief.pipeline.store.layout import Store
from agent_debrief.pipeline.store.transaction import Transaction
from agent_debrief.pipeline.upgrades.store import upgrade


class KeptNames(NamedTuple):
    """The names that the store holds once the rules are enforced. Its reports may hold no others."""

    editors: set[str]  # The tools that edit.
    programs: set[str]  # Also of tools and hooks. They come from neither a command's arguments nor its output.
    subjects: set[str]
    words: set[str]  # Of commands.


OnStricterRules = Callable[[KeptNames], None]


def without_commands(name: str, table: pa.Table) -> pa.Table:
    return without_text(name, table, Share.COMMAND, Share.PRINTED_NAME)


@contextmanager
def enforced(store: Store, change: Transaction, keep_commands: bool, on_stricter: OnStricterRules) -> Iterator[None]:
    """Rewrites the rows if they were kept under other rules. After the block, it then calls `on_stricter`."""
    manifest = change.manifest
    is_older, drops_commands = manifest.command_rules != READER_RULES, manifest.keeps_commands and not keep_commands
    change.removes_names = bool(manifest.parts) and (is_older or drops_commands)
    if is_older:
        upgrade(change)
    for name in WORK_TABLES if (is_older or drops_commands) and not keep_commands else ():
        change.tables[name].rewrite(partial(without_commands, name))
    yield
    if (is_older or drops_commands) and store.reports_path.is_dir():
        on_stricter(_kept_names(change))
    if drops_commands or manifest.format < STORE_FORMAT:
        damaged_files.delete_tables(store)
    manifest.command_rules, manifest.keeps_commands = READER_RULES, keep_commands


def _kept_names(change: Transaction) -> KeptNames:
    hooks = change.tables["events"].read(["subject"])["subject"].drop_null().to_pylist()
    kept = KeptNames(set(), set(hooks), set(), set())
    columns = ["category", "tool", "target", "command", "subject", "printed_subject", "other_subjects"]
    for piece in change.tables["calls"].in_pieces(columns):
        for category, tool, target, command, *subjects in set(zip(*piece.to_pydict().values(), strict=True)):
            kept.editors.update([tool] if category == "edit" else [])
            kept.programs.update([tool, target] if category == "shell" and target else [tool])
            kept.subjects.update(name for each in filter(None, subjects) for name in each.split(" "))
            kept.words.update((command or "").replace(";", " ").split())
    return kept
