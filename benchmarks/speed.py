"""Times Debrief against a baseline, in alternating runs, and prints each ratio beside its target.

    python benchmarks/speed.py                                # on a generated corpus
    python benchmarks/speed.py ~/.claude/projects --peer node_modules/.bin/ccusage

The baseline is ccusage if it is given or on PATH, and otherwise a one-process `json.loads` pass. All work happens in a
scratch home; a given folder is only read. Needs a Unix, for the peak memory of child processes.
"""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

import click
import corpora

DEBRIEF = [str(Path(sys.executable).with_name("debrief"))]
JSON_PASS = """
import json, pathlib
for path in pathlib.Path.home().glob(".claude/projects/**/*.jsonl"):
    for line in path.open("rb"):
        json.loads(line)
"""
QUERY = "SELECT project, count(*), sum(cost_usd) FROM sessions GROUP BY project"
# Each is a multiple of the baseline, or in the first table of `python -c pass`.
START_TARGETS = {"--help": 4, "hook, ordinary call": 3, "hook, session start": 3}
TARGETS = {
    "first ingest": 3.0,
    "ingest, nothing new": 0.03,
    "ingest, one grown file": 0.1,
    "report, 1% new files": 0.45,
    "sessions": 0.1,
    "sessions --sort cost": 0.1,
    "cost": 0.1,
    "fixes": 0.13,
    "sessions, one grown file": 0.3,
    "cost, one grown file": 0.3,
    "fixes, one grown file": 0.3,
    "show, 4 MB": 0.15,
    "sql": 0.15,
    "analyze, 4 MB": 0.15,
    "analyze_session, 4 MB": 0.03,
    **START_TARGETS,
}


