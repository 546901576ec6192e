"""Checks by simulation that steady trouble is seldom said to have stopped, and that a real drop is confirmed.

    python benchmarks/trends.py [--trials N]

Each trial is a repository of its own, with 40 sessions before a change and 20 after. Its rows go through the real SQL.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from random import Random
from typing import NamedTuple

from agent_debrief.core.settings import Settings
from agent_debrief.core.versions import READER_RULES
from agent_debrief.pipeline.changes.journal import Change, Trouble
from agent_debrief.pipeline.ingest.reading import batch_of
from agent_debrief.pipeline.readers.registry import SourceRows
from agent_debrief.pipeline.schema import Call, Reading, Transcript
from agent_debrief.queries.database import Database
from agent_debrief.queries.questions.fixes import outcomes
from agent_debrief.reports.render import markdown
from agent_debrief.reports.render.document import Table

_HOUR, _BEFORE, _AFTER = 3_600_000_000, 40, 20
STEADY = (0.05, 0.2, 0.5, 0.8)


class Work(NamedTuple):
    a_day: int = 1  # Sessions.
    stickiness: float = 0  # The chance that a session goes as the one before did.
    sameness: float = 0  # The chance that it goes as its day does.

    def story(self, random: Random, length: int, share: float) -> list[bool]:
        met: list[bool] = []
        for number in range(length):
            if number % self.a_day == 0:
                today = random.random() < share
            own = today if random.random() < self.sameness else random.random() < share
            met.append(met[-1] if met and random.random() < self.stickiness else own)
        return met

    def time_of(self, number: int) -> int:
        return (480_000 + 24 * (number // self.a_day) + number % self.a_day) * _HOUR

    def sessions(self, repository: str, story: list[bool]) -> Iterator[Reading]:
        for number, has_failed in enumerate(story):
            name, at = f"{repository}/{number}", self.time_of(number)
            transcript = Transcript(name, "sim", project=repository, started_at=at, ended_at=at, rules=READER_RULES)
            status, cause = ("failed", "network") if has_failed else ("ok", None)
            yield Reading(transcript, [Call(name, 0, "shell", "shell", 1, at, at, None, status, cause=cause)])


def shares(trials: int, work: Work, before: float, after: float) -> dict[str, float]:
    """Returns how often each verdict is given, and `gone`, of the trials whose trouble recurred before the change."""
    random, readings, changes = Random(f"{work}/{before}/{after}"), [], []
    changed_at = datetime.fromtimestamp(work.time_of(_BEFORE) / 1e6 - 1, UTC)
    while len(changes) < trials:
        story, name = work.story(random, _BEFORE + _AFTER, before), f"/trial/{len(changes)}"
        if after != before:
            story[_BEFORE:] = work.story(random, _AFTER, after)
        if sum(story[:_BEFORE]) >= 3:
            readings += work.sessions(name, story)
            trouble = Trouble("", name, name, name, "network", None, ["sim"], ["local"], [])
            changes.append(Change(name, changed_at, trouble))
    with Database.of_batch(batch_of([SourceRows("sim", readings)]), Settings(timezone="UTC")) as database:
        counts = Counter(database.column("SELECT trend FROM main.friction", str))
        counts.update(each.verdict for each in outcomes(database, changes).values())
    return {name: counts[name] / trials for name in ("gone", "worked", "no_effect")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--trials", type=int, default=1000, help="repositories for each figure")
    trials, rows = parser.parse_args().trials, []
    kinds = {
        "one a day": Work(),
        "one a day, in bursts": Work(stickiness=0.3),
        "four a day": Work(4),
        "four a day, in bursts": Work(4, stickiness=0.3),
        "four a day, with bad days": Work(4, sameness=0.7),
    }
    for name, work in kinds.items():
        steady, dropped = [shares(trials, work, each, each) for each in STEADY], shares(trials, work, 0.5, 0.05)
        figures = [*(max(each[key] for each in steady) for key in ("gone", "worked")), *list(dropped.values())[1:]]
        rows.append([name, *(f"{each:.1%}" for each in figures)])
    headers = ["Sessions", "Steady: gone", "Steady: worked", "Dropped: worked", "Dropped: no effect"]
    print(markdown.render([Table(headers, rows)]).decode())


if __name__ == "__main__":
    main()
