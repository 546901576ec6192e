"""The transcripts that the benchmarks run on. Each is written by a process of its own, to keep the timing one small."""

import os
import shutil
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from wordy import WordyBuilder

from agent_debrief.demo.claude_code import ClaudeCodeBuilder
from agent_debrief.demo.corpus import write_corpus

# With these, a corpus has about 3,500 transcripts and 200,000 calls, at 12 KB a call.
_SESSIONS, _TASKS, _BULK = 1300, 28, 170
_SLICES = 10
_END = datetime(2026, 12, 1, tzinfo=UTC)


def _in_processes(*jobs: tuple[Callable[..., None], *tuple[object, ...]]) -> None:
    with ProcessPoolExecutor() as pool:
        for future in [pool.submit(*job) for job in jobs]:
            future.result()


def _write(folder: Path, sessions: int, seed: int, bulk: int) -> None:
    builder = WordyBuilder if bulk else ClaudeCodeBuilder
    write_corpus(folder, sessions, seed=seed, end=_END, tasks=_TASKS, bulk=bulk, codex=0, claude=builder)


def write_realistic(folder: Path, scale: float) -> None:
    sessions = max(round(_SESSIONS * scale / _SLICES), 1)
    _in_processes(*((_write, folder, sessions, seed, _BULK) for seed in range(_SLICES)))


def write_small_files(folder: Path, times: int) -> None:
    """As many transcripts and calls as the realistic corpus, `times` over, without the bulky text."""
    _in_processes(*((_write, folder, _SESSIONS // _SLICES, seed, 0) for seed in range(_SLICES * times)))


def add_sessions(folder: Path, files: int) -> None:
    _in_processes((_write, folder / "added", max(files * _SESSIONS // 3500, 1), -1, _BULK))


def remove_added_sessions(folder: Path) -> None:
    shutil.rmtree(folder / "added")


def write_huge_transcript(folder: Path) -> None:
    _in_processes((_write_huge_transcript, folder))


def _write_huge_transcript(folder: Path) -> None:
    builder, text = ClaudeCodeBuilder(folder), "a line of source code, or of output\n" * 220
    with builder.save().open("w") as file:
        while file.tell() < 2e9:
            builder.read(content=text)
            builder.shell(f"grep -rn word{file.tell()} .", text)
            builder.edit(new=f"x = {file.tell()}")
            file.write(builder.text())
            builder.records.clear()


def mirror(source: Path, target: Path) -> None:
    """Hard links where the two are on one disk, and copies otherwise."""

    def link(old: str, new: str) -> None:
        with suppress(OSError):
            return os.link(old, new)
        shutil.copyfile(old, new)
        return None

    shutil.copytree(source, target, copy_function=link)


def grow(path: Path) -> None:
    """Adds a call, to a copy: the file may be a link to the user's own."""
    builder = ClaudeCodeBuilder(path.parent, str(path.stat().st_size))
    builder.session_id = path.stem
    builder.shell("make")
    content = path.read_bytes() + builder.text().encode()
    path.unlink()
    path.write_bytes(content)
