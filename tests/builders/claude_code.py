"""The demo's builder of Claude Code transcripts, with what only tests need."""

import copy
from typing import Self

from agent_debrief.demo import claude_code


class ClaudeCodeBuilder(claude_code.ClaudeCodeBuilder):
    def rollup(self, total_usd: float) -> None:
        since = int(self.counting_since.timestamp() * 1000)
        self.records.append(
            {"type": "cost-state", "sessionId": self.session_id, "totalCostUSD": total_usd, "startTime": since}
        )

    def fork(self, name: str = "fork") -> Self:
        """Returns a new session that starts with a copy of this one's conversation."""
        child = self._relative(name)
        child.counting_since = self.counting_since
        child.records.append({"type": "queue-operation", "timestamp": child._stamp(), "sessionId": child.session_id})
        child.records += [
            {**record, "sessionId": child.session_id} for record in copy.deepcopy(self.records) if "uuid" in record
        ]
        return child
