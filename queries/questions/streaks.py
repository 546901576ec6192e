"""Which streaks of failures an agent is in, and what to tell it."""

from typing import Any

import msgspec
from msgspec import Struct

from agent_debrief.core.words import plain
from agent_debrief.pipeline.schema import Call
from agent_debrief.queries.database import Database
from agent_debrief.queries.rules import finding_rules


class OpenStreak(Struct, frozen=True):
    kind: str
    call_ids: list[str]
    is_current: bool  # If not, something has changed since, and the agent need not hear of it.
    facts: str

    def warning(self, calls: list[Call]) -> str:
        """Returns what was seen and what to try, given the agent's calls. It names things, and quotes no output."""
        rule, values = finding_rules()[self.kind].streak, msgspec.json.decode(self.facts, type=dict[str, Any])
        own = [call for call in calls if call.call_id in self.call_ids]
        return plain(f"Debrief: {rule.warning(own, **values)}") if rule else ""


def streaks_of(database: Database, transcript_id: str, call_ids: list[str]) -> list[OpenStreak]:
    return database.ask("streaks", OpenStreak, transcript_id=transcript_id, call_ids=call_ids)
