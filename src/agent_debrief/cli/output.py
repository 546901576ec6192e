"""Data goes to stdout; progress and warnings go to stderr."""

import sys

import click

from agent_debrief.reports.data_formats import to_json
from agent_debrief.reports.words import plain


def tell(message: str) -> None:
    click.echo(plain(message), err=True)


def print_json(value: object) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.write(to_json(value))
