"""Holds stored commands to today's redaction and to `keep_commands`, also where their transcripts are gone."""

from collections.abc import Callable
from functools import partial

import pyarrow as pa

from agent_debrief.core.versions import READER_RULES
from agent_debrief.pipeline.batches import with_text_changed, without_text
from agent_debrief.pipeline.schema import WORK_TABLES, fields
from agent_debrief.pipeline.sharing import Share
from agent_debrief.pipeline.store.transaction import Transaction

_SHARES = (Share.COMMAND, Share.PRINTED_NAME)


def without_commands(name: str, table: pa.Table) -> pa.Table:
    return without_text(name, table, *_SHARES)


def redacted_again(name: str, table: pa.Table) -> pa.Table:
    from agent_debrief.pipeline.shell.redaction import redact

    return with_text_changed(name, table, Share.COMMAND, redact)


def enforce(change: Transaction, keep_commands: bool, on_stricter_rules: Callable[[], None]) -> None:
    """Rewrites the stored commands if they were kept under other rules. Before that it calls `on_stricter_rules`."""
    manifest = change.manifest
    if manifest.command_rules != READER_RULES or (manifest.keeps_commands and not keep_commands):
        on_stricter_rules()
        for name in WORK_TABLES:
            if any(field.share in _SHARES for field in fields(name)):
                change.tables[name].rewrite(partial(redacted_again if keep_commands else without_commands, name))
    manifest.command_rules, manifest.keeps_commands = READER_RULES, keep_commands
