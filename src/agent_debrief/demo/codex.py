"""Builds synthetic Codex rollouts: legacy ones with direct calls, or paginated ones with `exec` scripts."""

import json
from collections import Counter
from datetime import datetime
from pathlib import Path
from posixpath import join
from typing import Any, Self

from agent_debrief.demo.builder import START, Builder, Record, hunk


class CodexBuilder(Builder):
    def __init__(
        self,
        root: Path,
        name: str = "thread",
        *,
        start: datetime = START,
        cwd: str = "/work/shop",
        model: str = "gpt-5.4",
        version: str = "0.130.0",
        paginated: bool = False,
        remote: str | None = None,
    ) -> None:
        super().__init__(name, start, cwd, model, version)
        self.root, self.paginated, self.remote = root, paginated, remote
        self.session_id = self._time_ordered_id()
        self.path = root / f"{start:%Y/%m/%d}" / f"rollout-{start:%Y-%m-%dT%H-%M-%S}-{self.session_id}.jsonl"
        self.total: Counter[str] = Counter()
        self.meta = self.add("session_meta", id=self.session_id, cwd=cwd, cli_version=version, source="cli")
        if paginated:
            self.meta["history_mode"] = "paginated"
        if remote:
            self.meta["git"] = {"branch": "main", "repository_url": remote}

    def add(self, kind: str, **payload: Any) -> Record:
        """Appends a record, and returns its payload."""
        ordinal = {"ordinal": len(self.records)} if self.paginated else {}
        self.records.append({"timestamp": self._stamp(), **ordinal, "type": kind, "payload": payload})
        return payload

    def item(self, kind: str, **fields: Any) -> str:
        item_id = f"exec-{self._uuid()}"
        self.add("event_msg", type="item_completed", item={"type": kind, "id": item_id, **fields})
        return item_id

    def request(self) -> None:
        cached = self.tokens["cache_read"]
        usage = {
            "input_tokens": self.tokens["input"] + cached,
            "cached_input_tokens": cached,
            "output_tokens": self.tokens["output"],
        }
        self.total.update(usage)
        if self.paginated:
            self.add("token_usage_record", response_id=f"resp_{self._hex()}", model=self.model, usage=usage)
        self.add(
            "event_msg", type="token_count", info={"total_token_usage": dict(self.total), "last_token_usage": usage}
        )

    def call(self, tool: str, text: str | None = None, **arguments: Any) -> str:
        """Appends a call, and returns its id. A custom tool takes text; a function takes arguments."""
        call_id = f"call_{self._hex()[:24]}"
        if text is None:
            self.add("response_item", type="function_call", name=tool, arguments=json.dumps(arguments), call_id=call_id)
        else:
            self.add("response_item", type="custom_tool_call", name=tool, input=text, call_id=call_id)
        self.request()
        return call_id

    def result(self, call_id: str, output: str) -> str:
        self.add("response_item", type="function_call_output", call_id=call_id, output=output)
        return call_id

    def prompt(self, text: str = "Make the tests pass.", sandbox: str = "workspace-write") -> None:
        self.add("event_msg", type="task_started", turn_id=self._time_ordered_id())
        self.add(
            "turn_context",
            cwd=self.cwd,
            model=self.model,
            approval_policy="on-request",
            sandbox_policy={"type": sandbox},
        )
        self.add("response_item", type="message", role="user", content=[{"type": "input_text", "text": text}])
        if self.paginated:
            self.item("UserMessage", content=[{"type": "text", "text": text}])
        else:
            self.add("event_msg", type="user_message", message=text)

    def reply(self, text: str = "Done.") -> None:
        self.add("response_item", type="message", role="assistant", content=[{"type": "output_text", "text": text}])
        self.request()

    def shell(self, command: str, output: str = "", exit_code: int | None = 0) -> str:
        if not self.paginated:
            call_id = self.call("exec_command", cmd=command)
            return call_id if exit_code is None else self.result(call_id, exited(exit_code, output))
        script = self.call(
            "exec", f"const r = await tools.exec_command({json.dumps({'cmd': command})});\ntext(r.output);"
        )
        if exit_code is None:
            return f"{script}/0"
        status = "failed" if exit_code else "completed"
        item = self.item(
            "CommandExecution",
            command=["bash", "-lc", command],
            status=status,
            exit_code=exit_code,
            aggregated_output=output,
        )
        self.result(script, f"Script completed\nWall time 0.1 seconds\nOutput:\n{output}")
        return item

    def edit(self, path: str = "cart.py", old: str = "a", new: str = "b", *, fails: bool = False) -> str:
        diff = "\n".join(["@@", *hunk(old, new)])
        return self._patch(
            f"Update File: {path}\n{diff}", path, None if fails else {"type": "update", "unified_diff": diff}
        )

    def create(self, path: str, content: str) -> str:
        return self._patch(
            "\n".join([f"Add File: {path}", *hunk("", content)]), path, {"type": "add", "content": content}
        )

    def read(self, path: str = "cart.py", content: str = "") -> str:
        return self.shell(f"sed -n '1,200p' {path}", content)

    def refused(self, command: str, text: str = "exec command rejected by user") -> str:
        return self.result(self.call("exec_command", cmd=command), text)

    def subagent(self, name: str = "helper") -> Self:
        child = self._relative(name)
        child.meta["source"] = {"subagent": {"thread_spawn": {"parent_thread_id": self.session_id, "depth": 1}}}
        return child

    def _patch(self, body: str, path: str, change: Record | None) -> str:
        patch, changes = f"*** Begin Patch\n*** {body}\n*** End Patch\n", {f"{self.cwd}/{path}": change}
        failure = f"apply_patch verification failed: Failed to find expected lines in {join(self.cwd, path)}:\na"
        if not self.paginated:
            call_id = self.call("apply_patch", patch)
            if change is None:
                return self.result(call_id, failure)
            self.add("event_msg", type="patch_apply_end", call_id=call_id, success=True, changes=changes)
            return self.result(call_id, json.dumps({"output": "Success.", "metadata": {"exit_code": 0}}))
        script = self.call("exec", f"await tools.apply_patch({json.dumps(patch)});")
        item = f"{script}/0" if change is None else self.item("FileChange", status="completed", changes=changes)
        self.result(
            script, "Script completed\nOutput:\n" if change else f"Script failed\nOutput:\nScript error:\n{failure}"
        )
        return item

    def _relative(self, name: str) -> Self:
        self.wait(seconds=1)
        same: Record = {"cwd": self.cwd, "model": self.model, "version": self.version, "paginated": self.paginated}
        return type(self)(self.root, f"{self.name}/{name}", start=self.now, remote=self.remote, **same)

    def _time_ordered_id(self) -> str:
        time, rest = f"{int(self.now.timestamp() * 1000):012x}", self._hex()
        return f"{time[:8]}-{time[8:]}-7{rest[:3]}-8{rest[3:6]}-{rest[6:18]}"


def exited(exit_code: int, output: str = "") -> str:
    return f"Chunk ID: 1\nWall time: 0.1 seconds\nProcess exited with code {exit_code}\nOutput:\n{output}"
