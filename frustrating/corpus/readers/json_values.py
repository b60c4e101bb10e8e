"""JSON Lines, one JSON array, or objects one after another."""

import json
import re
from collections.abc import Iterator
from typing import Any

from frustrating.corpus.readers.record import InputFile
from frustrating.errors import MAX_LINE_BYTES

# Not orjson, which is a little faster but rounds integers of over 64 bits, such as ids.
_decode = json.JSONDecoder().raw_decode
_GAP = re.compile(r"[\s,]*")
_SURROGATE_ESCAPE = re.compile(r"\\ud[89a-f]", re.IGNORECASE)
# `["call home", {"entities": []}]` and `["call", "home"]` are sentences, not arrays of them.
_ARRAY_START = re.compile(r'\[(?!\s*")')


def read_values(source: InputFile) -> Iterator[tuple[int, Any]]:
    """Each value, or each item of an array, and its first line."""
    for number, line in source.lines:
        try:
            # An array is left to the parser that streams.
            value, end = _decode(line) if line[:1] == "{" else (None, None)
        except ValueError, RecursionError:
            value, end = None, None
        if end == len(line) and not _SURROGATE_ESCAPE.search(line):
            yield number, value
        else:
            yield from _Parser(source, number, line).values()


class _Parser:
    """Reads values that span lines or share one, and the items of an array one at a time."""

    def __init__(self, source: InputFile, number: int, line: str) -> None:
        self._source = source
        self._text = line
        self._position = 0
        self._line = number  # of `_position`

    def values(self) -> Iterator[tuple[int, Any]]:
        """Each value and its first line, up to the first line end that is outside them all."""
        array_line = None
        while True:
            gap = _GAP.match(self._text, self._position)
            self._advance(gap.end() if gap else self._position)
            mark = self._text[self._position : self._position + 1]
            if not mark:
                if array_line is None:
                    return
                if not self._read_more():
                    raise self._source.error(array_line, "The array that starts here never ends.")
            elif mark == "]" and array_line is not None:
                array_line = None
                self._advance(self._position + 1)
            elif array_line is None and _ARRAY_START.match(self._text, self._position):
                array_line = self._line
                self._advance(self._position + 1)
            else:
                yield self._line, self._value()

    def _value(self) -> Any:
        while True:
            try:
                value, end = _decode(self._text, self._position)
                if _SURROGATE_ESCAPE.search(self._text, self._position, end):
                    json.dumps(value, ensure_ascii=False).encode()
            except json.JSONDecodeError as error:
                if error.pos >= len(self._text) and self._read_more():
                    continue
                line = self._line + self._text.count("\n", self._position, error.pos)
                where = f"column {error.colno}" + ("" if line == self._line else f" of line {line}")
                problem = f"{error.msg.removesuffix(' at')} at {where}"
            except UnicodeError:
                problem = "A \\u escape is half of a character"
            except ValueError, RecursionError:
                problem = "A value is too long or too deeply nested"
            else:
                self._advance(end)
                return value
            raise self._source.error(self._line, f"This is not valid JSON. {problem}.")

    def _advance(self, position: int) -> None:
        self._line += self._text.count("\n", self._position, position)
        self._position = position

    def _read_more(self) -> bool:
        """Double the text in hand, so that parsing it again and again stays linear."""
        lines, added = [self._text[self._position :]], 0
        if len(lines[0]) > MAX_LINE_BYTES:
            raise self._source.error(self._line, f"The value is over {MAX_LINE_BYTES:,} bytes.")
        for _, line in self._source.lines:
            lines.append(line)
            added += len(line) + 1
            if added > len(lines[0]):
                break
        if added:
            self._text, self._position = "\n".join(lines), 0
        return added > 0
