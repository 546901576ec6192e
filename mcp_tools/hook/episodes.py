"""Asks the rules whether an event's calls belong to a streak of failures that the agent should be told of."""

from agent_debrief.core.settings import Settings, load_settings
from agent_debrief.mcp_tools.hook import recent_work
from agent_debrief.mcp_tools.hook.event import Event
from agent_debrief.mcp_tools.hook.gate import LATEST_CODEX_CALLS
from agent_debrief.mcp_tools.hook.wording import Episode, warning_of
from agent_debrief.pipeline.schema import Call, Reading

_FEWEST_FOR_A_WARNING = 3  # Of failed edits or red runs. With fewer, the rules need not be asked.
_FAILURES_LOOKED_BACK = 12  # Other agents' edits are sought as far back as this many failures of a kind.


def warning_for(event: Event) -> str | None:
    """Returns what to tell the agent, or None if there is nothing that it has not been told."""
    settings, path = load_settings(), event.agents_path()
    if path is None or not (event.is_codex or _shows_a_failure(event, settings)):
        return None
    readings = recent_work.of_agent(event, path, settings)
    for own in readings:
        latest = [call for call in _latest_calls(event, own.calls) if _has_failed(call)]
        if streaks := [streak for call in latest for streak in _possible_streaks(call, own.calls, settings)]:
            since = min(streak[-_FAILURES_LOOKED_BACK:][0].ordered_at for streak in streaks) / 1e6
            others = [*readings, *recent_work.of_other_agents(event, path, since, settings)]
            return _news(path, own, _episodes(latest, own, others, settings))
    return None


def _shows_a_failure(event: Event, settings: Settings) -> bool:
    if any(call.timed_out for call in event.calls):
        return True
    return any(_has_failed(call) for each in recent_work.of_event_alone(event, settings) for call in each.calls)


def _has_failed(call: Call) -> bool:
    return "failed" in (call.status, call.test_outcome)


def _latest_calls(event: Event, calls: list[Call]) -> list[Call]:
    """Returns the event's calls, and under Codex those just before them whose failure no event could show."""
    ids = {call.id for call in event.calls}
    named = [call for call in calls if call.call_id in ids]
    if not event.is_codex:
        return named
    ended = [call for call in calls if call.status != "unknown" or _has_failed(call)]
    if event.name == "PostToolUse" and not any(call in ended for call in named):
        # Its exit code is not written yet, so the same command's last result stands in for it.
        action = next((call.action for call in reversed(named or calls) if call.category == "shell"), None)
        named = [call for call in ended if action is not None and call.action == action][-1:]
    return named + [call for call in ended[-LATEST_CODEX_CALLS:] if call.category == "edit"][-1:]


def _possible_streaks(call: Call, calls: list[Call], settings: Settings) -> list[list[Call]]:
    """Returns the agent's failures of each kind that this call is of, if there are enough for a rule to fire."""
    failures = list(filter(_has_failed, calls))
    repeats = [each for each in failures if call.action is not None and each.action == call.action]
    red_runs = [each for each in failures if each.test_outcome == call.test_outcome == "failed"]
    misses = [each for each in failures if call.edited_files and each.edited_files == call.edited_files]
    streaks = [(repeats, settings.loop_threshold), (red_runs, _FEWEST_FOR_A_WARNING), (misses, _FEWEST_FOR_A_WARNING)]
    return [streak for streak, fewest in streaks if len(streak) >= fewest]


def _episodes(latest: list[Call], own: Reading, others: list[Reading], settings: Settings) -> list[Episode]:
    # DuckDB and Arrow take longer to import than all else that the hook does.
    from agent_debrief.pipeline.ingest.reading import batch_of
    from agent_debrief.pipeline.readers.registry import SourceRows
    from agent_debrief.queries.database import Database

    transcript_id = own.transcript.transcript_id
    readings = [own, *(each for each in others if each.transcript.transcript_id != transcript_id)]
    # No date is worked out, and finding this machine's zone takes time.
    with Database.of_batch(batch_of([SourceRows("", readings)]), settings.overridden(timezone="UTC")) as database:
        call_ids = [call.call_id for call in latest]
        return database.ask("open_episodes", Episode, transcript_id=transcript_id, call_ids=call_ids)


def _news(path: str, own: Reading, episodes: list[Episode]) -> str | None:
    if not episodes:
        return None
    from agent_debrief.mcp_tools.hook.sent_warnings import claim_unsent

    warnings = [
        warning_of(episode, [call for call in own.calls if call.call_id in episode.call_ids])
        for episode in claim_unsent(path, episodes)
    ]
    return " ".join(warnings) or None
