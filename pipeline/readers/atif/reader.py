"""Reads a trajectory with the files that it goes on in, its subagents' and its reward."""

import re
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path

import msgspec
from msgspec import Raw

from agent_debrief.core.settings import Settings
from agent_debrief.pipeline.digests import digest
from agent_debrief.pipeline.readers.atif import other_agents, trial_of
from agent_debrief.pipeline.readers.atif.agent import Agent, cost_of, tokens_of
from agent_debrief.pipeline.readers.atif.rewards import reward_of
from agent_debrief.pipeline.readers.atif.trajectory_format import STEP, TRAJECTORY, Metrics, Step, StepExtra, Trajectory
from agent_debrief.pipeline.readers.documents import opened
from agent_debrief.pipeline.readers.jsonl import ANY, Lines, canonical, decode_part
from agent_debrief.pipeline.readers.recognition import reader_for
from agent_debrief.pipeline.readers.recorder import name_or
from agent_debrief.pipeline.readers.runtime import LOST_SEQUEL, Contents, Runtime
from agent_debrief.pipeline.readers.sources import Source, UnreadableError, failure_reason
from agent_debrief.pipeline.readers.tokens import Tokens
from agent_debrief.pipeline.schema import Role, Rollup, Transcript

_RANDOM = re.compile(r"[0-9a-fA-F]{8}-[0-9a-fA-F]{4}-|(?=[A-Za-z]*\d)[0-9A-Za-z]{16}")
_DEEPEST_SUBAGENT = 16


def recognises(record: dict[str, object]) -> bool:
    version = record.get("schema_version")
    return isinstance(version, Raw) and bytes(version).startswith(b'"ATIF-v')


def read(source: Source, settings: Settings) -> Contents:
    trial = _Trial(source, settings)
    trajectory = trial.load(source)
    runtime = name_or("-".join(trajectory.agent.name.lower().split()).replace("/", "-"), "unknown")
    session_id, fingerprint = _identity(trajectory, source.path, runtime, settings)
    transcript = Transcript(session_id, runtime, form="atif", fingerprint=fingerprint)
    if folder := trial_of(source.path):
        transcript.reward, fault = reward_of(folder)
        trial.file.problems += [(None, fault)] if fault else []
    trial.add(trajectory, transcript)
    return Contents.of(trial.file, [agent.finish() for agent in trial.agents])


def _identity(trajectory: Trajectory, path: str, runtime: str, settings: Settings) -> tuple[str, int | None]:
    """Returns the agent's own id. Many trials share a placeholder, so each of those gets one made of its names.

    Such a trial also gets a fingerprint, by which the store knows it again when its job's folder has another name.
    """
    extra = trajectory.final_metrics and trajectory.final_metrics.extra
    copilots = (extra.copilot_result or {}).get("sessionId") if extra else None
    for given in (copilots, trajectory.session_id, trajectory.trajectory_id):
        if isinstance(given, str) and _RANDOM.search(given[:200]):
            return given, None
    file, trial = Path(path), trial_of(path)
    if trial and (native := _native_id(file.parent, runtime, settings)):
        return native, None
    name = (trial or file.parent).name if file.name.startswith("trajectory") else file.name.partition(".")[0]
    # Up to its first response, since the file is written again after each step.
    steps = []
    for raw in trajectory.steps:
        steps.append(step := decode_part(ANY, raw))
        if isinstance(step, dict) and step.get("source") == "agent":
            break
    content = msgspec.json.encode([trajectory.session_id, trajectory.agent.model_name, steps], order="sorted")
    job = trial.parent.name if trial else ""  # Two jobs may name their trials alike.
    made_up = f"{name_or(name.strip('-'), 'trial')}-{blake2b(content + job.encode(), digest_size=4).hexdigest()}"
    if not any(isinstance(step, dict) and step.get("timestamp") for step in steps):  # Two runs may then begin alike.
        return made_up, digest(name, content, *map(canonical, trajectory.steps))
    return made_up, digest(name, content)


def _native_id(folder: Path, runtime: str, settings: Settings) -> str | None:
    """Returns the id of the one session that the agent's own files in a trial hold."""
    found = set()
    for source in (Source(str(file)) for file in folder.rglob("*.jsonl") if file.is_file()):
        with suppress(OSError, UnreadableError):
            if (reader := reader_for(source)) and reader.name == runtime:
                transcripts = (each.transcript for each in reader.read(source, settings).readings)
                found |= {each.transcript_id for each in transcripts if each.role == "main"}
    return found.pop() if len(found) == 1 else None


