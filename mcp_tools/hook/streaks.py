"""Asks the rules whether an event's calls belong to a streak of failures that the agent should be told of."""

from agent_debrief.core.settings import Settings, load_settings
from agent_debrief.mcp_tools.hook import recent_work
from agent_debrief.mcp_tools.hook.event import Event
from agent_debrief.mcp_tools.hook.gate import LATEST_CODEX_CALLS
from agent_debrief.pipeline.schema import Call, Reading
from agent_debrief.queries.rules import finding_rules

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
            return _news(path, latest, own, others, settings)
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
    rules = [rule.streak for rule in finding_rules().values() if rule.streak]
    alike = [(rule, [each for each in failures if rule.are_alike(call, each)]) for rule in rules]
    return [streak for rule, streak in alike if len(streak) >= rule.fewest_calls(settings)]


def _news(path: str, latest: list[Call], own: Reading, others: list[Reading], settings: Settings) -> str | None:
    # DuckDB and Arrow take longer to import than all else that the hook does.
    from agent_debrief.pipeline.ingest.reading import batch_of
    from agent_debrief.pipeline.readers.registry import SourceRows
    from agent_debrief.queries.database import Database
    from agent_debrief.queries.questions.streaks import streaks_of

    transcript_id = own.transcript.transcript_id
    readings = [own, *(each for each in others if each.transcript.transcript_id != transcript_id)]
    # No date is worked out, and finding this machine's zone takes time.
    with Database.of_batch(batch_of([SourceRows("", readings)]), settings.overridden(timezone="UTC")) as database:
        found = streaks_of(database, transcript_id, [call.call_id for call in latest])
    if not found:
        return None
    from agent_debrief.mcp_tools.hook.sent_warnings import claim_unsent

    return " ".join(streak.warning(own.calls) for streak in claim_unsent(path, found)) or None
