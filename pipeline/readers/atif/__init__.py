"""Reads trajectories in the Agent Trajectory Interchange Format, which eval harnesses such as Harbor write."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from agent_debrief.pipeline.readers.sources import Locator, Source, stamp_of

_NAME = re.compile(r"trajectory\.json(?:\.gz|\.zst)?")
_FOLLOWER = re.compile(r"trajectory\.(?:cont|summarization)-.*\.json")  # The first file names these.


def trial_of(trajectory: str) -> Path | None:
    """Returns the folder of the trial that a trajectory belongs to, if it lies as Harbor lays it out."""
    folder = Path(trajectory).parent
    return folder.parent if folder.name == "agent" else None


def reward_files(trial: Path) -> list[Path]:
    return [trial / "result.json", trial / "verifier" / "reward.txt", trial / "verifier" / "reward.json"]


def _sources_in(file: Source) -> list[Source] | None:
    """Returns the trajectory with a stamp that also covers its other files and its reward, which comes later."""
    folder, name = os.path.split(file.path)
    if not _NAME.fullmatch(name):
        return None
    others = sorted(os.path.join(folder, each) for each in os.listdir(folder) if each.startswith("trajectory."))
    rewards = reward_files(trial) if (trial := trial_of(file.path)) else []
    return [file._replace(stamp=f"{file.stamp}+{stamp_of(*others, *rewards)}")]


def _passes_over(_folder: str, names: Collection[str]) -> list[str]:
    return list(filter(_FOLLOWER.fullmatch, names)) if "trajectory.json" in names else []


LOCATOR = Locator(
    file_names=_NAME.pattern, sources_in=_sources_in, marks=rb'"ATIF-v\d|"step_id"\s*:', passes_over=_passes_over
)
