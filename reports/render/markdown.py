"""Renders a document as Markdown, in which a transcript's text stays text."""

import re
from collections.abc import Iterator

from agent_debrief.core.words import plain
from agent_debrief.reports.render.document import (
    Block,
    Document,
    Facts,
    Heading,
    Items,
    Paragraph,
    Span,
    Table,
    Text,
    spans,
)

# Also what GitHub would make a link, a mention, an emoji or a formula of. An underscore within a word is inert.
_MARKUP = re.compile(r"[\\`*\[\]|~#!]|\$(?!\d)|(?<![^\W_])_|_(?![^\W_])|:(?=//|\w+:)|(?<=www)\.")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "@": "@&#8288;"})
_LIST_MARK = re.compile(r"^\s*(\d*)([-+=.)])(?= |$|[-=])")


def render(document: Document) -> bytes:
    return ("\n\n".join(filter(None, ("\n".join(_lines(block)) for block in document))) + "\n").encode()


def _lines(block: Block) -> Iterator[str]:
    match block:
        case Heading():
            yield f"{'#' * block.level} {_text(block.text, opens_line=False)}"
        case Paragraph():
            yield _text(block.text)
        case Facts():
            yield from (f"- **{name}:** {_text(value)}" for name, value in block.values.items() if value)
        case Items():
            for item in filter(None, block.items):
                yield from (f"  {line}" for line in _lines(item)) if isinstance(item, Items) else [f"- {_text(item)}"]
        case Table():
            header, *rows = (f"| {' | '.join(map(_text, row))} |" for row in (block.headers, *block.rows))
            yield from [
                header,
                "".join("|--:" if block.is_figure(each) else "|:--" for each in block.headers) + "|",
                *rows,
            ]


def _text(text: Text, *, opens_line: bool = True) -> str:
    line = "".join(map(_span, spans(text))).strip()
    return _LIST_MARK.sub(r"\1\\\2", line) if opens_line else line


def _span(span: Span) -> str:
    if span.style in ("code", "verbatim"):
        return f"`{plain(span.text).replace('`', chr(39))}`"
    escaped = _MARKUP.sub(r"\\\g<0>", plain(span.text)).translate(_ENTITIES)
    return f"**{escaped}**" if span.style == "strong" else escaped
