"""The small document that the terminal, Markdown and HTML all render. Each escapes its text, so nothing else must."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Literal

from msgspec import Struct

from agent_debrief.core.words import joined

# `verbatim` is a path or a command: it is never wrapped, so that it can still be clicked and copied.
Style = Literal["", "code", "verbatim", "strong", "quiet", "good", "bad", "warning", "note"]


class Span(Struct, frozen=True):
    text: str
    style: Style = ""


Text = str | Span | Sequence[str | Span]


class Block(Struct):
    """One of the parts below."""


class Heading(Block):
    text: Text
    level: int = 2


class Paragraph(Block):
    text: Text  # If it is empty, there is no paragraph.


class Note(Paragraph):
    """A closing remark, set apart from the section before it."""


class Facts(Block):
    values: Mapping[str, Text]  # By name. Empty ones are left out.


class Items(Block):
    items: Sequence["Text | Items"]  # A list within it holds the details of the item before.


class Table(Block):
    """Its first column is prose, and the others are figures, unless they are named here."""

    headers: Sequence[str]
    rows: Sequence[Sequence[Text]]
    names: Collection[str] = ()  # The columns that are set to the left.
    prose: Collection[str] = ()  # Those that may also wrap.
    spare: Sequence[str] = ()  # Those that a narrow terminal leaves out, in this order.

    def may_wrap(self, header: str) -> bool:
        return header in self.prose or (header == self.headers[0] and header not in self.names)

    def is_figure(self, header: str) -> bool:
        return not (self.may_wrap(header) or header in self.names)


Document = Iterable[Block]


def spans(text: Text) -> Iterator[Span]:
    for each in [text] if isinstance(text, str | Span) else text:
        if (span := Span(each) if isinstance(each, str) else each).text:
            yield span


def coded(sentence: str) -> list[Span]:
    """Returns one of our own sentences, in which `backticks` mark code."""
    parts = sentence.split("`") if sentence.count("`") % 2 == 0 else [sentence]
    return [Span(part, "code" if place % 2 else "") for place, part in enumerate(parts)]


def sentences(*parts: object) -> list[Span]:
    """Returns those of our own sentences that are there, as one text."""
    return coded(joined(" ", *parts))
