"""Tells a thread's own records from those that it took over from its parent, or from another agent."""

import re

from agent_debrief.core.times import to_micros
from agent_debrief.pipeline.readers.codex.rollout_format import Payload

_TIME_ORDERED_ID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-7")
_TIME_DIGITS = 13  # Such an id opens with the millisecond in which it was made.
_COPYING_MICROS = 1_000_000


class Ownership:
    """Follows a rollout from its header on. `is_own` says whether the latest record is the thread's own."""

    def __init__(self, meta: Payload, at: int | None) -> None:
        self._thread_id = meta.id or ""
        self._first_ordinal = meta.subagent_history_start_ordinal
        self._opened_at = at
        self._created_at = min(filter(None, [at, to_micros(meta.timestamp)]), default=None)
        spawn = meta.source.get("subagent") if isinstance(meta.source, dict) else None
        self._has_parent = bool(meta.forked_from_id) or (isinstance(spawn, dict) and "thread_spawn" in spawn)
        self._is_legacy = meta.history_mode != "paginated"
        self._may_copy = self._has_parent and self._is_legacy
        self._in_copy = self._may_copy and bool(meta.forked_from_id)
        self._is_inherited = self._is_imported = self._has_turn_ids = self._has_begun = False

    @property
    def is_own(self) -> bool:
        return not (self._in_copy or self._is_inherited or self._is_imported)

    def advance(self, kind: str, ordinal: int | None, at: int | None) -> None:
        """Takes in the place and time of the next record."""
        self._is_inherited = self._first_ordinal is not None and ordinal is not None and ordinal < self._first_ordinal
        if not at or not self._has_parent:
            return
        if not self._has_begun and at < (self._created_at or at):  # It is replayed under its original time.
            self._is_inherited = True
        # Old rollouts have no turn ids, so copied history is recognised by being written all at once.
        if self._in_copy and not self._has_turn_ids and at - (self._opened_at or at) > _COPYING_MICROS:
            self._in_copy = kind in ("task_started", "session_meta")

    def saw_message(self) -> None:
        """Notes that the thread's own work has begun. From here on, a clock that goes back means nothing."""
        self._has_begun = True

    def saw_header(self, thread_id: str | None) -> None:
        """Takes in a further header. Another thread's opens a copy of that thread's history."""
        if self._is_legacy and not self._has_begun and thread_id != self._thread_id:
            self._in_copy = self._may_copy = self._has_parent = True  # Early forks do not name their parent.

    def saw_turn(self, turn_id: str) -> None:
        """Takes in a turn's id. A turn that is older than the thread is its parent's."""
        self._is_imported = turn_id.startswith("external-import-turn-")
        if not _TIME_ORDERED_ID.match(turn_id):
            return
        if self._in_copy:
            self._has_turn_ids, self._in_copy = True, turn_id < self._thread_id
        elif self._may_copy and not self._has_begun and _TIME_ORDERED_ID.match(self._thread_id):
            self._has_turn_ids = self._in_copy = turn_id[:_TIME_DIGITS] < self._thread_id[:_TIME_DIGITS]

    def owns_usage(self, thread_id: str | None) -> bool:
        """Returns whether a record of usage is the thread's own. One that names this thread also ends any copy."""
        if thread_id and self._has_parent:
            if thread_id != self._thread_id:
                return False
            self._in_copy = False
        return self.is_own
