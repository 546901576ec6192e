"""Chooses between readings of one run that come in different forms: its transcript, a trajectory, or what it printed.

Their rows have other ids, so adding one to the other would count the work twice.
"""

from agent_debrief.pipeline.readers.tokens import Tokens
from agent_debrief.pipeline.schema import Reading


def fuller(first: Reading, second: Reading) -> Reading | None:
    """Returns the reading whose form tells more, with the other's reward. Returns None if they have the same form."""
    if first.transcript.form == second.transcript.form:
        return None
    kept, dropped = sorted((first, second), key=lambda reading: reading.transcript.form or "")
    if dropped.transcript.reward is not None:
        kept.transcript.reward = dropped.transcript.reward
    return kept


def drop_running_calls(stored: Reading, fresh: Reading) -> None:
    """Drops a printed run's calls that were running and are read again. They get another key when they end."""
    if stored.transcript.form == "output":
        read_again = {call.call_id for call in fresh.calls}
        stored.calls = [call for call in stored.calls if not (call.provisional and call.call_id in read_again)]


def keep_fuller_counts(first: Reading, second: Reading) -> None:
    """Keeps the tokens of only one reading, where one may have from a run's totals what the other has by request."""
    pair = (second, first)  # Of two equal ones, the first is trusted.
    is_partial = any(each.transcript.unrecorded == "input" or _totals(each) for each in pair)
    if first.transcript.form or not is_partial:
        return
    lesser, greater = sorted(pair, key=lambda each: (sum(Tokens.of(each.requests)), -_totals(each)))
    known = {row.request_id for row in greater.requests}
    last_line = max((row.line_number for row in greater.requests), default=0)
    lesser.requests = [
        row
        for row in lesser.requests
        if row.request_id not in known and (row.line_number > last_line or not row.is_total)
    ]
    if not lesser.requests:
        lesser.transcript.unrecorded = greater.transcript.unrecorded


def _totals(reading: Reading) -> int:
    return sum(bool(row.is_total) for row in reading.requests)
