"""The transcripts from which the release with store format 2 wrote `tests/data/store-2` and `tests/data/bundle-2`.

Each holds something that this release got wrong, and that an upgrade has to put right.
"""

from datetime import timedelta

from agent_debrief.demo.builder import START
from tests.builders.atif import AtifBuilder
from tests.builders.claude_code import ClaudeCodeBuilder
from tests.builders.copilot_cli import CopilotBuilder
from tests.builders.gemini_cli import GeminiBuilder
from tests.builders.opencode import OpenCodeBuilder

SECRETS = ["hunter2", "horse/battery", "Tiger4821a", "Tiger4821b"]


def leaking(folder, day):
    agent = ClaudeCodeBuilder(folder, f"leaking {day}", start=START + timedelta(days=day))
    agent.prompt()
    agent.edit("tools/tally.py")
    for command in ("make hunter2", "./deploy.sh correct/horse/battery", "python tools/tally.py"):
        for _ in range(3):
            agent.shell(command, "It broke.", exit_code=2)
    agent.shell('eval "$(cat .env)"; npm start', "bash: Tiger4821a: command not found", exit_code=127)
    agent.shell("PGPASSWORD=x Tiger4821b psql", "bash: Tiger4821b: command not found", exit_code=127)
    agent.shell("jq . a.json", "bash: jq: command not found", exit_code=127)
    agent.shell("ruff check .", "a.py:1:8: F401 `os` imported but unused", exit_code=1)
    agent.shell("rg total", exit_code=1)
    return agent


def counting(folder, hour):
    """A session whose provider counts its calls from zero."""
    agent = OpenCodeBuilder(folder, f"counting {hour}", start=START + timedelta(hours=hour), form="export")
    agent.prompt()
    for number in range(4):
        agent.shell(f"ls {number}")
        agent.records[-1]["parts"][-1]["callID"] = f"functions.bash:{number}"
    return agent


def trial(folder, name):
    agent = AtifBuilder(folder / "nightly", name, agent="acme-pilot")
    agent.session_id = "unknown"
    agent.prompt(name)
    agent.shell("rg total", "bash: rg: command not found", exit_code=127)
    return agent


def builders(folder):
    """By a name, the builder of each file. Those whose names begin with `forgotten` were then forgotten."""
    parent, chat = CopilotBuilder(folder / "copilot"), GeminiBuilder(folder / "gemini")
    for agent in (parent, chat):
        agent.prompt()
        agent.shell("make build")
        agent.shell("make check")
    fork = parent.fork()
    fork.prompt()
    fork.shell("make docs")
    return {
        **{f"leaking {day}": leaking(folder / "claude", day) for day in range(3)},
        **{name: counting(folder / "opencode", hour) for hour, name in enumerate(["forgotten count", "a", "b"])},
        **{name: trial(folder, name) for name in ("forgotten-trial", "cart", "login", "search")},
        "forgotten parent": parent,
        "fork": fork,
        "chat": chat,
    }
