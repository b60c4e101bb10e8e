"""Sentences as a network takes them, and the noise that training adds."""

from typing import NamedTuple

import numpy as np

from frustrating.arrays import Floats, Ints, row_of_each
from frustrating.features.extractor import Extractor
from frustrating.features.sources import Words
from frustrating.kernels.sparse import take

_VECTOR_LENGTH = 5.0  # about that of GloVe's own


class Inputs(NamedTuple):
    """Each token's word vector, and an entry for each of its attributes."""

    starts: Ints  # (sentences + 1,)
    vectors: Floats  # (tokens, dimensions): zeros for a word that has none
    tokens: Ints  # (entries,)
    attributes: Ints  # (entries,)
    values: Floats  # (entries,)

    @staticmethod
    def of(words: Words, extractor: Extractor) -> Inputs:
        n_attributes, items, bundles, _ = extractor.encode(words).all_sparse()
        bundled, alone = take(bundles, items.indices - n_attributes), items.indices < n_attributes
        owners = row_of_each(items.starts)
        vectors = np.zeros((len(words.tokens.types), 0), np.float32)
        if known := extractor.lexicons.get("vector"):
            rows = known.rows(words.tokens.types, extractor.spelling.language)
            vectors = known.values[rows].astype(np.float32) * _VECTOR_LENGTH
            vectors[rows < 0] = 0
        return Inputs(
            words.starts,
            vectors[words.tokens.ids],
            np.append(owners[row_of_each(bundled.starts)], owners[alone]),
            np.append(bundled.indices, items.indices[alone]),
            np.append(bundled.full_values(), items.full_values()[alone]).astype(np.float32),
        )

    def thinned(self, random: np.random.Generator, word_dropout: float, kept: Floats) -> Inputs:
        """As new text would look: with some words unknown, and some attributes never seen.

        `kept` is each attribute's chance to stay.
        """
        known = random.random(len(self.vectors)) >= word_dropout
        stays = known[self.tokens] & (random.random(len(self.tokens)) < kept[self.attributes])
        entries = (self.tokens[stays], self.attributes[stays], self.values[stays])
        return Inputs(self.starts, self.vectors * known[:, None], *entries)
