"""Following the quotes through a text file: where its rows end, and how it uses them."""

import re
from dataclasses import replace

from ulmus._data.tables import grid
from ulmus._data.tables.decoding.text_file import Text, split_lines
from ulmus._data.tables.dialect import Dialect
from ulmus._data.tables.options import MAX_CELL_BYTES
from ulmus._phrases import quoted

_NEEDED_IN_TSV = re.compile(rb'(?<![^\t\r\n])"[^"\t\r\n]*+(?:""|[\t\r\n])')


class QuoteError(ValueError):
    """A quote opens a cell and does not close it."""


def follow_quotes(text: Text, dialect: Dialect) -> tuple[list[int], Dialect]:
    """Return positions between rows, about a part apart, and the dialect that writes them back."""
    mark = re.escape(dialect.separator).encode()
    inside = b"[^" + mark + (b" " if dialect.padded else b"") + b"\r\n]"
    body = rb'"[^"]*+(?:""[^"]*+)*+'
    closed = rb"(?<!%b)%b\"(?= *(?:[%b\r\n]|\Z))" % (inside, body, mark)
    strict = re.compile(rb'(?:[^"]++|%b)*+' % closed)
    sound = re.compile(rb'(?:[^"]++|%b|(?<=%b)")*+' % (closed, inside))
    rest_of_row = re.compile(rb'(?:[^"\r\n]++|%b|(?<=%b)")*+(?:\r\n?|\n)' % (closed, inside))
    position, held, ends, has_bare = text.start, b"", [], False
    for block in text.blocks(text.start, grid.PART_BYTES):
        if held and (rest := rest_of_row.match(held + block)) and rest.end() < len(held + block):
            ends.append(position - len(held) + rest.end())  # the last block ended inside a cell
        position += len(block)
        held += block
        if dialect.quotes and not dialect.aligned and b'"' in held:
            first = _end(strict, held, 0)
            last = _end(sound, held, first)
            held, has_bare = held[last:], has_bare or last > first
            if held and (len(held) > MAX_CELL_BYTES or not re.fullmatch(body, held)):
                break
        else:
            held = b""
        if not held:
            ends.append(position)
    if held:
        raise QuoteError(
            f"on line {_line_at(text, position - len(held))}, the cell that starts with "
            f"{quoted(split_lines(held)[0][1:30].strip())} lacks its closing quote. "
            'Close the quote, and double any quote inside the cell ("").'
        )
    if has_bare and dialect.separator == "\t":
        # A program that leaves quotes bare, and never needs any, has not put those round a cell.
        blocks = text.blocks(text.start, grid.PART_BYTES)
        dialect = replace(dialect, quotes=any(map(_NEEDED_IN_TSV.search, blocks)))
    return ends, replace(dialect, bare_quotes=has_bare)


def _end(pattern: re.Pattern[bytes], text: bytes, start: int) -> int:
    match = pattern.match(text, start)
    return match.end() if match else start


def _line_at(text: Text, position: int) -> int:
    line, left = 1, position - text.start
    for block in text.blocks(text.start, grid.PART_BYTES):
        before = block[:left]
        line += before.count(b"\n") + before.count(b"\r") - before.count(b"\r\n")
        if (left := left - len(block)) <= 0:
            break
    return line
