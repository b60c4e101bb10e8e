"""Raw text as the chunks between white space, in bounded memory however long a line is."""

import os
from collections.abc import Iterator

from frustrating.corpus.readers.lines import BOM, read_pieces

_PIECE_CHARACTERS = 1 << 18


def read_chunks(
    path: str | os.PathLike[str], encoding: str | None = None
) -> Iterator[tuple[list[str], bool]]:
    """The chunks of a line or a piece of one, and whether the line ends there."""
    unfinished = ""
    for _, piece in read_pieces(path, encoding, _PIECE_CHARACTERS):
        chunks = (unfinished + piece.replace(BOM, " ")).split()
        # A chunk that fills a whole piece is cut there, or it could grow without end.
        continues = (
            chunks and piece.endswith(chunks[-1][-1]) and len(chunks[-1]) < _PIECE_CHARACTERS
        )
        unfinished = chunks.pop() if continues else ""
        yield chunks, piece.endswith("\n")
    yield unfinished.split(), True
