"""A builder that also writes what Debrief has no use for, at the rates and sizes of the public Claude Code files.

Per call, those have 5.2 lines and 13.3 KB. Results are 46% of the bytes, responses 25% and progress records 21%.
A command has 200 characters on average, and 84% are distinct.
"""

import json
from base64 import b64encode
from functools import cached_property
from random import Random

from agent_debrief.demo.builder import Record
from agent_debrief.demo.claude_code import ClaudeCodeBuilder

_WORDS = ["the", "test", "handler", "returns", "because", "`total`", "should", "not", "when", "→", "fails.\n"]
_USAGE = {
    "cache_creation": {"ephemeral_5m_input_tokens": 0, "ephemeral_1h_input_tokens": 300},
    "server_tool_use": {"web_search_requests": 0, "web_fetch_requests": 0},
    "service_tier": "standard",
    "inference_geo": "not_available",
}
# What agents put around a command, with its share.
_SURROUNDINGS = {
    "{command}": 25,
    "cd {cwd}/packages/{name} && {command}": 25,
    "cd {cwd} && echo \"=== {name} ===\" && sed -n '10,80p' {cwd}/src/{name}/handlers/request-handler.ts\n"
    'git log --oneline -5 -- src/{name}\necho "=== result ==="\n{command}': 25,
    "cd {cwd}\nls -la src/{name} 2>/dev/null | head -20\ngrep -n 'export\\|import' {cwd}/src/{name}/index.ts > "
    '/tmp/{name}.txt\nwc -l {cwd}/src/{name}/*.ts | sort -n | tail -5\necho "--- {name} ---"\n{command}': 20,
    'ROOT=$(git rev-parse --show-toplevel)\nfor file in "$ROOT"/{name}/*.md; do head -3 "$file"; done\n{command}': 5,
}


class WordyBuilder(ClaudeCodeBuilder):
    @cached_property
    def _random(self) -> Random:
        return Random(self.name)

    def add(self, kind: str, **fields: object) -> Record:
        return super().add(kind, userType="external", gitBranch="feature/checkout", slug="quiet-amber-heron", **fields)

    def respond(self, *blocks: Record, **usage: object) -> list[Record]:
        records = super().respond(*blocks, **usage, **_USAGE)
        for record in records:
            record["message"] |= {"stop_reason": None, "stop_sequence": None}
        return records

    def prompt(self, text: str = "", **fields: object) -> None:
        backups = {f"src/file{n}.ts": {"backupFileName": self._hex(), "version": n} for n in range(10)}
        self.records.append({"type": "file-history-snapshot", "messageId": self._uuid(), "snapshot": backups})
        super().prompt(f"{text} {self._prose(600)}", **fields)
        self.add("attachment", attachment={"type": "todo_reminder", "content": self._prose(2200)})
        self.add("system", subtype="turn_duration", durationMs=60_000)

    def call(self, tool: str, **arguments: object) -> str:
        call_id, chance = f"toolu_{self._hex()[:24]}", self._random.random
        blocks: list[Record] = []
        if chance() < 0.25:
            signature = b64encode(self._random.randbytes(1500)).decode()
            blocks.append({"type": "thinking", "thinking": self._prose(1300), "signature": signature})
        if chance() < 0.35:
            blocks.append({"type": "text", "text": self._prose(450)})
        self.respond(*blocks, {"type": "tool_use", "id": call_id, "name": tool, "input": arguments})
        if chance() < 0.68:
            self._progress(call_id, "hook_progress", hookEvent="PostToolUse", hookName=f"PostToolUse:{tool}")
        if chance() < 0.1:  # A subagent's steps, as its parent sees them.
            for usage in ({"usage": {"input_tokens": 3, "output_tokens": 9, **_USAGE}}, {}, {}):
                step = {"type": "assistant" if usage else "user", "message": {"content": self._prose(4600), **usage}}
                self._progress(call_id, "agent_progress", message=step)
        while tool == "Bash" and chance() < 0.56:
            self._progress(call_id, "bash_progress", output=self._prose(250), fullOutput=self._prose(550))
        return call_id

    def shell(self, command: str, output: str = "", exit_code: int | None = 0) -> str:
        same_again = Random(f"{self.name}/{command}")  # So that loops stay loops.
        [around] = same_again.choices(list(_SURROUNDINGS), list(_SURROUNDINGS.values()))
        name = f"module-{same_again.randrange(10**6)}"
        return super().shell(around.format(command=command, cwd=self.cwd, name=name), output, exit_code)

    def result(self, call_id: str, text: str = "", *, error: bool = False, **fields: Record) -> str:
        if "structuredPatch" in fields.get("toolUseResult", {}):
            fields["toolUseResult"]["originalFile"] = self._prose(6000)
        return super().result(call_id, text, error=error, **fields)

    def read(self, path: str = "", content: str = "") -> str:
        call_id = self.call("Read", file_path=self._absolute(path))
        numbered = "\n".join(f"{number:6}→{line}" for number, line in enumerate(content.split("\n"), 1))
        return self.result(call_id, numbered, toolUseResult={"type": "text", "file": {"content": content}})

    def text(self) -> str:
        return "".join(json.dumps(each, separators=(",", ":"), ensure_ascii=False) + "\n" for each in self.records)

    def _progress(self, call_id: str, kind: str, **data: object) -> None:
        self.add("progress", data={"type": kind, **data}, toolUseID=call_id, parentToolUseID=call_id)

    def _prose(self, mean_characters: int) -> str:
        return _PROSE[: self._random.randrange(2 * mean_characters)]


_PROSE = " ".join(Random(0).choices(_WORDS, k=3000))
