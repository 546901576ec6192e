"""The pieces that terminal output is made of. Text is never read as markup, and nothing is cut in a pipe."""

import os
import sys
from collections.abc import Iterable, Sequence

from rich import box
from rich.cells import cell_len
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

Cell = str | Text
_PIPE_WIDTH = 100_000
_WRAPPED_WIDTH = 30  # A column that may wrap needs no more than this.


class Terminal:
    def __init__(self) -> None:
        self._console = Console(
            markup=False, emoji=False, highlight=False, width=_PIPE_WIDTH if self.is_piped else None
        )
        self._is_blank = True

    @property
    def is_piped(self) -> bool:
        """Setting COLUMNS asks for a width even there."""
        return not sys.stdout.isatty() and "COLUMNS" not in os.environ

    def heading(self, text: Cell) -> None:
        if not self._is_blank:
            self._console.print()
        self.line(text, style="bold", indent=0)

    def line(self, text: Cell, style: str = "", indent: int = 2) -> None:
        self._print(Text.assemble(text, style=style), indent)

    def path(self, text: str, indent: int = 4) -> None:
        """Left to the terminal to wrap, so that it can still be clicked and copied."""
        self._console.print(" " * indent + text, style="dim", soft_wrap=True)

    def note(self, text: str) -> None:
        self.heading(Text(text, style="not bold dim"))

    def table(
        self, headers: Sequence[str], rows: Iterable[Sequence[Cell]], indent: int = 0, spare: Sequence[str] = ()
    ) -> None:
        """Prints a table, and leaves out as many of the `spare` columns as it must, in their order.

        A header that ends in `>` is set to the right; one that ends in `~` may wrap.
        """
        columns = list(zip(headers, *rows, strict=True))
        for header in spare:
            if indent + _width(columns) <= self._console.width:
                break
            columns = [column for column in columns if column[0] != header]
        kept, *cells = zip(*columns, strict=True)
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0), header_style="bold")
        for header in map(str, kept):
            table.add_column(
                header.rstrip(">~").rstrip(),
                justify="right" if header.endswith(">") else "left",
                no_wrap=not header.endswith("~"),
                overflow="fold",
            )
        for row in cells:
            table.add_row(*row)
        self._print(table, indent)

    def grid(self, headers: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        """A table of any shape. If it cannot fit, each row becomes a block with one column a line."""
        wrapping = [f"{header} ~" for header in headers]
        if not rows or _width(list(zip(wrapping, *rows, strict=True))) <= self._console.width:
            self.table(wrapping, rows)
            return
        for number, row in enumerate(rows, 1):
            self.heading(f"Row {number}")
            for header, cell in zip(headers, row, strict=True):
                self.line(f"{header:<{max(map(len, headers))}}  {cell}")

    def _print(self, renderable: RenderableType, indent: int) -> None:
        self._is_blank = False
        with self._console.capture() as captured:
            # Padding measures a table's every cell once more.
            self._console.print(Padding(renderable, (0, 0, 0, indent), expand=False) if indent else renderable)
        sys.stdout.write("".join(f"{line.rstrip(' ')}\n" for line in captured.get().splitlines()))


def _width(columns: Sequence[Sequence[Cell]]) -> int:
    """Returns how wide a table must be. Each column starts with its header."""
    total = 2 * (len(columns) - 1)
    for header, *cells in columns:
        width = max(cell_len(line) for cell in (str(header).rstrip(">~ "), *cells) for line in str(cell).split("\n"))
        total += min(width, _WRAPPED_WIDTH) if str(header).endswith("~") else width
    return total
