"""Prints a document for a person to read. Nothing is wrapped or left out in a pipe."""

import os
import sys
from collections.abc import Sequence

from rich import box, table, text
from rich.cells import cell_len
from rich.console import Console, JustifyMethod, RenderableType
from rich.padding import Padding

from agent_debrief.core.words import plain
from agent_debrief.reports.render.document import (
    Document,
    Facts,
    Heading,
    Items,
    Note,
    Paragraph,
    Span,
    Table,
    Text,
    spans,
)

_STYLES = {
    "strong": "bold",
    "quiet": "dim",
    "verbatim": "dim",
    "good": "green",
    "bad": "bold red",
    "warning": "yellow",
    "note": "cyan",
}
_PIPE_WIDTH = 100_000
_WRAPPED_WIDTH = 30  # A column that may wrap needs no more than this.


def is_piped() -> bool:
    """Setting COLUMNS asks for a width even there."""
    return not sys.stdout.isatty() and "COLUMNS" not in os.environ


def show(document: Document) -> None:
    terminal, indent = _Terminal(), 0
    for block in document:
        match block:
            case Heading() | Note():
                terminal.line(block.text, 0, "bold" if isinstance(block, Heading) else "dim", is_apart=True)
                indent = 2
            case Paragraph():
                terminal.line(block.text, indent)
            case Facts():
                for name, value in block.values.items():
                    terminal.line(value and [Span(f"{name}: ", "strong"), *spans(value)], indent)
            case Items():
                terminal.items(block, indent)
            case Table():
                terminal.table(block, indent)


class _Terminal:
    def __init__(self) -> None:
        self._console = Console(markup=False, emoji=False, highlight=False, width=_PIPE_WIDTH if is_piped() else None)
        self._is_blank = True

    def line(self, content: Text, indent: int, style: str = "", *, is_apart: bool = False) -> None:
        if not (styled := _styled(content, style)):
            return
        if is_apart and not self._is_blank:
            self._console.print()
        if any(span.style == "verbatim" for span in spans(content)):
            self._console.print(" " * indent, styled, sep="", soft_wrap=True)
        else:
            self._print(styled, indent)

    def items(self, listed: Items, indent: int) -> None:
        for item in listed.items:
            if isinstance(item, Items):
                self.items(item, indent + 2)
            else:
                self.line(item, indent)

    def table(self, given: Table, indent: int) -> None:
        """Prints a table, without as many spare columns as it must. If it still cannot fit, each row is a block."""
        rows = [[_styled(cell) for cell in row] for row in (given.headers, *given.rows)]
        widths = [max(cell_len(cell.plain) for cell in column) for column in zip(*rows, strict=True)]
        needs = [
            min(width, _WRAPPED_WIDTH) if given.may_wrap(header) else width
            for header, width in zip(given.headers, widths, strict=True)
        ]
        kept, spare = list(range(len(needs))), [given.headers.index(header) for header in given.spare]
        while (is_too_wide := indent + sum(needs[place] + 2 for place in kept) - 2 > self._console.width) and spare:
            kept.remove(spare.pop(0))
        if is_too_wide and rows[1:] and all(map(given.may_wrap, given.headers)):
            self._blocks(given.headers, rows[1:])
            return
        drawn = table.Table(
            box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0), header_style="bold"
        )
        for place in kept:
            header = given.headers[place]
            justify: JustifyMethod = "right" if given.is_figure(header) else "left"
            drawn.add_column(rows[0][place], justify=justify, no_wrap=not given.may_wrap(header), overflow="fold")
        for row in rows[1:]:
            drawn.add_row(*(row[place] for place in kept))
        self._print(drawn, indent)

    def _blocks(self, headers: Sequence[str], rows: list[list[text.Text]]) -> None:
        for number, row in enumerate(rows, 1):
            self.line(f"Row {number}", 0, "bold", is_apart=True)
            for header, cell in zip(headers, row, strict=True):
                self.line(f"{header:<{max(map(len, headers))}}  {cell}", 2)

    def _print(self, renderable: RenderableType, indent: int) -> None:
        self._is_blank = False
        with self._console.capture() as captured:
            # Padding measures a table's every cell once more.
            self._console.print(Padding(renderable, (0, 0, 0, indent), expand=False) if indent else renderable)
        sys.stdout.write("".join(f"{line.rstrip(' ')}\n" for line in captured.get().splitlines()))


def _styled(content: Text, style: str = "") -> text.Text:
    parts = (
        (f"`{span.text}`" if span.style == "code" else span.text, _STYLES.get(span.style, ""))
        for span in spans(content)
    )
    return text.Text.assemble(*((plain(part), own) for part, own in parts), style=style)
