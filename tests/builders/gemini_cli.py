"""Builds synthetic Gemini CLI chats, as JSON lines or as one document."""

import copy
import json
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from posixpath import join
from typing import Any, Self

from agent_debrief.demo.builder import START, Builder, Record
from tests.builders.api_errors import error_of


class GeminiBuilder(Builder):
    def __init__(
        self,
        root: Path,
        name: str = "chat",
        *,
        start: datetime = START,
        cwd: str = "/work/shop",
        model: str = "gemini-2.5-pro",
        as_document: bool = False,
    ) -> None:
        super().__init__(name, start, cwd, model, "")
        self.root, self.as_document, self.session_id = root, as_document, self._uuid()
        self.project = root / Path(cwd).name
        stem = f"session-{start:%Y-%m-%dT%H-%M}-{self.session_id[:8]}"
        self.path = self.project / "chats" / f"{stem}.{'json' if as_document else 'jsonl'}"
        header = {"sessionId": self.session_id, "projectHash": sha256(cwd.encode()).hexdigest()}
        self.records.append({**header, "startTime": self._stamp(), "kind": "main"})

    def add(self, kind: str, content: Any = "", **fields: Any) -> Record:
        self.records.append(
            {"id": self._uuid(), "timestamp": self._stamp(), "type": kind, "content": content, **fields}
        )
        return self.records[-1]

    def call(self, tool: str, args: Record, status: str, text: str | None = None, **fields: Any) -> str:
        """Appends a response, and then the same message again with its call."""
        self.reply("Next step.")
        call_id = f"{tool}_{int(self.now.timestamp() * 1000)}_0"
        call = {"id": call_id, "name": tool, "args": args, "status": status, "timestamp": self._stamp(), **fields}
        if text is not None:
            response = {"output" if status == "success" else "error": text}
            call["result"] = [{"functionResponse": {"id": call_id, "name": tool, "response": response}}]
        self.records.append({**self.records[-1], "toolCalls": [call]})
        return call_id

    def prompt(self, text: str = "Make the tests pass.") -> None:
        self.add("user", [{"text": text}])

    def reply(self, text: str = "Done.") -> None:
        cached = self.tokens["cache_read"]
        tokens = {"input": self.tokens["input"] + cached, "output": self.tokens["output"], "cached": cached}
        self.add("gemini", text, model=self.model, tokens=tokens)

    def shell(self, command: str, output: str = "", exit_code: int | None = 0) -> str:
        if exit_code is None:
            return self.call("run_shell_command", {"command": command}, "scheduled")
        code = f"\nExit Code: {exit_code}" if exit_code else ""
        text = f"Output: {output or '(empty)'}{code}\nProcess Group PGID: {self._ids}"
        return self.call("run_shell_command", {"command": command}, "success", text, resultDisplay=output)

    def edit(self, path: str = "cart.py", old: str = "a", new: str = "b", *, fails: bool = False) -> str:
        args = {"file_path": join(self.cwd, path), "old_string": old, "new_string": new, "instruction": self._hex()}
        if fails:
            return self.call("replace", args, "error", "Failed to edit, 0 occurrences found for old_string.")
        return self.call("replace", args, "success", "Successfully modified file.", resultDisplay=_display(old, new))

    def create(self, path: str, content: str) -> str:
        args = {"file_path": join(self.cwd, path), "content": content}
        return self.call("write_file", args, "success", "Successfully created it.", resultDisplay=_display("", content))

    def read(self, path: str = "cart.py", content: str = "") -> str:
        return self.call("read_file", {"file_path": join(self.cwd, path)}, "success", content)

    def refused(self, command: str, text: str = "Tool execution denied by policy.") -> str:
        return self.call("run_shell_command", {"command": command}, "error", text)

    def api_failure(self, kind: str = "overloaded") -> None:
        status, message = error_of(kind)
        self.add("error", f"[API Error: {message}{f' (Status: {status})' if status else ''}]")

    def subagent(self, name: str = "helper") -> Self:
        child = self._relative(name)
        child.records[0]["kind"] = "subagent"
        child.path = self.path.parent / self.session_id / f"{child.session_id}{child.path.suffix}"
        return child

    def fork(self, name: str = "fork") -> Self:
        child = self._relative(name)
        child.add("info", f"Imported session from {self.path}")
        child.records += copy.deepcopy(self.records[1:])
        return child

    def text(self) -> str:
        if not self.as_document:
            return super().text()
        messages = {message["id"]: message for message in self.records[1:]}
        return json.dumps({**self.records[0], "messages": list(messages.values())}, indent=2)

    def save(self) -> Path:
        path = super().save()
        (self.project / ".project_root").write_text(self.cwd, encoding="utf-8")
        return path

    def _relative(self, name: str) -> Self:
        same: Record = {"cwd": self.cwd, "model": self.model, "as_document": self.as_document}
        return type(self)(self.root, f"{self.name}/{name}", start=self.now, **same)


def _display(old: str, new: str) -> Record:
    return {"diffStat": {"model_added_lines": len(new.splitlines()), "model_removed_lines": len(old.splitlines())}}
