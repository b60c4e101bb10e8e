"""The attributes of each token, which is all that a CRF learns of the text."""

from typing import NamedTuple

import numpy as np

from frustrating.sparse import Rows, single_entries, stack

NO_BUNDLES = Rows(np.zeros(1, np.int64), np.empty(0, np.int32))


class TokenFeatures(NamedTuple):
    """A sparse (tokens, attributes) matrix, in two levels.

    Attributes that always come together, such as all those of "the word two to the left is
    *home*", are stored once, as a bundle. Their weights then need summing only once, however
    often the word occurs and however rich the templates are.
    """

    n_attributes: int
    tokens: Rows  # each token's items: attribute a is item a, and bundle b is item n_attributes + b
    bundles: Rows = NO_BUNDLES  # each bundle's attributes

    def item_attributes(self) -> Rows:
        """The attributes that each item stands for."""
        return stack(single_entries(np.arange(self.n_attributes)), self.bundles)
