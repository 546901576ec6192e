"""The `debrief` command."""


def main() -> None:
    from agent_debrief.cli.app import run

    run()
