"""A test run was red, and nothing else explains it."""

from agent_debrief.pipeline.causes import Cause

CAUSE = Cause(is_friction=False)
