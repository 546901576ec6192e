"""The formats in which a test can tell its story."""

import json

import pytest

from agent_debrief.core.settings import Settings
from agent_debrief.pipeline.ingest.discovery import discover
from agent_debrief.pipeline.readers.registry import read_files
from tests.builders.atif import AtifBuilder
from tests.builders.claude_code import ClaudeCodeBuilder
from tests.builders.codex import CodexBuilder
from tests.builders.copilot_cli import CopilotBuilder
from tests.builders.gemini_cli import GeminiBuilder
from tests.builders.opencode import OpenCodeBuilder
from tests.builders.opencode_2 import OpenCode2Builder
from tests.builders.pi import PiBuilder

# Each with its builder, its default folder under the home folder, and its options.
_BUILDERS = {
    "claude-code": (ClaudeCodeBuilder, ".claude/projects", {}),
    "codex-legacy": (CodexBuilder, ".codex/sessions", {}),
    "codex-paginated": (CodexBuilder, ".codex/sessions", {"paginated": True}),
    "gemini-cli": (GeminiBuilder, ".gemini/tmp", {}),
    "opencode": (OpenCodeBuilder, ".local/share/opencode/exports", {"form": "export"}),
    "copilot-cli": (CopilotBuilder, ".copilot/session-state", {}),
    "pi": (PiBuilder, ".pi/agent/sessions", {}),
    "atif": (AtifBuilder, ".claude/projects/jobs", {}),  # It has no folder of its own.
    "gemini-document": (GeminiBuilder, ".gemini/tmp", {"as_document": True}),
    "opencode-tree": (OpenCodeBuilder, ".local/share/opencode", {"form": "tree"}),
    "opencode-database": (OpenCodeBuilder, ".local/share/opencode", {}),
    "opencode-2": (OpenCode2Builder, ".local/share/opencode", {}),
    "copilot-totals": (CopilotBuilder, ".copilot/session-state", {"has_usage_records": False}),
}
ALL_FORMATS = list(_BUILDERS)
FORMATS = ALL_FORMATS[:8]  # The rest differ from one of these only in how they are kept.
DOCUMENTS = ["gemini-document", "opencode", "atif"]
NATIVE = FORMATS[:-1]  # A trajectory tells of no refusal, fork or API error.


def started(name, home, *arguments, **more):
    """A builder that has had its first prompt."""
    kind, folder, options = _BUILDERS[name]
    builder = kind(home / folder, *arguments, **options, **more)
    builder.prompt()
    return builder


def read(builder, is_saved=False):
    """The rows of the builder's first agent, without the time that a query takes."""
    [[rows]] = [read_files(source, Settings()) for source in discover([builder.path if is_saved else builder.save()])]
    assert rows.problems == []
    return rows.readings[0]


def places_in(value):
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield value, key
        yield from places_in(inner)


STRANGE = [
    None,
    True,
    -1,
    10**30,
    1e308,
    "",
    "\ud83d",
    "9" * 5000,
    "0001-01-01T00:00:00Z",
    [],
    [None],
    [[]],
    {},
    {"type": {}},
]


def record_at(builder, line_number):
    """The record that a line number stands for: a line, or in a document a message or a step."""
    return json.dumps(builder.records[line_number - 1])


def told_in(*names):
    """Runs a test with the `agent` of these formats."""
    return pytest.mark.parametrize("agent", names, indirect=True)
