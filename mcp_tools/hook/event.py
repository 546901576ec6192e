"""A hook event in one shape, whichever client sent it and however it lists its calls."""

from __future__ import annotations

import os

from agent_debrief.mcp_tools.hook.prefilter import has_timed_out

SHELLS = ("Bash", "PowerShell")
EDITS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_EDIT_LANDED = ("The file ", "File created")
_ERRORS = ("<tool_use_error>", "Exit code ")


class EventCall:
    """One call of an event, with its result as the model will read it."""

    def __init__(self, fields: dict[str, object], event_name: str) -> None:
        given, response = fields["tool_input"], fields.get("tool_response")
        self.id, self.tool = str(fields["tool_use_id"]), str(fields["tool_name"])
        self.input: dict[str, object] = given if isinstance(given, dict) else {}
        self.command = str(self.input.get("command", "")) if self.tool in SHELLS else None
        self.details = response if isinstance(response, dict) else {}
        streams = "\n".join(str(self.details[name]) for name in ("stdout", "stderr") if self.details.get(name))
        self.output = str(fields.get("error") or (streams if isinstance(response, dict) else response or ""))
        self.timed_out = bool(self.details.get("timedOutAfterMs")) or has_timed_out(self.output)
        self.is_error: bool | None = event_name == "PostToolUseFailure"
        if event_name == "PostToolBatch":  # It gives only each result's text, from which a refusal cannot be told.
            is_ok = self.command is not None or self.output.startswith(_EDIT_LANDED)
            self.is_error = True if self.output.startswith(_ERRORS) else False if is_ok else None


class Event:
    def __init__(self, fields: dict[str, object]) -> None:
        self.name = str(fields["hook_event_name"])
        self.session_id, self.agent_id, self.cwd = fields.get("session_id"), fields.get("agent_id"), fields.get("cwd")
        path = fields.get("transcript_path")
        self.path = os.path.abspath(os.path.expanduser(path)) if isinstance(path, str) else None
        self.is_codex = "turn_id" in fields or os.path.basename(self.path or "").startswith("rollout-")
        listed = fields.get("tool_calls")
        calls = listed if isinstance(listed, list) else [fields] if "tool_use_id" in fields else []
        self.calls = [EventCall(call, self.name) for call in calls if not call.get("is_interrupt")]

    def agents_path(self) -> str | None:
        """Returns the file of the agent that made the calls. For a subagent, Claude Code names only the session's."""
        if self.path is None:
            return None
        paths = [os.path.realpath(self.path)]
        if self.agent_id and not self.is_codex:
            below = [folder for folder, _, _ in os.walk(os.path.join(os.path.splitext(paths[0])[0], "subagents"))]
            paths = [os.path.join(each, f"agent-{self.agent_id}.jsonl") for each in (*below, os.path.dirname(paths[0]))]
        return next(filter(os.path.isfile, paths), None)

    def is_headless(self) -> bool:
        """Returns whether nobody is there to read a message."""
        if os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "0" or (self.name == "SessionStart" and not self.path):
            return True
        if not self.is_codex:
            return False
        from agent_debrief.pipeline.readers.codex.relatives import header_of

        # Codex tells a hook nothing of this, but its rollout does. A run that keeps none is headless too.
        return self.path is None or ((header := header_of(self.path)) is not None and header.source == "exec")
