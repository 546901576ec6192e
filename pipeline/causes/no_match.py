"""A search or a test only said no, or a memory file is not written yet."""

from agent_debrief.pipeline.causes import Cause

CAUSE = Cause(is_friction=False)
