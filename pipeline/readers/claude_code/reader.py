"""Recognises Claude Code's files, and tells which agent each record of a file belongs to."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from agent_debrief.core.settings import Settings
from agent_debrief.core.times import to_micros
from agent_debrief.pipeline import ids
from agent_debrief.pipeline.readers.claude_code.agent import Agent
from agent_debrief.pipeline.readers.claude_code.calls import CATEGORIES
from agent_debrief.pipeline.readers.claude_code.transcript_format import (
    IGNORED_TYPES,
    NOTE_TYPES,
    READ_TYPES,
    RECORD,
    Record,
)
from agent_debrief.pipeline.readers.jsonl import UNEXPECTED_SHAPE, Lines
from agent_debrief.pipeline.readers.runtime import Contents, Runtime
from agent_debrief.pipeline.readers.sources import Source
from agent_debrief.pipeline.schema import Reading, Role, Transcript

NAME = "claude-code"
_UUID = re.compile(ids.UUID, re.IGNORECASE)
_HELPERS = ("acompact-", "aprompt_suggestion-")
_MAIN = ""


def recognises(record: dict[str, object]) -> bool:
    kind = record.get("type")
    if kind in ("user", "assistant"):  # What a run prints has `session_id` instead.
        return "message" in record and ("sessionId" in record or ("uuid" in record and "session_id" not in record))
    return (
        isinstance(kind, str)
        and (kind in READ_TYPES or kind in NOTE_TYPES or kind in IGNORED_TYPES)
        and not record.keys().isdisjoint(("sessionId", "leafUuid", "messageId"))
    )


def subagent_files(path: Path, session_id: str) -> Iterator[Path]:
    for folder in {_stem(path.name), session_id}:
        yield from (path.parent / folder / "subagents").rglob("agent-*.jsonl*")
    for sibling in path.parent.glob("agent-*.jsonl"):  # As 2.0 lays them out.
        with suppress(OSError), sibling.open("rb") as file:
            if any(session_id.encode() in line for line in iter(lambda: file.readline(2**20), b"")):
                yield sibling


def read(source: Source, settings: Settings) -> Contents:
    lines = Lines.of(source)
    file = _File(_stem(os.path.basename(lines.path)), settings)
    for line, record in lines.usable(RECORD, READ_TYPES):
        if file.first_at is None:
            file.first_at = to_micros(record.timestamp)
        kind = record.type
        if kind == "assistant" or kind == "user":
            if record.message:
                file.agent_of(record).add_message(record, record.message, line)
            else:
                lines.problems.append((line, UNEXPECTED_SHAPE))
        elif kind in READ_TYPES or kind in NOTE_TYPES:
            file.agent_of(record).add_state(record, line)
        elif kind not in IGNORED_TYPES:
            lines.unknown_types[kind] += 1
        elif record.is_sidechain:
            file.agent_of(record)  # It may be a link in an inline subagent's chain.
    return Contents.of(lines, file.readings())


def _stem(name: str) -> str:
    return name.removesuffix(".zst").removesuffix(".gz").removesuffix(".jsonl")


class _File:
    """The agents of one file: one, or in 1.0 a main agent with its subagents inline."""

    def __init__(self, stem: str, settings: Settings) -> None:
        self.first_at: int | None = None
        self._stem = stem
        self._settings = settings
        self._named_agent = stem.removeprefix("agent-") if stem.startswith("agent-") else None
        self._agents: dict[str, Agent] = {}
        self._chains: dict[str | None, str] = {}
        self._first_session: str | None = None
        self._last_session: str | None = None

    def agent_of(self, record: Record) -> Agent:
        if record.session_id:
            self._last_session = record.session_id
            self._first_session = self._first_session or record.session_id
        key = _MAIN
        if self._named_agent and (record.is_sidechain is not False or self._agents):
            key = next(iter(self._agents), record.agent_id or self._named_agent)
        elif record.is_sidechain:
            key = record.agent_id or self._chains.get(record.parent_uuid) or record.uuid or "inline"
            if record.uuid and not record.agent_id:
                self._chains[record.uuid] = key
        if key not in self._agents:
            self._agents[key] = Agent(self._settings, is_main=key == _MAIN)
        return self._agents[key]

    def readings(self) -> Iterator[Reading]:
        has_main = _MAIN in self._agents and self._agents[_MAIN].has_messages
        session = self._stem if has_main and _UUID.fullmatch(self._stem) else self._last_session or self._stem
        for key, agent in self._agents.items():
            if not agent.has_messages:
                continue
            if key == _MAIN:
                transcript = Transcript(session, NAME, first_at=self.first_at)
            else:
                # Agent ids are short, so a session's id goes first: the one that stays the same as the file grows.
                prefix = session if has_main else self._first_session or session
                role: Role = "helper" if agent.is_warm_up or key.startswith(_HELPERS) else "subagent"
                transcript = Transcript(f"{prefix}/{key}", NAME, role, session, first_at=self.first_at)
            yield agent.finish(transcript)


RUNTIME = Runtime(NAME, CATEGORIES, read, recognises, subagent_files, resume=("claude", "--resume"))
