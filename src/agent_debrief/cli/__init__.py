"""The `debrief` command."""

import sys


def main() -> None:
    if _is_hook_event(sys.argv[1:]):
        # This runs after an agent's every command, and importing click alone would triple its time.
        from agent_debrief.mcp_tools.hook.answering import run as answer_event

        answer_event(sys.argv[2:])
        return
    if sys.argv[1:] in (["--help"], ["-h"]):
        from agent_debrief.cli.overview import HELP

        print(HELP)
        return
    from agent_debrief.cli.app import run

    run()


def _is_hook_event(arguments: list[str]) -> bool:
    """Returns whether this run answers a hook event, even with a wrong option: click's exit 2 would block the agent."""
    if arguments[:1] != ["hook"] or {"install", "uninstall", "--help", "-h"}.intersection(arguments):
        return False
    return all(word.startswith("-") for word in arguments[1:2]) and not (sys.stdin and sys.stdin.isatty())