class _Trial:
    """The agents of a trajectory and of the files that it names. A step's number among all stands for its line."""

    def __init__(self, source: Source, settings: Settings) -> None:
        self.agents: list[Agent] = []
        self._settings = settings
        self.file = Lines.of(source)  # It takes the problems and the sizes of all the files.
        self._folder = Path(source.path).parent
        self._seen = {Path(source.path)}

    def load(self, source: Source) -> Trajectory:
        file = opened(source)
        found = [trajectory for _, trajectory in file.usable(TRAJECTORY)]
        if len(found) != 1:
            raise UnreadableError("it does not hold exactly one trajectory of ATIF version 1, with its `steps`")
        self.file.size_bytes += file.size_bytes
        self.file.problems += file.problems
        return found[0]

    def add(self, first: Trajectory, transcript: Transcript, depth: int = 0) -> None:
        """Adds an agent, with its continuations and its subagents."""
        self.agents.append(agent := Agent(transcript, first.agent, self._settings))
        inline: dict[str, Agent] = {}
        last, line = first, 0
        trajectory: Trajectory | None = first
        while trajectory:
            children: list[tuple[Trajectory | None, Role]] = [
                (self.file.decode(TRAJECTORY, each, 1), "subagent") for each in trajectory.subagent_trajectories or ()
            ]
            for raw in trajectory.steps:
                line += 1
                if (step := self.file.decode(STEP, raw, line)) and not step.is_copied_context:
                    self._owner(step, agent, inline).add(step, line)
                    children += self._referenced(step)
            for child, role in children if depth < _DEEPEST_SUBAGENT else ():
                if child:
                    is_own_id = child.session_id != first.session_id and _RANDOM.search((child.session_id or "")[:200])
                    name = name_or(child.trajectory_id or child.session_id, "agent")
                    self.add(
                        child, self._child(transcript, name, role, child.session_id if is_own_id else None), depth + 1
                    )
            last, trajectory = trajectory, self._follow(trajectory.continued_trajectory_ref, is_needed=True)
        if depth == 0 and last.final_metrics:
            self._add_totals(last.final_metrics, agent, line)

    def _owner(self, step: Step, agent: Agent, inline: dict[str, Agent]) -> Agent:
        """Returns the agent that a step is by. Some converters put subagents' steps among the main agent's."""
        extra = step.extra or StepExtra()
        if step.source not in ("system", "user", "agent"):
            self.file.unknown_types[step.source] += 1
        if not (key := extra.parentToolCallId or (extra.is_sidechain and (extra.agent_id or "inline"))):
            return agent
        if key not in inline:
            inline[key] = Agent(self._child(agent.transcript, key, "subagent"), agent.info, self._settings)
            self.agents.append(inline[key])
        return inline[key]

    def _child(self, parent: Transcript, name: str, role: Role, own_id: str | None = None) -> Transcript:
        child_id = own_id or f"{parent.transcript_id}/{name}"
        if any(agent.transcript.transcript_id == child_id for agent in self.agents):
            child_id += f"-{len(self.agents)}"
        return Transcript(child_id, parent.runtime, role, parent.transcript_id, form="atif")

    def _referenced(self, step: Step) -> list[tuple[Trajectory | None, Role]]:
        """Returns the subagents in files of their own. Those of a system step summarize the context."""
        results = step.observation.results if step.observation else []
        paths = [each.trajectory_path for result in results for each in result.subagent_trajectory_ref or ()]
        return [(self._follow(path), "helper" if step.source == "system" else "subagent") for path in paths]

    def _follow(self, reference: str | None, is_needed: bool = False) -> Trajectory | None:
        """Returns the trajectory in another file, which must lie in this one's folder or below it."""
        if not reference:
            return None
        try:
            path = (self._folder / reference).resolve()
            if path in self._seen:
                return None
            self._seen.add(path)
            if path.is_relative_to(self._folder.resolve()) and path.is_file():
                return self.load(Source(str(path)))
            reason = "it is not in the same folder"
        except (OSError, ValueError, UnreadableError) as error:
            reason, is_needed = failure_reason(error), True
        if is_needed:
            self.file.problems.append((None, f"{LOST_SEQUEL}: {reason}"))
        return None

    def _add_totals(self, totals: Metrics, main: Agent, line: int) -> None:
        """Takes in the final figures, which also cover helpers whose files are absent."""
        recorder = main.recorder
        if cost := cost_of(totals):
            recorder.rollups.append(Rollup(line, cost, None, None))
        tokens = tokens_of(totals, main.transcript.runtime)
        if any(tokens) and not any(Tokens.of(row for agent in self.agents for row in agent.recorder.requests)):
            model = recorder.requests[-1].model if recorder.requests else main.info.model_name
            recorder.total(f"{main.transcript.transcript_id}:total", recorder.ended_at, model, tokens)


RUNTIME = Runtime("atif", other_agents.TOOLSET.categories, read, recognises, reads_documents=True)
