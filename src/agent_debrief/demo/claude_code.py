"""Builds synthetic Claude Code transcripts."""

import re
from datetime import datetime
from pathlib import Path
from typing import Any, Self

from agent_debrief.demo.builder import START, Builder, Record, hunk

_API_ERRORS = {
    "usage_limit": "You've hit your limit · resets 3pm",
    "rate_limit": "API Error: Request rejected (429) · Rate limited",
    "overloaded": "API Error: 529 Overloaded.",
    "server_error": "API Error: 500 Internal server error.",
    "auth": "Invalid API key · Please run /login",
    "billing": "Credit balance is too low",
    "context_too_long": "Prompt is too long",
    "network": "API Error: Connection error.",
    "other": "API Error: 400 The request is not valid.",
}


class ClaudeCodeBuilder(Builder):
    def __init__(
        self,
        root: Path,
        name: str = "session",
        *,
        start: datetime = START,
        cwd: str = "/work/shop",
        model: str = "claude-sonnet-4-6",
        version: str = "2.1.300",
    ) -> None:
        super().__init__(name, start, cwd, model, version)
        self.root = root
        self.session_id = self._uuid()
        self.path = root / re.sub(r"\W", "-", cwd) / f"{self.session_id}.jsonl"
        self.agent_id: str | None = None
        self.counting_since = start

    def add(self, kind: str, **fields: Any) -> Record:
        """Appends a record with the usual envelope, and returns it."""
        parent = next((record["uuid"] for record in reversed(self.records) if "uuid" in record), None)
        self.records.append(
            {
                "parentUuid": parent,
                "isSidechain": self.agent_id is not None,
                **({"agentId": self.agent_id} if self.agent_id else {}),
                "type": kind,
                "uuid": self._uuid(),
                "timestamp": self._stamp(),
                "cwd": self.cwd,
                "sessionId": self.session_id,
                "version": self.version,
                **fields,
            }
        )
        return self.records[-1]

    def respond(self, *blocks: Record, **usage: Any) -> list[Record]:
        """Appends one response, with a line for each block, and returns the lines."""
        message = {"id": f"msg_{self._hex()[:24]}", "type": "message", "role": "assistant", "model": self.model}
        message["stop_reason"] = "tool_use" if blocks and blocks[-1]["type"] == "tool_use" else "end_turn"
        request_id = f"req_{self._hex()[:24]}"
        counts = {
            "input_tokens": self.tokens["input"],
            "cache_creation_input_tokens": self.tokens["cache_write"],
            "cache_read_input_tokens": self.tokens["cache_read"],
            "output_tokens": self.tokens["output"],
            **usage,
        }
        return [
            self.add("assistant", requestId=request_id, message={**message, "content": [block], "usage": dict(counts)})
            for block in blocks
        ]

    def call(self, tool: str, **arguments: Any) -> str:
        call_id = f"toolu_{self._hex()[:24]}"
        self.respond(
            {"type": "text", "text": "Next step."},
            {"type": "tool_use", "id": call_id, "name": tool, "input": arguments},
        )
        return call_id

    def result(self, call_id: str, text: str = "", *, error: bool = False, **fields: Any) -> str:
        block = {"tool_use_id": call_id, "type": "tool_result", "content": text, "is_error": error}
        self.add("user", message={"role": "user", "content": [block]}, **fields)
        return call_id

    def prompt(self, text: str = "Make the tests pass.", **fields: Any) -> None:
        self.add("user", message={"role": "user", "content": text}, **fields)

    def reply(self, text: str = "Done.", **usage: Any) -> None:
        self.respond({"type": "text", "text": text}, **usage)

    def shell(self, command: str, output: str = "", exit_code: int | None = 0, seconds: float = 1) -> str:
        call_id = self.call("Bash", command=command, description="Run a command")
        self.wait(seconds=seconds - 1)
        if exit_code:
            self.result(call_id, f"Exit code {exit_code}\n{output}", error=True)
        elif exit_code == 0:
            self.result(call_id, output, toolUseResult={"stdout": output, "stderr": "", "interrupted": False})
        return call_id

    def edit(self, path: str = "cart.py", old: str = "a", new: str = "b", *, fails: bool = False) -> str:
        call_id = self.call("Edit", file_path=self._absolute(path), old_string=old, new_string=new)
        if fails:
            return self.result(call_id, "<tool_use_error>String to replace not found.</tool_use_error>", error=True)
        details = {"filePath": self._absolute(path), "structuredPatch": [{"lines": hunk(old, new)}]}
        return self.result(call_id, "The file has been updated.", toolUseResult=details)

    def create(self, path: str, content: str) -> str:
        call_id = self.call("Write", file_path=self._absolute(path), content=content)
        details = {"type": "create", "filePath": self._absolute(path), "content": content, "structuredPatch": []}
        return self.result(call_id, "File created successfully", toolUseResult=details)

    def read(self, path: str = "cart.py", content: str = "") -> str:
        call_id = self.call("Read", file_path=self._absolute(path))
        return self.result(call_id, content, toolUseResult={"type": "text", "file": {"content": content}})

    def refused(self, command: str, text: str = "PreToolUse:Bash hook error: not allowed") -> str:
        return self.result(self.call("Bash", command=command), text, error=True)

    def api_failure(self, kind: str = "overloaded", *, text: str | None = None, **fields: Any) -> None:
        """Ends the turn on an API error of this kind, such as `usage_limit`, or on a notice with this text."""
        message = {
            "id": self._uuid(),
            "role": "assistant",
            "model": "<synthetic>",
            "stop_reason": "stop_sequence",
            "content": [{"type": "text", "text": text or _API_ERRORS[kind]}],
            "usage": {"input_tokens": 0, "output_tokens": 0},
        }
        self.add("assistant", message=message, **{"isApiErrorMessage": True, **fields})

    def subagent(self, name: str = "helper") -> Self:
        child = self._relative(name)
        child.session_id, child.agent_id = self.session_id, f"a{child._hex()[:16]}"
        child.path = self.path.with_suffix("") / "subagents" / f"agent-{child.agent_id}.jsonl"
        return child

    def _relative(self, name: str) -> Self:
        return type(self)(
            self.root, f"{self.name}/{name}", start=self.now, cwd=self.cwd, model=self.model, version=self.version
        )

    def _absolute(self, path: str) -> str:
        return path if path.startswith("/") else f"{self.cwd}/{path}"
