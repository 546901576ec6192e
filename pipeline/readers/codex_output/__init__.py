"""Reads what `codex exec --json` prints."""

from agent_debrief.pipeline.readers.sources import Locator

LOCATOR = Locator(marks=rb'"thread\.started"', run_id=rb'(?=.*"thread\.started").*?"thread_id"\s*:\s*"([^"]+)"')