class Bench:
    def __init__(self, home: Path) -> None:
        self.root, self.store = home / ".claude" / "projects", home / "store"
        self.env = {"PATH": os.environ["PATH"], "HOME": str(home), "DEBRIEF_STORE": str(self.store), "LANG": "C.UTF-8"}
        self.seconds: defaultdict[str, list[float]] = defaultdict(list)
        self.megabytes: defaultdict[str, float] = defaultdict(float)

    def time(self, name: str, *command: object, stdin: bytes = b"") -> None:
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as errors:
            given.write(stdin)
            given.seek(0)
            start = time.perf_counter()
            process = subprocess.Popen(
                [*map(str, command)], env=self.env, stdin=given, stdout=subprocess.DEVNULL, stderr=errors
            )
            _, status, usage = os.wait4(process.pid, 0)
            self.seconds[name].append(time.perf_counter() - start)
            process.returncode = status
            errors.seek(0)
            if status:
                raise click.ClickException(f"{name} failed: {errors.read().decode()[-500:]}")
        self.megabytes[name] = max(
            self.megabytes[name], usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        )

    def first_ingest(self, name: str, *roots: Path) -> None:
        shutil.rmtree(self.store, ignore_errors=True)
        self.time(name, *DEBRIEF, "ingest", *roots)

    def round(self, baseline: list[str], sample: Path) -> None:
        self.time("baseline", *baseline)
        self.first_ingest("first ingest")
        self.time("ingest, nothing new", *DEBRIEF, "ingest")
        corpora.grow(sample)
        self.time("ingest, one grown file", *DEBRIEF, "ingest")
        self.time("first report", *DEBRIEF, "report")  # It fills the cache.
        for command in ("sessions", "cost", "fixes"):
            corpora.grow(sample)
            self.time(f"{command}, one grown file", *DEBRIEF, command)
            self.time(command, *DEBRIEF, command)
        self.time("refresh", *DEBRIEF, "sessions")
        self.time("sessions --sort cost", *DEBRIEF, "sessions", "--sort", "cost")
        self.time("sql", *DEBRIEF, "sql", QUERY)
        self.time("show, 4 MB", *DEBRIEF, "show", sample.stem)
        self.time("analyze, 4 MB", *DEBRIEF, "analyze", sample)
        asyncio.run(self.ask_server(sample))
        self.time("baseline", *baseline)
        corpora.add_sessions(self.root, len(list(self.root.rglob("*.jsonl"))) // 100)
        self.time("report, 1% new files", *DEBRIEF, "report")
        corpora.remove_added_sessions(self.root)
        event = {"hook_event_name": "PostToolUse", "session_id": sample.stem, "transcript_path": str(sample)}
        event |= {
            "tool_name": "Bash",
            "tool_input": {"command": "make"},
            "tool_response": {"stdout": "done"},
            "tool_use_id": "1",
        }
        for _ in range(10):
            self.time("python", sys.executable, "-c", "pass")
            self.time("--help", *DEBRIEF, "--help")
            self.time("hook, ordinary call", *DEBRIEF, "hook", stdin=json.dumps(event).encode())
            start = {**event, "hook_event_name": "SessionStart", "cwd": str(self.root)}
            self.time("hook, session start", *DEBRIEF, "hook", stdin=json.dumps(start).encode())

    async def ask_server(self, sample: Path) -> None:
        from mcp import Client, StdioServerParameters

        async with Client(StdioServerParameters(command=DEBRIEF[0], args=["mcp"], env=self.env)) as client:
            for _ in range(8):
                start = time.perf_counter()
                if (await client.call_tool("analyze_session", {"path": str(sample)})).is_error:
                    raise click.ClickException("analyze_session failed")
                self.seconds["analyze_session, 4 MB"].append(time.perf_counter() - start)


def show(name: str, figure: str, target: str, met: bool | None, detail: str = "") -> None:
    verdict = {True: "met", False: "MISSED", None: ""}[met]
    click.echo(f"{name:<28}{figure:>10}{target:>10}  {verdict:<8}{detail}")


def size_of(folder: Path, pattern: str) -> int:
    return sum(path.stat().st_size for path in folder.rglob(pattern) if path.is_file())


def show_ratios(bench: Bench, has_peer: bool) -> None:
    for name, target in TARGETS.items():
        against = "python" if name in START_TARGETS else "baseline"
        seconds = median(bench.seconds[name])
        ratio = seconds / median(bench.seconds[against])
        judged = has_peer or against == "python"
        show(
            name,
            f"{ratio:.3f}×",
            f"{target:g}×" if judged else "",
            ratio <= target if judged else None,
            f"{seconds:.3f} s",
        )
    name, peak = max(
        ((name, mb) for name, mb in bench.megabytes.items() if name != "baseline"), key=lambda each: each[1]
    )
    show("peak memory", f"{peak:.0f} MB", "500 MB", peak < 500, name)


def show_large(bench: Bench, scratch: Path, rounds: int) -> None:
    corpora.write_huge_transcript(scratch / "huge")
    bench.first_ingest("huge", scratch / "huge")
    shutil.rmtree(scratch / "huge")
    peak = bench.megabytes["huge"]
    show("one 2 GB transcript", f"{peak:.0f} MB", "500 MB", peak < 500, f"{bench.seconds['huge'][0]:.1f} s")
    sizes = {"once": 1, "tenfold": 10}
    for name, times in sizes.items():
        corpora.write_small_files(scratch / name, times)
    for name in [*sizes] * rounds + ["once"]:
        bench.first_ingest(name, scratch / name)
    once, tenfold = (median(bench.seconds[name]) for name in sizes)
    ratio, peak = tenfold / once, bench.megabytes["tenfold"]
    show("ten times the transcripts", f"{ratio:.1f}×", "11×", ratio <= 11, f"{once:.1f} s, then {tenfold:.1f} s")
    show("  its peak memory", f"{peak:.0f} MB", "1000 MB", peak < 1000)


@click.command(help=__doc__)
@click.argument("folder", required=False, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--peer", type=click.Path(exists=True), default=shutil.which("ccusage"), help="The ccusage program.")
@click.option("--rounds", type=click.IntRange(1), default=3, show_default=True)
@click.option("--scale", type=click.FloatRange(0.001), default=1.0, help="The generated corpus's size; 1 is 2.4 GB.")
@click.option("--large", is_flag=True, help="Also ingest one 2 GB transcript, and ten times the transcripts.")
def main(folder: Path | None, peer: str | None, rounds: int, scale: float, large: bool) -> None:
    baseline = (
        [os.path.abspath(peer), "claude", "daily", "--offline", "--json"] if peer else [sys.executable, "-c", JSON_PASS]
    )
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch))
        corpora.mirror(folder, bench.root) if folder else corpora.write_realistic(bench.root, scale)
        files, size = list(bench.root.rglob("*.jsonl")), size_of(bench.root, "*.jsonl")
        sample = min(files, key=lambda path: abs(path.stat().st_size - 4e6))
        for _ in range(rounds):
            bench.round(baseline, sample)
        click.echo(f"{len(files):,} files, {size / 1e9:.2f} GB; the sample has {sample.stat().st_size / 1e6:.1f} MB")
        name, times = "ccusage" if peer else "json.loads", bench.seconds["baseline"]
        click.echo(f"{name}: median {median(times):.2f} s, {min(times):.2f} to {max(times):.2f} s\n")
        show_ratios(bench, has_peer=bool(peer))
        share = (size_of(bench.store / "tables", "*") + size_of(bench.store, "manifest.json")) / size
        show("store size", f"{share:.2%}", "1%", share < 0.01)
        if large:
            show_large(bench, Path(scratch), min(rounds, 3))


if __name__ == "__main__":
    main()
