"""The group of commands. Each is imported only when it runs, and every failure ends as one sentence."""

import gc
import os
import sys
from importlib import import_module
from typing import Any

import click

from agent_debrief import DebriefError, __version__
from agent_debrief.cli.overview import COMMANDS, HELP

EXIT_GATE, EXIT_ERROR, EXIT_INTERRUPTED, EXIT_CLOSED_PIPE = 1, 2, 130, 141


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, _, function = COMMANDS[cmd_name].partition(":")
        command: click.Command = getattr(import_module(f"agent_debrief.cli.{module}"), function)
        return command

    def get_help(self, ctx: click.Context) -> str:
        return HELP

    def invoke(self, ctx: click.Context) -> Any:
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except DebriefError as error:
            message = str(error)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes once more at exit.
            ctx.exit(EXIT_CLOSED_PIPE)
        except KeyboardInterrupt:
            ctx.exit(EXIT_INTERRUPTED)
        except (click.ClickException, click.exceptions.Exit, click.Abort):
            raise
        except OSError as error:
            message = f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}."
        except Exception as error:
            if isinstance(error.__cause__ or error.__context__, KeyboardInterrupt):  # DuckDB wraps it.
                ctx.exit(EXIT_INTERRUPTED)
            if os.environ.get("DEBRIEF_TRACEBACK"):
                raise
            message = f"Debrief has a bug ({type(error).__name__}); DEBRIEF_TRACEBACK=1 shows where."
        from agent_debrief.core.words import plain

        click.echo(f"Error: {plain(message)}", err=True)
        raise click.exceptions.Exit(EXIT_ERROR)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="debrief", message="%(prog)s %(version)s")
def debrief() -> None:
    pass


def run() -> None:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")  # An emoji in a path must not crash a cp1252 console.
    gc.set_threshold(100_000)  # Imports and readers make many objects and next to no cycles.
    try:
        debrief(prog_name="debrief")
    finally:
        gc.freeze()  # Or else Python spends a twentieth of a second collecting what the exit frees anyway.
