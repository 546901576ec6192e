import io
import json
import sys

import pytest

from agent_debrief.cli import main


@pytest.fixture
def hook(monkeypatch, capfd):
    """Runs `debrief hook` in this process, and returns what it printed."""

    def run(event, *arguments):
        content = event if isinstance(event, bytes) else json.dumps(event).encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
        monkeypatch.setattr(sys, "argv", ["debrief", "hook", *map(str, arguments)])
        main()
        printed, run.complaint = capfd.readouterr()
        return json.loads(printed) if printed else None

    return run
