"""A few sessions that between them use every kind of row, finding and loop."""

from datetime import timedelta

from agent_debrief.demo.builder import START
from tests.builders.claude_code import ClaudeCodeBuilder
from tests.builders.codex import CodexBuilder

RED, GREEN = "FAILED tests/test_cart.py::test_total\n1 failed, 3 passed in 0.1s", "4 passed in 0.1s"


def tell(agent):
    """The same working day in any runtime's format. Returns the agent and its subagent."""
    agent.prompt()
    agent.read()
    agent.shell("pytest -q", GREEN)
    agent.create("tests/test_cart.py", "a\nb\n")
    agent.edit("cart.py", "a", "b\nc", fails=True)
    agent.edit("cart.py", "a", "b\nc")
    agent.edit("/tmp/plan.md")
    agent.shell("rm tax.py")
    for _ in range(3):
        agent.shell("make build TOKEN=hunter2", "make: *** No rule to make target 'build'.  Stop.", exit_code=2)
    for _ in range(3):
        agent.shell("npm run lint", "Clean.")
    agent.shell("jq . cart.json", "zsh: command not found: jq", exit_code=127)
    agent.refused("git push --force")
    child = agent.subagent()
    child.prompt()
    child.shell("rg total", exit_code=1)
    agent.now = child.now
    agent.prompt()
    agent.shell("uv run pytest -q | tail -3", RED)
    agent.shell("sleep 100", exit_code=None)
    agent.reply()
    return [agent, child]


def builders(folder):
    """By the name of each story, the builders of its files."""
    claude = tell(ClaudeCodeBuilder(folder, "claude"))
    claude[0].result(claude[0].call("mcp__shop__lookup", sku=7), "No such item.", error=True)
    claude[0].rollup(1.25)
    claude[0].add("not-yet-known")
    fork = claude[0].fork()
    fork.prompt("Try again.", permissionMode="acceptEdits")
    fork.shell("pytest -q", GREEN)
    fork.model = "house-model"
    fork.reply()
    later = START + timedelta(days=8)
    return {
        "claude-code": [*claude, fork],
        "codex-legacy": tell(CodexBuilder(folder, "legacy", start=later, cwd="/work/billing")),
        "codex-paginated": tell(CodexBuilder(folder, "paginated", start=later, cwd="/work/search", paginated=True)),
    }


def write(folder):
    """Saves every story, and a file that is no transcript. Returns the first session."""
    saved = [builder for story in builders(folder).values() for builder in story if builder.save()]
    for day in (1, 2):  # Friction is a fix once three sessions of one repository have met it.
        again = ClaudeCodeBuilder(folder, f"again {day}", start=START + timedelta(days=day))
        again.shell("jq . cart.json", "zsh: command not found: jq", exit_code=127)
        again.save()
    rival = CodexBuilder(folder, "rival", start=START + timedelta(days=3))  # Runtimes are compared within a repository.
    for builder in tell(rival):
        builder.save()
    (folder / "notes.jsonl").write_text("Not JSON.\n")
    return saved[0]
