"""What the transcript builders share: a clock, ids that follow from a name, and a file of records."""

import json
import uuid
from abc import ABC, abstractmethod
from datetime import UTC, datetime, timedelta
from hashlib import blake2b
from pathlib import Path
from typing import Any, Self

Record = dict[str, Any]

START = datetime(2026, 3, 16, 9, 0, tzinfo=UTC)


class Builder(ABC):
    """Writes one agent's transcript as its runtime would. The same name always gives the same ids."""

    path: Path
    session_id: str

    def __init__(self, name: str, start: datetime, cwd: str, model: str, version: str) -> None:
        self.name, self.now, self.cwd, self.model, self.version = name, start, cwd, model, version
        self.records: list[Record] = []
        self.tokens = {"input": 10, "output": 100, "cache_read": 20_000, "cache_write": 1_000}  # Of each request.
        self._ids = 0

    @abstractmethod
    def prompt(self, text: str = "Make the tests pass.") -> None: ...

    @abstractmethod
    def reply(self, text: str = "Done.") -> None: ...

    @abstractmethod
    def shell(self, command: str, output: str = "", exit_code: int | None = 0) -> str:
        """Returns the call's id, as the next three do. With an exit code of None, no result ever comes."""

    @abstractmethod
    def edit(self, path: str = "cart.py", old: str = "a", new: str = "b", *, fails: bool = False) -> str: ...

    @abstractmethod
    def create(self, path: str, content: str) -> str: ...

    @abstractmethod
    def read(self, path: str = "cart.py", content: str = "") -> str: ...

    @abstractmethod
    def refused(self, command: str) -> str: ...

    @abstractmethod
    def subagent(self, name: str = "helper") -> Self: ...

    def wait(self, **duration: float) -> None:
        self.now += timedelta(**duration)

    def text(self) -> str:
        return "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in self.records)

    def save(self) -> Path:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_bytes(self.text().encode())
        return self.path

    def _stamp(self) -> str:
        self.wait(seconds=1)
        return self.now.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def _hex(self) -> str:
        self._ids += 1
        return blake2b(f"{self.name}/{self._ids}".encode(), digest_size=16).hexdigest()

    def _uuid(self) -> str:
        return str(uuid.UUID(self._hex(), version=4))


def hunk(old: str, new: str) -> list[str]:
    return [*(f"-{line}" for line in old.splitlines()), *(f"+{line}" for line in new.splitlines())]
