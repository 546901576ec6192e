"""Notes what the runtime puts into the context by itself, as sizes, and which plugins and servers are then used."""

import re
from collections import Counter
from collections.abc import Iterator

from agent_debrief.core.times import to_micros
from agent_debrief.pipeline.readers.claude_code.transcript_format import (
    INPUT,
    LOADED_FILES,
    TEXTS,
    Attachment,
    Block,
    Input,
    Record,
    id_of,
    text_of,
)
from agent_debrief.pipeline.readers.jsonl import decode_part
from agent_debrief.pipeline.readers.recorder import Recorder, size_of
from agent_debrief.pipeline.shell.vouching import is_name

PARTS = {
    "instructions": "instructions",
    "skill_listing": "skills",
    "agent_listing_delta": "agents",
    "deferred_tools_delta": "tools",
    "mcp_instructions_delta": "servers",
    "hook_additional_context": "hooks",
}
_PLUGIN = re.compile(r"(?:mcp__plugin_([^_]+)_|(?:- |/)?([\w.-]+):\S)")


class Listings:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._used: set[str | None] = {None}

    def add(self, record: Record, attachment: Attachment, line: int) -> None:
        if attachment.type == "hook_additional_context" and self._recorder.requests:
            return  # Only what comes before the first request is part of the opening.
        sizes = Counter[str | None]()
        for name, text in _entries(attachment):
            sizes[_owner_of(name)] += size_of(text)
        at = to_micros(record.timestamp)
        for number, (owner, size) in enumerate(sizes.items()):
            self._recorder.measure(
                f"{id_of(record, line)}/{number}", "listing", line, at, PARTS[attachment.type], owner, size
            )

    def add_call(self, record: Record, block: Block, line: int) -> None:
        given = decode_part(INPUT, block.input) if block.name in ("Skill", "SlashCommand", "Task", "Agent") else None
        given = given or Input()
        self.add_use(record, given.skill or given.subagent_type or given.command or block.name or "", line)

    def add_use(self, record: Record, name: str, line: int) -> None:
        """Takes in the name of a tool, a skill, a command or a type of agent that was used."""
        if (owner := _owner_of(name)) not in self._used:
            self._used.add(owner)
            event_id = f"{id_of(record, line)}/use-{len(self._used)}"
            self._recorder.measure(event_id, "use", line, to_micros(record.timestamp), None, owner, None)


def _entries(attachment: Attachment) -> Iterator[tuple[str, str]]:
    """Yields each entry's name, as far as that tells its owner, and its text."""
    if attachment.type == "skill_listing":
        yield from ((entry[:200], entry) for entry in re.split(r"\n(?=- )", text_of(attachment.content)))
    elif attachment.type == "instructions":
        yield from (("", file.content) for file in decode_part(LOADED_FILES, attachment.files) or ())
    elif attachment.type == "hook_additional_context":
        yield from (("", text) for text in decode_part(TEXTS, attachment.content) or ())
    else:
        names, types, lines, blocks = (
            decode_part(TEXTS, each) or []
            for each in (
                attachment.added_names,
                attachment.added_types,
                attachment.added_lines,
                attachment.added_blocks,
            )
        )
        # A server's instructions have its name, which its tools spell in another way.
        names = ["mcp__{}__".format(re.sub(r"[^\w-]", "_", name)) for name in names] if blocks else names
        yield from zip(names or types, lines or blocks, strict=False)


def _owner_of(name: str) -> str | None:
    """Returns `plugin:NAME` or `server:NAME`; None for what is built in, or is the person's own."""
    if found := _PLUGIN.match(name):
        kind, owner = "plugin", found[1] or found[2]
    else:
        kind, owner = "server", name[5:].partition("__")[0] if name.startswith("mcp__") else ""
    return f"{kind}:{owner}" if owner != "ide" and is_name(owner) else None
