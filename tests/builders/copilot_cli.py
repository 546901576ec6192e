"""Builds synthetic Copilot CLI sessions, with a record of each request's usage or only with each run's totals."""

import copy
from collections import Counter
from datetime import datetime
from pathlib import Path
from posixpath import join
from typing import Any, Self

from agent_debrief.demo.builder import START, Builder, Record, hunk
from tests.builders.api_errors import error_of


class CopilotBuilder(Builder):
    def __init__(
        self,
        root: Path,
        name: str = "events",
        *,
        start: datetime = START,
        cwd: str = "/work/shop",
        model: str = "claude-sonnet-4.6",
        version: str = "1.0.102",
        has_usage_records: bool = True,
    ) -> None:
        super().__init__(name, start, cwd, model, version)
        self.root, self.has_usage_records, self.session_id = root, has_usage_records, self._uuid()
        self.path = root / self.session_id / "events.jsonl"
        self.agent_id: str | None = None
        self.total: Counter[str] = Counter()
        self.context: Record = {"cwd": cwd, "branch": "main"}
        self.add("session.start", sessionId=self.session_id, copilotVersion=version, context=self.context)

    def add(self, kind: str, /, **data: Any) -> Record:
        """Appends an event, and returns its data."""
        agent = {"agentId": self.agent_id} if self.agent_id else {}
        parent = self.records[-1]["id"] if self.records else None
        envelope = {"id": self._uuid(), "timestamp": self._stamp(), "parentId": parent, **agent}
        self.records.append({"type": kind, "data": data, **envelope})
        return data

    def call(self, tool: str, arguments: Any) -> str:
        call_id = f"toolu_{self._hex()[:24]}"
        self.reply("Next step.", toolRequests=[{"toolCallId": call_id, "name": tool, "arguments": arguments}])
        self.add("tool.execution_start", toolCallId=call_id, toolName=tool, arguments=arguments)
        return call_id

    def result(self, call_id: str, content: str, diff: str | None = None) -> str:
        result = {"content": content, "detailedContent": diff or content}
        self.add("tool.execution_complete", toolCallId=call_id, success=True, result=result)
        return call_id

    def error(self, call_id: str, message: str, code: str = "failure") -> str:
        self.add("tool.execution_complete", toolCallId=call_id, success=False, error={"message": message, "code": code})
        return call_id

    def prompt(self, text: str = "Make the tests pass.") -> None:
        self.add("user.message", content=text)

    def reply(self, text: str = "Done.", **fields: Any) -> None:
        tokens = self.tokens
        usage = {
            "inputTokens": tokens["input"] + tokens["cache_read"] + tokens["cache_write"],
            "outputTokens": tokens["output"],
            "cacheReadTokens": tokens["cache_read"],
            "cacheWriteTokens": tokens["cache_write"],
        }
        self.total.update(usage)
        if self.has_usage_records:
            self.add("session.usage_record", usage={"model": self.model, **usage})
        else:
            fields["outputTokens"] = tokens["output"]
        self.add("assistant.message", model=self.model, content=text, **fields)

    def shell(self, command: str, output: str = "", exit_code: int | None = 0) -> str:
        call_id = self.call("bash", {"command": command})
        ending = f"<shellId: {self._ids} completed with exit code {exit_code}>"
        return call_id if exit_code is None else self.result(call_id, f"{output}\n{ending}")

    def edit(self, path: str = "cart.py", old: str = "a", new: str = "b", *, fails: bool = False) -> str:
        path = join(self.cwd, path)
        call_id = self.call("edit", {"path": path, "old_str": old, "new_str": new})
        if fails:
            return self.error(call_id, "No match found")
        diff = ["", f"diff --git a{path} b{path}", f"--- a{path}", f"+++ b{path}", "@@ -1 +1 @@", *hunk(old, new)]
        return self.result(call_id, f"File {path} updated with changes.", "\n".join(diff))

    def create(self, path: str, content: str) -> str:
        return self.result(self.call("create", {"path": join(self.cwd, path), "file_text": content}), "Created file")

    def read(self, path: str = "cart.py", content: str = "") -> str:
        return self.result(self.call("view", {"path": join(self.cwd, path)}), content)

    def refused(self, command: str, text: str = "Permission to run this tool was denied due to a rule") -> str:
        return self.error(self.call("bash", {"command": command}), text, "denied")

    def api_failure(self, kind: str = "overloaded") -> None:
        status, message = error_of(kind)
        self.add("session.error", errorType="query", message=message, statusCode=status)

    def shut_down(self) -> None:
        self.add("session.shutdown", modelMetrics={self.model: {"usage": dict(self.total)}})

    def subagent(self, name: str = "helper") -> Self:
        """Returns a builder that writes into this one's file."""
        child = copy.copy(self)
        child.name, child.agent_id = f"{self.name}/{name}", self._uuid()
        child.add("subagent.started", toolCallId=f"toolu_{self._hex()[:24]}")
        return child

    def fork(self, name: str = "fork") -> Self:
        same: Record = {"cwd": self.cwd, "model": self.model, "has_usage_records": self.has_usage_records}
        child = type(self)(self.root, f"{self.name}/{name}", start=self.now, version=self.version, **same)
        child.records += copy.deepcopy(self.records[1:])
        child.add("session.info", infoType="fork", message=f"Forked from {self.session_id}.")
        return child
