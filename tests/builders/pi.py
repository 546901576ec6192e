"""Builds synthetic Pi sessions."""

import copy
from posixpath import join

import pytest

from agent_debrief.demo.builder import START, Builder, hunk
from tests.builders.api_errors import error_of


class PiBuilder(Builder):
    def __init__(self, root, name="session", *, start=START, cwd="/work/shop", model="claude-sonnet-4-6"):
        super().__init__(name, start, cwd, model, "3")
        self.root, self.session_id = root, self._uuid()
        self.path = root / "--work-shop--" / f"2026-03-16T09-00-00-000Z_{self.session_id}.jsonl"
        self.records.append(
            {"type": "session", "version": 3, "id": self.session_id, "timestamp": self._stamp(), "cwd": cwd}
        )

    @property
    def usage(self):
        tokens = self.tokens
        cache = {"cacheRead": tokens["cache_read"], "cacheWrite": tokens["cache_write"]}
        return {"input": tokens["input"], "output": tokens["output"], **cache, "cost": {"total": 0}}

    def add(self, kind, **fields):
        parent = self.records[-1]["id"] if len(self.records) > 1 else None
        self.records.append(
            {"type": kind, "id": self._hex()[:8], "parentId": parent, "timestamp": self._stamp(), **fields}
        )
        return self.records[-1]

    def respond(self, *content, **fields):
        own = {"model": self.model, "usage": self.usage, "stopReason": "stop", "durationMs": 5, **fields}
        return self.add("message", message={"role": "assistant", "content": list(content), **own})["message"]

    def call(self, tool, **arguments):
        call_id = f"toolu_{self._hex()[:24]}"
        self.respond({"type": "toolCall", "id": call_id, "name": tool, "arguments": arguments}, stopReason="toolUse")
        return call_id

    def result(self, call_id, text, *, error=False, **fields):
        own = {"toolCallId": call_id, "content": [{"type": "text", "text": text}], "isError": error, "durationMs": 5}
        self.add("message", message={"role": "toolResult", **own, **fields})
        return call_id

    def prompt(self, text="Make the tests pass."):
        self.add("message", message={"role": "user", "content": [{"type": "text", "text": text}]})

    def reply(self, text="Done."):
        self.respond({"type": "text", "text": text})

    def shell(self, command, output="", exit_code=0):
        call_id = self.call("bash", command=command)
        text = f"{output}\n\nCommand exited with code {exit_code}" if exit_code else output
        return call_id if exit_code is None else self.result(call_id, text, error=bool(exit_code))

    def edit(self, path="cart.py", old="a", new="b", *, fails=False):
        call_id = self.call("edit", path=self._absolute(path), edits=[{"oldText": old, "newText": new}])
        if fails:
            return self.result(call_id, f"Could not find the exact text in {path}.", error=True)
        patch = "\n".join([f"--- {path}", f"+++ {path}", "@@ -1 +1 @@", *hunk(old, new)])
        return self.result(call_id, "Successfully replaced 1 block(s).", details={"patch": patch})

    def create(self, path, content):
        return self.result(self.call("write", path=self._absolute(path), content=content), "Successfully wrote")

    def read(self, path="cart.py", content=""):
        return self.result(self.call("read", path=self._absolute(path)), content)

    def refused(self, command):
        return self.result(self.call("bash", command=command), "That is barred here.", error=True, durationMs=None)

    def api_failure(self, kind="overloaded"):
        status, message = error_of(kind)
        self.respond(stopReason="error", errorMessage=f"{status or ''} {message}".strip(), usage={})

    def subagent(self, name="helper"):
        pytest.skip("Pi has no subagents.")

    def fork(self, name="fork"):
        child = type(self)(self.root, f"{self.name}/{name}", start=self.now, cwd=self.cwd, model=self.model)
        child.records[0]["parentSession"] = str(self.path)
        child.records += copy.deepcopy(self.records[1:])
        return child

    def _absolute(self, path):
        return join(self.cwd, path)
