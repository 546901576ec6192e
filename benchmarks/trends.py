"""Checks by simulation that steady friction is seldom called gone, and that a cure is found.

    python benchmarks/trends.py [--trials N]

Each trial is a repository of its own, whose rows go through the view `friction`.
"""

import argparse
from collections.abc import Iterator
from random import Random

from agent_debrief.core.settings import Settings
from agent_debrief.core.versions import READER_RULES
from agent_debrief.pipeline.ingest.reading import batch_of
from agent_debrief.pipeline.readers.registry import SourceRows
from agent_debrief.pipeline.schema import Call, Reading, Transcript
from agent_debrief.queries.database import Database
from agent_debrief.reports.render import markdown
from agent_debrief.reports.render.document import Table

_HOUR = 3_600_000_000
SHARES = (0.05, 0.2, 0.5, 0.8)


def sessions(repository: str, meets_friction: list[bool]) -> Iterator[Reading]:
    for number, has_failed in enumerate(meets_friction):
        name, at = f"{repository}/{number}", (480_000 + 6 * number) * _HOUR
        transcript = Transcript(name, "simulated", project=repository, started_at=at, ended_at=at, rules=READER_RULES)
        status, cause = ("failed", "network") if has_failed else ("ok", None)
        yield Reading(transcript, [Call(name, 0, "shell", "shell", 1, at, at, None, status, cause=cause)])


def share_gone(trials: int, share: float, before: int, cured: int = 0, stickiness: float = 0) -> float:
    """Returns how often friction is called gone, of the trials in which it recurred.

    It meets `share` of the first `before` sessions, and none of the `cured` after. With the chance `stickiness`, a
    session goes as the one before did.
    """
    random, readings = Random(f"{share}/{before}/{cured}/{stickiness}"), []
    for trial in range(trials):
        story = [random.random() < share]
        for _ in range(before - 1):
            story.append(story[-1] if random.random() < stickiness else random.random() < share)
        readings += sessions(f"/trial/{trial}", story + [False] * cured)
    with Database.of_batch(batch_of([SourceRows("simulated", readings)]), Settings()) as database:
        return database.column("SELECT avg((trend = 'gone')::INTEGER) FROM main.friction WHERE sessions >= 3", float)[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--trials", type=int, default=1000, help="repositories for each figure")
    trials = parser.parse_args().trials
    stories = {
        "steady, 30 sessions": {"before": 30},
        "steady, 100 sessions": {"before": 100},
        "steady in bursts, 100 sessions": {"before": 100, "stickiness": 0.3},
        "cured after 40 sessions, 10 since": {"before": 40, "cured": 10},
        "cured after 40 sessions, 40 since": {"before": 40, "cured": 40},
    }
    rows = (
        [name, *(f"{share_gone(trials, share, **story):.1%}" for share in SHARES)] for name, story in stories.items()
    )
    print(
        markdown.render([Table(["Called gone", *(f"in {share:.0%} of sessions" for share in SHARES)], rows)]).decode()
    )


if __name__ == "__main__":
    main()
