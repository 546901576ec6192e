"""Reads what `claude -p --output-format stream-json` prints. Cowork's `audit.jsonl` has the same shape."""

from agent_debrief.pipeline.readers.sources import Locator

_MARKS = rb'"(?:parent_tool_use_id|duration_api_ms)"\s*:|"subtype"\s*:\s*"(?:init|hook_started|success)"'

LOCATOR = Locator(marks=_MARKS, run_id=rb'(?=.*(?:%s)).*?"session_id"\s*:\s*"([^"]+)"' % _MARKS)
