"""Raw text as the chunks between white space, in bounded memory however long a line is."""

import os
import zlib
from collections.abc import Iterator
from contextlib import ExitStack

from frustrating.corpus.readers.lines import _BOM, _UNDECODABLE, _open, name_of
from frustrating.errors import DataError

_PIECE_CHARACTERS = 1 << 18


def read_chunks(
    path: str | os.PathLike[str], encoding: str | None = None
) -> Iterator[tuple[list[str], bool]]:
    """The chunks of a line or a piece of one, and whether the line ends there."""
    unfinished = ""
    for piece in _pieces(path, encoding):
        chunks = (unfinished + piece.replace(_BOM, " ")).split()
        # A chunk that fills a whole piece is cut there, or it could grow without end.
        continues = (
            chunks and piece.endswith(chunks[-1][-1]) and len(chunks[-1]) < _PIECE_CHARACTERS
        )
        unfinished = chunks.pop() if continues else ""
        yield chunks, piece.endswith("\n")
    yield unfinished.split(), True


def _pieces(path: str | os.PathLike[str], encoding: str | None) -> Iterator[str]:
    line = 1
    try:
        with ExitStack() as stack:
            text = _open(path, encoding or "utf-8", stack)
            while piece := text.readline(_PIECE_CHARACTERS):
                if _UNDECODABLE in piece or (line == 1 and "\0" in piece):
                    raise UnicodeError
                yield piece
                line += piece.endswith("\n")
    except UnicodeError:
        raise DataError(
            f"{name_of(path)}:{line}: This is not {encoding or 'UTF-8'} text. "
            "Name its encoding with --encoding."
        ) from None
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise DataError(f"Can't read {name_of(path)}: {reason}.") from None
