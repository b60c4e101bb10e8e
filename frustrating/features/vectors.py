"""Word vectors in GloVe or word2vec text form, as dense values and as a cluster tree."""

from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from frustrating.arrays import Floats
from frustrating.corpus.normalize import lower_case
from frustrating.corpus.readers.lines import read_lines
from frustrating.errors import DataError
from frustrating.files import PathLike


class Vectors:
    def __init__(self, words: list[str], values: Floats) -> None:
        self.words = words
        self.values = values  # float16 (words, dimensions)
        self._rows = dict(zip(words, count()))

    def look_up(self, words: list[str], language: str | None) -> Floats:
        """(words, dimensions), with zeros for a word that has no vector."""
        rows = np.array([self._rows.get(lower_case(word, language), -1) for word in words], int)
        return np.where(rows[:, None] >= 0, self.values[rows].astype(float), 0)

    def state(self) -> dict[str, Any]:
        return {"words": self.words, "values": self.values}

    @staticmethod
    def from_state(state: dict[str, Any]) -> "Vectors":
        return Vectors(state["words"], state["values"].reshape(len(state["words"]), -1))
