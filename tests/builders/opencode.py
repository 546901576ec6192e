"""Builds synthetic OpenCode sessions: in its database, as a tree of files, or as an export."""

import copy
import json
import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path
from posixpath import join
from typing import Any, Literal, Self

from agent_debrief.demo.builder import START, Builder, Record
from tests.builders.api_errors import error_of

_TABLES = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS session (id PRIMARY KEY, parent_id, directory, title, version, time_created, time_updated);
CREATE TABLE IF NOT EXISTS message (id PRIMARY KEY, session_id, time_created, time_updated, data);
CREATE TABLE IF NOT EXISTS part (id PRIMARY KEY, message_id, session_id, time_created, time_updated, data);
"""


class OpenCodeBuilder(Builder):
    """Each record is a message as an export holds it."""

    def __init__(
        self,
        root: Path,
        name: str = "session",
        *,
        start: datetime = START,
        cwd: str = "/work/shop",
        model: str = "claude-sonnet-4-6",
        version: str = "1.19.5",
        form: Literal["database", "tree", "export"] = "database",
    ) -> None:
        super().__init__(name, start, cwd, model, version)
        self.root, self.form, self.session_id = root, form, f"ses_{self._hex()[:26]}"
        self.info: Record = {"id": self.session_id, "directory": cwd, "title": "New session", "version": version}
        self.info["time"] = {"created": self._millis()}
        self.path = {
            "database": root / "opencode.db" / self.session_id,
            "tree": root / "storage" / "session" / "project" / f"{self.session_id}.json",
            "export": root / f"{self.session_id}.json",
        }[form]

    def add(self, role: str, *parts: Record, **fields: Any) -> Record:
        """Appends a message, and returns its `info`."""
        created = self._millis()
        info = {"id": f"msg_{created:x}{self._hex()[:12]}", "role": role, "time": {"created": created}, **fields}
        self.records.append({"info": info, "parts": list(parts)})
        return info

    def respond(self, *parts: Record, **fields: Any) -> Record:
        cache = {"read": self.tokens["cache_read"], "write": self.tokens["cache_write"]}
        tokens = {"input": self.tokens["input"], "output": self.tokens["output"], "reasoning": 0, "cache": cache}
        return self.add("assistant", *parts, **{"modelID": self.model, "cost": 0, "tokens": tokens, **fields})

    def call(self, tool: str, arguments: Record, status: str = "completed", **state: Any) -> str:
        part: Record = {"type": "tool", "tool": tool, "callID": f"toolu_{self._hex()[:24]}"}
        info = self.respond({"type": "step-start"}, part)
        part["state"] = {"status": status, "input": arguments, "time": {"start": self._millis()}, **state}
        if status != "running":
            info["time"]["completed"] = part["state"]["time"]["end"] = self._millis()
        return str(part["callID"])

    def prompt(self, text: str = "Make the tests pass.") -> None:
        self.add("user", {"type": "text", "text": text})

    def reply(self, text: str = "Done.") -> None:
        self.respond({"type": "text", "text": text})["time"]["completed"] = self._millis()

    def shell(self, command: str, output: str = "", exit_code: int | None = 0) -> str:
        if exit_code is None:
            return self.call("bash", {"command": command}, "running")
        return self.call("bash", {"command": command}, output=output, metadata={"exit": exit_code})

    def edit(self, path: str = "cart.py", old: str = "a", new: str = "b", *, fails: bool = False) -> str:
        arguments = {"filePath": join(self.cwd, path), "oldString": old, "newString": new}
        if fails:
            return self.call("edit", arguments, "error", error="Could not find oldString in the file.")
        diff = {"file": join(self.cwd, path), "additions": len(new.splitlines()), "deletions": len(old.splitlines())}
        return self.call("edit", arguments, output="Edit applied successfully.", metadata={"filediff": diff})

    def create(self, path: str, content: str) -> str:
        arguments = {"filePath": join(self.cwd, path), "content": content}
        return self.call("write", arguments, output="Wrote file successfully.", metadata={"exists": False})

    def read(self, path: str = "cart.py", content: str = "") -> str:
        return self.call("read", {"filePath": join(self.cwd, path)}, output=content)

    def refused(self, command: str, text: str = "The user rejected permission to use this tool.") -> str:
        return self.call("bash", {"command": command}, "error", error=text)

    def api_failure(self, kind: str = "overloaded") -> None:
        status, message = error_of(kind)
        self.add("assistant", error={"name": "APIError", "data": {"message": message, "statusCode": status}})

    def subagent(self, name: str = "helper") -> Self:
        child = self._relative(name)
        child.info["parentID"] = self.session_id
        return child

    def fork(self, name: str = "fork") -> Self:
        child = self._relative(name)
        child.records = copy.deepcopy(self.records)
        for record in child.records:
            record["info"]["id"] = record["info"]["id"][:-12] + child._hex()[:12]
        return child

    def text(self) -> str:
        return json.dumps({"info": self.info, "messages": self.records}, indent=2)

    def save(self) -> Path:
        if self.form == "export":
            return super().save()
        if self.form == "tree":
            self._save_tree()
        else:
            self.root.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path.parent)) as connection:
                self.insert(connection)
        return self.path

    def insert(self, connection: sqlite3.Connection) -> None:
        """Writes the session through a connection, which may stay open as OpenCode's does."""
        info, now, session = self.info, int(self.now.timestamp() * 1000), self.session_id
        connection.executescript(_TABLES)
        row = [session, info.get("parentID"), self.cwd, info["title"], self.version, *[info["time"]["created"]] * 2]
        connection.execute("REPLACE INTO session VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        for record in self.records:
            data = dict(record["info"])
            message, created = data.pop("id"), data["time"]["created"]
            row = [message, session, created, now, json.dumps(data)]
            connection.execute("REPLACE INTO message VALUES (?, ?, ?, ?, ?)", row)
            for index, part in enumerate(record["parts"]):
                row = [f"prt_{message}{index:03}", message, session, created, now, json.dumps(part)]
                connection.execute("REPLACE INTO part VALUES (?, ?, ?, ?, ?, ?)", row)
        connection.commit()

    def _save_tree(self) -> None:
        storage, files = self.root / "storage", {self.path: self.info}
        for record in self.records:
            message = record["info"]["id"]
            files[storage / "message" / self.session_id / f"{message}.json"] = record["info"]
            for index, part in enumerate(record["parts"]):
                files[storage / "part" / message / f"prt_{index:03}.json"] = part
        for path, value in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(value, indent=2), encoding="utf-8")

    def _millis(self) -> int:
        self.wait(seconds=1)
        return int(self.now.timestamp() * 1000)

    def _relative(self, name: str) -> Self:
        same: Record = {"cwd": self.cwd, "model": self.model, "version": self.version, "form": self.form}
        return type(self)(self.root, f"{self.name}/{name}", start=self.now, **same)
