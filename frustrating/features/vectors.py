"""Word vectors from GloVe or word2vec text files, as dense values and as a tree of clusters."""

import logging
import re
from itertools import batched, chain, count, islice
from pathlib import Path
from typing import Any

import numpy as np

from frustrating.arrays import Floats, Ints
from frustrating.corpus.normalize import lower_case
from frustrating.corpus.readers.conll import split_on_spaces
from frustrating.corpus.readers.lines import read_lines
from frustrating.errors import DataError
from frustrating.files import PathLike
from frustrating.stored import array_of, check_form, require, strings

log = logging.getLogger(__name__)

_SAMPLE_WORDS = 20_000  # the commonest words decide which directions are kept
_TREE_DEPTH = 12
_ROUNDS = 6
_DECIMAL = re.compile(r"-?\d*\.\d+(?:[eE][-+]?\d+)?")


class Vectors:
    """Words are in lower case. Vectors are centred, and have length 1."""

    def __init__(self, words: list[str], values: Floats) -> None:
        self.words = words
        self.values = values  # float16 (words, dimensions)
        self._rows = dict(zip(words, count()))

    def rows(self, words: list[str], language: str | None) -> Ints:
        """Each word's row of `values`, or -1."""
        return np.array([self._rows.get(lower_case(word, language), -1) for word in words], int)

    def cluster_paths(self) -> dict[str, str]:
        """Each word's path in a tree made by splitting every cluster with 2-means."""
        paths = np.full(len(self.words), "0", object)
        pending = [("", np.arange(len(self.words)))]
        while pending:
            path, members = pending.pop()
            right = _bisect(self.values[members].astype(np.float32))
            for bit, half in (("0", members[~right]), ("1", members[right])):
                paths[half] = path + bit
                if len(path) + 1 < _TREE_DEPTH and 2 < len(half) < len(members):
                    pending.append((path + bit, half))
        return dict(zip(self.words, paths.tolist(), strict=True))

    def state(self) -> dict[str, Any]:
        return {"words": self.words, "values": self.values}

    @staticmethod
    def from_state(state: dict[str, Any]) -> Vectors:
        check_form(state, {"words": strings, "values": array_of(np.float16, 2)}, "vectors")
        words, values = state["words"], state["values"]
        require(len(words) == len(values) and values.size, "the vectors don't fit their words")
        return Vectors(words, values)


def _bisect(points: Floats) -> Any:
    """Which points fall on one side. The first cut is across the direction of most spread."""
    points = points - points.mean(axis=0)
    direction = points[0]
    for _ in range(3):
        direction = np.einsum("i,ij->j", np.einsum("ij,j->i", points, direction), points)
        direction /= np.abs(direction).max() or 1
    right = np.einsum("ij,j->i", points, direction) > 0
    for _ in range(_ROUNDS):
        n_right = np.count_nonzero(right)
        if not 0 < n_right < len(points):
            break
        total = np.einsum("i,ij->j", right, points)
        centres = total / n_right, -total / (len(points) - n_right)
        middle = ((centres[0] ** 2).sum() - (centres[1] ** 2).sum()) / 2
        right = np.einsum("ij,j->i", points, centres[0] - centres[1]) > middle
    return right


def read_vectors(
    path: PathLike,
    language: str | None = None,
    encoding: str | None = None,
    most_dimensions: int = 50,
) -> Vectors:
    """Of "Bush" and "bush", the earlier one is kept. Long vectors are shortened by PCA."""
    lines = (
        (number, cells)
        for number, line in read_lines(Path(path), encoding)
        if (cells := split_on_spaces(line))
    )
    head, promised, width, n_rows = list(islice(lines, 2)), 0, 0, 0
    if len(head) == 2 and len(head[0][1]) == 2 and all(map(str.isdecimal, head[0][1])):
        promised, width = map(int, head.pop(0)[1])  # word2vec's count of words and dimensions
    if not head:
        raise DataError(f"{path} holds no vectors.")
    width = width or max(1, len(head[0][1]) - 1)
    words: dict[str, None] = {}
    blocks: list[Floats] = []
    for block in batched(chain(head, lines), _SAMPLE_WORDS, strict=False):
        rows, n_rows = [], n_rows + len(block)
        for number, cells in block:
            word, row = _parse(cells, width, f"{path}:{number}")
            if (word := lower_case(word, language)) not in words:
                words[word] = None
                rows.append(row)
        values = _unit_length(np.array(rows).reshape(-1, width))
        if not blocks:
            centre = values.mean(axis=0)
            axes: Floats = np.eye(width)
            if width > most_dimensions:
                axes, _ = main_axes(values - centre, most_dimensions)
        blocks.append(
            _unit_length(np.einsum("ij,jk->ik", values - centre, axes)).astype(np.float16)
        )
    if n_rows < promised:
        log.warning(
            "%s has %d of the %d vectors that its first line counts.", path, n_rows, promised
        )
    return Vectors(list(words), np.concatenate(blocks))


def _parse(cells: list[str], width: int, place: str) -> tuple[str, Floats]:
    """A word may hold spaces, as some of GloVe's do. fastText's hold no-break ones."""
    words, numbers = cells[:-width], cells[-width:]
    try:
        row = np.array(numbers, float)
    except ValueError:
        row = np.empty(0)
    has_more_numbers = len(words) > 1 and _DECIMAL.fullmatch(words[-1])
    if not words or has_more_numbers or len(row) != width or not np.isfinite(row).all():
        raise DataError(
            f"{place}: Expected a word and {width} finite numbers, as on the first line. Vectors "
            "must be text, in GloVe's or word2vec's form."
        )
    return " ".join(words), row


def _unit_length(rows: Floats) -> Floats:
    lengths: Floats = np.linalg.norm(rows, axis=1, keepdims=True)
    return rows / np.where(lengths > 0, lengths, 1)


def main_axes(rows: Floats, most: int) -> tuple[Floats, Floats]:
    """PCA of centred rows: (dimensions, kept dimensions), and the variance along each."""
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):  # threaded sums differ in their last digits from run to run
        squares, axes = np.linalg.eigh(rows.T @ rows)
    return axes[:, : -most - 1 : -1], squares[: -most - 1 : -1] / len(rows)
