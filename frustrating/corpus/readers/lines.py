"""Bytes to numbered lines, for every text file that the library reads."""

import codecs
import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from typing import Any

from frustrating.errors import MAX_LINE_BYTES, DataError, SettingError

STDIN = "-"

BOM = "\ufeff"
# Text is decoded in blocks. Marking a bad byte, not raising at it, lets the error name its line.
_UNDECODABLE = "\udcff"
codecs.register_error("frustrating", lambda error: (_UNDECODABLE, getattr(error, "end", 0)))


def name_of(path: str | os.PathLike[str]) -> str:
    """What messages call a file."""
    return "<stdin>" if str(path) == STDIN else str(path)


def read_lines(
    path: str | os.PathLike[str], encoding: str | None = None
) -> Iterator[tuple[int, str]]:
    """Each line's number and text, without its end. The file may be gzipped, or `-` for stdin."""
    for number, piece in read_pieces(path, encoding, MAX_LINE_BYTES + 1):
        line = piece.removesuffix("\n")
        if len(line) > MAX_LINE_BYTES:
            raise DataError(f"{name_of(path)}:{number}: The line is over {MAX_LINE_BYTES:,} bytes.")
        # Joining files leaves BOMs on later lines too. One that stands alone is a token.
        if BOM in line and (number == 1 or not line[1:2].isspace()):
            line = line.removeprefix(BOM)
        yield number, line


def read_pieces(
    path: str | os.PathLike[str], encoding: str | None, size: int
) -> Iterator[tuple[int, str]]:
    """Lines with their ends, in pieces of at most `size` characters, and their numbers."""
    name, number = name_of(path), 1
    try:
        with ExitStack() as stack:
            text = _open(path, encoding or "utf-8", stack)
            after_return = False
            for piece in iter(partial(text.readline, size), ""):
                if _UNDECODABLE in piece or (number == 1 and "\0" in piece):
                    raise UnicodeError
                if after_return or "\r" in piece:
                    # Python's csv module ends lines with \r\r\n on Windows: that is one line end.
                    is_same_end = after_return and piece in ("\r\n", "\n")
                    after_return = piece[-1] == "\r"
                    if is_same_end:
                        continue
                    if "\r" in piece:
                        piece = piece.rstrip("\r\n") + "\n"
                yield number, piece
                number += piece[-1] == "\n"
    except UnicodeError:
        raise DataError(
            f"{name}:{number}: This is not {encoding or 'UTF-8'} text. Save it as UTF-8, or "
            "name its encoding with --encoding (Windows often writes cp1252 or utf-16)."
        ) from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise DataError(f"{name}:{number}: The gzip file is damaged: {error}.") from None
    except OSError as error:
        raise DataError(f"Can't read {name}: {error.strerror or error}.") from None


def _open(path: str | os.PathLike[str], encoding: str, stack: ExitStack) -> io.TextIOWrapper:
    binary: Any
    if str(path) == STDIN:
        binary = io.BufferedReader(_Borrowed(sys.stdin.buffer))
    else:
        binary = stack.enter_context(open(path, "rb"))  # noqa: SIM115
    if binary.peek(2).startswith(b"\x1f\x8b"):
        # Without a buffer between them, the text layer asks gzip at each line if it is closed.
        binary = io.BufferedReader(_Borrowed(gzip.GzipFile(fileobj=binary)), 1 << 16)
    try:
        return stack.enter_context(io.TextIOWrapper(binary, encoding, "frustrating", newline=""))
    except LookupError:
        raise SettingError(f"Unknown encoding {encoding!r}. Try utf-8, utf-16 or cp1252.") from None


class _Borrowed(io.RawIOBase):
    """A view of a stream that leaves it open, and returns what has arrived without waiting."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read1(len(buffer))
        buffer[: len(data)] = data
        return len(data)
