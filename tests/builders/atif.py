"""Builds synthetic trials as Harbor lays them out, by an agent that has OpenHands' tools."""

import copy
import json
from datetime import datetime
from pathlib import Path
from posixpath import join
from typing import Any, Self

from agent_debrief.demo.builder import START, Builder, Record


class AtifBuilder(Builder):
    """Each record is a step."""

    def __init__(
        self,
        root: Path,
        name: str = "trial",
        *,
        start: datetime = START,
        cwd: str = "/work/shop",
        model: str = "anthropic/claude-sonnet-4-6",
        agent: str = "openhands",
        reward: float | None = None,
    ) -> None:
        super().__init__(name, start, cwd, model, "1.1.0")
        self.reward, self.session_id = reward, self._uuid()
        self.path = root / name / "agent" / "trajectory.json"
        self.agent: Record = {"name": agent, "version": self.version, "model_name": model, "extra": {"cwd": cwd}}
        self.fields: Record = {}  # Any more of the trajectory's own.
        self._extra: Record = {}

    def add(self, source: str, message: str = "", **fields: Any) -> Record:
        step = {"step_id": len(self.records) + 1, "timestamp": self._stamp(), "source": source, "message": message}
        self.records.append({**step, "extra": self._extra, **fields})
        return self.records[-1]

    def call(self, tool: str, arguments: Any, content: str | None = None, **extra: Any) -> str:
        self.reply("Next step.")
        step, call_id = self.records[-1], f"call_{len(self.records)}"
        step["tool_calls"] = [{"tool_call_id": call_id, "function_name": tool, "arguments": arguments}]
        if content is not None:
            step["observation"] = {"results": [{"source_call_id": call_id, "content": content, "extra": extra or None}]}
        return call_id

    def prompt(self, text: str = "Make the tests pass.") -> None:
        self.add("user", text)

    def reply(self, text: str = "Done.") -> None:
        cached = self.tokens["cache_read"]
        counts = {"prompt_tokens": self.tokens["input"] + cached, "cached_tokens": cached}
        self.add("agent", text, model_name=self.model, metrics={**counts, "completion_tokens": self.tokens["output"]})

    def shell(self, command: str, output: str = "", exit_code: int | None = 0) -> str:
        content = None if exit_code is None else f"{output}\n[Command finished with exit code {exit_code}]"
        return self.call("execute_bash", {"command": command}, content)

    def edit(self, path: str = "cart.py", old: str = "a", new: str = "b", *, fails: bool = False) -> str:
        content = "ERROR:\nNo replacement was performed." if fails else "The file has been edited."
        return self._use_editor("str_replace", path, content, old_str=old, new_str=new)

    def create(self, path: str, content: str) -> str:
        return self._use_editor("create", path, "File created successfully.", file_text=content)

    def read(self, path: str = "cart.py", content: str = "") -> str:
        return self._use_editor("view", path, content)

    def refused(self, command: str) -> str:
        """The format cannot tell of a refusal, so the call stays without a result."""
        return self.shell(command, exit_code=None)

    def subagent(self, name: str = "helper") -> Self:
        """Returns a builder that writes into this one's file."""
        child = copy.copy(self)
        child._extra = {"is_sidechain": True, "agent_id": name}
        return child

    def text(self) -> str:
        header = {"schema_version": "ATIF-v1.7", "session_id": self.session_id, "agent": self.agent}
        return json.dumps({**header, "steps": self.records, **self.fields}, indent=2)

    def save(self) -> Path:
        if self.reward is not None:
            (verifier := self.path.parent.with_name("verifier")).mkdir(parents=True, exist_ok=True)
            (verifier / "reward.txt").write_text(f"{self.reward}\n", encoding="utf-8")
        return super().save()

    def _use_editor(self, command: str, path: str, content: str, **arguments: str) -> str:
        return self.call("str_replace_editor", {"command": command, "path": join(self.cwd, path), **arguments}, content)
